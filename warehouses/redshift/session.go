package redshift

import (
	"context"
	"fmt"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/parity/parity/warehouses"
	"github.com/parity/parity/warehouses/internal/pgwire"
)

const rollbackTimeout = 10 * time.Second

type session struct {
	*warehouse
	conn *pgwire.Conn
	// These are read once, in a query of their own, since their functions run only on the leader node.
	namespace, database, version, pid string
	searchPath                        []string
}

// Query checks the text and rolls back, since a READ ONLY transaction rejects
// datashares and stale materialized views. The transaction ends with the
// result, since Serverless bills an open one.
func (s *session) Query(ctx context.Context, query string) (array.RecordReader, error) {
	if _, err := dialect.Syntax.Enclose(query); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancelCause(ctx)
	var rows array.RecordReader
	finish := func() {
		if rows != nil {
			rows.Release()
		}
		cancel(nil)
		s.rollBack()
	}
	stopWatching := s.watchWait(ctx, cancel)
	err := s.conn.Exec(ctx, "BEGIN")
	if err == nil {
		rows, err = s.conn.Query(ctx, query)
	}
	stopWatching()
	if err != nil {
		finish()
		return nil, err
	}
	return warehouses.Stream(rows.Schema(), func() (arrow.RecordBatch, error) { return warehouses.NextBatch(rows) }, finish), nil
}

// rollBack hangs up if it has to, which rolls back too.
func (s *session) rollBack() {
	ctx, cancel := context.WithTimeout(context.Background(), rollbackTimeout)
	defer cancel()
	if s.conn.Exec(ctx, "ROLLBACK") != nil {
		_ = s.conn.Close()
	}
}

func (s *session) Describe(ctx context.Context, query string) ([]warehouses.Column, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	defer s.watchWait(ctx, cancel)()
	fields, err := s.conn.Fields(ctx, query)
	columns := make([]warehouses.Column, len(fields))
	for i, field := range fields {
		columns[i] = warehouses.Column{Name: field.Name, Type: typeOf(field)}
	}
	return columns, err
}

func (s *session) Estimate(ctx context.Context, query string) (string, error) {
	if _, err := dialect.Syntax.Enclose(query); err != nil {
		return "", err
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	defer s.watchWait(ctx, cancel)()
	cost, err := s.conn.PlannerCost(ctx, query)
	return fmt.Sprintf("planner cost %.0f", cost), err
}

// Identify implements [warehouses.Identifier].
func (s *session) Identify(context.Context) (warehouses.Server, error) {
	server := s.conn.Server()
	server.Engine, server.Version = "Redshift", s.version
	return server, nil
}

func (s *session) Close() error { return s.conn.Close() }
