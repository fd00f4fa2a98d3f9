package bind

import (
	"slices"

	"github.com/parity/parity/assertions/internal/query"
	"github.com/parity/parity/internal/findings"
	"github.com/parity/parity/internal/value"
	"github.com/parity/parity/warehouses"
)

// Column is a source column and its target column. Either may be absent.
type Column struct {
	// Name is the source's, if it has the column.
	Name   string
	Fields [2]*Field
	Form   value.Form
	// Apart lists the nested parts that are compared on their own, or ignored.
	Apart           []Part
	Mapped, Ignored bool

	operands [2]Operand
	// parent is set for a part of a nested column, and source for a variant of another column.
	parent, source *Column
	masked         bool
	// isPeriod says that a value stands for the period that it lies in.
	isPeriod bool
	// keptAsText says that reading the cells as numbers would merge some.
	keptAsText bool
	// doubt is why the column cannot be compared.
	doubt error
}

// Part is a place within a nested column.
type Part struct {
	Path    []string
	Ignored bool
}

// Field is one side of a column.
type Field struct {
	warehouses.Column
	Position int

	// whole selects the field, or the value within which path leads to it. holds is that value's type.
	whole  query.Expr
	holds  warehouses.Type
	path   []string
	readAs *warehouses.Type
	// within is the field that this one is part of.
	within *Field
}

// Kind is the field's type for a schema check.
func (f *Field) Kind() warehouses.Type {
	switch {
	case f.readAs != nil:
		return *f.readAs
	case f.Written != nil:
		return f.Written.Type
	}
	return f.Type
}

// IsUntyped reports whether only the field's cells say what it is.
func (f *Field) IsUntyped() bool { return f.readAs == nil && f.Written != nil && !f.Written.Declared }

// IsJSONMember reports whether the field is a member of a JSON object, which has no declared type.
func (f *Field) IsJSONMember() bool {
	return f.path != nil && f.readAs == nil && f.Type.Kind == warehouses.JSON
}

// IsPaired reports whether both sides have the column.
func (c *Column) IsPaired() bool {
	return c.Fields[value.Source] != nil && c.Fields[value.Target] != nil
}

// IsMasked reports whether the column's values must not be shown.
func (c *Column) IsMasked() bool { return c.masked || c.parent != nil && c.parent.IsMasked() }

// Show admits one of the column's values to a finding. Every value in a finding comes through here.
func (c *Column) Show(v value.Value) findings.Value {
	if c.IsMasked() {
		return findings.Value{Masked: true}
	}
	return findings.Value{Value: v}
}

// ShowRow admits a row's values of some columns to a finding.
func ShowRow(columns []*Column, values []value.Value) []findings.Field {
	fields := make([]findings.Field, len(columns))
	for i, c := range columns {
		fields[i] = findings.Field{Column: c.Name, Value: c.Show(values[i])}
	}
	return fields
}

// Originals gives the part of each fetched value that its column compares.
func Originals(columns []*Column, side value.Side, row []value.Value) []value.Value {
	originals := make([]value.Value, len(columns))
	for i, c := range columns {
		originals[i] = c.Original(side, row[i])
	}
	return originals
}

// Names lists the names of columns.
func Names(columns []*Column) (names []string) {
	for _, c := range columns {
		names = append(names, c.Name)
	}
	return names
}

// InForm gives a variant of the column that is compared in another form. Tables hold it wherever they hold the column.
func (c *Column) InForm(form value.Form) *Column {
	variant := *c
	variant.Form, variant.source = form, c.original()
	return &variant
}

func (c *Column) original() *Column {
	if c.source != nil {
		return c.source
	}
	return c
}

// Derive makes a column of two expressions over the sides' own relations.
func Derive(name string, exprs [2]query.Expr) *Column {
	c := &Column{Name: name, Form: value.Form{Type: exprs[value.Source].Type}}
	for side, e := range exprs {
		c.operands[side] = Operand{Expr: e, Holds: e.Type}
	}
	return c
}

// Strictly gives the column as row hashes see it: with no rules, and floats apart from exact numbers.
func (c *Column) Strictly() *Column {
	holds := func(side value.Side, test func(warehouses.Kind) bool) bool {
		f := c.Fields[side]
		return !f.IsUntyped() && f.Kind().Contains(func(t warehouses.Type) bool { return test(t.Kind) })
	}
	isFloat := func(kind warehouses.Kind) bool { return kind == warehouses.Float }
	mixed := slices.ContainsFunc(value.Sides[:], func(side value.Side) bool {
		return holds(side, isFloat) && holds(side.Other(), warehouses.Kind.IsExact)
	})
	alike := c.Fields[value.Source].Kind().Shape() == c.Fields[value.Target].Kind().Shape()
	return c.InForm(value.Form{Type: c.Form.Type, KeepFloatsApart: mixed && !alike})
}

// Operand is how a table selects a column, and how to read what comes back.
type Operand struct {
	query.Expr
	// Holds is the value's type. The expression's is text instead where a copy had no such type.
	Holds   warehouses.Type
	Path    []string
	ReadAs  *warehouses.Type
	Reading value.Reading
	// Readable says that every text is known to read as the column's type.
	Readable bool

	// respelt says that the text may be another spelling of its value, as a UUID in capitals is.
	respelt bool
	stored  string // the SQL before null markers, where SQL applies those
}

// NeedsReading reports whether the expression is not yet a value of the column's kind.
func (o Operand) NeedsReading(c *Column) bool {
	return o.Path != nil || o.ReadAs != nil || o.respelt || o.Type.Kind != warehouses.Null && Family(o.Type.Kind) != Family(c.Form.Type.Kind)
}

// Original gives the part of a fetched value that the column compares.
func (c *Column) Original(side value.Side, v value.Value) value.Value {
	if c.isPeriod {
		return c.Normalise(side, v)
	}
	return v.Member(c.operands[side].Path)
}

// Decode normalises a side's value that an engine sent as text.
func (c *Column) Decode(side value.Side, text string) value.Value {
	return c.Normalise(side, value.Decode(text, c.operands[side].Holds))
}

// Normalise brings a side's fetched value to the column's form.
func (c *Column) Normalise(side value.Side, v value.Value) value.Value {
	o := &c.operands[side]
	v = v.Member(o.Path)
	if o.ReadAs != nil && !v.IsNull() && v.Class != value.JSONNull {
		declared := value.Form{Type: *o.ReadAs, Rules: value.Rules{Trim: c.Form.Rules.Trim, EmptyIsNull: c.Form.Rules.EmptyIsNull}}
		v = declared.Normalise(value.OfText(v.String()), side, o.Reading)
	}
	kind := c.Form.Type.Kind
	besideScalar := v.Class == value.Text && kind < warehouses.JSON
	besideText := kind == warehouses.Text && !v.IsNull() && v.Class != value.Unreadable
	if o.Path != nil && (besideScalar || besideText) {
		v = value.OfText(v.String()) // a JSON member is then text like any other
	}
	v = c.Form.Normalise(v, side, o.Reading)
	for _, part := range c.Apart {
		if part.Ignored {
			v = v.Without(part.Path)
		} else {
			v = v.Blanked(part.Path) // its absence must still show
		}
	}
	return v
}

// Family groups the kinds whose values an engine compares with one another as Parity does.
func Family(kind warehouses.Kind) warehouses.Kind {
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

// IsFloat32 reports whether the type is a 32-bit float.
func IsFloat32(t warehouses.Type) bool { return t.Kind == warehouses.Float && t.Bits == 32 }

// IsScalar reports whether an engine can group and compare values of the kind as they are.
func IsScalar(kind warehouses.Kind) bool { return warehouses.Null < kind && kind < warehouses.JSON }

// SchemaKind counts a decimal with no fraction as an integer, which is the only integer of some engines.
func SchemaKind(t warehouses.Type) warehouses.Type {
	if t.Kind == warehouses.Decimal && t.Precision > 0 && t.Scale == 0 {
		t.Kind = warehouses.Integer
	}
	return t
}
