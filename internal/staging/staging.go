// Package staging holds what every [warehouses.Stager] and its caller agree on.
package staging

import (
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/parity/parity/warehouses"
)

// Type gives the type in which an Arrow type is staged, if it can be.
func Type(t arrow.DataType) (staged warehouses.Type, ok bool) {
	switch t := t.(type) {
	case *arrow.BooleanType:
		return warehouses.BooleanType, true
	case *arrow.Int64Type:
		return warehouses.Int64Type, true
	case *arrow.Float64Type:
		return warehouses.Float64Type, true
	case *arrow.Decimal128Type:
		return warehouses.Type{Kind: warehouses.Decimal, Precision: int(t.Precision), Scale: int(t.Scale)}, true
	case *arrow.StringType:
		return warehouses.TextType, true
	case *arrow.BinaryType:
		return warehouses.Type{Kind: warehouses.Binary}, true
	case *arrow.Date32Type:
		return warehouses.Type{Kind: warehouses.Date}, true
	case *arrow.TimestampType:
		return warehouses.Type{Kind: warehouses.Timestamp, Scale: 6}, t.Unit == arrow.Microsecond
	}
	return warehouses.Type{}, false
}

// Columns gives the columns of a table for rows of a schema. Each type has its Name in the dialect.
func Columns(schema *arrow.Schema, dialect *warehouses.Dialect) ([]warehouses.Column, error) {
	columns := make([]warehouses.Column, schema.NumFields())
	for i, field := range schema.Fields() {
		t, ok := Type(field.Type)
		t.Name = dialect.TypeName(t)
		if !ok || t.Name == "" {
			return nil, fmt.Errorf("the column %q of Arrow type %s cannot be staged in %s", field.Name, field.Type, dialect.Engine)
		}
		columns[i] = warehouses.Column{Name: field.Name, Type: t}
	}
	return columns, nil
}

// Definitions writes [Columns] as the list in a CREATE TABLE.
func Definitions(schema *arrow.Schema, dialect *warehouses.Dialect) (string, error) {
	columns, err := Columns(schema, dialect)
	definitions := make([]string, len(columns))
	for i, column := range columns {
		definitions[i] = dialect.Name(column.Name) + " " + column.Type.Name
	}
	return strings.Join(definitions, ", "), err
}

// WritePart writes the next rows to a Parquet file, until they end or pass
// maxBytes in memory, and counts them.
func WritePart(ctx context.Context, path string, rows array.RecordReader, maxBytes uint64) (count int64, err error) {
	var bytes uint64
	part := warehouses.Stream(rows.Schema(), func() (arrow.RecordBatch, error) {
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
		if count > 0 && bytes >= maxBytes {
			return nil, io.EOF
		}
		batch, err := warehouses.NextBatch(rows)
		if err != nil {
			return nil, err
		}
		count += batch.NumRows()
		for _, column := range batch.Columns() {
			bytes += column.Data().SizeInBytes()
		}
		return batch, nil
	}, func() {})
	defer part.Release()
	err = warehouses.WriteParquet(path, part)
	return count, err
}
