// Package redshift serves redshift://. Import it for that effect.
package redshift

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"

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
	explainDigest(server)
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
	s := &session{warehouse: w}
	var err error
	s.conn, err = pgwire.Connect(ctx, w.server, func(ctx context.Context, conn *pgwire.Conn) error {
		if err := conn.Exec(ctx, settings); err != nil {
			return err
		}
		return s.locate(ctx, conn)
	})
	if errors.Is(err, errSHA256) {
		return nil, errSHA256 // without advice on TLS
	}
	if err != nil {
		return nil, err
	}
	// Redshift sends dates in binary only to clients that announce its own version of the protocol.
	s.conn.TextTimes, s.conn.HexBytes = true, varbyteOID
	return s, nil
}

// locate asks where the session is.
func (s *session) locate(ctx context.Context, conn *pgwire.Conn) error {
	rows, err := conn.Strings(ctx, `SELECT current_namespace, current_database(), version(), pg_backend_pid(), array_to_string(current_schemas(false), '\n')`)
	if err != nil {
		return err
	}
	if len(rows) != 1 {
		return errors.New("the server did not say where the session is")
	}
	row := rows[0]
	_, release, _ := strings.Cut(row[2], "Redshift ") // after the PostgreSQL that it came from
	s.namespace, s.database, s.version, s.pid, s.searchPath = row[0], row[1], strings.Trim(release, " \x00"), row[3], strings.Split(row[4], "\n")
	return nil
}
