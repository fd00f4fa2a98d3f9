package assertions

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/parity/parity/internal/value"
	"github.com/parity/parity/warehouses"
)

func (w Window) String() string {
	var bounds []string
	if !w.From.IsNull() {
		bounds = append(bounds, w.Column+" >= "+w.From.String())
	}
	if !w.To.IsNull() {
		bounds = append(bounds, w.Column+w.upperOperator()+w.To.String())
	}
	return strings.Join(bounds, " and ")
}

func (w Window) upperOperator() string {
	if w.Open {
		return " < "
	}
	return " <= "
}

func (w Window) holds(v value.Value) bool {
	return (w.From.IsNull() || value.Compare(v, w.From) >= 0) &&
		(value.Compare(v, w.To) < 0 || !w.Open && value.Compare(v, w.To) == 0)
}

// window writes a window's condition. A value that cannot be read stays in, to show as a difference.
func (c *Comparison) window(v *view, w Window) (string, error) {
	found, err := c.on(w.Column, v.side)
	if err != nil {
		return "", err
	}
	column, o := found[0], v.operands[found[0]]
	bound := warehouses.Type{Kind: warehouses.Timestamp}
	if w.To.Class == value.Number {
		bound.Kind = warehouses.Decimal
	}
	f := column.fields[v.side]
	switch kind := family(o.Type.Kind); {
	case f.Written != nil && f.Written.Doubt != nil:
		return "", errors.New(c.scenario.Mask(f.doubtIn(v.side).Error()))
	case kind == bound.Kind && o.path == nil:
		return v.between(o.expr, w, column.form.Rules.Zones[v.side])
	case kind != warehouses.Text && kind != warehouses.JSON && kind != warehouses.Null && o.path == nil:
		return "", fmt.Errorf("the %s column %q is %s, which cannot lie where %s", v.side, column.name, o.Type.Shape(), w)
	case v.link.isEmbedded():
		read := *column
		read.form = value.Form{Type: bound, Rules: value.Rules{Zones: column.form.Rules.Zones}}
		v.operands[&read] = o
		return v.inGo(&read, func(cell value.Value) string { return fmt.Sprint(cell.Class != w.To.Class || w.holds(cell)) }) + " = 'true'", nil
	case o.Type.Kind == warehouses.Text && w.Open && w.To.IsDate() && (w.From.IsNull() || w.From.IsDate()):
		return c.textWindow(v, column, w), nil
	}
	return "", fmt.Errorf(`the %s column %q is text, which a window can bound only by whole days; give it a type with "is computed as"`, v.side, column.name)
}

// textWindow compares dates kept as ISO text, as partition columns often are, as
// text. That misplaces a time in another zone, so one near a bound is an error.
func (c *Comparison) textWindow(v *view, of *column, w Window) string {
	sql := v.operands[of].SQL
	from := func(bound time.Time) string { return sql + " >= " + v.sql.Text(bound.Format(time.DateOnly)) }
	before := func(bound time.Time) string { return sql + " < " + v.sql.Text(bound.Format(time.DateOnly)) }
	near := func(bound time.Time) string { return from(bound.Add(-day)) + " AND " + before(bound.Add(day)) }
	inside, edges := before(w.To.Time()), near(w.To.Time())
	if !w.From.IsNull() {
		inside, edges = inside+" AND "+from(w.From.Time()), edges+" OR "+near(w.From.Time())
	}
	zoned := warehouses.Template("($1 LIKE '____-__-__%+%' OR $1 LIKE '____-__-__%-%') AND $1 NOT LIKE '%+00' AND $1 NOT LIKE '%+00:00' AND $1 NOT LIKE '%+0000'")
	if of.form.Rules.Zones[v.side] != nil {
		zoned = "$1 LIKE '____-__-__%:%'"
	}
	doubtful := v.only("(" + edges + ") AND " + zoned.Of(sql))
	c.guards = append(c.guards, func(ctx context.Context) error {
		rows, err := doubtful.rows(ctx)
		if rows > 0 {
			return w.Blame(fmt.Errorf(`the %s column %q is text with times outside UTC, which a window cannot bound; give it a type with "is computed as"`, v.side, of.name))
		}
		return err
	})
	return "(" + inside + " OR NOT (" + startsWithDate(sql) + "))"
}

// startsWithDate tests a text's month and day with LIKE, which every engine has. It takes every year for a leap year.
func startsWithDate(sql string) string {
	like := func(monthsAndDays string) string {
		var tests []string
		for pattern := range strings.FieldsSeq(monthsAndDays) {
			tests = append(tests, sql+" LIKE '____-"+pattern+"%'")
		}
		return "(" + strings.Join(tests, " OR ") + ")"
	}
	return like("0_-__ 10-__ 11-__ 12-__") + " AND " + like("__-0_ __-1_ __-2_ __-30 __-31") +
		" AND NOT " + like("00-__ __-00 02-3_ 04-31 06-31 09-31 11-31")
}

func (v *view) between(e expr, w Window, zone *time.Location) (string, error) {
	var conditions []string
	for operator, bound := range map[string]value.Value{" >= ": w.From, w.upperOperator(): w.To} {
		if bound.IsNull() {
			continue
		}
		switch moment := bound.Time(); {
		case e.Type.Kind == warehouses.Timestamp && zone != nil:
			_, offset := moment.In(zone).Zone()
			bound = value.OfTime(moment.Add(time.Duration(offset) * time.Second))
		case e.Type.Kind == warehouses.Date && moment.Truncate(day) != moment:
			// A date is its midnight, so a bound within a day moves to the next midnight.
			bound, operator = value.OfTime(moment.Truncate(day).Add(day)), strings.Replace(operator, "<=", "<", 1)
		}
		constant := v.constant(bound, e.Type)
		if constant == "" {
			return "", fmt.Errorf("the %s cannot compare with %s", v.side, bound)
		}
		conditions = append(conditions, e.SQL+operator+constant)
	}
	slices.Sort(conditions)
	return strings.Join(conditions, " AND "), nil
}

const day = 24 * time.Hour
