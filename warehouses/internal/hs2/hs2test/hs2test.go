// Package hs2test helps the tests that run on a real Hive or Spark.
package hs2test

import (
	"context"
	"crypto/rand"
	"fmt"
	"net/url"
	"strings"
	"testing"

	"github.com/parity/parity/warehouses"
	"github.com/parity/parity/warehouses/internal/hs2"
	"github.com/parity/parity/warehouses/warehousetest"
)

// Queries for a [warehousetest.Harness].
const (
	Nested    = `SELECT array(1, NULL, 3) AS numbers, array('a"b', 'c,d') AS words, named_struct('city', 'Oslo', 'zip', 150) AS nested`
	SparkSlow = "SELECT max(xxhash64(id)) FROM range(0, 1000000000000000, 1, 64)"
)

// Database is a database on a test server, which is dropped when its test ends.
type Database struct {
	Name     string
	Config   warehouses.Config
	settings map[string]string
}

// NewDatabase creates a database on the named test server. Statements that set it up run under the settings.
func NewDatabase(t testing.TB, server string, settings map[string]string) Database {
	t.Helper()
	outside := Database{Config: warehouses.Config{URL: warehousetest.URL(t, server)}}
	location, err := url.Parse(outside.Config.URL)
	if err != nil {
		t.Fatalf("the URL of %s is malformed", server)
	}
	name := "parity_" + strings.ToLower(rand.Text()[:10])
	outside.MustExec(t, "CREATE DATABASE "+name)
	t.Cleanup(func() { outside.MustExec(t, "DROP DATABASE "+name+" CASCADE") })
	location.Path = "/" + name
	return Database{Name: name, Config: warehouses.Config{URL: location.String()}, settings: settings}
}

// Connect opens a session that may write.
func (d Database) Connect(ctx context.Context) (*hs2.Session, error) {
	server, err := hs2.NewServer(d.Config, d.settings, nil)
	if err != nil {
		return nil, err
	}
	return server.Connect(ctx, nil)
}

// Exec runs a statement in a session of its own.
func (d Database) Exec(ctx context.Context, statement string) error {
	session, err := d.Connect(ctx)
	if err != nil {
		return err
	}
	defer session.Close()
	return session.Exec(ctx, statement)
}

// MustExec runs statements, and ends the test if one fails.
func (d Database) MustExec(t testing.TB, statements ...string) {
	t.Helper()
	for _, statement := range statements {
		if err := d.Exec(context.Background(), statement); err != nil {
			t.Fatalf("%s: %v", statement, err)
		}
	}
}

// NeedLocalFiles skips a test on a server that cannot see this machine's files.
func (d Database) NeedLocalFiles(t testing.TB) {
	t.Helper()
	if !strings.Contains(d.Config.URL, "127.0.0.1") {
		t.Skip("the server must share this machine's files")
	}
}

// SparkSettings makes a Spark session read constants as Parity's sessions do.
var SparkSettings = map[string]string{"spark.sql.session.timeZone": "UTC", "spark.sql.datetime.java8API.enabled": "true"}

// Begin opens a session of Parity's, which ends with the test.
func Begin(t testing.TB, config warehouses.Config) (warehouses.Session, error) {
	t.Helper()
	warehouse, err := warehouses.Open(t.Context(), config)
	if err != nil {
		return nil, err
	}
	session, err := warehouse.Begin(t.Context(), warehouses.Purpose{Label: t.Name()})
	if err == nil {
		t.Cleanup(func() { _, _ = session.Close(), warehouse.Close() })
	}
	return session, err
}

// MustBegin is like [Begin], and ends the test on an error.
func MustBegin(t testing.TB, config warehouses.Config) warehouses.Session {
	t.Helper()
	session, err := Begin(t, config)
	if err != nil {
		t.Fatal(err)
	}
	return session
}

// Expect checks a query's result, written with | between cells and ; between rows.
func Expect(t testing.TB, session warehouses.Session, query, want string) {
	t.Helper()
	rows, err := warehouses.ReadStrings(session.Query(t.Context(), query))
	lines := make([]string, len(rows))
	for i, row := range rows {
		lines[i] = strings.Join(row, "|")
	}
	if got := strings.Join(lines, ";"); err != nil || got != want {
		t.Errorf("%.300s\n got %s, %v\nwant %s", query, got, err, want)
	}
}

// ExpectListing checks what the catalog says of a partitioned table and a view.
func (d Database) ExpectListing(t *testing.T) {
	t.Helper()
	d.MustExec(t, "CREATE TABLE parts (id INT) PARTITIONED BY (day DATE, region STRING)", "CREATE VIEW one AS SELECT id FROM parts")
	tables, err := MustBegin(t, d.Config).(warehouses.Catalog).TablesIn(t.Context(), []string{d.Name})
	var got []string
	for _, table := range tables {
		got = append(got, fmt.Sprintln(table.Name, table.View, warehouses.ColumnNames(table.Columns), table.PartitionedBy))
	}
	if want := "one true [id] []\nparts false [id day region] [day region]\n"; err != nil || strings.Join(got, "") != want {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
}

// Types writes the types of columns on one line.
func Types(columns []warehouses.Column) string {
	types := make([]string, len(columns))
	for i, column := range columns {
		types[i] = column.Type.String()
	}
	return strings.Join(types, "; ")
}
