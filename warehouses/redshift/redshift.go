// Package redshift serves redshift://. Import it for that effect.
package redshift

import (
	"context"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/parity/parity/warehouses"
	"github.com/parity/parity/warehouses/internal/pgwire"
)

func init() {
	warehouses.Register(warehouses.Engine{Schemes: []string{"redshift"}, Open: open})
}

type warehouse struct {
	server  *pgconn.Config
	timeout time.Duration
}

func open(_ context.Context, config warehouses.Config) (warehouses.Warehouse, error) {
	server, err := pgwire.ParseURL(withDefaults(config.URL))
	if err != nil {
		return nil, err
	}
	return &warehouse{server: server, timeout: config.Timeout}, nil
}

var (
	withoutPort = regexp.MustCompile(`^(\w+://(?:[^/?]*@)?[^/?:@]+)([/?]|$)`)
	withSSLMode = regexp.MustCompile(`[?&]sslmode=`)
)

// withDefaults adds Redshift's port, and verified TLS, to a URL that says nothing of them.
func withDefaults(url string) string {
	url = withoutPort.ReplaceAllString(url, "$1:5439$2")
	switch {
	case withSSLMode.MatchString(url):
		return url
	case strings.Contains(url, "?"):
		return url + "&sslmode=verify-full"
	}
	return url + "?sslmode=verify-full"
}

func (w *warehouse) Dialect() *warehouses.Dialect { return dialect }
func (w *warehouse) Close() error                 { return nil }

func (w *warehouse) Begin(ctx context.Context, purpose warehouses.Purpose) (warehouses.Session, error) {
	// Without the last setting, even a quoted name is folded to lower case.
	settings := "SET timezone TO 'UTC'; SET datestyle TO 'ISO'; SET extra_float_digits TO 2; SET enable_case_sensitive_identifier TO true"
	if _, named := w.server.RuntimeParams["application_name"]; !named {
		settings += "; SET application_name TO " + dialect.Text(pgwire.ApplicationName(purpose))
	}
	if w.timeout > 0 {
		settings += fmt.Sprintf("; SET statement_timeout TO %d", pgwire.ServerTimeout(w.timeout))
	}
	conn, err := pgwire.Connect(ctx, w.server, func(ctx context.Context, conn *pgwire.Conn) error { return conn.Exec(ctx, settings) })
	if err != nil {
		return nil, err
	}
	// Redshift sends dates in binary only to clients that announce its own version of the protocol.
	conn.Prelude, conn.TextTimes, conn.HexBytes = stayReadOnly, true, varbyteOID
	return &session{conn}, nil
}

// stayReadOnly starts afresh after a failed statement, since Redshift has no savepoints.
func stayReadOnly(state pgwire.Transaction) string {
	switch state {
	case pgwire.OpenTransaction:
		return ""
	case pgwire.FailedTransaction:
		return "ROLLBACK; BEGIN READ ONLY"
	default:
		return "BEGIN READ ONLY"
	}
}

type session struct{ conn *pgwire.Conn }

func (s *session) Query(ctx context.Context, query string) (array.RecordReader, error) {
	return s.conn.Query(ctx, query)
}

func (s *session) Estimate(ctx context.Context, query string) (string, error) {
	cost, err := s.conn.PlannerCost(ctx, query)
	return fmt.Sprintf("planner cost %.0f", cost), err
}

func (s *session) Close() error { return s.conn.Close() }
