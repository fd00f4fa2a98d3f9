package bind

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/parity/parity/assertions/internal/query"
	"github.com/parity/parity/internal/value"
	"github.com/parity/parity/warehouses"
)

func (b *Binding) typeColumns(context.Context) error {
	for _, c := range slices.Concat(b.Columns, b.parts) {
		b.typeColumn(c)
	}
	return nil
}

// typeColumn decides the type at which a column is compared, and how each side selects it.
func (b *Binding) typeColumn(c *Column) {
	c.Form.Type, c.doubt = c.comparedType(), nil
	for side, f := range c.Fields {
		if f != nil {
			c.operands[side] = b.operand(b.Tables[side], c, f)
			c.doubt = cmp.Or(c.doubt, b.doubtAbout(c, value.Side(side)))
		}
	}
}

// comparedType weighs the sides' types. An untyped field has no say beside a typed one, nor the
// target's beside the source's. A member of a JSON object has a say only if nothing else has.
func (c *Column) comparedType() warehouses.Type {
	if c.keptAsText {
		return warehouses.TextType
	}
	fields := filter(c.Fields[:], func(f *Field) bool { return f != nil })
	t := warehouses.Type{Kind: warehouses.Null}
	for _, f := range fields {
		yields := f.isQuoted() && slices.ContainsFunc(fields, (*Field).isInferred)
		if !f.IsUntyped() && !f.IsJSONMember() && !yields && f.Kind().Kind != warehouses.Null {
			t = value.Meet(t, f.Kind())
		}
	}
	if t.Kind == warehouses.Null {
		for _, f := range filter(fields, (*Field).IsUntyped) {
			if t.Kind == warehouses.Null || t.Kind == warehouses.Date && f.Kind().Kind.IsInstant() {
				t = f.Kind()
			}
		}
	}
	onlyMembers := t.Kind == warehouses.Null && slices.ContainsFunc(fields, (*Field).IsJSONMember)
	if onlyMembers || c.Form.Rules.AsJSON && Family(t.Kind) == warehouses.Text {
		return warehouses.Type{Kind: warehouses.JSON}
	}
	return t
}

func (f *Field) isQuoted() bool { return f.readAs == nil && f.Written != nil && f.Written.Quoted }

// isInferred reports whether the field's cells are all of a kind other than text.
func (f *Field) isInferred() bool {
	return f.IsUntyped() && f.Kind().Kind != warehouses.Text && f.Kind().Kind != warehouses.Null
}

// doubtAbout says why a side's values of the column cannot be compared, if they cannot.
func (b *Binding) doubtAbout(c *Column, side value.Side) error {
	f, other := c.Fields[side], c.Fields[side.Other()]
	if fault := cmp.Or(f.within, f).Fault; fault != nil {
		return fmt.Errorf("the %s column %q cannot be compared: %w", side, f.Name, fault)
	}
	if link := b.Scenario.Sides[side].Link; link != nil && link.Proof.Garbles(f.holds) {
		return fmt.Errorf("the %s does not send %s values whole, so %q cannot be compared; see parity doctor", side, f.holds.Shape(), c.Name)
	}
	if needsSpelling(c.Form.Type) || other != nil && other.IsUntyped() && needsSpelling(other.Kind()) {
		return c.unsettledSpelling(side)
	}
	return nil
}

// unsettledSpelling gives the reason why a side's cells can be read only as text, if there is one.
func (c *Column) unsettledSpelling(side value.Side) error {
	if f := c.Fields[side]; f != nil && f.Written != nil && f.Written.Doubt != nil {
		return errors.New(aboutSide(f.Written.Doubt.Error(), side))
	}
	return nil
}

// WrongKind explains that the column's kind does not suit a step, as in: "has no sum".
func (c *Column) WrongKind(problem string) error {
	if err := cmp.Or(c.unsettledSpelling(value.Source), c.unsettledSpelling(value.Target)); err != nil {
		return err
	}
	if c.Form.Type.Kind == warehouses.Text {
		problem += `; if its text stands for another kind, say so with "is read as"`
	}
	return fmt.Errorf("the column %q is %s, which %s", c.Name, c.Form.Type.Shape(), problem)
}

func needsSpelling(t warehouses.Type) bool { return t.Kind.IsNumber() || t.Kind.IsInstant() }

func (b *Binding) operand(table *Table, c *Column, f *Field) Operand {
	o := Operand{Expr: f.whole, Holds: f.holds, Path: f.path}
	if o.Type.Kind == warehouses.Decimal { // a currency type may take no arithmetic or cast as it is
		o.SQL = cmp.Or(table.Dialect.Exact(o.Expr), o.SQL)
	}
	if f.readAs != nil && (f.Written != nil || f.path != nil || !satisfies(f.Type, *f.readAs)) {
		o.ReadAs, o.Reading.Declared = f.readAs, true
	}
	if other := c.Fields[table.Side.Other()]; other != nil && other.readAs != nil {
		o.Reading.Declared = true
	}
	written := f.Written
	if f.path != nil && f.within.Written != nil {
		written = f.within.Written
	}
	switch {
	case written == nil:
		o.stored = o.SQL
		o.SQL = table.withoutMarkers(o.Expr, b.Scenario.NullMarkersOf(table.Side, f.Name))
	case f.path == nil && written.Lossless && typedCellsServe(f, c, table.Side):
		o.ReadAs = nil
	default:
		o.Expr, o.Holds = query.Text(table.Dialect.Name(written.Column)), warehouses.TextType
		o.Reading.Spelling = written.Spelling
		o.Readable = written.Type.Kind == c.Form.Type.Kind
		if written.Declared && f.path == nil && o.ReadAs == nil && written.Type.Kind != warehouses.Text {
			o.ReadAs, o.Reading.Declared = &written.Type, true
		}
	}
	o.respelt = value.IsRespelt(o.Holds, c.Form.Type)
	return o
}

// AsStored gives the column as the sides store it, before null markers apply. That is often the column itself.
func (c *Column) AsStored() *Column {
	stored, differs := *c, false
	stored.source = nil
	for side, o := range c.operands {
		stored.operands[side].SQL = cmp.Or(o.stored, o.SQL)
		differs = differs || stored.operands[side].SQL != o.SQL
	}
	if differs {
		return &stored
	}
	return c
}

// satisfies reports whether every value of a type already is of the declared kind.
func satisfies(t, declared warehouses.Type) bool {
	return t.Shape() == declared.Shape() || t.Kind.IsInstant() && declared.Kind.IsInstant() ||
		t.Kind.IsExact() && (declared.Kind == warehouses.Decimal || declared.Kind == warehouses.Integer && t.Precision > 0 && t.Scale == 0)
}

// typedCellsServe reports whether a written column's typed values are what reading its text would give.
func typedCellsServe(f *Field, c *Column, side value.Side) bool {
	const floatDigits = 15 // any decimal of this many is the shortest print of its float
	own, form := f.Written.Type, c.Form.Type
	switch {
	case f.readAs != nil && !satisfies(own, *f.readAs):
		return false
	case f.Written.Declared:
		return own.Kind != warehouses.Text || Family(form.Kind) == warehouses.Text // or else its spelling matters
	case form.Kind == warehouses.Float:
		return own.Kind.IsExact() && form.Bits != 32 && own.Precision > 0 && own.Precision <= floatDigits
	case own.Kind == warehouses.TimestampTZ && c.Form.Rules.Zones[side] != nil:
		return false // some cells may lack the offset
	}
	return Family(own.Kind) == Family(form.Kind) && own.Kind != warehouses.Text
}

// withoutMarkers makes NULL of the values that stand for it.
func (t *Table) withoutMarkers(e query.Expr, markers []string) string {
	var constants []string
	for _, marker := range markers {
		read := value.Reading{}.Read(marker, e.Type)
		if e.Type.Kind == warehouses.Text {
			constants = append(constants, t.Dialect.Text(marker))
		} else if needsSpelling(e.Type) && read.Class != value.Unreadable {
			constants = append(constants, t.Constant(read, e.Type))
		}
	}
	constants = filter(constants, func(constant string) bool { return constant != "" })
	if len(constants) == 0 || t.Link == nil {
		return e.SQL
	}
	subject := cmp.Or(t.Link.Proof.Declared().Exact(e), e.SQL)
	return "CASE WHEN " + subject + " IN (" + strings.Join(constants, ", ") + ") THEN NULL ELSE " + e.SQL + " END"
}

// Constant writes a number or an instant for comparing with a column of a type, or "" if it could not be exact.
func (t *Table) Constant(constant value.Value, of warehouses.Type) string {
	magnitude, finite := constant.Magnitude()
	switch {
	case of.Kind == warehouses.Float:
		return t.Dialect.Constant(constant.String(), of)
	case !finite:
		return ""
	case of.Kind.IsExact():
		return magnitude.String()
	}
	constant = value.Form{Type: of}.Normalise(constant, t.Side, value.Reading{})
	if of.Kind == warehouses.Date && !constant.IsDate() {
		return ""
	}
	return t.Dialect.Constant(constant.String(), warehouses.Type{Kind: of.Kind, Scale: max(of.Scale, 6)})
}
