package assertions

import (
	"context"
	"fmt"
	"slices"

	"github.com/parity/parity/internal/value"
	"github.com/parity/parity/warehouses"
)

// glanceFrom is the stored bytes per column from which a table is glanced at
// before it is fingerprinted. Tests lower it.
var glanceFrom int64 = 8 << 20

// survey gives the first fingerprint of the views, once for all checks.
func (c *Comparison) survey(ctx context.Context, views [2]*view, h hashing) (f *fingerprint, err error) {
	var subject [2]string
	for side, v := range views {
		subject[side] = v.query(h.key[side], h.row[side])
	}
	if known := c.fingerprints[subject]; known != nil {
		return known, nil
	}
	if f, err = c.glance(ctx, views, h); f == nil && err == nil {
		f, err = c.scan(ctx, views, h, Buckets)
	}
	c.fingerprints[subject] = f
	return f, err
}

// glance spares a fingerprint that could narrow nothing. It reads the first rows
// of both sides, and more while many differ. Once more differ than there are
// buckets, it gives a fingerprint that suspects every row; otherwise nil.
func (c *Comparison) glance(ctx context.Context, views [2]*view, h hashing) (*fingerprint, error) {
	if slices.ContainsFunc(views[:], func(v *view) bool { return !c.suitsGlance(ctx, v) }) {
		return nil, nil
	}
	const growth, oneIn = 8, 50
	for rows := max(2, Buckets/4); ; rows *= growth {
		if !mayFetch(views, [2]tally{{rows: rows + Buckets}, {rows: rows + Buckets}}) {
			return nil, nil
		}
		changed, later, err := changedAmongFirst(ctx, views, h, rows)
		if err != nil || later*oneIn < rows/2 {
			return nil, err
		}
		if changed > Buckets {
			break
		}
	}
	f := &fingerprint{}
	err := onBoth(ctx, func(ctx context.Context, side value.Side) (err error) {
		f.total[side].rows, err = views[side].rows(ctx)
		return err
	})
	if f.suspect = f.total; err != nil || !mayFetch(views, f.suspect) {
		return nil, err
	}
	return f, nil
}

// isWholeTable reports whether a view is all of a stored table or file.
func (c *Comparison) isWholeTable(v *view) bool {
	return c.scenario.Sides[v.side].Relation.Size != nil && v == c.views[v.side] && v.where == nil
}

// suitsGlance reports whether a view is a large table whose first rows cost
// nothing, and which needs no fingerprint to show that it stood still.
func (c *Comparison) suitsGlance(ctx context.Context, v *view) bool {
	relation := c.scenario.Sides[v.side].Relation
	if !c.isWholeTable(v) || v.mayMove() || v.link.DryRun {
		return false
	}
	bytes, err := relation.Size(ctx)
	return err == nil && bytes >= glanceFrom*int64(len(relation.Columns))
}

// changedAmongFirst counts the keys that are among both sides' first rows, with
// unequal hashes: all, and those in the later half. A repeated key makes both zero.
func changedAmongFirst(ctx context.Context, views [2]*view, h hashing, rows int64) (changed, later int64, err error) {
	keys, hashes := [2][]int64{}, [2]map[int64]int64{{}, {}}
	err = onBoth(ctx, func(ctx context.Context, side value.Side) error {
		// A running count makes one thread read the rows, in their stored order.
		query := fmt.Sprintf("%s LIMIT %d", views[side].query(h.key[side], h.row[side], "COUNT(*) OVER (ROWS UNBOUNDED PRECEDING)"), rows)
		return views[side].link.each(ctx, query, slices.Repeat([]warehouses.Type{warehouses.Int64Type}, 3), func(row []value.Value) {
			key := row[0].Int()
			keys[side], hashes[side][key] = append(keys[side], key), row[1].Int()
		})
	})
	if len(keys[value.Source]) != len(hashes[value.Source]) || len(keys[value.Target]) != len(hashes[value.Target]) {
		return 0, 0, err
	}
	for i, key := range keys[value.Source] {
		if target, ok := hashes[value.Target][key]; ok && target != hashes[value.Source][key] {
			changed, later = changed+1, later+2*int64(i)/rows
		}
	}
	return changed, later, err
}
