package stats

import (
	"context"
	"errors"
	"slices"

	"github.com/parity/parity/assertions/internal/bind"
	"github.com/parity/parity/assertions/internal/query"
	"github.com/parity/parity/assertions/internal/rowdiff"
	"github.com/parity/parity/internal/value"
	"github.com/parity/parity/warehouses"
)

// Side measures one table. It gathers the aggregates that checks will need, so that one scan answers them all.
type Side struct {
	*bind.Table
	work   *query.Link
	wanted []query.Expr
	known  map[string]value.Value
}

// Sides measures both tables.
type Sides [2]*Side

// NewSide prepares to measure a table. work is the link to the embedded engine.
func NewSide(table *bind.Table, work *query.Link) *Side {
	return &Side{Table: table, work: work, known: map[string]value.Value{}}
}

// NewSides prepares to measure both tables.
func NewSides(tables [2]*bind.Table, work *query.Link) Sides {
	return Sides{NewSide(tables[value.Source], work), NewSide(tables[value.Target], work)}
}

func (s Sides) tables() [2]*bind.Table { return [2]*bind.Table{s[0].Table, s[1].Table} }

// HaveSnapshot reports whether either side is a snapshot.
func (s Sides) HaveSnapshot() bool { return s[0].Snapshot != nil || s[1].Snapshot != nil }

// Want asks the shared scan for aggregates.
func (s *Side) Want(aggregates ...query.Expr) {
	if s.Snapshot == nil {
		s.wanted = append(s.wanted, aggregates...)
	}
}

// Totals evaluates aggregates, and with them all that are wanted. If that
// fails it tries these alone, since the fault may be another check's.
func (s *Side) Totals(ctx context.Context, aggregates ...query.Expr) ([]value.Value, error) {
	if own := s.unknown(aggregates); len(own) > 0 {
		all := s.unknown(slices.Concat(s.wanted, own))
		err := s.evaluate(ctx, all)
		if errors.Is(err, query.ErrDryRun) {
			return nil, err
		}
		s.wanted = nil
		if err != nil && len(all) > len(own) && ctx.Err() == nil && !errors.Is(err, warehouses.ErrTransient) {
			err = s.evaluate(ctx, own)
		}
		if err != nil {
			return nil, err
		}
	}
	values := make([]value.Value, len(aggregates))
	for i, aggregate := range aggregates {
		values[i] = s.known[aggregate.SQL]
	}
	return values, nil
}

func (s *Side) unknown(aggregates []query.Expr) (unknown []query.Expr) {
	seen := map[string]bool{}
	for _, e := range aggregates {
		if _, known := s.known[e.SQL]; !known && !seen[e.SQL] {
			unknown, seen[e.SQL] = append(unknown, e), true
		}
	}
	return unknown
}

func (s *Side) evaluate(ctx context.Context, aggregates []query.Expr) error {
	values, err := s.Aggregate(ctx, aggregates...)
	for i, v := range values {
		s.known[aggregates[i].SQL] = v
	}
	return err
}

// Rows counts the side's rows.
func (s *Side) Rows(ctx context.Context) (int64, error) {
	if s.Snapshot != nil {
		return s.Snapshot.Rows, nil
	}
	totals, err := s.Totals(ctx, query.RowCount)
	if err != nil {
		return 0, err
	}
	return totals[0].Int(), nil
}

// Rows counts both sides' rows.
func (s Sides) Rows(ctx context.Context) ([2]int64, error) {
	return query.OnBoth(ctx, func(ctx context.Context, side value.Side) (int64, error) { return s[side].Rows(ctx) })
}

// Checksums are aggregates that are equal on both sides when some columns hold
// the same values equally often. They are empty if the engines have none.
type Checksums [2]query.Expr

// WantChecksums asks the shared scan for the checksums of some columns.
func (s Sides) WantChecksums(columns ...*bind.Column) (sums Checksums) {
	if s.HaveSnapshot() {
		return sums
	}
	if h := rowdiff.NewHashing(columns, nil, s.tables()); h.Unhashable == nil {
		for side, measured := range s {
			sums[side] = query.Sum(measured.Dialect, query.Integer(h.Row[side]))
			measured.Want(query.RowCount, sums[side])
		}
	}
	return sums
}

// ProveSame reports whether the checksums show that the values are the same.
func (s Sides) ProveSame(ctx context.Context, sums Checksums) (bool, error) {
	if sums[value.Source].SQL == "" {
		return false, nil
	}
	tallies, err := query.OnBoth(ctx, func(ctx context.Context, side value.Side) (rowdiff.Tally, error) {
		totals, err := s[side].Totals(ctx, query.RowCount, sums[side])
		if err != nil {
			return rowdiff.Tally{}, err
		}
		return rowdiff.TallyOf(totals[0], totals[1])
	})
	return err == nil && tallies[value.Source] == tallies[value.Target], err
}
