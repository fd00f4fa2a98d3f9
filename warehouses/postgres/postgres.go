// Package postgres serves postgres:// and postgresql://. Import it for that effect.
package postgres

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/parity/parity/warehouses"
	"github.com/parity/parity/warehouses/internal/pgwire"
)

func init() {
	warehouses.Register(warehouses.Engine{Schemes: []string{"postgres", "postgresql"}, Open: open})
}

type warehouse struct {
	server  *pgconn.Config
	timeout time.Duration
	scratch string
}

func open(_ context.Context, config warehouses.Config) (warehouses.Warehouse, error) {
	server, err := pgwire.ParseURL(config.URL)
	if err != nil {
		return nil, err
	}
	return &warehouse{server: server, timeout: config.Timeout, scratch: config.Scratch}, nil
}

func (w *warehouse) Dialect() *warehouses.Dialect { return dialect }
func (w *warehouse) Close() error                 { return nil }

// pinned are the settings that the dialect's SQL relies on. Like all of a
// session's settings they end with its transaction, which suits a pooler.
const pinned = `SET LOCAL TimeZone = 'UTC'; SET LOCAL DateStyle = 'ISO'; SET LOCAL IntervalStyle = 'postgres';
	SET LOCAL extra_float_digits = 3; SET LOCAL bytea_output = 'hex'; SET LOCAL standard_conforming_strings = on`

type setting struct{ name, value string }

// preferred are set where the server has them, unless the URL names them.
func (w *warehouse) preferred(purpose warehouses.Purpose) []setting {
	settings := []setting{
		{"application_name", pgwire.ApplicationName(purpose)},
		{"row_security", "off"},                      // a policy that would hide rows is then an error
		{"lock_timeout", lockTimeout},                // or else a forgotten ALTER TABLE would hold a run for ever
		{"jit", "off"},                               // compiling a wide row's hash takes longer than it saves
		{"idle_in_transaction_session_timeout", "0"}, // a session waits while the other side works
		{"synchronize_seqscans", "off"},              // a table's first rows are then the same on every run
		// The planner expects a bucket per key. Left alone, it would sort the
		// whole table for a fingerprint, or group it in a single process.
		{"enable_sort", "off"},
		{"parallel_tuple_cost", "0"},
	}
	if w.timeout > 0 {
		settings = append(settings, setting{"statement_timeout", fmt.Sprint(pgwire.ServerTimeout(w.timeout))})
	}
	return settings
}

func (w *warehouse) Begin(ctx context.Context, purpose warehouses.Purpose) (warehouses.Session, error) {
	conn, err := pgwire.Connect(ctx, w.server, func(ctx context.Context, conn *pgwire.Conn) error {
		if err := conn.Exec(ctx, "BEGIN ISOLATION LEVEL REPEATABLE READ, READ ONLY; "+pinned); err != nil {
			return err
		}
		// This query also takes the snapshot.
		return conn.Exec(ctx, w.apply(w.preferred(purpose)...)+"; SAVEPOINT parity")
	})
	if err != nil {
		return nil, err
	}
	conn.Prelude = keepTransaction
	// This stops the query of a killed client. A server on Windows refuses it, and then does without.
	_, _ = conn.Strings(ctx, w.apply(setting{"client_connection_check_interval", "1s"}))
	return &session{warehouse: w, conn: conn, types: map[typeID]warehouses.Type{}}, nil
}

func (w *warehouse) apply(settings ...setting) string {
	rows := []string{"(NULL, NULL)"}
	for _, s := range settings {
		if _, named := w.server.RuntimeParams[s.name]; !named {
			rows = append(rows, "("+dialect.Text(s.name)+", "+dialect.Text(s.value)+")")
		}
	}
	return "SELECT set_config(name, value, true) FROM (VALUES " + strings.Join(rows, ", ") + ") s (name, value)" +
		" WHERE current_setting(name, true) IS NOT NULL"
}

// keepTransaction lets the snapshot outlive a failed statement. One that
// succeeded is not rolled back, since its locks keep TRUNCATE away from the tables read.
func keepTransaction(state pgwire.Transaction) string {
	if state == pgwire.FailedTransaction {
		return "ROLLBACK TO parity"
	}
	return "SAVEPOINT parity"
}

type session struct {
	warehouse *warehouse
	conn      *pgwire.Conn
	types     map[typeID]warehouses.Type
	stage     *stage // nil until rows are staged
}

func (s *session) Query(ctx context.Context, query string) (array.RecordReader, error) {
	rows, err := s.conn.Query(ctx, query)
	return rows, s.explain(ctx, err)
}

// Identify implements [warehouses.Identifier].
func (s *session) Identify(context.Context) (warehouses.Server, error) {
	server := s.conn.Server()
	server.Engine = "PostgreSQL"
	return server, nil
}

func (s *session) Estimate(ctx context.Context, query string) (string, error) {
	const sortPenalty = 1e10 // what enable_sort = off adds for a sort that cannot be avoided
	cost, err := s.conn.PlannerCost(ctx, query)
	return fmt.Sprintf("planner cost %.0f", math.Mod(cost, sortPenalty)), s.explain(ctx, err)
}

// Close ends the transaction first, since its locks would keep staged tables from being dropped.
func (s *session) Close() error {
	return errors.Join(s.conn.Close(), s.stage.close())
}
