package query

import (
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/parity/parity/internal/staging"
	"github.com/parity/parity/internal/value"
	"github.com/parity/parity/warehouses"
)

// MaxPrecision is the most digits of the embedded engine's decimals.
const MaxPrecision = 38

// TimestampType is the timestamp that every engine has.
var TimestampType = warehouses.Type{Kind: warehouses.Timestamp, Scale: 6}

// IsInt64 reports whether a 64-bit integer holds every value of a type.
func IsInt64(t warehouses.Type) bool {
	return t.Kind == warehouses.Integer && t.Bits > 0 && t.Bits <= 64
}

// converter restricts a result to the types that every engine stores without
// loss. Other values become the text that [value.Decode] reads.
type converter struct {
	schema           *arrow.Schema
	declared, stored []warehouses.Type
	digits           []digits
}

func newConverter(arrived *arrow.Schema, items []Expr) *converter {
	c := &converter{}
	var fields []arrow.Field
	for i, item := range items {
		arrivedType := arrow.Null
		if i < arrived.NumFields() {
			arrivedType = arrived.Field(i).Type
		}
		portable := portableType(arrivedType, item.Type)
		stored, _ := staging.Type(portable)
		fields = append(fields, arrow.Field{Name: copiedName(i), Type: portable, Nullable: true})
		c.declared, c.stored, c.digits = append(c.declared, item.Type), append(c.stored, stored), append(c.digits, digitsOf(item.Type))
	}
	c.schema = arrow.NewSchema(fields, nil)
	return c
}

func portableType(arrived arrow.DataType, declared warehouses.Type) arrow.DataType {
	switch t := arrived.(type) {
	case *arrow.BooleanType, *arrow.BinaryType, *arrow.Date32Type:
		return arrived
	case *arrow.Float32Type, *arrow.Float64Type:
		return arrow.PrimitiveTypes.Float64
	case *arrow.Decimal128Type:
		if 0 <= t.Scale && t.Scale <= t.Precision {
			return arrived
		}
	case *arrow.TimestampType:
		if t.Unit == arrow.Microsecond {
			return &arrow.TimestampType{Unit: arrow.Microsecond}
		}
	}
	if arrow.IsSignedInteger(arrived.ID()) || IsInt64(declared) {
		return arrow.PrimitiveTypes.Int64
	}
	return arrow.BinaryTypes.String
}

func (c *converter) convert(rows array.RecordReader) array.RecordReader {
	return warehouses.Stream(c.schema, func() (arrow.RecordBatch, error) {
		batch, err := warehouses.NextBatch(rows)
		for err == nil && batch.NumRows() == 0 {
			batch.Release()
			batch, err = warehouses.NextBatch(rows)
		}
		if err != nil {
			return nil, err
		}
		defer batch.Release()
		arrays := make([]arrow.Array, batch.NumCols())
		for i, column := range batch.Columns() {
			arrays[i] = converted(column, c.declared[i], c.schema.Field(i).Type)
			defer arrays[i].Release()
			c.digits[i].measure(arrays[i])
		}
		return array.NewRecordBatch(c.schema, arrays, batch.NumRows()), nil
	}, func() {})
}

// columns selects what was converted, once it is in the embedded engine.
func (c *converter) columns(d *warehouses.Dialect) []Expr {
	columns := make([]Expr, len(c.stored))
	for i, t := range c.stored {
		columns[i] = Expr{SQL: copiedName(i), Type: t}
		if found := c.digits[i]; t.Kind == warehouses.Text && found.plain && found.whole+found.fraction <= MaxPrecision {
			fitting := warehouses.Type{Kind: warehouses.Decimal, Precision: found.whole + found.fraction, Scale: found.fraction}
			columns[i] = Expr{SQL: d.Cast(copiedName(i), fitting), Type: fitting}
		}
	}
	return columns
}

func converted(column arrow.Array, declared warehouses.Type, to arrow.DataType) arrow.Array {
	if from := column.DataType().ID(); from == to.ID() && (from != arrow.STRING || !declared.Padded) {
		data := column.Data()
		retyped := array.NewData(to, data.Len(), data.Buffers(), nil, data.NullN(), data.Offset())
		defer retyped.Release()
		return array.MakeFromData(retyped)
	}
	builder := array.NewBuilder(warehouses.Allocator, to)
	defer builder.Release()
	for row := range column.Len() {
		if column.IsNull(row) || column.DataType().ID() == arrow.NULL {
			builder.AppendNull()
			continue
		}
		switch b := builder.(type) {
		case *array.Float64Builder:
			b.Append(float64(column.(*array.Float32).Value(row)))
		case *array.Int64Builder:
			b.Append(integerAt(column, row, declared))
		case *array.StringBuilder:
			b.Append(value.FromArrow(column, row, declared).String())
		}
	}
	return builder.NewArray()
}

func integerAt(column arrow.Array, row int, declared warehouses.Type) int64 {
	if narrow, ok := column.(*array.Int32); ok {
		return int64(narrow.Value(row))
	}
	return value.FromArrow(column, row, declared).Int()
}

// digits measures exact numbers that arrive as text, as they do from an engine
// whose decimals may be NaN or very long. Most turn out to fit a decimal type,
// in which the embedded engine compares them far more quickly.
type digits struct {
	whole, fraction int
	// plain says that all are numbers written in digits.
	plain bool
}

func digitsOf(declared warehouses.Type) digits {
	whole, bounded := declared.Digits()
	if !bounded || declared.Scale < 0 || whole+declared.Scale > MaxPrecision {
		return digits{whole: 1, plain: declared.Kind.IsExact()}
	}
	return digits{whole: max(whole, 0), fraction: declared.Scale, plain: declared.Kind.IsExact()}
}

func (d *digits) measure(column arrow.Array) {
	texts, ok := column.(*array.String)
	d.plain = d.plain && ok
	for row := 0; d.plain && row < texts.Len(); row++ {
		if texts.IsValid(row) {
			whole, fraction, _ := strings.Cut(strings.TrimPrefix(texts.Value(row), "-"), ".")
			d.whole, d.fraction = max(d.whole, len(whole)), max(d.fraction, len(fraction))
			d.plain = whole != "" && isDigits(whole) && isDigits(fraction)
		}
	}
}

func isDigits(text string) bool {
	return !strings.ContainsFunc(text, func(c rune) bool { return c < '0' || c > '9' })
}
