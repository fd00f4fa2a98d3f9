package stats

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/parity/parity/assertions/internal/bind"
	"github.com/parity/parity/internal/profile"
	"github.com/parity/parity/internal/value"
	"github.com/parity/parity/warehouses"
)

// profiled lists the statistics that a profile holds of a column.
func profiled(c *bind.Column) []Statistic {
	statistics := []Statistic{Count, NullCount, DistinctCount}
	if c.IsMasked() {
		return statistics
	}
	if c.Form.Type.Kind.IsExact() {
		statistics = append(statistics, Sum)
	}
	return Suiting(c.Form.Type.Kind, append(statistics, "5th percentile", "25th percentile", Median, "75th percentile", "95th percentile",
		Minimum, Maximum, TotalLength, MinimumLength, MaximumLength))
}

// WantProfile asks the shared scan for what a profile of the columns needs.
func (s *Side) WantProfile(columns []*bind.Column) {
	for _, c := range columns {
		s.WantFigures(Subject{Column: c}, profiled(c)...)
	}
}

// Profile summarises the columns.
func (s *Side) Profile(ctx context.Context, columns []*bind.Column) (*profile.Profile, error) {
	rows, err := s.Rows(ctx)
	p := &profile.Profile{Rows: rows, Columns: map[string]profile.Column{}}
	for i := 0; err == nil && i < len(columns); i++ {
		p.Columns[columns[i].Name], err = s.columnProfile(ctx, columns[i])
	}
	return p, err
}

func (s *Side) columnProfile(ctx context.Context, c *bind.Column) (profile.Column, error) {
	summary := profile.Column{Kind: bind.SchemaKind(c.Form.Type).Shape(), Figures: map[string]string{}}
	figures, err := s.Figures(ctx, Subject{Column: c}, profiled(c)...)
	if err != nil {
		return summary, err
	}
	for _, statistic := range slices.Sorted(maps.Keys(figures)) {
		switch figure := figures[statistic]; {
		case figure.Class == value.Unreadable && c.IsMasked():
			return summary, fmt.Errorf("%s holds a value that cannot be read as %s", c.Name, summary.Kind)
		case figure.Class == value.Unreadable:
			return summary, fmt.Errorf("%s holds %.60s, which cannot be read as %s", c.Name, figure.Value.Show(), summary.Kind)
		case !figure.IsNull():
			summary.Figures[string(statistic)] = figure.String()
		}
	}
	if distinct := figures[DistinctCount].Int(); distinct > 0 && distinct <= profile.MaxValues && !c.IsMasked() {
		summary.Values, err = s.valueCounts(ctx, c)
	}
	return summary, err
}

func (s *Side) valueCounts(ctx context.Context, c *bind.Column) (map[string]int64, error) {
	groups, err := s.Frequencies(ctx, c)
	if err != nil {
		return nil, err
	}
	counts := map[string]int64{}
	for g, err := range groups {
		switch {
		case err != nil:
			return nil, err
		case g.Normal[0].IsNull():
		case c.Form.Type.Kind == warehouses.JSON:
			counts[g.Normal[0].JSON()] = g.Rows
		default:
			counts[g.Normal[0].String()] = g.Rows
		}
	}
	return counts, nil
}

// The functions below answer for a side that is a snapshot.

func (s *Side) saved(c *bind.Column) profile.Column { return s.Snapshot.Columns[c.Fields[s.Side].Name] }

func (s *Side) savedNoValues(c *bind.Column) bool { return s.saved(c).Figures[string(Count)] == "0" }

// IsRetyped reports whether the side is a snapshot that holds a column as another kind than it is
// compared as. Its values were then ordered and told apart in another way.
func (s *Side) IsRetyped(c *bind.Column) bool {
	return s.Snapshot != nil && !s.savedNoValues(c) && bind.Family(c.Fields[s.Side].Type.Kind) != bind.Family(c.Form.Type.Kind)
}

// Holds reports whether the side can answer a statistic, which a snapshot may not.
func (s *Side) Holds(c *bind.Column, statistic Statistic) bool {
	if s.Snapshot == nil || s.savedNoValues(c) {
		return true
	}
	if statistic == Average {
		statistic = Sum
	}
	_, held := s.saved(c).Figures[string(statistic)]
	return held && (!s.IsRetyped(c) || statistic.IsCount())
}

// Lists reports whether the side can give the rows of each value, which a snapshot may not.
func (s *Side) Lists(c *bind.Column) bool {
	return s.Snapshot == nil || s.saved(c).Values != nil || s.savedNoValues(c)
}

func (s *Side) savedFigures(c *bind.Column, statistics []Statistic) (map[Statistic]Figure, error) {
	read := func(statistic Statistic) value.Value {
		text, held := s.saved(c).Figures[string(statistic)]
		switch {
		case !held:
			return value.Value{}
		case statistic.IsCount() || statistic.IsLength() || statistic == Sum || statistic.IsPercentile() && c.Form.Type.Kind.IsNumber():
			return value.Decode(text, warehouses.Type{Kind: warehouses.Decimal})
		}
		return c.Decode(s.Side, text)
	}
	figures := map[Statistic]Figure{}
	for _, statistic := range statistics {
		switch {
		case !s.Holds(c, statistic) && s.IsRetyped(c):
			return nil, fmt.Errorf("the snapshot holds %q as %s, so it does not hold its %s as %s", c.Name, s.saved(c).Kind, statistic, c.Form.Type.Shape())
		case !s.Holds(c, statistic):
			return nil, fmt.Errorf("the snapshot does not hold the %s of %q", statistic, c.Name)
		case statistic == Average:
			figures[statistic] = sumOrAverage(statistic, read(Sum), 0, read(Count).Int())
		default:
			figures[statistic] = Figure{Value: read(statistic)}
		}
	}
	return figures, nil
}

func (s *Side) savedFrequencies(by []*bind.Column) (Groups, error) {
	if len(by) > 1 {
		return nil, errors.New("a snapshot holds counts by one column at a time")
	}
	c := by[0]
	if !s.Lists(c) {
		return nil, fmt.Errorf(`the snapshot does not hold the values of %q, which is masked or has more than %d; "the profiles match" compares what it does hold`,
			c.Name, profile.MaxValues)
	}
	figures, err := s.savedFigures(c, []Statistic{NullCount})
	var groups []Group
	add := func(cell, rows value.Value) {
		if rows.Int() > 0 {
			groups = append(groups, Group{Normal: []value.Value{cell}, Shown: []value.Value{cell}, aggregates: []value.Value{rows}})
		}
	}
	add(value.Value{}, figures[NullCount].Value)
	for text, rows := range s.saved(c).Values {
		add(c.Decode(s.Side, text), value.OfInt(rows))
	}
	slices.SortFunc(groups, func(a, b Group) int { return compareRows(a.Normal, b.Normal) })
	return counted(func(yield func(Group, error) bool) {
		for _, g := range groups {
			if !yield(g, nil) {
				return
			}
		}
	}), err
}
