package trino

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"regexp"
	"sync/atomic"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/parity/parity/warehouses"
)

type session struct {
	warehouse *warehouse
	label     string
	precision precision
	scanned   atomic.Int64
}

// result is a running statement.
type result struct {
	*sql.Rows
	columns []warehouses.Column
	finish  func()
}

// reading matches the start of a query. The server takes one statement at a
// time, and its grammar has no write within a query, so this keeps a session read-only.
var reading = regexp.MustCompile(`(?i)^\s*(\(|(SELECT|WITH|VALUES|TABLE)\b)`)

func (s *session) start(ctx context.Context, text string) (*result, error) {
	watched := &statement{label: s.label, properties: s.precision.properties, maxBytes: s.warehouse.maxBytes}
	running, stop := context.WithCancel(context.WithValue(ctx, statementKey{}, watched))
	rows, err := s.warehouse.db.QueryContext(running, text)
	started := &result{Rows: rows, finish: func() {
		stop() // or else closing would wait for the next page
		if rows != nil {
			_ = rows.Close()
		}
		s.scanned.Add(watched.end(s.warehouse.transport))
	}}
	var names []string
	if err == nil {
		names, err = rows.Columns()
	}
	if err == nil {
		started.columns, err = watched.columns(names)
	}
	if err != nil {
		started.finish()
		return nil, explain(ctx, err)
	}
	return started, nil
}

func (s *session) Describe(ctx context.Context, query string) ([]warehouses.Column, error) {
	described, err := s.start(ctx, "SELECT * FROM ("+query+"\n) LIMIT 0")
	if err != nil {
		return nil, err
	}
	described.finish()
	return described.columns, nil
}

func (s *session) Query(ctx context.Context, query string) (array.RecordReader, error) {
	if !reading.MatchString(query) {
		return nil, errors.New("the statement is not a query; Parity only reads")
	}
	return s.stream(ctx, query)
}

func (s *session) stream(ctx context.Context, text string) (array.RecordReader, error) {
	rows, err := s.start(ctx, text)
	if err != nil {
		return nil, err
	}
	fields := make([]arrow.Field, len(rows.columns))
	cells := make([]cell, len(fields))
	targets := make([]any, len(fields))
	for i, column := range rows.columns {
		fields[i] = arrow.Field{Name: column.Name, Type: arrowType(column.Type), Nullable: true}
		cells[i].declared, targets[i] = column.Type, &cells[i]
	}
	return warehouses.StreamRows(arrow.NewSchema(fields, nil), func(batch *array.RecordBuilder) (size int, err error) {
		if !rows.Next() {
			if rows.Err() != nil || ctx.Err() != nil {
				return 0, explain(ctx, rows.Err())
			}
			return 0, io.EOF
		}
		for i := range cells {
			cells[i].builder = batch.Field(i)
		}
		if err := rows.Scan(targets...); err != nil {
			return 0, explain(ctx, err)
		}
		for i := range cells {
			size += cells[i].size
		}
		return size, nil
	}, rows.finish), nil
}

func (s *session) texts(ctx context.Context, text string) ([][]string, error) {
	return warehouses.ReadStrings(s.stream(ctx, text))
}

// text runs a statement that gives one value.
func (s *session) text(ctx context.Context, statement string) (string, error) {
	rows, err := s.texts(ctx, statement)
	if err != nil {
		return "", err
	}
	if len(rows) != 1 {
		return "", fmt.Errorf("the server sent %d rows for one", len(rows))
	}
	return rows[0][0], nil
}

func (s *session) BytesScanned() int64 { return s.scanned.Load() }
func (s *session) Close() error        { return nil }

func arrowType(t warehouses.Type) arrow.DataType {
	switch t.Kind {
	case warehouses.Boolean:
		return arrow.FixedWidthTypes.Boolean
	case warehouses.Integer:
		return arrow.PrimitiveTypes.Int64
	case warehouses.Float:
		return arrow.PrimitiveTypes.Float64
	case warehouses.Binary:
		return arrow.BinaryTypes.Binary
	default:
		return arrow.BinaryTypes.String
	}
}

// cell appends what the driver scans to a builder of the column's arrowType.
type cell struct {
	declared warehouses.Type
	builder  array.Builder
	size     int
}

func (c *cell) Scan(scanned any) error {
	c.size = 8
	switch v := scanned.(type) {
	case nil:
		c.builder.AppendNull()
		return nil
	case bool:
		return appendTo(c, v)
	case int64:
		return appendTo(c, v)
	case float64:
		if c.declared.Bits == 32 {
			v = float64(float32(v))
		}
		return appendTo(c, v)
	case []byte:
		c.size += len(v)
		return appendTo(c, v)
	case string:
		c.size += len(v)
		return appendTo(c, v)
	case time.Time:
		if layout, ok := timeLayouts[c.declared.Kind]; ok && c.declared.Scale <= 9 {
			return appendTo(c, v.UTC().Format(layout))
		}
	}
	return c.unreadable()
}

var timeLayouts = map[warehouses.Kind]string{
	warehouses.Date:        time.DateOnly,
	warehouses.Time:        "15:04:05.999999999",
	warehouses.Timestamp:   "2006-01-02 15:04:05.999999999",
	warehouses.TimestampTZ: "2006-01-02 15:04:05.999999999",
}

func appendTo[T any](c *cell, v T) error {
	builder, ok := c.builder.(interface{ Append(T) })
	if !ok {
		return c.unreadable()
	}
	builder.Append(v)
	return nil
}

func (c *cell) unreadable() error {
	return fmt.Errorf("a value of the type %s cannot be read whole; cast it to varchar", c.declared.Name)
}
