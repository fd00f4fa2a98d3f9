package repair

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/parity/parity/assertions/internal/bind"
	"github.com/parity/parity/assertions/internal/query"
	"github.com/parity/parity/internal/value"
	"github.com/parity/parity/warehouses"
)

// column is a column of the target that a script may name. Its methods give "" for SQL that they cannot write.
type column struct {
	*bind.Column
	// stored is the column before null markers apply, and own is the target's.
	stored  *bind.Column
	own     warehouses.Column
	dialect *warehouses.Dialect
	markers []string

	isKey, isCompared bool
	// differs is the condition that a pair differs in this column.
	differs string
}

// fetched is a side's value, and its text as the side gave it.
type fetched struct {
	value.Value
	text string
}

func isKeptAsText(t warehouses.Type) bool { return t.Kind == warehouses.JSON || t.Kind.IsNested() }

func (c column) read(side value.Side, v value.Value) fetched {
	if holds := c.Holds(side); isKeptAsText(holds) && !v.IsNull() {
		return fetched{value.Decode(v.String(), holds), v.String()}
	}
	return fetched{v, v.String()}
}

func (c column) expr() query.Expr {
	return query.Expr{SQL: c.dialect.Name(c.own.Name), Type: c.own.Type}
}

// holds gives the condition that the column has a value which was fetched from it.
func (c column) holds(seen fetched) string {
	e := c.expr()
	if bind.IsScalar(e.Type.Kind) {
		return c.equals(seen.Value)
	}
	// Few engines compare such values, so their texts are compared.
	switch asText := c.dialect.Fetch(e); {
	case asText == e.SQL:
		return c.equals(seen.Value)
	case seen.IsNull():
		return warehouses.Template("$1 IS NULL").Of(asText)
	default:
		return warehouses.Template("$1 = $2").Of(asText, c.text(seen.text))
	}
}

// equals gives the condition that the column has exactly a value.
func (c column) equals(v value.Value) string {
	const equal warehouses.Template = "$1 = $2"
	d, e := c.dialect, c.expr()
	constant := c.constant(v, e.Type)
	_, finite := v.Magnitude()
	switch {
	case v.IsNull():
		return e.SQL + " IS NULL"
	case constant == "":
		return ""
	case !bind.IsScalar(e.Type.Kind), e.Type.Kind == warehouses.Float && !finite: // NaN may equal nothing
		return equal.Of(d.Print(e), d.Print(query.Expr{SQL: constant, Type: e.Type}))
	case e.Type.Only != "":
		return equal.Of(e.SQL, constant)
	case e.Type.Kind == warehouses.Text && c.isKey: // the first lets an index find the row
		return warehouses.Template("$1 = $3 AND $2 = $3").Of(e.SQL, d.Exact(e), constant)
	}
	return equal.Of(d.Exact(e), constant)
}

func (c column) text(text string) string {
	if !utf8.ValidString(text) || c.dialect.Constant(text, warehouses.TextType) == "" {
		return ""
	}
	return c.dialect.Text(text)
}

// constant writes a value of one of the target's types.
func (c column) constant(v value.Value, t warehouses.Type) string {
	d := c.dialect
	switch {
	case v.IsNull():
		return "NULL"
	case v.Class == value.Unreadable:
		return ""
	case t.Kind.IsNested():
		return c.nested(v, t)
	case t.Kind == warehouses.JSON:
		return d.Constant(v.JSON(), t)
	case query.IsInt64(t):
		return v.String()
	case t.Kind == warehouses.Text && t.Only == "":
		return c.text(v.String())
	case t.Kind == warehouses.Text, t.Kind == warehouses.Other, d.TypeName(t) == "":
		return warehouses.Template("CAST($1 AS $2)").Of(c.text(v.String()), t.Name)
	}
	return d.Constant(v.String(), t)
}

func (c column) nested(v value.Value, t warehouses.Type) string {
	// Within these, a value does not tell JSON's null from NULL, nor its arrays from the engine's.
	if t.Contains(func(inner warehouses.Type) bool { return inner.Kind == warehouses.JSON }) {
		return ""
	}
	spelling, typeName := c.dialect.Script, cmp.Or(t.Name, c.dialect.TypeName(t))
	names, items := v.Items()
	var keys, constants []string
	if t.Kind == warehouses.Struct {
		for _, field := range t.Fields {
			constants = append(constants, c.constant(v.Member([]string{field.Name}), field.Type))
		}
		return spelling.Struct.Of(typeName, list(constants))
	}
	for _, item := range items {
		constants = append(constants, c.constant(item, elementType(item, t)))
	}
	if t.Kind == warehouses.Array {
		return spelling.Array.Of(typeName, list(constants))
	}
	for _, name := range names {
		keys = append(keys, c.constant(value.Decode(name, *t.Key), *t.Key))
	}
	return spelling.Map.Of(typeName, list(constants), list(keys))
}

// elementType gives the type of an array's or a map's item. An array may have more dimensions than its type says.
func elementType(item value.Value, t warehouses.Type) warehouses.Type {
	if item.Class == value.List && !t.Element.Kind.IsNested() {
		return t
	}
	return *t.Element
}

func list(constants []string) string {
	if slices.Contains(constants, "") {
		return ""
	}
	return cmp.Or(strings.Join(constants, ", "), " ")
}
