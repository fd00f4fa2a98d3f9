package googlesql

import (
	"fmt"
	"slices"
	"strings"
)

// Type is a GoogleSQL type.
type Type struct {
	Name    string // such as INT64 or ARRAY; empty for a bare NULL
	Element *Type
	Fields  []Column
}

// Column is a part of a table, a result or a struct. Only a table's has more than a name and a type.
type Column struct {
	Name                     string
	Type                     Type
	Required, IgnoresCase    bool
	Precision, Scale, Length int64
}

var (
	boolean    = Type{Name: "BOOL"}
	integer    = Type{Name: "INT64"}
	float      = Type{Name: "FLOAT64"}
	numeric    = Type{Name: "NUMERIC"}
	bigNumeric = Type{Name: "BIGNUMERIC"}
	text       = Type{Name: "STRING"}
	binary     = Type{Name: "BYTES"}
	date       = Type{Name: "DATE"}
	clock      = Type{Name: "TIME"}
	datetime   = Type{Name: "DATETIME"}
	timestamp  = Type{Name: "TIMESTAMP"}
	document   = Type{Name: "JSON"}
)

// storage names the DuckDB type that holds each scalar. A decimal is kept as
// an integer of any size, counted in units of 10^-38.
var storage = map[string]string{"BOOL": "BOOLEAN", "INT64": "BIGINT", "FLOAT64": "DOUBLE", "NUMERIC": "BIGNUM", "BIGNUMERIC": "BIGNUM",
	"STRING": "VARCHAR", "BYTES": "BLOB", "DATE": "DATE", "TIME": "TIME", "DATETIME": "TIMESTAMP", "TIMESTAMP": "TIMESTAMP", "JSON": "VARCHAR"}

var typeAliases = map[string]string{"BOOLEAN": "BOOL", "INT": "INT64", "INTEGER": "INT64", "BIGINT": "INT64", "SMALLINT": "INT64",
	"TINYINT": "INT64", "DECIMAL": "NUMERIC", "BIGDECIMAL": "BIGNUMERIC"}

func (t Type) String() string {
	switch t.Name {
	case "ARRAY":
		return "ARRAY<" + t.Element.String() + ">"
	case "STRUCT":
		return "STRUCT<" + listed(t.Fields, func(_ int, field Column) string { return field.Type.String() }) + ">"
	}
	return t.Name
}

func (t Type) is(types ...Type) bool {
	return slices.ContainsFunc(types, func(other Type) bool { return t.String() == other.String() })
}

func (t Type) isDecimal() bool { return t.is(numeric, bigNumeric) }

// stored names fields by position, as the translation does columns, so that DuckDB's rules for names never apply.
func (t Type) stored() string {
	switch t.Name {
	case "ARRAY":
		return t.Element.stored() + "[]"
	case "STRUCT":
		return "STRUCT(" + listed(t.Fields, func(i int, field Column) string { return position(i) + " " + field.Type.stored() }) + ")"
	}
	return storage[t.Name]
}

func position(i int) string { return fmt.Sprintf("c%d", i) }

func arrayOf(element Type) Type {
	if element.Name == "ARRAY" {
		refuse("Cannot construct array with element type %s", element)
	}
	return Type{Name: "ARRAY", Element: &element}
}

func readType(c *cursor) Type {
	name := strings.ToUpper(c.next().Text)
	t := Type{Name: name}
	switch {
	case typeAliases[name] != "":
		return Type{Name: typeAliases[name]}
	case storage[name] != "":
		return t
	case name == "ARRAY" && c.take("<"):
		t = arrayOf(readType(c))
	case name == "STRUCT" && c.take("<"):
		t.Fields = commas(readColumn)(c)
	default:
		refuse("Type not found: %s", name)
	}
	c.expect(">")
	return t
}

func readColumn(c *cursor) Column {
	column := Column{Name: c.name(), Type: readType(c)}
	if c.peek().Is("(") {
		parameters := append(within(c, commas((*cursor).integer)), 0)
		if column.Type.isDecimal() {
			column.Precision, column.Scale = parameters[0], parameters[1]
		} else {
			column.Length = parameters[0]
		}
	}
	column.IgnoresCase = c.take("COLLATE") && c.text() == "und:ci"
	column.Required = c.take("NOT NULL")
	return column
}

// coerces reports whether BigQuery converts a value without a CAST.
func (e expr) coerces(to Type) bool {
	numbers := []string{"INT64", "NUMERIC", "BIGNUMERIC", "FLOAT64"}
	switch from := e.Type; {
	case from.Name == "" || from.is(to), from.is(date) && to.is(datetime), e.sql == "[]" && to.Name == "ARRAY":
		return true
	case e.literal != nil && from.is(text):
		return to.is(date, clock, datetime, timestamp)
	case e.literal != nil && from.is(float):
		return to.isDecimal()
	case from.Name == "STRUCT" && len(e.members) == len(to.Fields) && len(e.members) > 0:
		return !slices.Contains(mapped(e.members, func(i int, member expr) bool { return member.coerces(to.Fields[i].Type) }), false)
	default:
		rank := slices.Index(numbers, from.Name)
		return rank >= 0 && rank < slices.Index(numbers, to.Name)
	}
}

func (e expr) coerced(to Type) expr {
	if !e.coerces(to) {
		refuse("No matching signature: %s", fmt.Sprintf("%s where %s is expected", e.Type, to))
	}
	return e.cast(to)
}

// unified brings values to their supertype. A literal yields to the type of what is not one.
func unified(values ...expr) []expr {
	for _, literals := range []bool{false, true} {
		for _, candidate := range values {
			if candidate.Name != "" && candidate.sql != "[]" && (candidate.literal != nil) == literals &&
				!slices.ContainsFunc(values, func(e expr) bool { return !e.coerces(candidate.Type) }) {
				return mapped(values, func(_ int, e expr) expr { return e.cast(candidate.Type) })
			}
		}
	}
	if slices.ContainsFunc(values, func(e expr) bool { return !e.is(values[0].Type) }) {
		refuse("No matching signature for argument types: %.200s", listed(values, func(_ int, e expr) string { return e.String() }))
	}
	return mapped(values, func(_ int, e expr) expr { return e.typed() })
}

// typed makes a bare NULL an INT64, and a literal an ordinary value.
func (e expr) typed() expr {
	if e.Name == "" {
		return e.cast(integer)
	}
	return expr{sql: e.sql, Type: e.Type}
}

// comparable refuses the types that BigQuery cannot compare, group or sort.
func (e expr) comparable(operation string) expr {
	if e.Name == "JSON" || e.Name == "ARRAY" || e.Name == "STRUCT" {
		refuse(operation+" is not defined for type %s", e.Type)
	}
	return e
}
