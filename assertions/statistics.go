package assertions

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/parity/parity/assertions/internal/bind"
	"github.com/parity/parity/assertions/internal/stats"
	"github.com/parity/parity/internal/findings"
	"github.com/parity/parity/internal/value"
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
	// Period, if set, groups by that period of the one column.
	Period time.Duration
}

// measurement is a statistic of one column.
type measurement struct {
	of        stats.Subject
	statistic Statistic
	within    Tolerance
	// checksums can spare fetching the column's values.
	checksums stats.Checksums
}

func (check StatisticsMatch) plan(_ context.Context, p *plan, _ int) (task, error) {
	by, err := p.GroupBy(Grouping{Columns: Columns{List: check.By}, Period: check.Period}, bothSides...)
	if err != nil {
		return nil, err
	}
	var all []measurement
	for _, measure := range check.Measures {
		columns, err := p.Find(measure.Columns, bothSides...)
		if err != nil {
			return nil, err
		}
		for _, c := range columns {
			m := measurement{of: stats.SubjectOf(c, measure.Within), statistic: measure.Statistic, within: measure.Within}
			if err := m.validate(); err != nil {
				return nil, err
			}
			all = append(all, m.planned(p, by))
		}
	}
	return func(ctx context.Context) (Finding, error) { return compareMeasurements(ctx, p, all, by) }, nil
}

func (m measurement) validate() error {
	kind := m.of.Form.Type.Kind
	if !m.statistic.Suits(kind) {
		return m.of.WrongKind("has no " + string(m.statistic))
	}
	class := value.ClassOf(kind)
	if m.statistic.IsCount() || m.statistic.IsLength() {
		class = value.Number
	}
	if !m.within.Amount.IsZero() && class != value.Null && (class == value.Text || !m.statistic.Takes(m.within, class)) {
		return fmt.Errorf("the %s of %s cannot be within %s", m.statistic, m.of.Name, m.within)
	}
	return nil
}

func (m measurement) planned(p *plan, by []*bind.Column) measurement {
	fetches := false
	for _, side := range p.sides {
		if by == nil {
			side.WantFigures(m.of, m.statistic)
		}
		fetches = fetches || side.MustFetch(m.of, m.statistic, by)
	}
	if fetches {
		m.checksums = p.sides.WantChecksums(append(slices.Clone(by), m.of.Column)...)
	}
	return m
}

// judge gives the figures for a finding, and whether they match.
func (m measurement) judge(source, target stats.Figure) (findings.Figures, bool) {
	shown := findings.Figures{Statistic: string(m.statistic), Column: m.of.Name, Type: m.of.Form.Type,
		Values: [2]findings.Value{source.Show(m.of.Column, m.statistic), target.Show(m.of.Column, m.statistic)}}
	return shown, stats.Match(m.statistic, m.within, source, target)
}

func compareMeasurements(ctx context.Context, p *plan, all []measurement, by []*bind.Column) (Finding, error) {
	found := findings.Statistics{Compared: len(all)}
	for _, m := range all {
		same, err := p.sides.ProveSame(ctx, m.checksums)
		found.Last, _ = m.judge(stats.Figure{}, stats.Figure{})
		found.SameValues, found.Within, found.Groups = same, m.within, nil
		switch {
		case err != nil || same:
		case by != nil:
			err = m.compareByGroup(ctx, p, by, &found)
		default:
			err = m.compareWhole(ctx, p, &found)
		}
		if err != nil {
			return Finding{}, err
		}
	}
	finding := findings.Of(found, found.Differing.Count == 0)
	if found.Groups != nil {
		return p.restingOn(value.Source, *found.Groups, finding), nil
	}
	rows, err := p.sides[value.Source].Rows(ctx)
	return p.restingOn(value.Source, rows, finding), err
}

func (m measurement) compareWhole(ctx context.Context, p *plan, found *findings.Statistics) error {
	figures, err := p.sides.Figures(ctx, m.of, m.statistic)
	shown, matches := m.judge(figures[value.Source][m.statistic], figures[value.Target][m.statistic])
	found.Last = shown
	if !matches {
		found.Differing.Add(shown)
	}
	return err
}

func (m measurement) compareByGroup(ctx context.Context, p *plan, by []*bind.Column, found *findings.Statistics) error {
	found.Groups = new(int64)
	open := func(side value.Side) (stats.Groups, error) {
		return p.sides[side].FiguresBy(ctx, by, m.of, m.statistic)
	}
	return stats.Walk(ctx, open, func(pair stats.Pair) {
		var figures [2]stats.Figure
		for side, g := range pair {
			if g != nil {
				figures[side] = g.Figure
			}
		}
		absent := [2]bool{pair[value.Source] == nil, pair[value.Target] == nil}
		if !absent[value.Source] {
			*found.Groups++
		}
		if absent == [2]bool{} && stats.Match(m.statistic, m.within, figures[value.Source], figures[value.Target]) {
			return
		}
		shown, _ := m.judge(figures[value.Source], figures[value.Target])
		shown.Group, shown.Absent = bind.ShowRow(by, pair.Either().Shown), absent
		found.Differing.Add(shown)
	})
}
