package assertions

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/parity/parity/internal/value"
	"github.com/parity/parity/warehouses"
)

// settle decides the type at which a column is compared, and how each side selects it.
func (c *Comparison) settle(column *column) {
	// An untyped field has no say beside a typed one, nor the target's beside the
	// source's. A member of a JSON object has a say only if nothing else has.
	t, typed := warehouses.Type{Kind: warehouses.Null}, false
	for _, f := range column.fields {
		if f != nil && !f.isUntyped() && !f.isJSONMember() && f.kind().Kind != warehouses.Null {
			t, typed = value.Meet(t, f.kind()), true
		}
	}
	for _, f := range column.fields {
		if f != nil && f.isUntyped() && !typed && (t.Kind == warehouses.Null || t.Kind == warehouses.Date && f.kind().Kind.IsInstant()) {
			t = f.kind()
		}
	}
	hasMember := slices.ContainsFunc(column.fields[:], func(f *field) bool { return f != nil && f.isJSONMember() })
	if hasMember && t.Kind == warehouses.Null || column.form.Rules.AsJSON && family(t.Kind) == warehouses.Text {
		t = warehouses.Type{Kind: warehouses.JSON}
	}
	column.form.Type, column.doubt = t, nil
	for side, f := range column.fields {
		if f == nil {
			continue
		}
		v := c.views[side]
		v.operands[column] = c.operand(v, column, f)
		if other := column.fields[v.side.Other()]; f.Written != nil && f.Written.Doubt != nil &&
			(needsSpelling(t) || other != nil && other.isUntyped() && needsSpelling(other.kind())) {
			column.doubt = f.doubtIn(v.side)
		}
		if fault := cmp.Or(f.within, f).Fault; fault != nil {
			column.doubt = fmt.Errorf("the %s column %q cannot be compared: %w", v.side, f.Name, fault)
		}
		if v.link != nil && v.link.Proof.garbles(f.whole) {
			column.doubt = fmt.Errorf("the %s does not send %s values whole, so %q cannot be compared; see parity doctor", v.side, f.whole.Shape(), column.name)
		}
	}
}

// aboutSide turns advice on "the source file" into advice on this side's.
func aboutSide(advice string, side value.Side) string {
	return strings.ReplaceAll(advice, "the source file", "the "+side.String()+" file")
}

func (f *field) doubtIn(side value.Side) error {
	return errors.New(aboutSide(f.Written.Doubt.Error(), side))
}

func needsSpelling(t warehouses.Type) bool { return t.Kind.IsNumber() || t.Kind.IsInstant() }

func (c *Comparison) operand(v *view, column *column, f *field) operand {
	o := operand{expr: expr{SQL: f.sql, Type: f.whole}, holds: f.whole, path: f.path}
	if f.whole.Kind == warehouses.Decimal { // a currency type may take no arithmetic or cast as it is
		o.SQL = cmp.Or(v.sql.Exact(o.expr), o.SQL)
	}
	if f.readAs != nil && (f.Written != nil || f.path != nil || !satisfies(f.Type, *f.readAs)) {
		o.readAs, o.reading.Declared = f.readAs, true
	}
	if other := column.fields[v.side.Other()]; other != nil && other.readAs != nil {
		o.reading.Declared = true
	}
	written := f.Written
	if f.path != nil && f.within.Written != nil {
		written = f.within.Written
	}
	switch {
	case written == nil:
		o.SQL = v.withoutMarkers(o.expr, c.scenario.Sides[v.side].NullMarkers)
	case f.path == nil && written.Lossless && typedCellsServe(f, column, v.side):
		o.readAs = nil
	default:
		o.expr, o.holds = expr{SQL: v.sql.Name(written.Column), Type: warehouses.TextType}, warehouses.TextType
		o.reading.Spelling = written.Spelling
		o.readable = written.Type.Kind == column.form.Type.Kind
		if written.Declared && f.path == nil && o.readAs == nil && written.Type.Kind != warehouses.Text {
			o.readAs, o.reading.Declared = &written.Type, true
		}
	}
	return o
}

// satisfies reports whether every value of a type already is of the declared kind.
func satisfies(t, declared warehouses.Type) bool {
	return t.Shape() == declared.Shape() || t.Kind.IsInstant() && declared.Kind.IsInstant() ||
		t.Kind.IsExact() && (declared.Kind == warehouses.Decimal || declared.Kind == warehouses.Integer && t.Precision > 0 && t.Scale == 0)
}

// typedCellsServe reports whether a written column's typed values are what reading its text would give.
func typedCellsServe(f *field, column *column, side value.Side) bool {
	const floatDigits = 15 // any decimal of this many is the shortest print of its float
	own, form := f.Written.Type, column.form.Type
	switch {
	case f.readAs != nil && !satisfies(own, *f.readAs):
		return false
	case f.Written.Declared:
		return true
	case form.Kind == warehouses.Float:
		return own.Kind.IsExact() && form.Bits != 32 && own.Precision > 0 && own.Precision <= floatDigits
	case own.Kind == warehouses.TimestampTZ && column.form.Rules.Zones[side] != nil:
		return false // some cells may lack the offset
	}
	return family(own.Kind) == family(form.Kind) && own.Kind != warehouses.Text
}

// withoutMarkers makes NULL of the values that stand for it.
func (v *view) withoutMarkers(e expr, markers []string) string {
	var constants []string
	for _, marker := range markers {
		read := value.Reading{}.Read(marker, e.Type)
		switch kind := e.Type.Kind; {
		case kind == warehouses.Text:
			constants = append(constants, v.sql.Text(marker))
		case needsSpelling(e.Type) && read.Class != value.Unreadable:
			if constant := v.constant(read, e.Type); constant != "" {
				constants = append(constants, constant)
			}
		}
	}
	subject := v.link.exact(e)
	if len(constants) == 0 || subject == "" {
		return e.SQL
	}
	return "CASE WHEN " + subject + " IN (" + strings.Join(constants, ", ") + ") THEN NULL ELSE " + e.SQL + " END"
}

// exact is the dialect's Exact, or the expression itself where the engine has none.
func (l *Link) exact(e expr) string {
	if l == nil {
		return ""
	}
	if exact := l.Proof.dialect.Exact(e); exact != "" {
		return exact
	}
	return e.SQL
}

// constant writes a number or an instant for comparing with a column of a type, or "" if it could not be exact.
func (v *view) constant(constant value.Value, t warehouses.Type) string {
	magnitude, finite := constant.Magnitude()
	switch {
	case t.Kind == warehouses.Float:
		return v.sql.Constant(constant.String(), t)
	case !finite:
		return ""
	case t.Kind.IsExact():
		return magnitude.String()
	}
	constant = value.Form{Type: t}.Normalise(constant, v.side, value.Reading{})
	if t.Kind == warehouses.Date && !constant.IsDate() {
		return ""
	}
	return v.sql.Constant(constant.String(), warehouses.Type{Kind: t.Kind, Scale: max(t.Scale, 6)})
}
