package bigquery

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	api "google.golang.org/api/bigquery/v2"

	"github.com/parity/parity/warehouses"
)

const microseconds, numericScale = 6, 9

var scalarTypes = map[string]warehouses.Type{
	"BOOL":    {Name: "BOOL", Kind: warehouses.Boolean},
	"INT64":   {Name: "INT64", Kind: warehouses.Integer, Bits: 64},
	"FLOAT64": {Name: "FLOAT64", Kind: warehouses.Float, Bits: 64},
	"NUMERIC": {Name: "NUMERIC", Kind: warehouses.Decimal, Precision: 38, Scale: numericScale},
	// The 39th digit before the point goes up to 5.
	"BIGNUMERIC": {Name: "BIGNUMERIC", Kind: warehouses.Decimal, Precision: 77, Scale: 38},
	"STRING":     {Name: "STRING", Kind: warehouses.Text},
	"BYTES":      {Name: "BYTES", Kind: warehouses.Binary},
	"DATE":       {Name: "DATE", Kind: warehouses.Date},
	"TIME":       {Name: "TIME", Kind: warehouses.Time, Scale: microseconds},
	"DATETIME":   {Name: "DATETIME", Kind: warehouses.Timestamp, Scale: microseconds},
	"TIMESTAMP":  {Name: "TIMESTAMP", Kind: warehouses.TimestampTZ, Scale: microseconds},
	"JSON":       {Name: "JSON", Kind: warehouses.JSON},
}

// legacyNames are what the REST API calls some of the types.
var legacyNames = map[string]string{"BOOLEAN": "BOOL", "INTEGER": "INT64", "FLOAT": "FLOAT64", "RECORD": "STRUCT"}

func columnsOf(fields []*api.TableFieldSchema) []warehouses.Column {
	columns := make([]warehouses.Column, len(fields))
	for i, field := range fields {
		t := elementType(field)
		if field.Mode == "REPEATED" {
			t = warehouses.Type{Name: "ARRAY<" + t.Name + ">", Kind: warehouses.Array, Element: new(t)}
		}
		columns[i] = warehouses.Column{Name: field.Name, Type: t, NotNull: field.Mode == "REQUIRED"}
	}
	return columns
}

func baseName(field *api.TableFieldSchema) string { return cmp.Or(legacyNames[field.Type], field.Type) }

func elementType(field *api.TableFieldSchema) warehouses.Type {
	name := baseName(field)
	t, known := scalarTypes[name]
	switch {
	case name == "STRUCT":
		t = warehouses.Type{Kind: warehouses.Struct, Fields: columnsOf(field.Fields)}
		t.Name = structName(t, func(t warehouses.Type) string { return t.Name })
	case name == "RANGE" && field.RangeElementType != nil:
		t.Name = "RANGE<" + field.RangeElementType.Type + ">"
	case !known:
		t.Name = name
	case t.Kind == warehouses.Decimal && field.Precision > 0:
		t.Precision, t.Scale = int(field.Precision), int(field.Scale)
		t.Name = fmt.Sprintf("%s(%d, %d)", name, t.Precision, t.Scale)
	case field.MaxLength > 0:
		t.Length = int(field.MaxLength)
		t.Name = fmt.Sprintf("%s(%d)", name, t.Length)
	case t.Kind == warehouses.TimestampTZ && field.TimestampPrecision != nil:
		t.Scale = max(t.Scale, int(*field.TimestampPrecision))
	}
	return t
}

func finerThanMicroseconds(t warehouses.Type) bool {
	return (t.Kind.IsInstant() || t.Kind == warehouses.Time) && t.Scale > microseconds
}

// typeName gives no parameters, which GoogleSQL allows only on columns and variables.
func typeName(t warehouses.Type) string {
	switch {
	case t.Kind.IsExact():
		return exactTypeName(t)
	case t.Kind == warehouses.Array && t.Element.Kind != warehouses.Array:
		return warehouses.Template("ARRAY<$1>").Of(typeName(*t.Element))
	case t.Kind == warehouses.Struct:
		return structName(t, typeName)
	case t.Kind == warehouses.Float && t.Bits == 32, t.Padded, finerThanMicroseconds(t):
		return ""
	}
	for name, scalar := range scalarTypes {
		if scalar.Kind == t.Kind {
			return name
		}
	}
	return ""
}

func exactTypeName(t warehouses.Type) string {
	widest := scalarTypes["BIGNUMERIC"]
	switch digits, bounded := t.Digits(); {
	case !bounded:
		return ""
	case t.Bits > 0 && t.Bits <= 64:
		return "INT64"
	case digits <= 29 && t.Scale <= numericScale:
		return "NUMERIC"
	case digits <= 38 && t.Scale <= 38, t.Precision == widest.Precision && t.Scale == widest.Scale:
		return "BIGNUMERIC"
	}
	return ""
}

func structName(t warehouses.Type, inner func(warehouses.Type) string) string {
	fields := make([]string, len(t.Fields))
	for i, field := range t.Fields {
		fields[i] = warehouses.Template("$1 $2").Of(quoteName(field.Name), inner(field.Type))
	}
	if slices.Contains(fields, "") {
		return ""
	}
	return "STRUCT<" + strings.Join(fields, ", ") + ">"
}
