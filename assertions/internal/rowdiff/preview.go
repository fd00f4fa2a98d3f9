package rowdiff

import (
	"cmp"
	"context"

	"github.com/parity/parity/assertions/internal/bind"
	"github.com/parity/parity/assertions/internal/query"
	"github.com/parity/parity/internal/value"
)

// previewFrom is the stored bytes per column from which a table is previewed.
const previewFrom = 8 << 20

// isPreviewable reports whether a table is large, gives its first rows for nothing,
// and needs no fingerprint to show that it stood still.
func (d *Diff) isPreviewable(ctx context.Context, table *bind.Table) bool {
	if !table.IsWhole() || d.Scenario.Sides[table.Side].Relation.Composite || table.MayMove() || table.Link.DryRun {
		return false
	}
	bytes, err := table.BytesPerColumn(ctx)
	return err == nil && bytes >= cmp.Or(d.Scenario.Tuning.PreviewFrom, previewFrom)
}

// preview spares a fingerprint that could narrow nothing. It reads the first rows of both sides,
// and more while many differ. If more differ than there are buckets, every row is a suspect.
func (d *Diff) preview(ctx context.Context, s state) (state, error) {
	const growth, oneIn = 8, 50
	buckets := d.FirstBuckets()
	for rows := max(2, buckets/4); ; rows *= growth {
		// Most of the room is kept for a sample.
		if left := room(s.tables); rows+buckets > min(left[0], left[1])/8 {
			return s, nil
		}
		changed, inLaterHalf, err := changedAmongFirst(ctx, s, rows)
		if err != nil || inLaterHalf*oneIn < rows/2 {
			return s, err
		}
		if changed > buckets {
			break
		}
	}
	totals, err := query.OnBoth(ctx, func(ctx context.Context, side value.Side) (int64, error) { return s.tables[side].Count(ctx) })
	if (Facts{Suspects: totals, Room: room(s.tables)}).fits(2) {
		s.counted, s.totals, s.tallies = true, totals, [2]Tally{{Rows: totals[0]}, {Rows: totals[1]}}
	}
	return s, err
}

// firstRows is the hashes of a side's first rows, and of their keys in stored order.
type firstRows struct {
	keys   []int64
	hashes map[int64]int64
}

// changedAmongFirst counts the keys that are among both sides' first rows, with unequal hashes. A repeated key makes it zero.
func changedAmongFirst(ctx context.Context, s state, rows int64) (changed, inLaterHalf int64, err error) {
	sides, err := query.OnBoth(ctx, func(ctx context.Context, side value.Side) (firstRows, error) {
		// A running count makes one thread read the rows, in their stored order.
		first := s.tables[side].Select(query.Integer(s.hashing.Key[side]), query.Integer(s.hashing.Row[side]),
			query.Integer("COUNT(*) OVER (ROWS UNBOUNDED PRECEDING)"))
		first.Limit = rows
		found := firstRows{hashes: map[int64]int64{}}
		err := s.tables[side].Link.Each(ctx, first, func(row []value.Value) {
			found.keys, found.hashes[row[0].Int()] = append(found.keys, row[0].Int()), row[1].Int()
		})
		return found, err
	})
	source, target := sides[value.Source], sides[value.Target]
	if err != nil || len(source.keys) != len(source.hashes) || len(target.keys) != len(target.hashes) {
		return 0, 0, err
	}
	for i, key := range source.keys {
		if hash, ok := target.hashes[key]; !ok || hash == source.hashes[key] {
			continue
		}
		changed++
		if int64(i) >= rows/2 {
			inLaterHalf++
		}
	}
	return changed, inLaterHalf, nil
}
