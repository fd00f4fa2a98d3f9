package assertions

import (
	"context"
	"fmt"
	"time"

	"github.com/parity/parity/assertions/internal/bind"
	"github.com/parity/parity/assertions/internal/stats"
	"github.com/parity/parity/internal/findings"
	"github.com/parity/parity/internal/value"
	"github.com/parity/parity/warehouses"
)

// IsFresh bounds the age of the newest value of a column that is not in the future.
type IsFresh struct {
	Side   SideName
	Column string
	Age    time.Duration
}

func (check IsFresh) plan(_ context.Context, p *plan, _ int) (task, error) {
	columns, err := p.Find(check.Column, check.Side)
	if err != nil {
		return nil, err
	}
	c, side := columns[0], p.sides[check.Side]
	if len(columns) > 1 {
		return nil, fmt.Errorf("%q is more than one column", check.Column)
	}
	if kind := c.Form.Type.Kind; !kind.IsInstant() && kind != warehouses.Null {
		return nil, c.WrongKind("has no age")
	}
	side.WantFigures(stats.Subject{Column: c}, stats.Maximum)
	return func(ctx context.Context) (Finding, error) {
		found := findings.Freshness{Side: check.Side, Column: c.Name, Now: p.Scenario.Now}
		newest, err := greatest(ctx, side, c)
		// A row that was written during the run is not in the future.
		if now := value.OfTime(time.Now().Truncate(time.Second).Add(time.Second)); err == nil && newest.Class == value.Instant && value.Compare(newest, now) > 0 {
			found.Future = new(c.Show(newest))
			newest, err = greatestUpTo(ctx, p, side, c, now)
		}
		if err != nil {
			return Finding{}, err
		}
		rows, err := side.Rows(ctx)
		_, found.Dated = newest.Magnitude()
		found.Newest, found.NoRows = c.Show(newest), rows == 0
		held := found.NoRows || found.Dated && p.Scenario.Now.Sub(newest.Time()) <= check.Age
		return p.restingOn(check.Side, rows, findings.Of(found, held)), err
	}, nil
}

func greatest(ctx context.Context, side *stats.Side, c *bind.Column) (value.Value, error) {
	figures, err := side.Figures(ctx, stats.Subject{Column: c}, stats.Maximum)
	return figures[stats.Maximum].Value, err
}

// greatestUpTo gives the greatest value that is not after a limit, or NULL.
func greatestUpTo(ctx context.Context, p *plan, side *stats.Side, c *bind.Column, limit value.Value) (newest value.Value, err error) {
	if side.Snapshot == nil && !side.Operand(c).NeedsReading(c) {
		condition, err := side.Within(c, Window{Column: c.Name, To: limit})
		if err != nil {
			return newest, err
		}
		return greatest(ctx, stats.NewSide(side.Where(condition), p.Work), c)
	}
	groups, err := side.Frequencies(ctx, c)
	if err != nil {
		return newest, err
	}
	for g, err := range groups {
		if err != nil {
			return newest, err
		}
		if value.Compare(g.Normal[0], limit) <= 0 {
			newest = g.Normal[0]
		}
	}
	return newest, nil
}
