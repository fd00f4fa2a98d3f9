package partition

import (
	"slices"
	"strings"
	"time"

	"github.com/parity/parity/assertions/internal/bind"
	"github.com/parity/parity/assertions/internal/query"
	"github.com/parity/parity/assertions/internal/spec"
	"github.com/parity/parity/internal/value"
	"github.com/parity/parity/warehouses"
)

// maxTerms is the most ranges or values that one condition names.
const maxTerms = 1000

// span is the times from one up to, but without, another.
type span struct{ from, to time.Time }

// period is the length of a partition of times, or zero. Dates are partitioned by day.
func (s Scheme) period() time.Duration {
	if s.Period == 0 && s.Stored.Form.Type.Kind == warehouses.Date {
		return day
	}
	return s.Period
}

// spanOf gives the times of a partition, if it has a period.
func (s Scheme) spanOf(name string) (span, bool) {
	from, err := time.Parse(periodLayouts[s.period()], name)
	switch s.period() {
	case 0:
		return span{}, false
	case value.Month:
		return span{from, from.AddDate(0, 1, 0)}, err == nil
	case value.Year:
		return span{from, from.AddDate(1, 0, 0)}, err == nil
	}
	return span{from, from.Add(s.period())}, err == nil
}

// spansOf joins the times of sorted partitions other than NULL into as few spans as it can.
func (s Scheme) spansOf(names []string) (spans []span, ok bool) {
	for _, name := range names {
		one, ok := s.spanOf(name)
		switch last := len(spans) - 1; {
		case name == Null:
		case !ok || one.to.Year() > 9999:
			return nil, false
		case last >= 0 && spans[last].to.Equal(one.from):
			spans[last].to = one.to
		default:
			spans = append(spans, one)
		}
	}
	return spans, len(spans) <= maxTerms
}

// storesTimes reports whether a side holds the column as times, which ranges can select.
func (s Scheme) storesTimes(table *bind.Table) bool {
	o := table.Operand(s.Stored)
	return s.period() != 0 && o.Type.Kind.IsInstant() && !o.NeedsReading(s.Stored)
}

// only writes the condition for the rows of some sorted partitions, in a form that
// lets an engine skip the others. It gives "" where there is none.
func (s Scheme) only(table *bind.Table, names []string, scanned map[string]Sums) string {
	var conditions []string
	if spans, ok := s.spansOf(names); ok && s.storesTimes(table) {
		for _, one := range spans {
			conditions = append(conditions, s.within(table, value.OfTime(one.from), value.OfTime(one.to)))
		}
		if slices.Contains(names, Null) {
			conditions = append(conditions, table.IsNull(s.Stored))
		}
		return anyOf(conditions)
	}
	var stored []value.Value
	for _, name := range names {
		stored = append(stored, scanned[name].stored...)
	}
	if slices.ContainsFunc(stored, value.Value.IsNull) {
		conditions = append(conditions, table.IsNull(s.Column))
	}
	if stored = slices.DeleteFunc(stored, value.Value.IsNull); len(stored) > 0 {
		conditions = append(conditions, among(table, s.Column, stored))
	}
	return anyOf(conditions)
}

// allBut writes the condition for the rows outside some sorted partitions, which have not been scanned. It gives "" where there is none.
func (s Scheme) allBut(table *bind.Table, names []string) string {
	var conditions []string
	if !slices.Contains(names, Null) {
		conditions = append(conditions, table.IsNull(s.Stored))
	}
	spans, ranged := s.spansOf(names)
	switch {
	case len(names) == 1 && names[0] == Null && table.IsPlain(s.Stored):
		return "NOT " + table.IsNull(s.Stored)
	case ranged && spans != nil && s.storesTimes(table):
		var from value.Value
		for _, one := range spans {
			conditions, from = append(conditions, s.within(table, from, value.OfTime(one.from))), value.OfTime(one.to)
		}
		return anyOf(append(conditions, s.within(table, from, value.Value{})))
	case s.Period != 0 || !table.IsPlain(s.Stored) || s.Stored.Form.Type.Kind == warehouses.Float:
		return ""
	}
	var values []value.Value
	for _, name := range names {
		if name != Null {
			values = append(values, s.valueOf(name))
		}
	}
	return anyOf(append(conditions, warehouses.Template("NOT ($1)").Of(among(table, s.Stored, values))))
}

// within selects the times from one up to another, either of which may be NULL for no bound.
func (s Scheme) within(table *bind.Table, from, to value.Value) string {
	condition, err := table.Within(s.Stored, spec.Window{From: from, To: to, Open: true})
	if err != nil {
		return ""
	}
	return condition
}

// among tests a column for stored values. Text is tested as it is, by which an engine can prune, and then exactly.
func among(table *bind.Table, c *bind.Column, values []value.Value) string {
	e := table.Operand(c).Expr
	var constants []string
	for _, v := range values {
		switch kind := e.Type.Kind; {
		case kind == warehouses.Text && e.Type.Only == "":
			constants = append(constants, table.Dialect.Text(v.String()))
		case kind == warehouses.Boolean:
			constants = append(constants, table.Dialect.Constant(v.String(), e.Type))
		case kind.IsExact() || kind.IsInstant():
			constants = append(constants, table.Constant(v, e.Type))
		default:
			return ""
		}
	}
	if len(constants) > maxTerms || slices.Contains(constants, "") {
		return ""
	}
	list := strings.Join(constants, ", ")
	if exact := table.Dialect.Exact(e); exact != e.SQL {
		return warehouses.Template("$1 IN ($3) AND $2 IN ($3)").Of(e.SQL, exact, list)
	}
	return warehouses.Template("$1 IN ($2)").Of(e.SQL, list)
}

func anyOf(conditions []string) string {
	if slices.Contains(conditions, "") {
		return ""
	}
	return query.Any(conditions...)
}
