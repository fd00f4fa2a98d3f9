package trino

import (
	"context"
	"database/sql"
	"fmt"
	"sync/atomic"

	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/parity/parity/warehouses"
	"github.com/parity/parity/warehouses/internal/sqlarrow"
	"github.com/parity/parity/warehouses/internal/trinosql"
)

type session struct {
	warehouse *warehouse
	label     string
	precision precision
	scanned   atomic.Int64
	// coordinator is the end of the latest query's id, which a coordinator draws at random when it starts.
	coordinator atomic.Pointer[string]
}

// result is a running statement.
type result struct {
	*sql.Rows
	columns []warehouses.Column
	finish  func()
}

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
	s.coordinator.Store(new(watched.coordinator()))
	return started, nil
}

func (s *session) Describe(ctx context.Context, query string) ([]warehouses.Column, error) {
	described, err := s.start(ctx, "SELECT * FROM ("+query+"\n) LIMIT 0")
	if err != nil {
		return nil, err
	}
	described.finish()
	return described.columns, s.markRounded(ctx, query, described.columns)
}

func (s *session) Query(ctx context.Context, query string) (array.RecordReader, error) {
	if err := trinosql.CheckReads(query); err != nil {
		return nil, err
	}
	return s.stream(ctx, query)
}

func (s *session) stream(ctx context.Context, text string) (array.RecordReader, error) {
	rows, err := s.start(ctx, text)
	if err != nil {
		return nil, err
	}
	explainRead := func(err error) error { return explain(ctx, err) }
	return sqlarrow.Result{Rows: rows.Rows, Columns: rows.columns, Explain: explainRead, Finish: rows.finish}.Stream(ctx), nil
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
