// Package redshift is a stand-in for Redshift: a PostgreSQL database that is
// given Redshift's documented functions and quirks, behind a proxy that refuses
// what Redshift lacks. It repeats our reading of the documentation, no more.
package redshift

import (
	"context"
	_ "embed"
	"fmt"
	"math/rand/v2"
	"net"
	"net/url"
	"strconv"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/parity/parity/internal/testkit/faultproxy"
)

//go:embed quirks.sql
var quirks string

// defaults include a zone and a date style that a session has to override.
var defaults = []string{"search_path = public, redshift, pg_catalog", "standard_conforming_strings = off", "escape_string_warning = off",
	"extra_float_digits = 0", "jit = off", "TimeZone = 'America/New_York'", "DateStyle = 'SQL, DMY'"}

// Start makes a database on the PostgreSQL server of a superuser's URL, which
// must not use TLS, and returns its redshift:// URL. It is dropped when the test ends.
func Start(t testing.TB, postgres string) string {
	t.Helper()
	address, err := url.Parse(postgres)
	if err != nil {
		t.Fatal("the PostgreSQL URL is malformed")
	}
	name := fmt.Sprintf("redshift_%d", rand.Uint32())
	run(t, postgres, "CREATE DATABASE "+name)
	t.Cleanup(func() { run(t, postgres, "DROP DATABASE "+name+" WITH (FORCE)") })
	address.Path = name
	setUp := quirks
	for _, setting := range defaults {
		setUp += "ALTER DATABASE " + name + " SET " + setting + ";"
	}
	results := run(t, address.String(), setUp+"SELECT CAST(CAST('varbyte' AS regtype) AS oid)")
	varbyte, _ := strconv.ParseUint(string(results[len(results)-1].Rows[0][0]), 10, 32)
	typeNumbers := map[uint32]uint32{pgtype.JSONBOID: 4000, uint32(varbyte): 6551}

	address.Scheme, address.Host = "redshift", faultproxy.Relay(t, address.Host, func() (toServer, toClient faultproxy.Pump) {
		return translateRequests, func(client, server net.Conn) { renumberTypes(client, server, typeNumbers) }
	})
	return address.String()
}

func run(t testing.TB, address, statements string) []*pgconn.Result {
	t.Helper()
	ctx := context.Background()
	conn, err := pgconn.Connect(ctx, address)
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close(ctx)
	results, err := conn.Exec(ctx, statements).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	return results
}
