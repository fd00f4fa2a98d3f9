// Package selectonly is what the engines share that send a database/sql driver
// nothing but plain SELECTs: reading results, and the standard's catalog.
package selectonly

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/parity/parity/warehouses"
	"github.com/parity/parity/warehouses/internal/sqlarrow"
)

// Dialect returns a dialect for an engine to amend, which claims no ability.
func Dialect(engine string) *warehouses.Dialect {
	d := warehouses.Standard(engine)
	d.SelectOnly = true
	d.Constant = func(string, warehouses.Type) string { return "" }
	return d
}

// Session is a [warehouses.Session] but for Table. Each query takes a connection of its own from DB.
type Session struct {
	DB      *sql.DB
	Dialect *warehouses.Dialect
	// TypeOf gives a column's type. Its error says why the values may not arrive whole.
	TypeOf func(*sql.ColumnType) (warehouses.Type, error)
	// Convert and Explain are those of [sqlarrow.Result].
	Convert func(warehouses.Type, driver.Value) (driver.Value, error)
	Explain func(error) error
}

// Close does nothing, since a session holds no connection.
func (Session) Close() error { return nil }

// Describe implements [warehouses.Session].
func (s Session) Describe(ctx context.Context, query string) ([]warehouses.Column, error) {
	return s.ColumnsOf(ctx, "("+query+"\n)")
}

// ColumnsOf describes a table or a parenthesised query.
func (s Session) ColumnsOf(ctx context.Context, from string) ([]warehouses.Column, error) {
	rows, err := s.DB.QueryContext(ctx, "SELECT * FROM "+from+" parity_described WHERE 1 = 0")
	if err != nil {
		return nil, s.explain(ctx, err)
	}
	defer rows.Close()
	columns, err := s.columns(rows)
	if rows.Next(); err != nil || rows.Err() != nil { // some drivers report an error only with the first row
		return nil, s.explain(ctx, errors.Join(err, rows.Err()))
	}
	return columns, nil
}

// Query implements [warehouses.Session].
func (s Session) Query(ctx context.Context, query string) (array.RecordReader, error) {
	running, stop := context.WithCancel(ctx)
	rows, err := s.DB.QueryContext(running, query)
	if err != nil {
		stop()
		return nil, s.explain(ctx, err)
	}
	finish := func() {
		if rows.Next() { // closing would read the rest
			stop()
		}
		_ = rows.Close()
		stop()
	}
	columns, err := s.columns(rows)
	for _, column := range columns {
		err = errors.Join(err, column.Fault)
	}
	if err != nil {
		finish()
		return nil, s.explain(ctx, err)
	}
	stream := sqlarrow.Result{Rows: rows, Columns: columns, Convert: s.Convert, Explain: s.Explain, Finish: finish}.Stream(ctx)
	return warehouses.Stream(stream.Schema(), func() (arrow.RecordBatch, error) {
		batch, err := warehouses.NextBatch(stream)
		if errors.Is(err, sqlarrow.ErrNotWhole) {
			err = fmt.Errorf("%w; have the database convert it, with a step that says the column is computed as a CAST to text", err)
		}
		return batch, err
	}, stream.Release), nil
}

// Texts runs a small query whose values the driver can give as text. NULL reads as "".
func (s Session) Texts(ctx context.Context, query string) (table [][]string, err error) {
	rows, err := s.DB.QueryContext(ctx, query)
	if err != nil {
		return nil, s.explain(ctx, err)
	}
	defer rows.Close()
	names, err := rows.Columns()
	cells, targets := make([]sql.NullString, len(names)), make([]any, len(names))
	for i := range cells {
		targets[i] = &cells[i]
	}
	for err == nil && rows.Next() {
		err = rows.Scan(targets...)
		row := make([]string, len(cells))
		for i, cell := range cells {
			row[i] = cell.String
		}
		table = append(table, row)
	}
	if err := errors.Join(err, rows.Err()); err != nil {
		return nil, s.explain(ctx, err)
	}
	return table, nil
}

func (s Session) explain(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return s.Explain(err)
}

func (s Session) columns(rows *sql.Rows) (columns []warehouses.Column, err error) {
	defer func() {
		// SQL Server's driver panics at a type that a user has defined.
		if reason := recover(); reason != nil {
			err = fmt.Errorf("the driver cannot describe a column (%v); give a query that casts it or leaves it out", reason)
		}
	}()
	described, err := rows.ColumnTypes()
	for _, field := range described {
		nullable, known := field.Nullable()
		column := warehouses.Column{Name: field.Name(), NotNull: known && !nullable}
		var doubt error
		if column.Type, doubt = s.TypeOf(field); doubt != nil {
			column.Type = warehouses.Type{Name: field.DatabaseTypeName()}
			column.Fault = fmt.Errorf(`the column %[1]q has the type %[2]s, %[3]w; ignore it, or have the database convert it: `+
				`the column %[1]q is computed as "CAST(%[1]s AS VARCHAR(4000))"`, column.Name, column.Type.Name, doubt)
		}
		columns = append(columns, column)
	}
	return columns, err
}

// ErrUnknownType is the doubt about a type that an engine has no entry for.
var ErrUnknownType = errors.New("which is not known to arrive whole")

// WithWidths adds the length, precision and scale that the driver tells.
func WithWidths(t warehouses.Type, column *sql.ColumnType) warehouses.Type {
	// Drivers have various large numbers for "unbounded".
	const longest, mostDigits = 1 << 24, 1000
	length, _ := column.Length()
	precision, scale, sized := column.DecimalSize()
	switch t.Kind {
	case warehouses.Text, warehouses.Binary:
		if length > 0 && length < longest {
			t.Length = int(length)
		}
	case warehouses.Decimal:
		if sized && precision > 0 && precision <= mostDigits && scale >= 0 && scale <= precision {
			t.Precision, t.Scale = int(precision), int(scale)
		}
	case warehouses.Time, warehouses.Timestamp, warehouses.TimestampTZ:
		if sized && scale >= 0 && scale <= mostDigits {
			t.Scale = int(scale)
		}
	default:
	}
	return t
}
