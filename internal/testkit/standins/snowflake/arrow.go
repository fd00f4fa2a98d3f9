package snowflake

import (
	"bytes"
	"encoding/hex"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/decimal128"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"
)

// encodeArrow writes one stream of two batches, with the narrowest integers that hold these rows.
func encodeArrow(columns []column, rows []row) []byte {
	fields := make([]arrow.Field, len(columns))
	for i, c := range columns {
		fields[i] = arrow.Field{Name: c.Name, Type: wireType(c, rows, i), Nullable: true}
	}
	schema := arrow.NewSchema(fields, nil)
	builder := array.NewRecordBuilder(memory.DefaultAllocator, schema)
	var stream bytes.Buffer
	writer := ipc.NewWriter(&stream, ipc.WithSchema(schema))
	for part := range slices.Chunk(rows, len(rows)/2+1) {
		for _, cells := range part {
			for i, cell := range cells {
				appendCell(builder.Field(i), columns[i], cell)
			}
		}
		_ = writer.Write(builder.NewRecordBatch()) // to memory
	}
	_ = writer.Close()
	return stream.Bytes()
}

func wireType(c column, rows []row, index int) arrow.DataType {
	epoch := arrow.Field{Name: "epoch", Type: arrow.PrimitiveTypes.Int64}
	fraction := arrow.Field{Name: "fraction", Type: arrow.PrimitiveTypes.Int32}
	offset := arrow.Field{Name: "timezone", Type: arrow.PrimitiveTypes.Int32}
	switch kind := c.Type; {
	case kind == "fixed":
		return narrowest(c, rows, index)
	case kind == "real":
		return arrow.PrimitiveTypes.Float64
	case kind == "boolean":
		return arrow.FixedWidthTypes.Boolean
	case kind == "binary":
		return arrow.BinaryTypes.Binary
	case kind == "date":
		return arrow.PrimitiveTypes.Date32
	case kind == "time" && c.Scale <= 4:
		return arrow.PrimitiveTypes.Int32
	case kind == "timestamp_tz" && c.Scale <= 3:
		return arrow.StructOf(epoch, offset)
	case kind == "timestamp_tz":
		return arrow.StructOf(epoch, fraction, offset)
	case strings.HasPrefix(kind, "timestamp") && c.Scale > 7:
		return arrow.StructOf(epoch, fraction)
	case strings.HasPrefix(kind, "time"):
		return arrow.PrimitiveTypes.Int64
	}
	return arrow.BinaryTypes.String
}

func narrowest(c column, rows []row, index int) arrow.DataType {
	bits := 0
	for _, cells := range rows {
		if cells[index] != nil {
			bits = max(bits, unscaled(*cells[index]).BitLen())
		}
	}
	for _, integer := range []arrow.DataType{arrow.PrimitiveTypes.Int8, arrow.PrimitiveTypes.Int16, arrow.PrimitiveTypes.Int32, arrow.PrimitiveTypes.Int64} {
		if bits < integer.(arrow.FixedWidthDataType).BitWidth() {
			return integer
		}
	}
	return &arrow.Decimal128Type{Precision: 38, Scale: int32(c.Scale)}
}

// unscaled reads a number that has all the digits of its scale, and may have a zone after it.
func unscaled(cell string) *big.Int {
	number, _, _ := strings.Cut(cell, " ")
	integer, _ := new(big.Int).SetString(strings.Replace(number, ".", "", 1), 10)
	return integer
}

// appendCell trusts the cell, which the server's own SQL wrote.
func appendCell(builder array.Builder, c column, cell *string) {
	if cell == nil {
		builder.AppendNull()
		return
	}
	switch b := builder.(type) {
	case *array.StringBuilder:
		b.Append(*cell)
	case *array.BinaryBuilder:
		decoded, _ := hex.DecodeString(*cell)
		b.Append(decoded)
	case *array.BooleanBuilder:
		b.Append(*cell == "1")
	case *array.Float64Builder:
		float, _ := strconv.ParseFloat(strings.Replace(*cell, "-nan", "nan", 1), 64)
		b.Append(float)
	case *array.Date32Builder:
		b.Append(arrow.Date32(unscaled(*cell).Int64()))
	case *array.Decimal128Builder:
		b.Append(decimal128.FromBigInt(unscaled(*cell)))
	case *array.StructBuilder:
		appendTimestamp(b, c, unscaled(*cell))
	default:
		_ = b.AppendValueFromString(unscaled(*cell).String())
	}
}

func appendTimestamp(b *array.StructBuilder, c column, ticks *big.Int) {
	b.Append(true)
	if _, split := b.Type().(*arrow.StructType).FieldIdx("fraction"); split {
		ten := big.NewInt(10)
		nanoseconds := ticks.Mul(ticks, ten.Exp(ten, big.NewInt(int64(9-c.Scale)), nil))
		_, fraction := nanoseconds.DivMod(nanoseconds, big.NewInt(1e9), new(big.Int))
		b.FieldBuilder(1).(*array.Int32Builder).Append(int32(fraction.Int64()))
	}
	b.FieldBuilder(0).(*array.Int64Builder).Append(ticks.Int64())
	if c.Type == "timestamp_tz" {
		b.FieldBuilder(b.NumField() - 1).(*array.Int32Builder).Append(zone)
	}
}
