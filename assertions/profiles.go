package assertions

import (
	"context"
	"errors"
	"slices"

	"github.com/parity/parity/assertions/internal/bind"
	"github.com/parity/parity/assertions/internal/stats"
	"github.com/parity/parity/internal/findings"
	"github.com/parity/parity/internal/profile"
	"github.com/parity/parity/internal/value"
)

// AllStatisticsMatch compares, for every column, each statistic that suits its kind.
type AllStatisticsMatch struct{ Within Tolerance }

func (check AllStatisticsMatch) plan(_ context.Context, p *plan, _ int) (task, error) {
	every, err := p.ofColumns("")
	return func(ctx context.Context) (Finding, error) {
		found := findings.AllStatistics{Columns: len(every.columns), Within: check.Within}
		return every.examine(ctx, func(c *bind.Column, _ [2]int64) error {
			_, err := compareFigures(ctx, p, c, stats.Statistics, &found)
			return err
		}, func() Finding { return findings.Of(found, found.Differing.Count == 0) })
	}, err
}

// ProfilesMatch is the cheap check of every column: its counts, sum and
// extremes, and each value's count where there are few values.
type ProfilesMatch struct{ Within Tolerance }

func (check ProfilesMatch) plan(_ context.Context, p *plan, _ int) (task, error) {
	statistics := []Statistic{stats.Count, stats.NullCount, stats.DistinctCount}
	if check.Within.Percent || check.Within.Amount.IsZero() {
		statistics = append(statistics, stats.Sum, stats.TotalLength)
	}
	if check.Within.Amount.IsZero() {
		statistics = append(statistics, stats.Minimum, stats.Maximum, stats.MinimumLength, stats.MaximumLength)
	}
	every, err := p.ofColumns("")
	return func(ctx context.Context) (Finding, error) {
		found := findings.AllStatistics{Profiles: true, Columns: len(every.columns), Within: check.Within}
		return every.examine(ctx, func(c *bind.Column, _ [2]int64) error {
			figures, err := compareFigures(ctx, p, c, statistics, &found)
			distinct := figures[value.Source][stats.DistinctCount]
			few := distinct.Class == value.Number && distinct.Int() <= profile.MaxValues
			if err != nil || !few || !p.sides[value.Source].Lists(c) || !p.sides[value.Target].Lists(c) {
				return err
			}
			return compareValueCounts(ctx, p, c, &found)
		}, func() Finding { return findings.Of(found, found.Differing.Count == 0) })
	}, err
}

// compareFigures compares those of the statistics that suit the column and that any snapshot holds.
func compareFigures(ctx context.Context, p *plan, c *bind.Column, statistics []Statistic, found *findings.AllStatistics) ([2]map[Statistic]stats.Figure, error) {
	source, target := p.sides[value.Source], p.sides[value.Target]
	if !source.Holds(c, stats.Count) || !target.Holds(c, stats.Count) {
		return [2]map[Statistic]stats.Figure{}, errors.New(`a snapshot of rows holds no statistics; say "the rows match"`)
	}
	if source.IsRetyped(c) || target.IsRetyped(c) {
		found.Retyped = append(found.Retyped, c.Name)
	}
	statistics = slices.DeleteFunc(stats.Suiting(c.Form.Type.Kind, statistics), func(s Statistic) bool { return !source.Holds(c, s) || !target.Holds(c, s) })
	of := stats.SubjectOf(c, found.Within)
	figures, err := p.sides.Figures(ctx, of, statistics...)
	for _, s := range statistics {
		m := measurement{of: of, statistic: s, within: found.Within}
		if shown, matches := m.judge(figures[value.Source][s], figures[value.Target][s]); !matches {
			found.Differing.Add(shown)
		}
	}
	return figures, err
}

func compareValueCounts(ctx context.Context, p *plan, c *bind.Column, found *findings.AllStatistics) error {
	by := []*bind.Column{c}
	return p.sides.Frequencies(ctx, by, func(pair stats.Pair) {
		if rows := pair.Rows(); !pair.Either().Normal[0].IsNull() && !allowsCounts(found.Within, rows) {
			found.Differing.Add(findings.Figures{Column: c.Name, Group: bind.ShowRow(by, pair.Either().Shown),
				Values: [2]findings.Value{{Value: value.OfInt(rows[value.Source])}, {Value: value.OfInt(rows[value.Target])}}})
		}
	})
}
