package assertions

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/parity/parity/internal/value"
	"github.com/parity/parity/warehouses"
)

// Measure is one statistic of some columns, and how far it may be off.
type Measure struct {
	Columns   string
	Statistic Statistic
	Within    Tolerance
}

// StatisticsMatch compares statistics, in all or by some columns.
type StatisticsMatch struct {
	Measures []Measure
	By       string
}

// measured is a [Measure] of one column.
type measured struct {
	Measure
	column *column
	// sums can spare fetching the column's values.
	sums valueSums
}

func (m measured) subject() string { return fmt.Sprintf("the %s of %s", m.Statistic, m.column.name) }

func (check StatisticsMatch) plan(_ context.Context, c *Comparison) (task, error) {
	if err := c.need(bothSides...); err != nil {
		return nil, err
	}
	by, err := c.on(check.By, bothSides...)
	if err != nil {
		return nil, err
	}
	var all []measured
	for _, measure := range check.Measures {
		columns, err := c.on(measure.Columns, bothSides...)
		if err != nil {
			return nil, err
		}
		for _, column := range columns {
			m := measured{Measure: measure, column: c.summed(column, measure.Within)}
			if err := c.prepare(&m, by); err != nil {
				return nil, err
			}
			all = append(all, m)
		}
	}
	return func(ctx context.Context) (Finding, error) { return c.compareMeasures(ctx, all, by) }, nil
}

func (c *Comparison) prepare(m *measured, by []*column) error {
	t := m.column.form.Type
	if !m.Statistic.suits(t.Kind) {
		return c.wrongKind(m.column, "has no "+string(m.Statistic))
	}
	class := classOf[family(t.Kind)]
	if m.Statistic.isCount() || m.Statistic.isLength() {
		class = value.Number
	}
	if !m.Within.Amount.IsZero() && class != value.Null && (class == value.Text || !m.Within.suits(m.Statistic, class)) {
		return fmt.Errorf("%s cannot be within %s", m.subject(), m.Within)
	}
	fetches := false
	for _, v := range c.views {
		if by == nil {
			v.wantFigures(m.column, m.Statistic)
		}
		pushed := v.snapshot != nil || v.arePlain(by) && (v.recipe(m.column, m.Statistic) != nil || m.Statistic.isPercentile() && v.isPlain(m.column))
		fetches = fetches || !pushed && !v.link.isEmbedded()
	}
	if fetches {
		m.sums = c.valueSums(append(slices.Clone(by), m.column)...)
	}
	return nil
}

// wrongKind explains that a column's kind does not suit a step.
func (c *Comparison) wrongKind(column *column, problem string) error {
	for side, f := range column.fields {
		if f != nil && f.Written != nil && f.Written.Doubt != nil {
			return f.doubtIn(value.Side(side))
		}
	}
	if column.form.Type.Kind == warehouses.Text {
		problem += `; if its text stands for another kind, say so with "is read as"`
	}
	return fmt.Errorf("the column %q is %s, which %s", column.name, column.form.Type.Shape(), problem)
}

func (c *Comparison) compareMeasures(ctx context.Context, all []measured, by []*column) (Finding, error) {
	var found discrepancies
	var groupCount int64
	message := fmt.Sprintf("%s match", counted(int64(len(all)), "statistic"))
	for _, m := range all {
		same, err := c.proveSame(ctx, m.sums)
		var detail string
		switch {
		case err != nil:
		case same:
			detail, groupCount = "matches: the values are the same", groupCount+min(1, c.views[value.Source].totals.known[rowCount.SQL].Int())
		case by != nil:
			var n int64
			n, err = c.compareByGroup(ctx, m, by, &found)
			detail, groupCount = fmt.Sprintf("matches%s in %s", m.Within.clause(), counted(n, "group")), groupCount+n
		default:
			detail, err = c.compareWhole(ctx, m, &found)
		}
		if err != nil {
			return Finding{}, err
		}
		if len(all) == 1 {
			message = m.subject() + " " + detail
		}
	}
	finding := found.finding("figure", message)
	if found.count == 1 {
		d := found.first[0]
		finding.Message = fmt.Sprintf("%s is %s in the source and %s in the target", d.Subject, d.Source, d.Target)
		finding.Message += strings.TrimSuffix(": "+d.Note, ": ")
	}
	if by != nil {
		return c.unlessEmpty(finding, value.Source, groupCount), nil
	}
	rows, err := c.views[value.Source].rows(ctx)
	return c.unlessEmpty(finding, value.Source, rows), err
}

func (c *Comparison) bothFigures(ctx context.Context, column *column, statistics []Statistic) (figures [2]map[Statistic]figure, err error) {
	err = onBoth(ctx, func(ctx context.Context, side value.Side) (err error) {
		figures[side], err = c.figures(ctx, c.views[side], column, statistics)
		return err
	})
	return figures, err
}

func (c *Comparison) compareWhole(ctx context.Context, m measured, found *discrepancies) (detail string, err error) {
	figures, err := c.bothFigures(ctx, m.column, []Statistic{m.Statistic})
	pair := [2]figure{figures[value.Source][m.Statistic], figures[value.Target][m.Statistic]}
	shown := figureDiscrepancy(m.subject(), m.column, m.Statistic, pair)
	if !m.Within.matches(m.Statistic, pair) {
		found.add(shown)
	}
	if shown.Source == shown.Target {
		return "is " + shown.Source + " on both sides", err
	}
	return fmt.Sprintf("is %s in the source and %s in the target", shown.Source, shown.Target), err
}

// compareByGroup returns the number of the source's groups.
func (c *Comparison) compareByGroup(ctx context.Context, m measured, by []*column, found *discrepancies) (n int64, err error) {
	err = joined(ctx, func(ctx context.Context, side value.Side) (groups, error) {
		return c.figuresBy(ctx, c.views[side], by, m.column, m.Statistic)
	}, func(pair [2]*group) {
		var figures [2]figure
		var shown []value.Value
		for side, g := range pair {
			if g != nil {
				figures[side], shown = g.figure, g.shown
			}
		}
		if pair[value.Source] != nil {
			n++
		}
		if !slices.Contains(pair[:], nil) && m.Within.matches(m.Statistic, figures) {
			return
		}
		d := figureDiscrepancy(m.subject()+" where "+showKey(by, shown), m.column, m.Statistic, figures)
		if pair[value.Source] == nil {
			d.Source, d.Note = absentText, "only the target has this group"
		} else if pair[value.Target] == nil {
			d.Target, d.Note = absentText, "only the source has this group"
		}
		found.add(d)
	})
	return n, err
}

// AllStatisticsMatch compares, for every column, each statistic that suits its kind.
type AllStatisticsMatch struct{ Within Tolerance }

func (check AllStatisticsMatch) plan(_ context.Context, c *Comparison) (task, error) {
	var found discrepancies
	return c.eachDiffering(func(ctx context.Context, column *column, _ [2]int64) error {
		_, err := c.compareAll(ctx, column, Statistics, check.Within, &found)
		return err
	}, func(columns int64) Finding {
		defer func() { found = discrepancies{} }()
		return found.finding("figure", fmt.Sprintf("the statistics of %s match%s", counted(columns, "column"), check.Within.clause()))
	})
}

// compareAll compares those of the statistics that suit the column and that any snapshot holds.
func (c *Comparison) compareAll(ctx context.Context, column *column, statistics []Statistic, within Tolerance, found *discrepancies) ([2]map[Statistic]figure, error) {
	statistics = slices.DeleteFunc(suiting(column.form.Type.Kind, statistics), func(s Statistic) bool {
		return slices.ContainsFunc(c.views[:], func(v *view) bool { return v.snapshot != nil && !snapshotHolds(v, column, s) })
	})
	figures, err := c.bothFigures(ctx, c.summed(column, within), statistics)
	for _, s := range statistics {
		if pair := [2]figure{figures[value.Source][s], figures[value.Target][s]}; err == nil && !within.matches(s, pair) {
			found.add(figureDiscrepancy(measured{Measure: Measure{Statistic: s}, column: column}.subject(), column, s, pair))
		}
	}
	return figures, err
}
