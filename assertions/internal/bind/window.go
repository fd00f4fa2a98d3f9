package bind

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/parity/parity/assertions/internal/query"
	"github.com/parity/parity/assertions/internal/spec"
	"github.com/parity/parity/internal/value"
	"github.com/parity/parity/warehouses"
)

const day = 24 * time.Hour

func (b *Binding) bindWindows(context.Context) error {
	for _, side := range b.Given() {
		for _, w := range b.Scenario.Windows {
			if w.IsConvention() && !b.has(w.Column) {
				continue
			}
			if err := b.narrow(side, spec.SQL{Line: w.Line, Text: w.String()}, func() (string, error) { return b.window(side, w) }); err != nil {
				return w.Blame(err)
			}
		}
	}
	return nil
}

func (b *Binding) window(side value.Side, w spec.Window) (condition string, err error) {
	found, err := b.Find(w.Column, side)
	if err != nil {
		return "", err
	}
	c, table := found[0], b.Tables[side]
	if err := c.unsettledSpelling(side); err != nil {
		return "", errors.New(b.Scenario.Mask(err.Error()))
	}
	if o := table.Operand(c); !table.Link.IsEmbedded() && o.Type.Kind == warehouses.Text && o.Path == nil {
		condition, err = b.textWindow(table, c, w)
	} else {
		condition, err = table.Within(c, w)
	}
	if err != nil {
		return "", err
	}
	if c.IsMasked() {
		b.redactions = append(b.redactions, condition, spec.Blot)
	}
	if !w.From.IsNull() {
		return condition, nil
	}
	if table.Link.IsEmbedded() { // where text may stand for NULL
		return "COALESCE(" + condition + ", true)", nil
	}
	return query.Any(condition, table.IsNull(c)), nil
}

// Within writes the condition that a column lies in a window. A value that cannot be read stays in, to show as a difference.
func (t *Table) Within(c *Column, w spec.Window) (string, error) {
	o := t.Operand(c)
	bounds := warehouses.Type{Kind: warehouses.Timestamp}
	if w.To.Class == value.Number {
		bounds.Kind = warehouses.Decimal
	}
	zone := c.Form.Rules.Zones[t.Side]
	if o.Holds.Kind == warehouses.TimestampTZ || !o.Type.Kind.IsInstant() || c.Form.Type.Kind == warehouses.Date {
		zone = nil
	}
	switch kind := Family(o.Type.Kind); {
	case kind == bounds.Kind && o.Path == nil:
		return t.between(o.Expr, w, zone)
	case kind != warehouses.Text && kind != warehouses.JSON && kind != warehouses.Null && o.Path == nil:
		return "", fmt.Errorf("the %s column %q is %s, which cannot lie where %s", t.Side, c.Name, o.Type.Shape(), w)
	case !t.Link.IsEmbedded():
		return "", errOnlyWholeDays(t, c)
	}
	read := c.InForm(value.Form{Type: bounds, Rules: value.Rules{Zones: c.Form.Rules.Zones}})
	return t.WhereInGo(read, func(cell value.Value) bool { return cell.Class != w.To.Class || w.Holds(cell) }), nil
}

func errOnlyWholeDays(t *Table, c *Column) error {
	return fmt.Errorf(`the %s column %q is text, which a window can bound only by whole days; give it a type with "is computed as"`, t.Side, c.Name)
}

func (t *Table) between(e query.Expr, w spec.Window, zone *time.Location) (string, error) {
	var conditions []string
	for _, end := range w.Bounds() {
		condition := t.compare(e, end)
		if zone != nil {
			condition = t.compareLocal(e, end, zone)
		}
		if condition == "" {
			return "", fmt.Errorf("the %s cannot compare with %s", t.Side, end.Value)
		}
		conditions = append(conditions, condition)
	}
	return strings.Join(conditions, " AND "), nil
}

// compare writes the test of one bound, or "" if the engine has no such constant.
func (t *Table) compare(e query.Expr, end spec.Bound) string {
	if moment := end.Value.Time(); e.Type.Kind == warehouses.Date && !moment.Truncate(day).Equal(moment) {
		// A date is its midnight, so a bound within a day moves to the next midnight.
		end = spec.Bound{Operator: strings.Replace(end.Operator, "<=", "<", 1), Value: value.OfTime(moment.Truncate(day).Add(day))}
	}
	return warehouses.Template("$1 $2 $3").Of(e.SQL, end.Operator, t.Constant(end.Value, e.Type))
}

// compareLocal holds local times against an instant. Near a change of the clocks,
// the times before and after it are each held against a bound of their own.
func (t *Table) compareLocal(e query.Expr, end spec.Bound, zone *time.Location) string {
	offsetAt := func(instant time.Time) time.Duration {
		_, seconds := instant.In(zone).Zone()
		return time.Duration(seconds) * time.Second
	}
	test := func(operator string, local time.Time) string {
		return t.compare(e, spec.Bound{Operator: operator, Value: value.OfTime(local)})
	}
	moment := end.Value.Time()
	before, after := offsetAt(moment.Add(-day)), offsetAt(moment.Add(day))
	if before == after {
		return test(end.Operator, moment.Add(after))
	}
	change, _ := moment.Add(day).In(zone).ZoneBounds()
	return warehouses.Template("($1 AND $2 OR $3 AND $4)").Of(
		test("<", change.Add(after)), test(end.Operator, moment.Add(before)),
		test(">=", change.Add(after)), test(end.Operator, moment.Add(after)))
}

// textWindow compares a server's ISO dates, such as partition columns often hold, as
// text. That misplaces a time in another zone, so one near a bound is an error.
func (b *Binding) textWindow(t *Table, c *Column, w spec.Window) (string, error) {
	if !w.Open || !w.To.IsDate() || !w.From.IsNull() && !w.From.IsDate() {
		return "", errOnlyWholeDays(t, c)
	}
	sql := t.Operand(c).SQL
	test := func(operator string, date time.Time) string {
		return sql + " " + operator + " " + t.Dialect.Text(date.Format(time.DateOnly))
	}
	var inside, nearBounds []string
	for _, end := range w.Bounds() {
		date := end.Value.Time()
		inside = append(inside, test(end.Operator, date))
		nearBounds = append(nearBounds, test(">=", date.Add(-day))+" AND "+test("<", date.Add(day)))
	}
	inUTC := "NOT " + like(sql, "____-__-__%:%")
	if c.Form.Rules.Zones[t.Side] == nil {
		unzoned := like(sql, "%0 %1 %2 %3 %4 %5 %6 %7 %8 %9 %AM %PM") + " AND NOT " + like(sql, "____-__-__%+% ____-__-__%-% %/%")
		inUTC = query.Any(inUTC, unzoned, like(sql, "%+00 %+00:00 %+0000 %:__Z %.%Z %:__z %:___UTC %.%UTC %:___GMT"))
	}
	near := query.Any(nearBounds...)
	b.Guards = append(b.Guards, Guard{Rows: t.Where(near).Where("NOT (" + inUTC + ")"), Err: w.Blame(fmt.Errorf(
		`the %s column %q is text with times outside UTC, which a window cannot bound; give it a type with "is computed as"`, t.Side, c.Name))})
	if c.IsMasked() {
		b.redactions = append(b.redactions, near, spec.Blot)
	}
	return query.Any(strings.Join(inside, " AND "), "NOT ("+startsWithDate(sql)+")"), nil
}

// like tests a text against patterns that spaces separate.
func like(sql, patterns string) string {
	var tests []string
	for pattern := range strings.FieldsSeq(patterns) {
		tests = append(tests, sql+" LIKE '"+pattern+"'")
	}
	return query.Any(tests...)
}

// startsWithDate tests a text's year, month and day with LIKE, which every engine has.
func startsWithDate(sql string) string {
	monthAndDay := func(patterns string) string {
		return like(sql, "____-"+strings.ReplaceAll(patterns, " ", "% ____-")+"%")
	}
	leapYears := "1600% 2000% 2400%"
	for year := 4; year < 100; year += 4 {
		leapYears += fmt.Sprintf(" __%02d%%", year)
	}
	return strings.Join([]string{
		like(sql, "0% 1% 2% 9%"),
		monthAndDay("0_-__ 10-__ 11-__ 12-__"),
		monthAndDay("__-0_ __-1_ __-2_ __-30 __-31"),
		"NOT " + monthAndDay("00-__ __-00 02-3_ 04-31 06-31 09-31 11-31"),
		query.Any("NOT "+monthAndDay("02-29"), like(sql, leapYears)),
	}, " AND ")
}
