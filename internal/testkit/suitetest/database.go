package suitetest

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net/url"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/parity/parity/warehouses/warehousetest"
)

// Database is a PostgreSQL database of one test's own.
type Database struct {
	URL   *url.URL
	t     testing.TB
	admin *pgconn.PgConn
}

// NewDatabase creates a database on the test server, or skips the test if there is none.
func NewDatabase(t testing.TB) *Database {
	t.Helper()
	address, err := url.Parse(warehousetest.URL(t, "postgres"))
	if err != nil {
		t.Fatal(err)
	}
	server, name := connect(t, *address), fmt.Sprint("parity_suite_", rand.Uint32())
	server.Ask("CREATE DATABASE " + name)
	t.Cleanup(func() { server.Ask("DROP DATABASE " + name + " WITH (FORCE)") })
	address.Path = "/" + name
	return connect(t, *address)
}

func connect(t testing.TB, address url.URL) *Database {
	t.Helper()
	admin, err := pgconn.Connect(t.Context(), address.String())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = admin.Close(context.Background()) })
	return &Database{URL: &address, t: t, admin: admin}
}

// Ask runs statements outside Parity, and gives the first value of the last one, if it has any.
func (d *Database) Ask(statements string) string {
	d.t.Helper()
	results, err := d.admin.Exec(context.Background(), statements).ReadAll()
	if err != nil {
		d.t.Fatal(err)
	}
	if rows := results[len(results)-1].Rows; len(rows) > 0 {
		return string(rows[0][0])
	}
	return ""
}

// Clients counts the other connections that meet a condition on pg_stat_activity.
func (d *Database) Clients(condition string) string {
	return d.Ask("SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid()" +
		" AND backend_type = 'client backend' AND " + condition)
}

// Eventually reports whether a condition comes to hold within a minute.
func Eventually(holds func() bool) bool {
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			return false
		}
	}
	return true
}
