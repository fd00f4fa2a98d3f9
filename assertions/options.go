package assertions

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/parity/parity/internal/value"
	"github.com/parity/parity/warehouses"
)

// bindReadings applies "is read as".
func (c *Comparison) bindReadings() error {
	for _, side := range value.Sides {
		for _, reading := range c.scenario.Sides[side].ReadAs {
			column, err := c.column(reading.Column)
			if err == nil && column.fields[side] == nil {
				_, err = c.field(side, reading.Column)
				err = cmp.Or(err, fmt.Errorf("the %s column %q is not compared with anything", side, reading.Column))
			}
			if err != nil {
				return reading.Blame(err)
			}
			column.fields[side].readAs = &reading.Type
			c.setApart(column)
			c.state("the %s column %s is read as %s", side, column.name, reading.Type.Shape())
		}
	}
	return nil
}

// setApart makes a part of a nested column a column of its own, which the whole then leaves out.
func (c *Comparison) setApart(part *column) {
	at := slices.Index(c.parts, part)
	if at < 0 {
		return
	}
	c.parts, c.columns = slices.Delete(c.parts, at, at+1), append(c.columns, part)
	for whole := part.parent; whole != nil; whole = whole.parent {
		whole.without = append(whole.without, strings.Split(strings.TrimPrefix(part.name, whole.name+"."), "."))
	}
}

func (c *Comparison) bindIgnored() error {
	for _, ignore := range c.scenario.Ignored {
		var columns []*column
		lists := []string{ignore.List}
		if at, _ := warehouses.Resolve(ignore.List, names(c.columns)); ignore.WherePresent && at < 0 {
			lists = splitList(ignore.List)
		}
		for _, list := range lists {
			found, err := c.list(list)
			if err != nil && (!ignore.WherePresent || !errors.Is(err, errNoColumn)) {
				return ignore.Blame(err)
			}
			columns = append(columns, found...)
		}
		if len(columns) == 0 {
			continue
		}
		listing := strings.Join(names(columns), ", ")
		if ignore.expired(c.scenario.Now) {
			c.state("compared again: %s, whose waiver ended on %s", listing, ignore.Until.Format(time.DateOnly))
			continue
		}
		for _, column := range columns {
			column.ignored = true
			c.setApart(column)
		}
		c.state("ignored: %s%s", listing, ignore.clause())
		if ignore.Waiver != (Waiver{}) {
			c.Waivers = append(c.Waivers, listing+ignore.clause())
		}
	}
	return nil
}

func (w Waiver) clause() (text string) {
	if !w.Until.IsZero() {
		text = " until " + w.Until.Format(time.DateOnly)
	}
	if w.Reason != "" {
		text += " (" + w.Reason + ")"
	}
	return text
}

// bindMasked masks a part together with its whole, and a column with every column mapped into it.
func (c *Comparison) bindMasked() error {
	for _, masked := range c.scenario.Masked {
		columns, err := c.list(masked.List)
		if err != nil {
			return masked.Blame(err)
		}
		c.state("masked: %s", strings.Join(names(columns), ", "))
		for _, column := range columns {
			for whole := column; whole != nil; whole = whole.parent {
				whole.masked = true
			}
			for _, other := range c.columns {
				other.masked = other.masked || other.overlaps(column)
			}
		}
	}
	return nil
}

func (c *column) overlaps(other *column) bool {
	for side, f := range c.fields {
		if g := other.fields[side]; f != nil && g != nil && (f == g || f.within == g || g.within == f) {
			return true
		}
	}
	return false
}

// bindRules applies the rules from the widest subject to the narrowest, so that the narrowest wins.
func (c *Comparison) bindRules() error {
	type binding struct {
		Rule
		columns []*column
		breadth int
	}
	var bindings []binding
	for _, rule := range c.scenario.Rules {
		bound, subject := binding{Rule: rule, breadth: 2 * warehouses.ColumnLimit}, "every column"
		switch {
		case rule.Kind != nil:
			bound.breadth, subject = warehouses.ColumnLimit, "every "+rule.Kind.String()
		case rule.List != "":
			var err error
			if bound.columns, err = c.list(rule.List); err != nil {
				return rule.Blame(err)
			}
			for _, column := range bound.columns {
				c.setApart(column)
			}
			bound.breadth, subject = len(bound.columns), strings.Join(names(bound.columns), ", ")
		}
		bindings = append(bindings, bound)
		c.state("%s: %s", subject, rule.Text)
	}
	slices.SortStableFunc(bindings, func(a, b binding) int { return b.breadth - a.breadth })
	for _, column := range slices.Concat(c.columns, c.parts) {
		for _, bound := range bindings {
			named := slices.Contains(bound.columns, column) || slices.Contains(bound.columns, column.parent)
			if named || bound.Kind != nil && column.hasKind(*bound.Kind) || bound.Kind == nil && bound.List == "" {
				bound.Apply(&column.form.Rules)
			}
		}
	}
	for _, bound := range bindings {
		for _, column := range bound.columns {
			if advice := unsuited(bound.Rule, column); advice != "" {
				c.state("%s is %s, so %s does nothing there: %s", column.name, column.form.Type.Shape(), bound.Text, advice)
			}
		}
	}
	return nil
}

// unsuited advises on a tolerance that has no values to act on in a column.
func unsuited(rule Rule, c *column) string {
	var set value.Rules
	rule.Apply(&set)
	switch kind := family(c.form.Type.Kind); {
	case kind == warehouses.Text && !c.form.Rules.AsJSON && (set.Tolerant() || set.Decimals != nil):
		return `give it a kind with "is read as"`
	case (kind == warehouses.Timestamp || kind == warehouses.Time) && set.Within != nil:
		return "name a unit, as in within 2 seconds"
	case kind == warehouses.Decimal && set.WithinTime != nil:
		return "leave out the unit"
	}
	return ""
}

// hasKind reports whether the column is compared as that kind, or as an array of it.
func (c *column) hasKind(kind warehouses.Kind) bool {
	t := c.form.Type
	for t.Kind == warehouses.Array && kind != warehouses.Array {
		t = *t.Element
	}
	return t.Kind == kind || kind == warehouses.Timestamp && t.Kind == warehouses.TimestampTZ ||
		slices.ContainsFunc(c.fields[:], func(f *field) bool {
			return f != nil && f.kind().Kind == kind && family(kind) == family(t.Kind)
		})
}

// bindKey takes the key given, or else a declared primary key that both sides have.
func (c *Comparison) bindKey() (err error) {
	if given := c.scenario.Key; given.List != "" {
		if c.key, err = c.list(given.List); err != nil {
			return given.Blame(err)
		}
		if err := c.usable(c.key, c.sidesWithRows()...); errors.Is(err, errNoColumn) {
			return given.Blame(err)
		}
		c.state("key: %s", strings.Join(names(c.key), ", "))
		return nil
	}
	for side, given := range c.scenario.Sides {
		declared := given.Relation.PrimaryKey
		key := slices.DeleteFunc(slices.Clone(c.columns), func(column *column) bool {
			return column.ignored || column.fields[side] == nil || !slices.Contains(declared, column.fields[side].Name)
		})
		if len(key) > 0 && len(key) == len(declared) && c.usable(key, c.sidesWithRows()...) == nil {
			c.key = key
			c.state("key: %s (the %s's primary key)", strings.Join(names(key), ", "), value.Side(side))
			return nil
		}
	}
	return nil
}
