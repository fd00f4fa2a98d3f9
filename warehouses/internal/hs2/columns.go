package hs2

import (
	"fmt"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/bitutil"
	"github.com/beltran/gohive/hiveserver"
)

const typeKey = "type"

// TypeName gives the type of a result's field as far as the protocol tells it:
// "decimal(10,2)" and "char(5)", but only "array", "map" and "struct".
func TypeName(field arrow.Field) string {
	name, _ := field.Metadata.GetValue(typeKey)
	return name
}

// arrowTypes lists the types that do not travel as text. A FLOAT travels as a double.
var arrowTypes = map[hiveserver.TTypeId]arrow.DataType{
	hiveserver.TTypeId_BOOLEAN_TYPE:  arrow.FixedWidthTypes.Boolean,
	hiveserver.TTypeId_TINYINT_TYPE:  arrow.PrimitiveTypes.Int64,
	hiveserver.TTypeId_SMALLINT_TYPE: arrow.PrimitiveTypes.Int64,
	hiveserver.TTypeId_INT_TYPE:      arrow.PrimitiveTypes.Int64,
	hiveserver.TTypeId_BIGINT_TYPE:   arrow.PrimitiveTypes.Int64,
	hiveserver.TTypeId_FLOAT_TYPE:    arrow.PrimitiveTypes.Float64,
	hiveserver.TTypeId_DOUBLE_TYPE:   arrow.PrimitiveTypes.Float64,
	hiveserver.TTypeId_BINARY_TYPE:   arrow.BinaryTypes.Binary,
}

func schemaOf(table *hiveserver.TTableSchema) *arrow.Schema {
	fields := make([]arrow.Field, len(table.Columns))
	for i, column := range table.Columns {
		entry := &hiveserver.TPrimitiveTypeEntry{Type: hiveserver.TTypeId_USER_DEFINED_TYPE}
		if types := column.TypeDesc.Types; len(types) > 0 && types[0].PrimitiveEntry != nil {
			entry = types[0].PrimitiveEntry
		}
		fields[i] = arrow.Field{Name: column.ColumnName, Type: arrow.BinaryTypes.String, Nullable: true,
			Metadata: arrow.NewMetadata([]string{typeKey}, []string{spell(entry)})}
		if typed, ok := arrowTypes[entry.Type]; ok {
			fields[i].Type = typed
		}
	}
	return arrow.NewSchema(fields, nil)
}

func spell(entry *hiveserver.TPrimitiveTypeEntry) string {
	name := strings.ToLower(strings.TrimSuffix(entry.Type.String(), "_TYPE"))
	var widths []string
	for _, qualifier := range []string{"characterMaximumLength", "precision", "scale"} {
		if entry.TypeQualifiers != nil && entry.TypeQualifiers.Qualifiers[qualifier] != nil {
			widths = append(widths, fmt.Sprint(entry.TypeQualifiers.Qualifiers[qualifier].GetI32Value()))
		}
	}
	if widths == nil {
		return name
	}
	return name + "(" + strings.Join(widths, ",") + ")"
}

// appendColumn adds a page's column and measures it. It fails if the column is of another type.
func appendColumn(builder array.Builder, column *hiveserver.TColumn) (bytes int, ok bool) {
	switch {
	case column.BoolVal != nil:
		ok = appendValues(builder, column.BoolVal.Values, column.BoolVal.Nulls)
	case column.ByteVal != nil:
		ok = appendValues(builder, widen(column.ByteVal.Values), column.ByteVal.Nulls)
	case column.I16Val != nil:
		ok = appendValues(builder, widen(column.I16Val.Values), column.I16Val.Nulls)
	case column.I32Val != nil:
		ok = appendValues(builder, widen(column.I32Val.Values), column.I32Val.Nulls)
	case column.I64Val != nil:
		ok = appendValues(builder, column.I64Val.Values, column.I64Val.Nulls)
	case column.DoubleVal != nil:
		ok = appendValues(builder, column.DoubleVal.Values, column.DoubleVal.Nulls)
	case column.StringVal != nil:
		ok = appendValues(builder, column.StringVal.Values, column.StringVal.Nulls)
	case column.BinaryVal != nil:
		ok = appendValues(builder, column.BinaryVal.Values, column.BinaryVal.Nulls)
	}
	if variable, isVariable := builder.(interface{ DataLen() int }); isVariable {
		bytes = variable.DataLen()
	}
	return bytes + 8*builder.Len(), ok
}

// appendValues takes a bitmap of NULLs that may stop after the last one.
func appendValues[T any](builder array.Builder, values []T, nulls []byte) bool {
	typed, ok := builder.(interface{ AppendValues([]T, []bool) })
	if ok {
		valid := make([]bool, len(values))
		for i := range valid {
			valid[i] = i >= 8*len(nulls) || bitutil.BitIsNotSet(nulls, i)
		}
		typed.AppendValues(values, valid)
	}
	return ok || len(values) == 0
}

func widen[T int8 | int16 | int32](values []T) []int64 {
	wide := make([]int64, len(values))
	for i, value := range values {
		wide[i] = int64(value)
	}
	return wide
}
