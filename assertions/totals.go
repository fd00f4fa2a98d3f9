package assertions

import (
	"context"
	"errors"
	"slices"

	"github.com/parity/parity/internal/value"
	"github.com/parity/parity/warehouses"
)

// totals gathers the aggregates that checks will need of a side, so that one scan answers them all.
type totals struct {
	wanted []expr
	known  map[string]value.Value
}

var rowCount = count("COUNT(*)")

func (v *view) want(aggregates ...expr) {
	if v.snapshot == nil {
		v.totals.wanted = append(v.totals.wanted, aggregates...)
	}
}

// fetched wraps an aggregate so that its value arrives whole.
func (v *view) fetched(e expr) expr {
	items, _ := v.fetching(e)
	return expr{SQL: items[0], Type: e.Type}
}

// total evaluates aggregates, and with them all that are wanted. If that
// fails it tries these alone, since the fault may be another check's.
func (v *view) total(ctx context.Context, aggregates ...expr) ([]value.Value, error) {
	t := v.totals
	if t.known == nil {
		t.known = map[string]value.Value{}
	}
	if own := t.unknown(aggregates); len(own) > 0 {
		all := t.unknown(slices.Concat(t.wanted, own))
		err := v.evaluate(ctx, all)
		if errors.Is(err, ErrDryRun) {
			return nil, err
		}
		if t.wanted = nil; err != nil && len(all) > len(own) && ctx.Err() == nil && !errors.Is(err, warehouses.ErrTransient) {
			err = v.evaluate(ctx, t.unknown(own))
		}
		if err != nil {
			return nil, err
		}
	}
	values := make([]value.Value, len(aggregates))
	for i, aggregate := range aggregates {
		values[i] = t.known[aggregate.SQL]
	}
	return values, nil
}

func (t *totals) unknown(aggregates []expr) []expr {
	seen := map[string]bool{}
	return slices.DeleteFunc(slices.Clone(aggregates), func(e expr) bool {
		_, known := t.known[e.SQL]
		repeated := seen[e.SQL]
		seen[e.SQL] = true
		return known || repeated
	})
}

func (v *view) evaluate(ctx context.Context, aggregates []expr) error {
	for batch := range slices.Chunk(aggregates, v.sql.MaxColumns) {
		types := make([]warehouses.Type, len(batch))
		for i, e := range batch {
			types[i] = e.Type
		}
		row, err := v.link.one(ctx, v.query(sqlOf(batch)...), types)
		if err != nil {
			return err
		}
		for i, e := range batch {
			v.totals.known[e.SQL] = row[i]
		}
	}
	return nil
}

func (v *view) rows(ctx context.Context) (int64, error) {
	if v.snapshot != nil {
		return v.snapshot.Rows, nil
	}
	total, err := v.total(ctx, rowCount)
	if err != nil {
		return 0, err
	}
	return total[0].Int(), nil
}

// rowCounts counts both sides, by a scan that another check needs anyway if there is one.
func (c *Comparison) rowCounts(ctx context.Context) (counts [2]int64, err error) {
	if c.countByFingerprint != nil {
		f, err := c.countByFingerprint(ctx)
		if err == nil {
			return [2]int64{f.total[value.Source].rows, f.total[value.Target].rows}, nil
		}
		if errors.Is(err, ErrDryRun) || errors.Is(err, warehouses.ErrTransient) {
			return counts, err
		}
	}
	err = onBoth(ctx, func(ctx context.Context, side value.Side) (err error) {
		counts[side], err = c.views[side].rows(ctx)
		return err
	})
	return counts, err
}

// valueSums are aggregates that are equal on both sides when some columns hold
// the same values equally often. They are empty if the engines have none.
type valueSums [2]expr

func (c *Comparison) valueSums(columns ...*column) (sums valueSums) {
	if c.needRows(bothSides...) != nil {
		return sums
	}
	if hashes, obstacles := hashOf(columns, c.views); obstacles == nil {
		for side, v := range c.views {
			sums[side] = expr{SQL: v.sql.Sum(count(hashes[side])), Type: warehouses.SumType}
			v.want(rowCount, sums[side])
		}
	}
	return sums
}

// proveSame reports whether the sums show that the values are the same.
func (c *Comparison) proveSame(ctx context.Context, sums valueSums) (bool, error) {
	if sums[value.Source].SQL == "" {
		return false, nil
	}
	var tallies [2]tally
	err := onBoth(ctx, func(ctx context.Context, side value.Side) error {
		total, err := c.views[side].total(ctx, rowCount, sums[side])
		if err == nil {
			tallies[side], err = tallyOf(total[0], total[1])
		}
		return err
	})
	return err == nil && tallies[value.Source] == tallies[value.Target], err
}

// eachDiffering is [Comparison.eachOf] for a step about all columns.
func (c *Comparison) eachDiffering(examine examiner, conclude func(columns int64) Finding) (task, error) {
	if err := c.need(bothSides...); err != nil {
		return nil, err
	}
	columns, err := c.compared(bothSides...)
	if err != nil {
		return nil, err
	}
	return c.eachOf(columns, examine, func(columns int64) Finding { return c.coveringAll(conclude(columns)) }), nil
}

// examiner looks into a column whose values may differ, given both sides' row counts.
type examiner func(ctx context.Context, column *column, counts [2]int64) error

// eachOf examines the columns that one shared scan does not prove to hold the same values on both sides.
func (c *Comparison) eachOf(columns []*column, examine examiner, conclude func(columns int64) Finding) task {
	sums := make([]valueSums, len(columns))
	for i, column := range columns {
		sums[i] = c.valueSums(column)
	}
	return func(ctx context.Context) (Finding, error) {
		var counts [2]int64
		err := onBoth(ctx, func(ctx context.Context, side value.Side) (err error) {
			counts[side], err = c.views[side].rows(ctx)
			return err
		})
		for i := 0; err == nil && i < len(columns); i++ {
			var same bool
			if same, err = c.proveSame(ctx, sums[i]); err == nil && !same {
				err = examine(ctx, columns[i], counts)
			}
		}
		return c.unlessEmpty(conclude(int64(len(columns))), value.Source, counts[value.Source]), err
	}
}
