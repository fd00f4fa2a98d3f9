package assertions

import (
	"context"

	"github.com/parity/parity/assertions/internal/explain"
	"github.com/parity/parity/assertions/internal/query"
	"github.com/parity/parity/assertions/internal/stats"
	"github.com/parity/parity/internal/findings"
	"github.com/parity/parity/internal/value"
)

// HasNoNulls expects columns of one side to have a value in every row.
type HasNoNulls struct {
	Side    SideName
	Columns string
}

func (check HasNoNulls) plan(_ context.Context, p *plan, _ int) (task, error) {
	columns, err := p.Find(check.Columns, check.Side)
	if err != nil {
		return nil, err
	}
	side := p.sides[check.Side]
	for _, c := range columns {
		side.WantFigures(stats.Subject{Column: c}, stats.NullCount)
	}
	return func(ctx context.Context) (finding Finding, err error) {
		found := findings.Nulls{Side: check.Side}
		var conditions []string
		for _, c := range columns {
			figures, err := side.Figures(ctx, stats.Subject{Column: c}, stats.NullCount)
			switch nulls := figures[stats.NullCount]; {
			case err != nil:
				return Finding{}, err
			case nulls.Class == value.Unreadable:
				found.Columns = append(found.Columns, findings.ColumnNulls{Column: c.Name, Type: c.Form.Type, Unreadable: new(c.Show(nulls.Value))})
			case nulls.Int() > 0:
				found.Columns = append(found.Columns, findings.ColumnNulls{Column: c.Name, Nulls: nulls.Int()})
			}
			conditions = append(conditions, side.IsNull(c))
		}
		found.Rows, err = side.Rows(ctx)
		if err == nil && found.Columns != nil && side.Snapshot == nil {
			found.Examples, err = explain.RowsWhere(ctx, p.Binding, check.Side, query.Any(conditions...))
		}
		return p.restingOn(check.Side, found.Rows, findings.Of(found, found.Columns == nil)), err
	}, nil
}
