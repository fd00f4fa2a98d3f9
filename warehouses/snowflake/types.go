package snowflake

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/snowflakedb/gosnowflake/v2"

	"github.com/parity/parity/warehouses"
)

// field is a column, or a part of a structured type, as an answer announces it.
type field struct {
	Name, Type               string
	Precision, Scale, Length int
	Nullable                 bool
	Fields                   []field
}

// announced goes through JSON, since the driver's recursive type cannot be named outside it.
func announced(answer gosnowflake.ArrowStreamLoader) (fields []field) {
	text, _ := json.Marshal(answer.RowTypes()) // plain data, both ways
	_ = json.Unmarshal(text, &fields)
	return fields
}

func columnsOf(fields []field) []warehouses.Column {
	columns := make([]warehouses.Column, len(fields))
	for i, f := range fields {
		columns[i] = f.column()
	}
	return columns
}

var errVariantMap = errors.New("in a MAP of VARIANT values, Snowflake prints NULL and JSON's null alike; " +
	"compute the column as TO_VARIANT of itself to accept that, or ignore it")

func (f field) column() warehouses.Column {
	column := warehouses.Column{Name: f.Name, Type: f.meaning(), NotNull: !f.Nullable}
	if f.hasVariantInMap(false) {
		column.Fault = errVariantMap
	}
	return column
}

func (f field) hasVariantInMap(inMap bool) bool {
	name := strings.ToUpper(f.Type)
	return inMap && name == "VARIANT" ||
		slices.ContainsFunc(f.Fields, func(part field) bool { return part.hasVariantInMap(inMap || name == "MAP") })
}

var kinds = map[string]warehouses.Kind{
	"BOOLEAN": warehouses.Boolean, "FIXED": warehouses.Decimal, "DECFLOAT": warehouses.Decimal, "REAL": warehouses.Float,
	"TEXT": warehouses.Text, "BINARY": warehouses.Binary, "DATE": warehouses.Date, "TIME": warehouses.Time,
	"TIMESTAMP_NTZ": warehouses.Timestamp, "TIMESTAMP_LTZ": warehouses.TimestampTZ, "TIMESTAMP_TZ": warehouses.TimestampTZ,
	"VARIANT": warehouses.JSON, "OBJECT": warehouses.JSON, "ARRAY": warehouses.JSON, "MAP": warehouses.JSON,
}

// The lengths of a VARCHAR and a BINARY that were declared without one.
const defaultTextLength, defaultBinaryLength = 16 << 20, 8 << 20

func (f field) meaning() warehouses.Type {
	t := warehouses.Type{Name: strings.ToUpper(f.Type)}
	switch t.Kind = kinds[t.Name]; {
	case t.Name == "FIXED":
		t.Name, t.Precision, t.Scale = fmt.Sprintf("NUMBER(%d,%d)", f.Precision, f.Scale), f.Precision, f.Scale
		if t.Scale == 0 {
			t.Kind = warehouses.Integer
		}
	case t.Kind == warehouses.Float:
		t.Name, t.Bits = "FLOAT", 64
	case t.Kind == warehouses.Text && f.Length >= defaultTextLength:
		t.Name = "VARCHAR"
	case t.Kind == warehouses.Text:
		t.Name, t.Length = fmt.Sprintf("VARCHAR(%d)", f.Length), f.Length
	case t.Kind == warehouses.Binary && f.Length < defaultBinaryLength:
		t.Name, t.Length = fmt.Sprintf("BINARY(%d)", f.Length), f.Length
	case t.Kind == warehouses.Time, t.Kind == warehouses.Timestamp, t.Kind == warehouses.TimestampTZ:
		t.Name, t.Scale = fmt.Sprintf("%s(%d)", t.Name, f.Scale), f.Scale
	case t.Kind == warehouses.JSON && len(f.Fields) > 0:
		return structured(t.Name, columnsOf(f.Fields))
	}
	return t
}

// structured gives the type of an ARRAY, OBJECT or MAP whose parts have types. A
// MAP is plain JSON if some leaf would not print as [warehouses.Dialect.Print] asks.
func structured(name string, parts []warehouses.Column) warehouses.Type {
	t := warehouses.Type{Name: name}
	switch name {
	case "ARRAY":
		t.Kind, t.Element = warehouses.Array, &parts[0].Type
	case "MAP":
		t.Kind, t.Key, t.Element = warehouses.Map, &parts[0].Type, &parts[len(parts)-1].Type
	default:
		t.Kind, t.Fields = warehouses.Struct, parts
	}
	if t.Kind == warehouses.Map && t.Contains(isTextLeaf) {
		return warehouses.Type{Kind: warehouses.JSON, Name: name}
	}
	return t
}
