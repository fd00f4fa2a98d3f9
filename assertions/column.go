package assertions

import (
	"slices"
	"strings"

	"github.com/parity/parity/internal/value"
	"github.com/parity/parity/warehouses"
)

// column is a source column and its target column. Either may be absent.
type column struct {
	// name is the source's, if it has the column.
	name   string
	fields [2]*field
	form   value.Form
	// parent is set for a part of a nested column.
	parent *column
	// without lists the nested parts that are compared apart, or ignored.
	without [][]string

	mapped, masked, ignored bool
	// addedInGo keeps engines from adding up the column; see [Comparison.summed].
	addedInGo bool
	// doubt is why the column cannot be compared.
	doubt error
}

// field is one side of a column.
type field struct {
	warehouses.Column
	sql      string
	path     []string // into the value of sql, where the engine cannot select the part
	whole    warehouses.Type
	readAs   *warehouses.Type
	position int
	// within is the field that this one is part of.
	within *field
}

// kind is the field's type for a schema check.
func (f *field) kind() warehouses.Type {
	switch {
	case f.readAs != nil:
		return *f.readAs
	case f.Written != nil:
		return f.Written.Type
	}
	return f.Type
}

// isUntyped reports whether only the field's cells say what it is.
func (f *field) isUntyped() bool { return f.readAs == nil && f.Written != nil && !f.Written.Declared }

func (f *field) isJSONMember() bool {
	return f.path != nil && f.readAs == nil && f.Type.Kind == warehouses.JSON
}

func (c *column) isPaired() bool {
	return c.fields[value.Source] != nil && c.fields[value.Target] != nil
}

// strictly gives the column as row hashes see it: with no rules, and floats apart from exact numbers.
func (c *column) strictly(views [2]*view) *column {
	strict := *c
	strict.form.Rules = value.Rules{}
	holds := func(side value.Side, test func(warehouses.Kind) bool) bool {
		return !c.fields[side].isUntyped() && c.fields[side].kind().Contains(func(t warehouses.Type) bool { return test(t.Kind) })
	}
	isFloat := func(kind warehouses.Kind) bool { return kind == warehouses.Float }
	for _, side := range value.Sides {
		if holds(side, isFloat) && holds(side.Other(), warehouses.Kind.IsExact) && c.fields[side].kind().Shape() != c.fields[side.Other()].kind().Shape() {
			strict.form.KeepFloatsApart = true
		}
	}
	if c.form.Rules == strict.form.Rules && !strict.form.KeepFloatsApart {
		return c
	}
	for _, v := range views {
		v.operands[&strict] = v.operands[c]
	}
	return &strict
}

// show writes one of the column's values for a person.
func (c *column) show(v value.Value) string {
	shown, _ := c.showPair(v, value.Value{})
	return shown
}

func (c *column) showPair(source, target value.Value) (string, string) {
	if c.isMasked() {
		return maskedText, maskedText
	}
	return value.ShowPair(source, target, cellWidth)
}

func (c *column) isMasked() bool { return c.masked || c.parent != nil && c.parent.isMasked() }

func names(columns []*column) []string {
	list := make([]string, len(columns))
	for i, column := range columns {
		list[i] = column.name
	}
	return list
}

// showKey writes a row's values of some columns, such as: id = 7, region = "north".
func showKey(columns []*column, values []value.Value) string {
	parts := make([]string, len(columns))
	for i, column := range columns {
		parts[i] = column.name + " = " + column.show(values[i])
	}
	return listed(parts, maxCells)
}

// operand is how a view selects a column, and how to read what comes back.
type operand struct {
	expr
	// holds is the value's type. The expression's is text instead where a copy had no such type.
	holds   warehouses.Type
	path    []string
	readAs  *warehouses.Type
	reading value.Reading
	// readable says that every text is known to read as the form's type.
	readable bool
}

// original gives the part of a fetched value that the column compares.
func (o operand) original(v value.Value) value.Value { return v.Member(o.path) }

// normalise brings a fetched value to the column's form.
func (o operand) normalise(c *column, side value.Side, v value.Value) value.Value {
	if v = o.original(v); o.readAs != nil && !v.IsNull() && v.Class != value.JSONNull {
		declared := value.Form{Type: *o.readAs, Rules: value.Rules{Trim: c.form.Rules.Trim, EmptyIsNull: c.form.Rules.EmptyIsNull}}
		v = declared.Normalise(value.OfText(v.String()), side, o.reading)
	}
	if kind := c.form.Type.Kind; o.path != nil && (v.Class == value.Text && kind < warehouses.JSON || kind == warehouses.Text && !v.IsNull() && v.Class != value.Unreadable) {
		v = value.OfText(v.String()) // beside a scalar, a JSON member is text like any other
	}
	v = c.form.Normalise(v, side, o.reading)
	for _, path := range c.without {
		v = v.Without(path)
	}
	return v
}

// family groups the kinds whose values an engine compares with one another as Parity does.
func family(kind warehouses.Kind) warehouses.Kind {
	switch {
	case kind.IsNumber():
		return warehouses.Decimal
	case kind.IsInstant():
		return warehouses.Timestamp
	case kind == warehouses.Other:
		return warehouses.Text
	}
	return kind
}

// needsReading reports whether the expression is not yet a value of the column's kind.
func (o operand) needsReading(c *column) bool {
	return o.path != nil || o.readAs != nil || o.Type.Kind != warehouses.Null && family(o.Type.Kind) != family(c.form.Type.Kind)
}

// isPlain reports whether the engine's own idea of the value is the form's, so
// that it can group, sort and aggregate the column.
func (v *view) isPlain(c *column) bool {
	o, rules := v.operands[c], c.form.Rules
	if o.needsReading(c) || c.form.KeepFloatsApart {
		return false
	}
	switch family(o.Type.Kind) {
	case warehouses.Text:
		return o.Type.Kind == warehouses.Text && !rules.IgnoreCase && !rules.Trim && !rules.EmptyIsNull && v.sql.Exact(o.expr) != ""
	case warehouses.Decimal:
		return rules.Decimals == nil && v.sql.Exact(o.expr) != ""
	case warehouses.Timestamp, warehouses.Time:
		return rules.Cut == 0 && rules.Zones[v.side] == nil && v.sql.Exact(o.expr) != ""
	case warehouses.Boolean, warehouses.Binary:
		return !rules.EmptyIsNull && v.sql.Exact(o.expr) != ""
	default:
		return false
	}
}

func (v *view) arePlain(columns []*column) bool {
	return !slices.ContainsFunc(columns, func(c *column) bool { return !v.isPlain(c) })
}

// asText gives the embedded engine's text of an operand, which [value.Decode] reads back.
func (v *view) asText(c *column) string {
	e := v.operands[c].expr
	if e.Type.Kind == warehouses.Float {
		return v.sql.Cast(e.SQL, warehouses.TextType)
	}
	return v.link.Proof.dialect.Print(e)
}

// inGo gives embedded SQL that applies write to each normalised value. NULL stays NULL.
func (v *view) inGo(c *column, write func(value.Value) string) string {
	o := v.operands[c]
	workspace, _ := v.link.workspace()
	call := workspace.Define(func(text, _ string) string {
		if normal := o.normalise(c, v.side, value.Decode(text, o.holds)); !normal.IsNull() {
			return "v" + write(normal)
		}
		return ""
	})
	return "substr(NULLIF(" + call.Of(v.asText(c), "''") + ", ''), 2)"
}

// sortable gives embedded SQL that groups and sorts as the column's normalised values do.
func (v *view) sortable(c *column) string {
	if o := v.operands[c]; v.isPlain(c) && (c.form.Type.Bits != 32 || c.form.Type.Kind != warehouses.Float || o.Type.Bits == 32) {
		return v.sql.Exact(o.expr)
	}
	return v.inGo(c, value.Value.Key)
}

// splitList splits at the commas that are outside quotes.
func splitList(list string) []string {
	var items []string
	var quote rune
	start := 0
	for i, c := range list {
		switch {
		case c == quote:
			quote = 0
		case quote == 0 && (c == '`' || c == '"'):
			quote = c
		case quote == 0 && c == ',':
			items, start = append(items, strings.TrimSpace(list[start:i])), i+1
		}
	}
	return append(items, strings.TrimSpace(list[start:]))
}
