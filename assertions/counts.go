package assertions

import (
	"context"
	"errors"
	"time"

	"github.com/shopspring/decimal"

	"github.com/parity/parity/assertions/internal/bind"
	"github.com/parity/parity/assertions/internal/query"
	"github.com/parity/parity/assertions/internal/stats"
	"github.com/parity/parity/internal/findings"
	"github.com/parity/parity/internal/value"
	"github.com/parity/parity/warehouses"
)

// RowCountsMatch compares the number of rows, in all or by some columns.
type RowCountsMatch struct {
	Within Tolerance
	By     string
	// Period, if set, groups by that period of the one column.
	Period time.Duration
}

func allowsCounts(within Tolerance, counts [2]int64) bool {
	return within.Allows(decimal.NewFromInt(counts[value.Source]), decimal.NewFromInt(counts[value.Target]))
}

func (check RowCountsMatch) plan(_ context.Context, p *plan, _ int) (task, error) {
	by, err := p.GroupBy(Grouping{Columns: Columns{List: check.By}, Period: check.Period}, bothSides...)
	if err != nil {
		return nil, err
	}
	if by != nil {
		return func(ctx context.Context) (Finding, error) { return check.byGroup(ctx, p, by) }, nil
	}
	for _, side := range p.sides {
		side.Want(query.RowCount)
	}
	return func(ctx context.Context) (Finding, error) {
		rows, err := countRows(ctx, p)
		return p.restingOn(value.Source, rows[value.Source], findings.Of(findings.RowCounts{Rows: rows}, allowsCounts(check.Within, rows))), err
	}, nil
}

// countRows counts both sides, by a scan that a row check needs anyway if there is one.
func countRows(ctx context.Context, p *plan) ([2]int64, error) {
	if p.firstRowCheck != nil {
		rows, err := p.firstRowCheck.Totals(ctx)
		if err == nil || errors.Is(err, ErrDryRun) || errors.Is(err, warehouses.ErrTransient) {
			return rows, err
		}
	}
	return p.sides.Rows(ctx)
}

func (check RowCountsMatch) byGroup(ctx context.Context, p *plan, by []*bind.Column) (Finding, error) {
	found := findings.GroupCounts{Within: check.Within}
	var sourceRows int64
	err := p.sides.Frequencies(ctx, by, func(pair stats.Pair) {
		rows := pair.Rows()
		sourceRows += rows[value.Source]
		found.Groups++
		if !allowsCounts(check.Within, rows) {
			found.Differing.Add(findings.GroupCount{Group: bind.ShowRow(by, pair.Either().Shown), Rows: rows})
		}
	})
	return p.restingOn(value.Source, sourceRows, findings.Of(found, found.Differing.Count == 0)), err
}

// HasRows bounds one side's row count, inclusively.
type HasRows struct {
	Side        SideName
	Least, Most int64
}

func (check HasRows) plan(_ context.Context, p *plan, _ int) (task, error) {
	p.sides[check.Side].Want(query.RowCount)
	return func(ctx context.Context) (Finding, error) {
		rows, err := p.sides[check.Side].Rows(ctx)
		return findings.Of(findings.RowBounds{Side: check.Side, Rows: rows}, check.Least <= rows && rows <= check.Most), err
	}, p.Need(check.Side)
}
