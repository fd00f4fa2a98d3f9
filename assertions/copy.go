package assertions

import (
	"context"
	"errors"
	"fmt"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/parity/parity/internal/value"
	"github.com/parity/parity/warehouses"
)

// store runs a query on a link and keeps its result in the embedded engine. It
// returns where, and the columns there.
func (c *Comparison) store(ctx context.Context, link *Link, query string, types []warehouses.Type) (from string, columns []expr, err error) {
	if link.isEmbedded() {
		for i, t := range types {
			columns = append(columns, expr{SQL: alias(i), Type: t})
		}
		from, err = link.keep(ctx, query)
		return from, columns, err
	}
	err = link.consume(ctx, query, func(rows array.RecordReader) error {
		measured := make([]widths, len(types))
		for i, t := range types {
			measured[i] = widthsOf(t)
		}
		portable, stored := portably(rows, types, func(i int, column arrow.Array) { measured[i].add(column) })
		defer portable.Release()
		from, err = c.work.Session.(warehouses.Workspace).Load(ctx, portable)
		for i, e := range stored {
			columns = append(columns, measured[i].fit(c.work.Proof.proved, e))
		}
		return err
	})
	return from, columns, err
}

// land copies a view's columns, and some extra values, into the embedded engine.
func (c *Comparison) land(ctx context.Context, v *view, columns []*column, extras ...expr) (*view, []expr, error) {
	exprs := append(v.exprs(columns), extras...)
	if v.waived != "" {
		exprs = append(exprs, count(v.waived))
	}
	items, types := v.storing(exprs...)
	from, stored, err := c.store(ctx, v.link, v.query(items...), types)
	if err != nil {
		return nil, nil, err
	}
	landed := v.movedTo(c.work, from, columns, stored)
	if v.waived != "" {
		landed.waived = stored[len(stored)-1].SQL
	}
	return landed, stored[len(columns) : len(columns)+len(extras)], nil
}

// storing is [view.fetching] for [Comparison.store]: the embedded engine keeps its own values as they are.
func (v *view) storing(exprs ...expr) ([]string, []warehouses.Type) {
	items, types := v.fetching(exprs...)
	if v.link.isEmbedded() {
		for i, e := range exprs {
			items[i] = e.SQL
		}
	}
	return items, types
}

// movedTo gives the view of a copy whose first columns are these.
func (v *view) movedTo(link *Link, from string, columns []*column, stored []expr) *view {
	moved := &view{side: v.side, link: link, sql: link.Proof.proved, from: from, operands: map[*column]operand{}, totals: &totals{}}
	for i, column := range columns {
		o := v.operands[column]
		o.expr = stored[i]
		moved.operands[column] = o
	}
	return moved
}

// stage copies the source into the target's warehouse.
func (c *Comparison) stage(ctx context.Context, columns []*column) (*view, error) {
	source, target := c.views[value.Source], c.views[value.Target]
	stager, ok := target.link.Session.(warehouses.Stager)
	if !ok {
		return nil, errors.New("the comparison cannot run in the target warehouse: Parity cannot write to that engine")
	}
	exprs := source.exprs(columns)
	if source.waived != "" {
		exprs = append(exprs, count(source.waived))
	}
	items, types := source.fetching(exprs...)
	var staged warehouses.Relation
	// Copying the source is the point here, so the limit on fetched rows is lifted.
	limit := source.link.MaxRows
	source.link.MaxRows = 0
	defer func() { source.link.MaxRows = limit + min(limit, 1)*source.link.RowsFetched }()
	err := source.link.consume(ctx, source.query(items...), func(rows array.RecordReader) (err error) {
		portable, _ := portably(rows, types, func(int, arrow.Array) {})
		defer portable.Release()
		staged, err = stager.Stage(ctx, portable)
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("copying the source into the target warehouse: %w", err)
	}
	stored := make([]expr, len(staged.Columns))
	for i, column := range staged.Columns {
		stored[i] = expr{SQL: target.sql.Name(column.Name), Type: column.Type}
	}
	if len(stored) != len(exprs) {
		return nil, errors.New("the copy in the target warehouse lacks columns")
	}
	moved := source.movedTo(target.link, staged.From, columns, stored)
	if source.waived != "" {
		moved.waived = stored[len(stored)-1].SQL
	}
	return moved, nil
}

// portably restricts a stream to the types that every engine stores without
// loss. Other values become the text that [value.Decode] reads. see is shown each column as it passes.
func portably(rows array.RecordReader, types []warehouses.Type, see func(int, arrow.Array)) (array.RecordReader, []expr) {
	fields, stored := make([]arrow.Field, len(types)), make([]expr, len(types))
	for i := range types {
		arrived := arrow.Null
		if i < rows.Schema().NumFields() {
			arrived = rows.Schema().Field(i).Type
		}
		fields[i], stored[i].SQL = arrow.Field{Name: alias(i), Nullable: true}, alias(i)
		fields[i].Type, stored[i].Type = portableType(arrived, types[i])
	}
	schema := arrow.NewSchema(fields, nil)
	return warehouses.Stream(schema, func() (arrow.RecordBatch, error) {
		batch, err := warehouses.NextBatch(rows)
		if err != nil {
			return nil, err
		}
		defer batch.Release()
		if int(batch.NumCols()) != len(fields) {
			return nil, fmt.Errorf("the warehouse answered with %d columns where there must be %d", batch.NumCols(), len(fields))
		}
		arrays := make([]arrow.Array, len(fields))
		for i, column := range batch.Columns() {
			arrays[i] = converted(column, types[i], fields[i].Type)
			defer arrays[i].Release()
			see(i, arrays[i])
		}
		return array.NewRecordBatch(schema, arrays, batch.NumRows()), nil
	}, func() {}), stored
}

func portableType(arrived arrow.DataType, declared warehouses.Type) (arrow.DataType, warehouses.Type) {
	switch t := arrived.(type) {
	case *arrow.BooleanType, *arrow.BinaryType, *arrow.Date32Type:
		return arrived, warehouses.Type{Kind: map[arrow.Type]warehouses.Kind{
			arrow.BOOL: warehouses.Boolean, arrow.BINARY: warehouses.Binary, arrow.DATE32: warehouses.Date}[t.ID()]}
	case *arrow.Float32Type, *arrow.Float64Type:
		return arrow.PrimitiveTypes.Float64, warehouses.Float64Type
	case *arrow.Decimal128Type:
		if 0 <= t.Scale && t.Scale <= t.Precision {
			return arrived, warehouses.Type{Kind: warehouses.Decimal, Precision: int(t.Precision), Scale: int(t.Scale)}
		}
	case *arrow.TimestampType:
		if t.Unit == arrow.Microsecond {
			return &arrow.TimestampType{Unit: arrow.Microsecond}, timestampType
		}
	}
	if arrow.IsSignedInteger(arrived.ID()) || isInt64(declared) {
		return arrow.PrimitiveTypes.Int64, warehouses.Int64Type
	}
	return arrow.BinaryTypes.String, warehouses.TextType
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
