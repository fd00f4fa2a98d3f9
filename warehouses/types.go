package warehouses

import (
	"context"
	"fmt"
	"slices"
	"strings"
)

// Kind is what a value is, whatever an engine calls its type.
type Kind uint8

// The kinds. Identifiers such as UUIDs, and enumerations, are Text.
const (
	Other Kind = iota // intervals, geometries and the like, compared as the text that the engine prints
	Null              // the type of a bare NULL
	Boolean
	Integer
	Decimal
	Float
	Text
	Binary
	Date
	Time
	Timestamp   // no zone
	TimestampTZ // an instant
	JSON
	Array
	Struct
	Map
)

var kindNames = [...]string{"other", "null", "boolean", "integer", "decimal", "float", "text", "binary",
	"date", "time", "timestamp", "timestamptz", "json", "array", "struct", "map"}

func (k Kind) String() string { return kindNames[k] }

// IsExact reports whether the kind is an exact number.
func (k Kind) IsExact() bool { return k == Integer || k == Decimal }

// IsNumber reports whether the kind is a number.
func (k Kind) IsNumber() bool { return k.IsExact() || k == Float }

// IsInstant reports whether the kind is a point on the calendar.
func (k Kind) IsInstant() bool { return k == Date || k == Timestamp || k == TimestampTZ }

// IsNested reports whether the kind holds other values of declared types.
func (k Kind) IsNested() bool { return k == Array || k == Struct || k == Map }

// Type is a kind with its width. A zero width is unbounded or unknown.
type Type struct {
	Kind Kind
	// Name is the engine's own spelling. It is empty in types that Parity makes
	// up, so a dialect must also work from the other fields alone.
	Name string
	// Bits is the width of a float, or of a signed binary integer.
	Bits int
	// Unsigned marks a binary integer that is never negative. Bits is then one
	// more than its width: that of a signed integer with the same largest value.
	Unsigned bool
	// Precision counts the digits of a decimal, or of an integer that has no Bits.
	Precision int
	// Scale counts the digits after the point of a decimal or of a time's seconds.
	Scale int
	// Zeros counts the digits of Precision that can only be 0. See [DecimalType].
	Zeros int
	// In64Bits marks a timestamp or a decimal whose range is cut short since it is
	// a 64-bit count of its smallest unit. Nanoseconds so reach from 1677 to 2262.
	In64Bits bool
	// Length is the most characters of text, the most bytes of binary, or the
	// number of elements that every value of an array has.
	Length int
	// LengthInBytes says that a text's Length counts the bytes of its UTF-8.
	LengthInBytes bool
	// Padded marks CHAR(n), whose trailing blanks are not part of the value.
	Padded bool
	// Only is set where a text type holds only texts of one form.
	Only TextForm
	// Labels are the values of an [Enum].
	Labels []string

	Element *Type    // of an array; the value of a map
	Key     *Type    // of a map
	Fields  []Column // of a struct
}

// TextForm is a set of texts. [ParseType] knows each by this name.
type TextForm string

// The forms.
const (
	UUID      TextForm = "uuid"
	IPAddress TextForm = "ipaddress"
	Enum      TextForm = "enum"
)

// DecimalType is DECIMAL(precision, scale) as declared. A negative scale ends
// each number in zeros, and a scale above the precision starts its fraction with zeros.
func DecimalType(precision, scale int) Type {
	digits := max(precision, precision-scale, scale)
	return Type{Kind: Decimal, Precision: digits, Scale: max(scale, 0), Zeros: digits - precision}
}

// declared undoes [DecimalType].
func (t Type) declared() (precision, scale int) {
	if t.Scale == 0 {
		return t.Precision - t.Zeros, -t.Zeros
	}
	return t.Precision - t.Zeros, t.Scale
}

// Column is a named part of a relation or of a struct.
type Column struct {
	Name    string
	Type    Type
	NotNull bool
	// Written is set where the values were written as text, as in a CSV file.
	// Type is then only what a user's SQL sees.
	Written *Written
	// Fault, if set, says why the engine cannot hand out the column's values whole,
	// and what to do. A check that reads the column ends with it.
	Fault error
}

// Written describes a column of text that stands for values of another kind.
type Written struct {
	// Column holds the text itself. Relation.From has it; Relation.Columns does not.
	Column string
	// Type is the kind of all the cells: declared, or else inferred from them.
	Type     Type
	Declared bool
	// Quoted marks strings of JSON. They are declared text, but beside cells of
	// another kind they stand for that kind, as JSON has no other way to write it.
	Quoted bool
	// Partition says that the text is the same for all rows of a file.
	Partition bool
	// Lossless says that the column that SQL sees has exactly the cells' values.
	Lossless bool
	Spelling Spelling
	// Doubt, if set, says why the cells cannot be read as anything but text
	// until the feature settles their spelling.
	Doubt error
	// Merges, if set, reports whether cells that differ are one number, as 1.1 and
	// 1.10 are. As a key, such a column is text. A call scans the column in the
	// relation's session. Where it is nil, no cells merge.
	Merges func(ctx context.Context) (bool, error) `json:"-"`
}

// Spelling settles the ways of writing a value that could be read two ways.
type Spelling struct {
	DecimalComma bool // 1,5 and, if Grouped, 1.234,5
	Grouped      bool // 1,234.5
	DayFirst     bool // 31/12/2024
	MonthFirst   bool // 12/31/2024
	Bytes        BytesSpelling
	Nested       NestedSpelling
}

// ColumnNames lists the names of columns.
func ColumnNames(columns []Column) []string {
	names := make([]string, len(columns))
	for i, column := range columns {
		names[i] = column.Name
	}
	return names
}

// Digits is the most digits before the point of an exact number; zero if unbounded.
func (t Type) Digits() (digits int, bounded bool) {
	if t.Kind == Integer && t.Bits > 0 {
		return (t.Bits-1)*30103/100000 + 1, true
	}
	return t.Precision - t.Scale, t.Precision > 0
}

// Contains reports whether the type, or any type nested in it, passes the test.
func (t Type) Contains(test func(Type) bool) bool {
	return test(t) ||
		t.Element != nil && t.Element.Contains(test) ||
		t.Key != nil && t.Key.Contains(test) ||
		slices.ContainsFunc(t.Fields, func(field Column) bool { return field.Type.Contains(test) })
}

// String writes the type with its widths, the same way for every engine.
// [ParseType] reads it back.
func (t Type) String() string { return t.write(true) }

// Shape writes the type's kinds alone, such as "decimal[]".
func (t Type) Shape() string { return t.write(false) }

func (t Type) write(widths bool) string {
	switch {
	case t.Kind == Array && t.Length > 0 && widths:
		return fmt.Sprintf("%s[%d]", t.Element.write(widths), t.Length)
	case t.Kind == Array:
		return t.Element.write(widths) + "[]"
	case t.Kind == Map:
		return "map(" + t.Key.write(widths) + ", " + t.Element.write(widths) + ")"
	case t.Kind == Struct:
		fields := make([]string, len(t.Fields))
		for i, field := range t.Fields {
			fields[i] = QuoteWith(`"`)(field.Name) + " " + field.Type.write(widths)
		}
		return "struct(" + strings.Join(fields, ", ") + ")"
	case !widths:
		return t.Kind.String()
	case t.Kind == Other && t.Name != "":
		return strings.ToLower(t.Name)
	case t.Unsigned:
		return fmt.Sprintf("unsigned(%d bits)", t.Bits-1)
	case t.Bits > 0:
		return fmt.Sprintf("%s(%d bits)", t.Kind, t.Bits)
	case t.Precision > 0:
		precision, scale := t.declared()
		return fmt.Sprintf("decimal(%d,%d)", precision, scale)
	case t.Only == Enum:
		labels := make([]string, len(t.Labels))
		for i, label := range t.Labels {
			labels[i] = QuoteWith("'")(label)
		}
		return "enum(" + strings.Join(labels, ", ") + ")"
	case t.Only != "":
		return string(t.Only)
	case t.LengthInBytes:
		return fmt.Sprintf("text(%d bytes)", t.Length)
	case t.Padded && t.Length > 0:
		return fmt.Sprintf("char(%d)", t.Length)
	case t.Length > 0:
		return fmt.Sprintf("%s(%d)", t.Kind, t.Length)
	case t.Kind == Time || t.Kind == Timestamp || t.Kind == TimestampTZ:
		return fmt.Sprintf("%s(%d)", t.Kind, t.Scale)
	}
	return t.Kind.String()
}
