package stats

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/shopspring/decimal"

	"github.com/parity/parity/assertions/internal/bind"
	"github.com/parity/parity/assertions/internal/query"
	"github.com/parity/parity/internal/findings"
	"github.com/parity/parity/internal/value"
	"github.com/parity/parity/warehouses"
)

// Figure is a statistic's value on one side.
type Figure struct {
	value.Value
	// slack bounds the error that rounding can have caused.
	slack float64
}

// roundoff is the relative error of one operation on a 64-bit float.
const roundoff = 0x1p-53

// Match is the verdict on two figures. A tolerance counts only for the figures that its unit suits.
func Match(s Statistic, within findings.Tolerance, source, target Figure) bool {
	gap, measured := value.GapBetween(source.Value, target.Value)
	if !measured {
		return value.Compare(source.Value, target.Value) == 0
	}
	bound := decimal.NewFromFloat(min(source.slack+target.slack, math.MaxFloat64))
	if magnitude, _ := source.Magnitude(); s.Takes(within, source.Class) {
		bound = bound.Add(within.Bound(magnitude))
	}
	return gap.Amount.Abs().LessThanOrEqual(bound)
}

// Takes reports whether a tolerance's unit suits the statistic, given the class of its figures.
func (s Statistic) Takes(within findings.Tolerance, class value.Class) bool {
	if within.Unit == findings.InRows {
		return s.IsCount()
	}
	return (within.Unit == findings.InSeconds) == (class != value.Number)
}

// Show admits a figure to a finding, without the digits that only rounding gave it. A count tells no masked value.
func (f Figure) Show(c *bind.Column, s Statistic) findings.Value {
	if s.IsCount() && f.Class == value.Number {
		return findings.Value{Value: f.Value}
	}
	magnitude, finite := f.Magnitude()
	if finite && f.slack > 0 && !math.IsInf(f.slack, 0) {
		return c.Show(f.WithMagnitude(magnitude.Round(int32(max(0, -math.Ceil(math.Log10(f.slack)))))))
	}
	return c.Show(f.Value)
}

// Subject is a column to measure.
type Subject struct {
	*bind.Column
	// normalisedSum keeps engines from adding up the column as they store it.
	normalisedSum bool
}

// SubjectOf prepares a column for figures that may be that far apart. A 32-bit float has two values,
// and a side of another type may hold either. With no tolerance, only normalised values then add up alike.
func SubjectOf(c *bind.Column, within findings.Tolerance) Subject {
	mixed := slices.ContainsFunc(c.Fields[:], func(f *bind.Field) bool { return f != nil && !bind.IsFloat32(f.Kind()) })
	return Subject{Column: c, normalisedSum: within.Amount.IsZero() && bind.IsFloat32(c.Form.Type) && mixed}
}

// WantFigures asks the shared scan for the statistics' aggregates.
func (s *Side) WantFigures(of Subject, statistics ...Statistic) {
	s.Want(query.RowCount)
	for _, statistic := range statistics {
		if f := formulaFor(s.Table, of, statistic); f != nil {
			s.Want(f.aggregates...)
		}
	}
}

// MustFetch reports whether the side has to send every distinct value for a statistic.
func (s *Side) MustFetch(of Subject, statistic Statistic, by []*bind.Column) bool {
	if s.Snapshot != nil || s.Link.IsEmbedded() {
		return false
	}
	computes := formulaFor(s.Table, of, statistic) != nil || statistic.IsPercentile() && s.IsPlain(of.Column)
	return !computes || !s.IsPlain(by...)
}

// Figures computes statistics of a whole column: by formula where that works, else from its values.
func (s *Side) Figures(ctx context.Context, of Subject, statistics ...Statistic) (map[Statistic]Figure, error) {
	if s.Snapshot != nil {
		return s.savedFigures(of.Column, statistics)
	}
	s.WantFigures(of, statistics...)
	figures := map[Statistic]Figure{}
	var rest []Statistic
	for _, statistic := range statistics {
		figure, reliable, err := s.byFormula(ctx, formulaFor(s.Table, of, statistic))
		if err != nil {
			return nil, err
		}
		figures[statistic] = figure
		if !reliable {
			rest = append(rest, statistic)
		}
	}
	if rest == nil {
		return figures, nil
	}
	groups, err := s.summaries(ctx, nil, of, rest)
	if err != nil {
		return nil, err
	}
	whole := newSummary(of, s.Side, rest)
	for g, err := range groups {
		if err != nil {
			return nil, err
		}
		whole = g.summary
	}
	for _, statistic := range rest {
		figures[statistic] = whole.figure(statistic)
	}
	return figures, nil
}

func (s *Side) byFormula(ctx context.Context, f *formula) (figure Figure, reliable bool, err error) {
	if f == nil {
		return Figure{}, false, nil
	}
	totals, err := s.Totals(ctx, f.aggregates...)
	if errors.Is(err, warehouses.ErrOverflow) {
		return Figure{}, false, nil
	}
	if err != nil {
		return Figure{}, false, err
	}
	figure, reliable = f.finish(totals)
	return figure, reliable, nil
}

// Figures computes statistics of a column on both sides.
func (s Sides) Figures(ctx context.Context, of Subject, statistics ...Statistic) ([2]map[Statistic]Figure, error) {
	return query.OnBoth(ctx, func(ctx context.Context, side value.Side) (map[Statistic]Figure, error) {
		return s[side].Figures(ctx, of, statistics...)
	})
}

// FiguresBy streams a statistic for each group, in the groups' order.
func (s *Side) FiguresBy(ctx context.Context, by []*bind.Column, of Subject, statistic Statistic) (Groups, error) {
	if s.Snapshot != nil {
		return nil, errors.New("a snapshot holds no figures by group")
	}
	if formulaFor(s.Table, of, statistic) != nil && s.IsPlain(by...) {
		groups, reliable, err := s.formulaBy(ctx, by, of, statistic)
		if reliable || err != nil && !errors.Is(err, warehouses.ErrOverflow) {
			return groups, err
		}
	}
	groups, err := s.summaries(ctx, by, of, []Statistic{statistic})
	return withFigures(groups, func(g Group) Figure { return g.summary.figure(statistic) }), err
}

func (s *Side) formulaBy(ctx context.Context, by []*bind.Column, of Subject, statistic Statistic) (groups Groups, reliable bool, err error) {
	var f *formula
	grouped := s.grouped(by, []*bind.Column{of.Column}, func(rows *bind.Table) []query.Expr {
		f = formulaFor(rows, of, statistic)
		return f.aggregates
	})
	if groups, err = s.sorted(ctx, by, grouped, nil); err != nil {
		return nil, false, err
	}
	for g, err := range groups {
		if err != nil {
			return nil, false, err
		}
		if _, reliable := f.finish(g.aggregates); !reliable {
			return nil, false, nil
		}
	}
	return withFigures(groups, func(g Group) Figure {
		figure, _ := f.finish(g.aggregates)
		return figure
	}), true, nil
}

func withFigures(groups Groups, figureOf func(Group) Figure) Groups {
	return func(yield func(Group, error) bool) {
		for g, err := range groups {
			if err == nil {
				g.Figure = figureOf(g)
			}
			if !yield(g, err) {
				return
			}
		}
	}
}
