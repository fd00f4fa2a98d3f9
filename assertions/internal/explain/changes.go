package explain

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"

	"github.com/parity/parity/assertions/internal/bind"
	"github.com/parity/parity/assertions/internal/query"
	"github.com/parity/parity/assertions/internal/rowdiff"
	"github.com/parity/parity/internal/findings"
	"github.com/parity/parity/internal/value"
	"github.com/parity/parity/warehouses"
)

const (
	// patternSample is how many of a column's changes are searched for a pattern.
	patternSample = 200
	// unchangedSample is how many matching values must fit a pattern too, and fewUnchanged too few to stand for the rest.
	unchangedSample, fewUnchanged = 2000, 20
	// misfitSearch is how many changes, over all columns, are searched for those that do not fit a pattern with no rule.
	misfitSearch = 100_000
	// maxExplained is how many changed columns are searched.
	maxExplained = 25
)

// change is one cell's normalised source and target values.
type change [2]value.Value

func (ch change) gap() (value.Gap, bool) { return value.GapBetween(ch[value.Source], ch[value.Target]) }

// changedColumn is a column's finding, and its rows among the pairs.
type changedColumn struct {
	findings.ChangedColumn
	// changed is the condition that the column differs in a pair.
	changed string
	// exceptions is the condition of the changes that its rule leaves, or its pattern does not explain. It is empty if none is known.
	exceptions string
}

// changedColumns describes the columns that changed, the most changed first.
func (e Explainer) changedColumns(ctx context.Context, rows *findings.Rows) (described []changedColumn, err error) {
	var changed []int
	for i, c := range e.Others {
		if e.Counts.Columns[c.Name] > 0 {
			changed = append(changed, i)
		}
	}
	slices.SortStableFunc(changed, func(x, y int) int { return cmp.Compare(rows.Columns[e.Others[y].Name], rows.Columns[e.Others[x].Name]) })
	paired := rows.Totals[value.Source] - rows.Missing - rows.Waived
	for rank, other := range changed {
		c := e.Others[other]
		column := changedColumn{ChangedColumn: findings.ChangedColumn{Name: c.Name, Rows: rows.Columns[c.Name]}}
		column.changed = rowdiff.IsOfKind(findings.Changed) + " AND " + e.Differs(other)
		if rank < maxExplained && !c.IsMasked() && !e.KeysOnly {
			found, err := e.describe(ctx, c, paired, &column)
			switch {
			case err != nil || found == nil:
			case found.rule != nil && (found.Explained > 1 || paired == 1): // one change among many rows is not systematic
				err = e.tryRule(ctx, c.InForm(formWith(c.Form, found.rule)), &column)
			default:
				err = e.findMisfits(ctx, c, found.fits, misfitSearch/int64(min(len(changed), maxExplained)), &column)
			}
			if err != nil {
				return nil, err
			}
		}
		described = append(described, column)
	}
	return described, nil
}

// describe finds a column's pattern and its largest difference. Both sides have the paired rows.
func (e Explainer) describe(ctx context.Context, c *bind.Column, paired int64, column *changedColumn) (found *candidate, err error) {
	s := symptoms{column: c}
	if s.changes, err = e.changes(ctx, patternSample, column.changed, e.ArbitraryOrder(), c); err != nil {
		return nil, err
	}
	column.Largest = largestGap(s.changes)
	kind := c.Form.Type.Kind
	if e.Counts.Columns[c.Name] > patternSample && (kind.IsNumber() || kind.IsInstant() || kind == warehouses.Time) {
		gap := "ABS(" + magnitude(e.Tables[value.Source], c) + " - " + magnitude(e.Tables[value.Target], c) + ")"
		widest, err := e.changes(ctx, findings.MaxExamples, column.changed+" AND isfinite("+gap+")", []string{gap + " DESC"}, c)
		if err != nil {
			return nil, err
		}
		column.Largest = largestGap(slices.Concat(s.changes, widest))
	}
	found = s.diagnose()
	if matching := paired - column.Rows; found != nil && found.wouldChange != nil && matching > 0 {
		if s.unchanged, err = e.unchanged(ctx, c, column.changed); err != nil {
			return nil, err
		}
		s.unseen = matching > column.Rows && int64(len(s.unchanged)) < min(matching, fewUnchanged)
		found = s.diagnose()
	}
	if found != nil {
		column.Pattern = &found.Pattern
	}
	return found, nil
}

// tryRule counts what would be left of all a column's changes in a looser form.
func (e Explainer) tryRule(ctx context.Context, loosened *bind.Column, column *changedColumn) error {
	leaves, err := e.keepExceptions(ctx, e.Tables[value.Source].Where(column.changed).Where(e.Mismatch(loosened)), column)
	if seen := e.Counts.Columns[column.Name]; err == nil && leaves < seen {
		// The column's rows may be estimated from those that were seen.
		column.Rule = &findings.RuleEffect{Leaves: int64(float64(leaves) * (float64(column.Rows) / float64(seen)))}
	}
	return err
}

// findMisfits searches up to limit of a column's changes for those that a pattern does not explain.
func (e Explainer) findMisfits(ctx context.Context, c *bind.Column, fits func(change) bool, limit int64, column *changedColumn) error {
	if e.Counts.Changed <= findings.MaxExamples {
		return nil // all are shown
	}
	pairs := e.Tables[value.Source]
	// The engine would skip a call with NULL, so NULL is sent as the empty text and all else with a prefix.
	send := func(side value.Side) string { return "COALESCE('v' || " + e.Tables[side].AsText(c) + ", '')" }
	receive := func(side value.Side, text string) value.Value {
		if text == "" {
			return value.Value{}
		}
		return c.Decode(side, text[1:])
	}
	test := pairs.Link.Workspace().Define(func(source, target string) string {
		return strconv.FormatBool(fits(change{receive(value.Source, source), receive(value.Target, target)}))
	})
	searched := pairs.Where(column.changed).Select(query.Integer("rowid"))
	searched.OrderBy, searched.Limit = e.ArbitraryOrder(), limit
	misfit := fmt.Sprintf("CASE WHEN rowid IN (%s) THEN %s = 'false' END", searched.SQL(), test.Of(send(value.Source), send(value.Target)))
	_, err := e.keepExceptions(ctx, pairs.Where(misfit), column)
	return err
}

// keepExceptions notes some pairs as a column's exceptions, and counts them.
func (e Explainer) keepExceptions(ctx context.Context, pairs *bind.Table, column *changedColumn) (int64, error) {
	ids := pairs.Select(query.Integer("rowid"))
	ids.Names = []string{"id"}
	kept, err := pairs.Link.Keep(ctx, ids.SQL())
	if err != nil {
		return 0, err
	}
	count, err := pairs.Link.One(ctx, query.Select{Dialect: pairs.Dialect, From: kept, Items: []query.Expr{query.RowCount}})
	if err != nil {
		return 0, err
	}
	if count[0].Int() > 0 {
		column.exceptions = "rowid IN (SELECT id FROM " + kept + ")"
	}
	return count[0].Int(), nil
}

// unchanged gives some of the values that a column has where it matches: the target's, less those that differ.
func (e Explainer) unchanged(ctx context.Context, c *bind.Column, changed string) (values []value.Value, err error) {
	background := e.Background[value.Target]
	differing := e.Tables[value.Target].Where(query.Any(changed, rowdiff.IsOfKind(findings.Extra), rowdiff.IsOfKind(findings.Waived)))
	all, unwanted := background.Select(query.Text(background.AsText(c))), differing.Select(query.Text(differing.AsText(c)))
	all.Limit = e.Counts.Columns[c.Name] + e.Counts.Extra + e.Counts.Waived + unchangedSample
	rest := query.Select{Dialect: background.Dialect, Items: all.Outputs(), Limit: unchangedSample,
		From: "((" + all.SQL() + ") EXCEPT ALL (" + unwanted.SQL() + "))", Names: []string{"unchanged"}}
	err = background.Link.Each(ctx, rest, func(row []value.Value) {
		if !row[0].IsNull() {
			row[0] = c.Decode(value.Target, row[0].String())
		}
		values = append(values, row[0])
	})
	return values, err
}

func largestGap(changes []change) (largest *value.Gap) {
	for _, ch := range changes {
		if gap, ok := ch.gap(); ok && (largest == nil || gap.Abs().Amount.GreaterThan(largest.Amount)) {
			largest = new(gap.Abs())
		}
	}
	return largest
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
