package snowflake

import (
	"fmt"
	"io"
	"math/big"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/decimal128"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/parity/parity/warehouses"
)

// arrowDecoder reads chunks in which each column has the narrowest layout that its values allow.
type arrowDecoder struct {
	fields []field
	types  []warehouses.Type
	output *arrow.Schema
}

func newArrowDecoder(fields []field) *arrowDecoder {
	d := &arrowDecoder{fields: fields}
	output := make([]arrow.Field, len(fields))
	for i, f := range fields {
		d.types = append(d.types, f.meaning())
		output[i] = arrow.Field{Name: f.Name, Type: arrowType(d.types[i]), Nullable: true}
	}
	d.output = arrow.NewSchema(output, nil)
	return d
}

// arrowType is text for nanoseconds, which as an integer would end in the year 2262.
func arrowType(t warehouses.Type) arrow.DataType {
	switch {
	case t.Kind == warehouses.Boolean:
		return arrow.FixedWidthTypes.Boolean
	case t.Kind == warehouses.Integer && t.Precision <= 18:
		return arrow.PrimitiveTypes.Int64
	case t.Kind.IsExact() && t.Precision > 18:
		return &arrow.Decimal128Type{Precision: 38, Scale: int32(t.Scale)}
	case t.Kind.IsExact() && !isDecfloat(t):
		return &arrow.Decimal128Type{Precision: 18, Scale: int32(t.Scale)}
	case t.Kind == warehouses.Float:
		return arrow.PrimitiveTypes.Float64
	case t.Kind == warehouses.Binary:
		return arrow.BinaryTypes.Binary
	case t.Kind == warehouses.Date:
		return arrow.PrimitiveTypes.Date32
	case t.Kind == warehouses.Time && t.Scale <= 6:
		return arrow.FixedWidthTypes.Time64us
	case t.Kind == warehouses.Timestamp && t.Scale <= 6:
		return &arrow.TimestampType{Unit: arrow.Microsecond}
	case t.Kind == warehouses.TimestampTZ && t.Scale <= 6:
		return arrow.FixedWidthTypes.Timestamp_us
	}
	return arrow.BinaryTypes.String
}

func (d *arrowDecoder) schema() *arrow.Schema { return d.output }

func (d *arrowDecoder) decode(chunk io.Reader) (batches []arrow.RecordBatch, err error) {
	reader, err := ipc.NewReader(chunk, ipc.WithAllocator(warehouses.Allocator))
	if err != nil {
		return nil, err
	}
	defer reader.Release()
	if sent := reader.Schema().NumFields(); sent != len(d.fields) {
		return nil, fmt.Errorf("it has %d columns, not %d", sent, len(d.fields))
	}
	for reader.Next() {
		batch, err := d.convert(reader.RecordBatch())
		if err != nil {
			return batches, err
		}
		batches = append(batches, batch)
	}
	return batches, reader.Err()
}

func (d *arrowDecoder) convert(sent arrow.RecordBatch) (arrow.RecordBatch, error) {
	var columns []arrow.Array
	defer func() { release(columns) }()
	for i, column := range sent.Columns() {
		converted := convertColumn(column, d.types[i], d.output.Field(i).Type)
		if converted == nil {
			return nil, undecodable{d.fields[i], column.DataType().String()}
		}
		columns = append(columns, converted)
	}
	return array.NewRecordBatch(d.output, columns, sent.NumRows()), nil
}

// convertColumn gives nil for a layout that it does not know.
func convertColumn(sent arrow.Array, t warehouses.Type, to arrow.DataType) arrow.Array {
	switch {
	case t.Kind == warehouses.Time, t.Kind == warehouses.Timestamp, t.Kind == warehouses.TimestampTZ:
		return convertTimes(sent, t, to)
	case isDecfloat(t):
		return convertDecfloats(sent)
	case sent.DataType().ID() == to.ID():
		return retyped(sent, to)
	case !t.Kind.IsExact():
		return nil
	}
	if wide, ok := sent.(*array.Decimal128); ok {
		return narrowed(wide)
	}
	unscaled := integers(sent)
	switch {
	case unscaled == nil:
		return nil
	case to.ID() == arrow.INT64:
		return fixedWidth(sent, to, func(values []int64) { copy(values, unscaled) })
	}
	return fixedWidth(sent, to, func(values []decimal128.Num) {
		for i, n := range unscaled {
			values[i] = decimal128.FromI64(n)
		}
	})
}

// retyped shares the buffers. A decimal is unscaled, whatever scale its chunk's schema claims.
func retyped(sent arrow.Array, to arrow.DataType) arrow.Array {
	data := array.NewData(to, sent.Len(), sent.Data().Buffers(), nil, sent.NullN(), 0)
	defer data.Release()
	return array.MakeFromData(data)
}

func narrowed(wide *array.Decimal128) arrow.Array {
	for i, n := range wide.Values() {
		if wide.IsValid(i) && n != decimal128.FromI64(int64(n.LowBits())) {
			return nil
		}
	}
	return fixedWidth(wide, arrow.PrimitiveTypes.Int64, func(values []int64) {
		for i, n := range wide.Values() {
			values[i] = int64(n.LowBits())
		}
	})
}

// integers gives the values of a column of signed integers, or else nil.
func integers(column arrow.Array) []int64 {
	switch column := column.(type) {
	case *array.Int8:
		return widen(column.Values())
	case *array.Int16:
		return widen(column.Values())
	case *array.Int32:
		return widen(column.Values())
	case *array.Int64:
		if column.Len() == 0 {
			return []int64{}
		}
		return column.Values()
	}
	return nil
}

func widen[T int8 | int16 | int32](narrow []T) []int64 {
	wide := make([]int64, len(narrow))
	for i, n := range narrow {
		wide[i] = int64(n)
	}
	return wide
}

// fixedWidth makes a column with the NULLs of one that was just read, and so has no offset.
func fixedWidth[T int64 | decimal128.Num](like arrow.Array, to arrow.DataType, fill func(values []T)) arrow.Array {
	values := memory.NewResizableBuffer(warehouses.Allocator)
	defer values.Release()
	values.Resize(like.Len() * to.(arrow.FixedWidthDataType).Bytes())
	fill(arrow.GetData[T](values.Bytes()))
	data := array.NewData(to, like.Len(), []*memory.Buffer{like.Data().Buffers()[0], values}, nil, like.NullN(), 0)
	defer data.Release()
	return array.MakeFromData(data)
}

// texts makes a column of text with the NULLs of another.
func texts(like arrow.Array, appendText func(text []byte, row int) []byte) arrow.Array {
	builder := array.NewStringBuilder(warehouses.Allocator)
	defer builder.Release()
	builder.Reserve(like.Len())
	builder.ReserveData(like.Len() * len("2006-01-02 15:04:05.999999999"))
	var text []byte
	for row := range like.Len() {
		if like.IsNull(row) {
			builder.AppendNull()
			continue
		}
		text = appendText(text[:0], row)
		builder.BinaryBuilder.Append(text)
	}
	return builder.NewArray()
}

// convertDecfloats reads pairs of an exponent and a big-endian two's-complement significand.
func convertDecfloats(sent arrow.Array) arrow.Array {
	pairs, ok := sent.(*array.Struct)
	if !ok || pairs.NumField() != 2 {
		return nil
	}
	exponents := integers(pairs.Field(0))
	significands, ok := pairs.Field(1).(*array.Binary)
	if !ok || exponents == nil {
		return nil
	}
	return texts(sent, func(text []byte, row int) []byte {
		bytes := significands.Value(row)
		n := new(big.Int).SetBytes(bytes)
		if len(bytes) > 0 && bytes[0] >= 0x80 {
			n.Sub(n, new(big.Int).Lsh(big.NewInt(1), uint(8*len(bytes))))
		}
		return fmt.Appendf(text, "%de%d", n, exponents[row])
	})
}
