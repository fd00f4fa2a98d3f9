package assertions

import (
	"context"

	"github.com/parity/parity/assertions/internal/explain"
	"github.com/parity/parity/assertions/internal/query"
	"github.com/parity/parity/internal/findings"
)

// NoRowHas expects no row of one side to meet a condition.
type NoRowHas struct {
	Side      SideName
	Condition string
}

func (check NoRowHas) plan(ctx context.Context, p *plan, _ int) (task, error) {
	if err := p.NeedRows(check.Side); err != nil {
		return nil, err
	}
	condition, err := p.Condition(ctx, check.Side, check.Condition)
	if err != nil {
		return nil, err
	}
	counts := []query.Expr{query.RowCount, query.CountWhere(condition)}
	p.sides[check.Side].Want(counts...)
	return func(ctx context.Context) (Finding, error) {
		totals, err := p.sides[check.Side].Totals(ctx, counts...)
		if err != nil {
			return Finding{}, err
		}
		found := findings.Invariant{Side: check.Side, Condition: p.Scenario.Redact(check.Condition), Rows: totals[0].Int(), Meeting: totals[1].Int()}
		if found.Meeting > 0 {
			found.Examples, err = explain.RowsWhere(ctx, p.Binding, check.Side, condition)
		}
		return p.restingOn(check.Side, found.Rows, findings.Of(found, found.Meeting == 0)), err
	}, nil
}
