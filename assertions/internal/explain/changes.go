package explain

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/parity/parity/assertions/internal/bind"
	"github.com/parity/parity/assertions/internal/rowdiff"
	"github.com/parity/parity/internal/findings"
	"github.com/parity/parity/internal/value"
	"github.com/parity/parity/warehouses"
)

const (
	// patternSample is how many of a column's changes are searched for a pattern.
	patternSample = 200
	// maxExplained is how many changed columns are searched.
	maxExplained = 25
)

// change is one cell's normalised source and target values.
type change [2]value.Value

func (ch change) gap() (value.Gap, bool) { return value.GapBetween(ch[value.Source], ch[value.Target]) }

// changedColumns describes the columns that changed in that many rows, the most changed first.
func (e Explainer) changedColumns(ctx context.Context, rows map[string]int64) (described []findings.ChangedColumn, err error) {
	var changed []int
	for i, c := range e.Others {
		if e.Counts.Columns[c.Name] > 0 {
			changed = append(changed, i)
		}
	}
	slices.SortStableFunc(changed, func(x, y int) int { return cmp.Compare(rows[e.Others[y].Name], rows[e.Others[x].Name]) })
	for rank, other := range changed {
		c := e.Others[other]
		column := findings.ChangedColumn{Name: c.Name, Rows: rows[c.Name]}
		if rank < maxExplained && !c.IsMasked() && !e.KeysOnly {
			if err := e.describe(ctx, other, &column); err != nil {
				return nil, err
			}
		}
		described = append(described, column)
	}
	return described, nil
}

func (e Explainer) describe(ctx context.Context, other int, column *findings.ChangedColumn) error {
	c, changed := e.Others[other], rowdiff.IsOfKind(findings.Changed)+" AND "+e.Differs(other)
	changes, err := e.changes(ctx, patternSample, changed, e.ArbitraryOrder(), c)
	if err != nil {
		return err
	}
	column.Pattern = patternOf(c.Form, changes)
	if kind := c.Form.Type.Kind; e.Counts.Columns[c.Name] > patternSample && (kind.IsNumber() || kind.IsInstant() || kind == warehouses.Time) {
		gap := "ABS(" + magnitude(e.Tables[value.Source], c) + " - " + magnitude(e.Tables[value.Target], c) + ")"
		widest, err := e.changes(ctx, findings.MaxExamples, changed+" AND isfinite("+gap+")", []string{gap + " DESC"}, c)
		if err != nil {
			return err
		}
		changes = append(changes, widest...)
	}
	for _, ch := range changes {
		if gap, ok := ch.gap(); ok && (column.Largest == nil || gap.Abs().Amount.GreaterThan(column.Largest.Amount)) {
			column.Largest = new(gap.Abs())
		}
	}
	return nil
}

func (e Explainer) changes(ctx context.Context, limit int64, condition string, order []string, c *bind.Column) (changes []change, err error) {
	pairs, err := e.first(ctx, limit, condition, order, []*bind.Column{c})
	for _, p := range pairs {
		changes = append(changes, change{c.Normalise(value.Source, p.rows[value.Source][0]), c.Normalise(value.Target, p.rows[value.Target][0])})
	}
	return changes, err
}

// magnitude gives embedded SQL for a number, or a time's seconds, as a float.
func magnitude(table *bind.Table, c *bind.Column) string {
	switch o := table.Operand(c); {
	case !table.IsPlain(c):
		return "TRY_CAST(" + table.InGo(c, func(cell value.Value) string {
			if _, ok := cell.Magnitude(); !ok {
				return ""
			}
			return fmt.Sprint(cell.Float())
		}) + " AS DOUBLE)"
	case o.Type.Kind.IsNumber():
		return "CAST(" + o.SQL + " AS DOUBLE)"
	default:
		return "epoch(" + o.SQL + ")"
	}
}
