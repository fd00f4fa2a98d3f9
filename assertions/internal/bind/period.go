package bind

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/parity/parity/assertions/internal/query"
	"github.com/parity/parity/assertions/internal/spec"
	"github.com/parity/parity/internal/value"
	"github.com/parity/parity/warehouses"
)

// GroupBy finds the columns of a grouping on these sides.
func (b *Binding) GroupBy(g spec.Grouping, sides ...value.Side) ([]*Column, error) {
	columns, err := b.Find(g.List, sides...)
	if err != nil || g.Period == 0 {
		return columns, err
	}
	if len(columns) > 1 {
		return nil, fmt.Errorf("%q is more than one column", g.List)
	}
	if kind := columns[0].Form.Type.Kind; !kind.IsInstant() && kind != warehouses.Null {
		return nil, columns[0].WrongKind("has no " + value.PeriodNames[g.Period])
	}
	if slices.ContainsFunc(sides, func(side value.Side) bool { return b.Tables[side].Snapshot != nil }) {
		return nil, errors.New("a snapshot holds no figures by period")
	}
	return []*Column{b.PeriodOf(columns[0], g.Period)}, nil
}

// PeriodOf gives a column of the periods in UTC that another's times lie in. Where it can,
// the engine cuts the times to hours or days, so that it groups few values.
func (b *Binding) PeriodOf(times *Column, period time.Duration) *Column {
	c := *times
	c.Name, c.source, c.isPeriod = fmt.Sprintf("the %s of %s", value.PeriodNames[period], times.Name), nil, true
	c.Form = value.Form{Type: warehouses.Type{Kind: warehouses.Date}, Rules: value.Rules{Zones: times.Form.Rules.Zones, Cut: period}}
	if period < day || times.Form.Type.Kind != warehouses.Date && c.Form.Rules.Zones != [2]*time.Location{} {
		c.Form.Type = query.TimestampType
	}
	cutEverywhere := period <= day
	for _, table := range b.Tables {
		o := &c.operands[table.Side]
		if table.Link == nil || times.Fields[table.Side] == nil {
			continue
		}
		asStored := !o.NeedsReading(times) && c.Form.Rules.Zones[table.Side] == nil
		cut := table.Dialect.Truncate.Of(o.SQL, value.PeriodNames[min(period, day)])
		switch {
		case asStored && o.Type.Kind == warehouses.Date:
		case asStored && o.Type.Kind.IsInstant() && cut != "" && (o.Type.Scale <= query.TimestampType.Scale || table.Dialect.CutsNanoseconds):
			o.SQL = cut
		default:
			cutEverywhere = false
		}
	}
	if cutEverywhere {
		c.Form.Rules.Cut = 0
	}
	return &c
}
