package mysql

import (
	"context"
	"crypto/rand"
	"database/sql"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-sql-driver/mysql"

	"github.com/parity/parity/internal/report"
	"github.com/parity/parity/internal/testkit/featuretest"
	"github.com/parity/parity/warehouses"
	"github.com/parity/parity/warehouses/warehousetest"
)

// server is a database of one test's own.
type server struct {
	t        *testing.T
	flavour  string
	database string
	config   warehouses.Config
	// admin takes several statements at once, and keeps whatever values it is given.
	admin *sql.DB
}

// onEachServer runs a test on a new database of each kind of server.
func onEachServer(t *testing.T, test func(*testing.T, *server)) {
	for _, flavour := range []string{"mysql8", "mysql9", "mariadb"} {
		t.Run(flavour, func(t *testing.T) { test(t, newServer(t, flavour)) })
	}
}

func newServer(t *testing.T, flavour string) *server {
	address, err := url.Parse(warehousetest.URL(t, flavour))
	must(t, err)
	s := &server{t: t, flavour: flavour, database: "parity_" + strings.ToLower(rand.Text()[:10])}
	address.RawQuery = "ssl-mode=DISABLED"
	s.config.URL = address.String()
	root := s.connect()
	_, err = root.Exec("CREATE DATABASE " + s.database + " CHARACTER SET utf8mb4")
	must(t, err)
	t.Cleanup(func() {
		_, err := root.Exec("DROP DATABASE " + s.database)
		must(t, err)
	})
	address.Path = s.database
	s.config.URL = address.String()
	s.admin = s.connect()
	return s
}

func (s *server) connect() *sql.DB {
	parsed, err := parseURL(s.config)
	must(s.t, err)
	parsed.driver.MultiStatements = true
	parsed.driver.Params = map[string]string{"sql_mode": "'ALLOW_INVALID_DATES'", "time_zone": "'+00:00'"}
	connector, err := mysql.NewConnector(parsed.driver)
	must(s.t, err)
	db := sql.OpenDB(connector)
	db.SetMaxOpenConns(1)
	s.t.Cleanup(func() { _ = db.Close() })
	return db
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (s *server) write(ctx context.Context, statements string) error {
	_, err := s.admin.ExecContext(ctx, statements)
	return err
}

func (s *server) exec(statements string) {
	s.t.Helper()
	must(s.t, s.write(s.t.Context(), statements))
}

func (s *server) count(from string) (n int) {
	s.t.Helper()
	must(s.t, s.admin.QueryRow("SELECT COUNT(*) FROM "+from).Scan(&n))
	return n
}

// others counts the connections to the database but the admin's.
func (s *server) others(condition string) int {
	return s.count("information_schema.processlist WHERE db = DATABASE() AND id <> CONNECTION_ID() AND " + condition)
}

func (s *server) await(what string, done func() bool) {
	s.t.Helper()
	for deadline := time.Now().Add(time.Minute); !done(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			s.t.Fatal("it never happened that " + what)
		}
	}
}

// begin opens a session by a URL that has these parameters instead of its own.
func (s *server) begin(parameters string) (*session, error) {
	base, _, _ := strings.Cut(s.config.URL, "?")
	opened, err := open(s.t.Context(), warehouses.Config{URL: base + "?" + parameters})
	must(s.t, err)
	s.t.Cleanup(func() { _ = opened.Close() })
	begun, err := opened.Begin(s.t.Context(), warehouses.Purpose{Label: "a */ label"})
	if err != nil {
		return nil, err
	}
	s.t.Cleanup(func() { _ = begun.Close() })
	return begun.(*session), nil
}

func (s *server) session() *session {
	begun, err := s.begin("")
	must(s.t, err)
	return begun
}

func ask(ctx context.Context, s *session, query string) (string, error) {
	rows, err := warehouses.ReadStrings(s.Query(ctx, query))
	return strings.Join(slices.Concat(rows...), " "), err
}

// run runs scenarios in which the server is the source, and also the warehouse "same".
func (s *server) run(steps string) report.Run {
	s.t.Helper()
	return featuretest.Run(s.t, "Feature: f\nScenario: s\n"+steps, map[string]warehouses.Config{"source": s.config, "same": s.config})
}

// numbers is a table of n from 1 to a multiple of 1,000.
func numbers(thousands string) string {
	return "(WITH RECURSIVE r (i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM r WHERE i < 999)" +
		" SELECT a.i * 1000 + b.i + 1 AS n FROM r a CROSS JOIN r b WHERE a.i < " + thousands + ") numbers"
}
