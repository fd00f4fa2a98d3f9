// Package sqlarrow streams the rows of a database/sql driver as Arrow, in the
// form that [warehouses.Session.Query] promises.
package sqlarrow

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"io"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/parity/parity/warehouses"
)

// ErrNotWhole marks a value that its column's type cannot hold.
var ErrNotWhole = errors.New("cannot be read whole")

// Result is a running query.
type Result struct {
	Rows *sql.Rows
	// Columns gives the name and type of each column of Rows.
	Columns []warehouses.Column
	// Convert, if set, first rewrites each value but NULL, such as a UUID's bytes into its text.
	Convert func(t warehouses.Type, scanned driver.Value) (driver.Value, error)
	// Explain, if set, words and classes the driver's errors.
	Explain func(error) error
	// Finish, if set, is called once when the stream ends or is released, in place of Rows.Close.
	Finish func()
}

// Stream reads the rows. Booleans, integers of up to 64 Bits, floats and bytes
// get their Arrow types, and all else is text. A value that its column's type
// cannot hold whole is an error that names the column and not the value.
func (r Result) Stream(ctx context.Context) array.RecordReader {
	fields := make([]arrow.Field, len(r.Columns))
	cells := make([]cell, len(fields))
	targets := make([]any, len(fields))
	for i, column := range r.Columns {
		fields[i] = arrow.Field{Name: column.Name, Type: arrowType(column.Type), Nullable: true}
		cells[i], targets[i] = cell{column: column, convert: r.Convert}, &cells[i]
	}
	return warehouses.StreamRows(arrow.NewSchema(fields, nil), func(batch *array.RecordBuilder) (size int, err error) {
		if !r.Rows.Next() {
			return 0, r.end(ctx, r.Rows.Err())
		}
		for i := range cells {
			cells[i].builder = batch.Field(i)
		}
		if err := r.Rows.Scan(targets...); err != nil {
			return 0, r.end(ctx, err)
		}
		for i := range cells {
			if cells[i].err != nil {
				return 0, fmt.Errorf("the column %q (%s) %w: %w", cells[i].column.Name, cells[i].column.Type.Name, ErrNotWhole, cells[i].err)
			}
			size += cells[i].size
		}
		return size, nil
	}, r.finish)
}

// end gives exactly io.EOF only for a result that was read to its end.
func (r Result) end(ctx context.Context, err error) error {
	switch {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case err == nil:
		return io.EOF
	case r.Explain != nil:
		err = r.Explain(err)
	}
	return fmt.Errorf("%w", err) // never a bare io.EOF
}

func (r Result) finish() {
	if r.Finish != nil {
		r.Finish()
		return
	}
	_ = r.Rows.Close()
}

func arrowType(t warehouses.Type) arrow.DataType {
	switch {
	case t.Kind == warehouses.Boolean:
		return arrow.FixedWidthTypes.Boolean
	case t.Kind == warehouses.Integer && t.Bits > 0 && t.Bits <= 64:
		return arrow.PrimitiveTypes.Int64
	case t.Kind == warehouses.Float:
		return arrow.PrimitiveTypes.Float64
	case t.Kind == warehouses.Binary:
		return arrow.BinaryTypes.Binary
	}
	return arrow.BinaryTypes.String
}
