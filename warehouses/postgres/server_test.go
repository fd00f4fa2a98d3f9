package postgres_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/parity/parity/warehouses"
	_ "github.com/parity/parity/warehouses/postgres"
	"github.com/parity/parity/warehouses/warehousetest"
)

// server is a database of one test's own. Its default settings are ones that a session must override.
type server struct {
	t      *testing.T
	name   string
	config warehouses.Config
	admin  *pgconn.PgConn
}

func newServer(t *testing.T, setUp string) *server { return newServerWith(t, "", setUp) }

func newServerWith(t *testing.T, options, setUp string) *server {
	t.Helper()
	address, err := url.Parse(warehousetest.URL(t, "postgres"))
	must(t, err)
	s := &server{t: t, name: fmt.Sprintf("parity_test_%d", rand.Uint32())}
	root := connect(t, address.String())
	must(t, root.Exec(t.Context(), "CREATE DATABASE "+s.name+" "+options).Close())
	t.Cleanup(func() {
		must(t, root.Exec(context.Background(), "DROP DATABASE "+s.name+" WITH (FORCE)").Close())
		must(t, root.Exec(context.Background(), "DROP ROLE IF EXISTS "+s.name).Close())
	})
	address.Path = s.name
	s.config = warehouses.Config{URL: address.String(), Scratch: "scratch"}
	s.admin = connect(t, s.config.URL)
	s.exec("SET client_encoding = 'UTF8'; SET TimeZone = 'UTC'; CREATE SCHEMA scratch")
	for _, setting := range []string{"TimeZone = 'Asia/Kolkata'", "DateStyle = 'SQL, DMY'", "extra_float_digits = -3",
		"standard_conforming_strings = off", "bytea_output = 'escape'", "IntervalStyle = 'iso_8601'"} {
		s.exec("ALTER DATABASE " + s.name + " SET " + setting)
	}
	s.exec(setUp)
	return s
}

func connect(t *testing.T, address string) *pgconn.PgConn {
	t.Helper()
	conn, err := pgconn.Connect(t.Context(), address)
	must(t, err)
	t.Cleanup(func() { _ = conn.Close(context.Background()) })
	return conn
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (s *server) exec(statements string) {
	s.t.Helper()
	must(s.t, s.admin.Exec(s.t.Context(), statements).Close())
}

// aside is exec for another goroutine, while the test's own waits.
func (s *server) aside(statements string) {
	if err := s.admin.Exec(s.t.Context(), statements).Close(); err != nil {
		s.t.Error(err)
	}
}

// ask gives the first value of a query, run outside Parity.
func (s *server) ask(query string) string {
	s.t.Helper()
	results, err := s.admin.Exec(s.t.Context(), query).ReadAll()
	must(s.t, err)
	return string(results[0].Rows[0][0])
}

// await waits until a condition holds on the server.
func (s *server) await(condition string) {
	s.t.Helper()
	for deadline := time.Now().Add(30 * time.Second); s.ask("SELECT "+condition) != "t"; time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			s.t.Fatalf("this never came to hold: %s", condition)
		}
	}
}

// others selects the connections to the database, apart from the test's own.
const others = " FROM pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid() AND backend_type = 'client backend'"

// edit gives the settings with a changed URL.
func (s *server) edit(change func(*url.URL)) warehouses.Config {
	address, err := url.Parse(s.config.URL)
	must(s.t, err)
	change(address)
	config := s.config
	config.URL = address.String()
	return config
}

func (s *server) begin() warehouses.Session { return begin(s.t, s.config) }

func open(t testing.TB, config warehouses.Config) warehouses.Warehouse {
	t.Helper()
	warehouse, err := warehouses.Open(t.Context(), config)
	must(t, err)
	t.Cleanup(func() { must(t, warehouse.Close()) })
	return warehouse
}

func begin(t testing.TB, config warehouses.Config) warehouses.Session {
	t.Helper()
	session, err := open(t, config).Begin(t.Context(), warehouses.Purpose{Label: `it's a \ test`})
	must(t, err)
	t.Cleanup(func() { must(t, session.Close()) })
	return session
}

func dialect(t *testing.T) *warehouses.Dialect {
	return open(t, warehouses.Config{URL: "postgres://127.0.0.1"}).Dialect()
}

func read(t *testing.T, session warehouses.Session, query string) [][]string {
	t.Helper()
	rows, err := warehouses.ReadStrings(session.Query(t.Context(), query))
	if err != nil {
		t.Fatalf("%v\nin %s", err, query)
	}
	return rows
}

func table(t *testing.T, session warehouses.Session, name string) (warehouses.Relation, error) {
	t.Helper()
	parsed, err := warehouses.ParseName(name)
	must(t, err)
	return session.Table(t.Context(), parsed)
}

func wantEqual[T any](t *testing.T, got, want T) {
	t.Helper()
	if difference := cmp.Diff(want, got); difference != "" {
		t.Errorf("(-want +got):\n%s", difference)
	}
}

func wantError(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Errorf("got the error %v, want one with %q", err, text)
	}
}
