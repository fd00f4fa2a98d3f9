package assertions

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/parity/parity/internal/profile"
	"github.com/parity/parity/internal/value"
	"github.com/parity/parity/warehouses"
)

// The functions here answer for a side that is a snapshot.

func snapshotColumns(p *profile.Profile) ([]warehouses.Column, error) {
	var columns []warehouses.Column
	for _, name := range slices.Sorted(maps.Keys(p.Columns)) {
		t, err := warehouses.ParseType(p.Columns[name].Kind, nil)
		if err != nil {
			return nil, fmt.Errorf("the snapshot's column %q: %w", name, err)
		}
		columns = append(columns, warehouses.Column{Name: name, Type: t})
	}
	return columns, nil
}

func (v *view) saved(c *column) profile.Column { return v.snapshot.Columns[c.fields[v.side].Name] }

// snapshotHolds reports whether the snapshot answers a statistic. With no values, all but the counts are NULL.
func snapshotHolds(v *view, c *column, s Statistic) bool {
	figures := v.saved(c).Figures
	if s == Average {
		s = Sum
	}
	_, held := figures[string(s)]
	return held || figures[string(Count)] == "0"
}

func snapshotLists(v *view, c *column) bool {
	return v.saved(c).Values != nil || v.saved(c).Figures[string(Count)] == "0"
}

func snapshotFigures(v *view, c *column, statistics []Statistic) (map[Statistic]figure, error) {
	read := func(s Statistic) value.Value {
		text, held := v.saved(c).Figures[string(s)]
		switch {
		case !held:
			return value.Value{}
		case s.isCount() || s.isLength() || s == Sum || s.isPercentile() && c.form.Type.Kind.IsNumber():
			return value.Decode(text, warehouses.Type{Kind: warehouses.Decimal})
		}
		return v.savedValue(c, text)
	}
	figures := map[Statistic]figure{}
	for _, s := range statistics {
		if !snapshotHolds(v, c, s) {
			return nil, fmt.Errorf("the snapshot does not hold the %s of %q", s, c.name)
		}
		if figures[s] = (figure{Value: read(s)}); s == Average {
			figures[s] = sumOrAverage(s, read(Sum), 0, read(Count).Int())
		}
	}
	return figures, nil
}

func (v *view) savedValue(c *column, text string) value.Value {
	return v.operands[c].normalise(c, v.side, value.Decode(text, v.operands[c].holds))
}

func snapshotFrequencies(v *view, columns []*column) (groups, error) {
	if len(columns) > 1 {
		return nil, errors.New("a snapshot holds counts by one column at a time")
	}
	c := columns[0]
	if !snapshotLists(v, c) {
		return nil, fmt.Errorf(`the snapshot does not hold the values of %q, which is masked or has more than %d; "the profiles match" compares what it does hold`, c.name, profile.MaxValues)
	}
	figures, err := snapshotFigures(v, c, []Statistic{NullCount})
	var list []group
	add := func(cell, rows value.Value) {
		if rows.Int() > 0 {
			list = append(list, group{normal: []value.Value{cell}, shown: []value.Value{cell}, aggregates: []value.Value{rows}})
		}
	}
	add(value.Value{}, figures[NullCount].Value)
	for text, rows := range v.saved(c).Values {
		add(v.savedValue(c, text), value.OfInt(rows))
	}
	slices.SortFunc(list, func(a, b group) int { return compareRows(a.normal, b.normal) })
	return merged(func(yield func(group, error) bool) {
		for _, g := range list {
			if !yield(g, nil) {
				return
			}
		}
	}), err
}
