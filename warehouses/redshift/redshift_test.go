package redshift

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	standin "github.com/parity/parity/internal/testkit/standins/redshift"
	"github.com/parity/parity/internal/value"
	"github.com/parity/parity/warehouses"
	"github.com/parity/parity/warehouses/internal/pgwire"
	"github.com/parity/parity/warehouses/warehousetest"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantEqual[T any](t *testing.T, got, want T) {
	t.Helper()
	if difference := cmp.Diff(want, got); difference != "" {
		t.Errorf("(-want +got):\n%s", difference)
	}
}

// connect opens a connection for statements outside Parity.
func connect(t *testing.T, address string) *pgwire.Conn {
	t.Helper()
	config, err := pgwire.ParseURL(withDefaults(address))
	must(t, err)
	conn, err := pgwire.Connect(t.Context(), config, func(ctx context.Context, conn *pgwire.Conn) error {
		return conn.Exec(ctx, "SET timezone TO 'UTC'; SET enable_case_sensitive_identifier TO true")
	})
	must(t, err)
	t.Cleanup(func() { must(t, conn.Close()) })
	return conn
}

func startStandIn(t *testing.T, setUp string) string {
	t.Helper()
	address := standin.Start(t, warehousetest.URL(t, "postgres"))
	must(t, connect(t, address).Exec(t.Context(), setUp))
	return address
}

func begin(t *testing.T, address string) (warehouses.Session, *warehouses.Dialect) {
	t.Helper()
	warehouse, err := warehouses.Open(t.Context(), warehouses.Config{URL: address, Timeout: time.Minute})
	must(t, err)
	session, err := warehouse.Begin(t.Context(), warehouses.Purpose{Label: `it's a \`})
	must(t, err)
	t.Cleanup(func() { must(t, errors.Join(session.Close(), warehouse.Close())) })
	return session, warehouse.Dialect()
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

func TestValuesPrintAndArriveWhole(t *testing.T) {
	session, d := begin(t, startStandIn(t, ""))
	for _, c := range []struct{ sql, kind, printed, fetched string }{
		{`false`, "boolean", "false", "false"},
		{`CAST(100 AS DECIMAL(9,2))`, "decimal(9,2)", "100", "100"},
		{`CAST(100 AS DECIMAL(9,0))`, "decimal(9,0)", "100", "100"},
		{`0.25 + 0.25`, "decimal", "0.5", "0.5"},
		{`CAST('0.30000000000000004' AS FLOAT8)`, "float(64 bits)", "4599075939470750516", "0.30000000000000004"},
		{`CAST('1.00000125e-5' AS REAL)`, "float(32 bits)", "4532020590978007040", "0.0000100000125"},
		{`CAST('a' AS CHAR(3))`, "text(3 bytes)", "a", "a"},
		{`CAST('\\\' ' AS VARCHAR(3))`, "text(3 bytes)", `\' `, `\' `},
		{`CAST('10:00:00' AS TIME)`, "time(6)", "10:00:00", "10:00:00"},
		{`CAST('0044-03-15 BC' AS DATE)`, "date", "0044-03-15 BC", "-0043-03-15"},
		{`CAST('0044-03-15 10:00:00 BC' AS TIMESTAMP)`, "timestamp(6)", "0044-03-15 10:00:00 BC", "-0043-03-15 10:00:00"},
		{`CAST('infinity' AS TIMESTAMP)`, "timestamp(6)", "infinity", "Infinity"},
		{`CAST('2024-03-01 10:00:00.50+02' AS TIMESTAMPTZ)`, "timestamptz(6)", "2024-03-01 08:00:00.5", "2024-03-01 08:00:00.5"},
		{`FROM_HEX('00ff')`, "binary", "", `\x00ff`},
		{`FROM_HEX('')`, "binary", "", `\x`},
		{`JSON_PARSE('{"a": [1.0, null]}')`, "json", "", `{"a":[1,null]}`},
		{`CAST('10:00:00+02' AS TIMETZ)`, "timetz", "", "10:00:00+02"},
	} {
		from := " FROM (SELECT " + c.sql + " AS v) r"
		columns, err := session.Describe(t.Context(), "SELECT v"+from)
		must(t, err)
		v, printed := warehouses.Expr{SQL: "v", Type: columns[0].Type}, ""
		if sql := d.Print(v); sql != "" {
			printed = read(t, session, "SELECT "+sql+from)[0][0]
		}
		rows, err := session.Query(t.Context(), "SELECT "+d.Fetch(v)+from)
		must(t, err)
		if !rows.Next() {
			t.Fatalf("fetching %s: %v", c.sql, rows.Err())
		}
		fetched := value.FromArrow(rows.RecordBatch().Column(0), 0, v.Type).String()
		rows.Release()
		wantEqual(t, []string{c.sql, v.Type.String(), printed, fetched}, []string{c.sql, c.kind, c.printed, c.fetched})
	}
}

func TestTrailingBlanksCount(t *testing.T) {
	session, d := begin(t, startStandIn(t, `CREATE TABLE words (w VARCHAR(9)); INSERT INTO words VALUES ('a'), ('a '), ('A'), ('a ')`))
	exact := d.Exact(warehouses.Expr{SQL: "w", Type: warehouses.TextType})
	wantEqual(t, read(t, session, "SELECT "+d.Fetch(warehouses.Expr{SQL: "k", Type: warehouses.TextType})+", COUNT(*)"+
		" FROM (SELECT "+exact+" AS k FROM words) r GROUP BY k ORDER BY k"), [][]string{{"A", "1"}, {"a", "1"}, {"a ", "2"}})
}

func TestCatalog(t *testing.T) {
	address := startStandIn(t, `CREATE TABLE "Empty" (a INT); CREATE SCHEMA sales; CREATE TABLE sales.hidden (a INT);
		CREATE TABLE orders (note TEXT, id INT, day INT, PRIMARY KEY (day, id)); INSERT INTO orders VALUES ('x', 1, 1);
		CREATE VIEW recent AS SELECT * FROM orders`)
	session, _ := begin(t, address)
	database := read(t, session, "SELECT current_database()")[0][0]
	for name, wantSize := range map[string]int64{"ORDERS": 1 << 20, database + ".Public.orders": 1 << 20, "empty": 0, "SALES.hidden": 0} {
		relation, err := table(t, session, name)
		must(t, err)
		if size, err := relation.Size(t.Context()); err != nil || size != wantSize {
			t.Errorf("%s has %d bytes (%v), want %d", name, size, err, wantSize)
		}
	}
	orders, err := table(t, session, "orders")
	must(t, err)
	wantEqual(t, fmt.Sprint(orders.PrimaryKey, orders.Columns[0].Type, orders.Columns[0].NotNull, orders.Columns[1].NotNull), "[day id] text(256 bytes) false true")
	if _, err := table(t, session, "hidden"); !errors.Is(err, warehouses.ErrNoTable) {
		t.Errorf("a table off the search path gives %v", err)
	}
	names, err := warehousetest.TableNames(t.Context(), session)
	must(t, err)
	wantEqual(t, names, []string{"Empty", "orders", "recent"})
}

func TestASessionChangesNothingAndLeavesNoTransactionOpen(t *testing.T) {
	address := startStandIn(t, `CREATE TABLE numbers (n INT); INSERT INTO numbers VALUES (1); CREATE VIEW shared AS SELECT shared_row() AS n;
		CREATE FUNCTION wipe() RETURNS INT LANGUAGE sql AS 'DELETE FROM numbers RETURNING n'`)
	session, _ := begin(t, address)
	if _, err := session.Query(t.Context(), "DELETE FROM numbers RETURNING n"); err == nil || !strings.Contains(err.Error(), "only reads") {
		t.Errorf("deleting gives %v", err)
	}
	if _, err := session.Query(t.Context(), "SELECT 1 / (n - 1) FROM numbers"); err == nil {
		t.Error("dividing by zero gives no error")
	}
	wantEqual(t, read(t, session, "SELECT wipe()"), [][]string{{"1"}})
	wantEqual(t, read(t, session, "SELECT n, current_setting('timezone') FROM numbers"), [][]string{{"1", "UTC"}})
	wantEqual(t, read(t, session, "SELECT n FROM shared"), [][]string{{"1"}})
	states, err := connect(t, address).Strings(t.Context(), "SELECT state FROM pg_stat_activity WHERE datname = current_database() AND application_name LIKE 'parity%'")
	must(t, err)
	wantEqual(t, states, [][]string{{"idle"}})
}

func TestTheCatalogListsEverySchema(t *testing.T) {
	address := startStandIn(t, `CREATE SCHEMA sales; CREATE TABLE mv_tbl__m__0 (a INT); CREATE VIEW one AS SELECT 1 AS n;
		CREATE TABLE orders (id INT, day DATE, total DECIMAL(9,2), code CHAR(3), doc SUPER, raw VARBYTE, seen TIMESTAMPTZ, PRIMARY KEY (day, id));
		CREATE TABLE sales."Lines" (o INT NOT NULL, d DATE, note TEXT, FOREIGN KEY (d, o) REFERENCES orders (day, id))`)
	opened, _ := begin(t, address)
	s := opened.(*session)
	schemas, err := s.Schemas(t.Context())
	must(t, err)
	// The second is the stand-in's own.
	wantEqual(t, schemas, []warehouses.Schema{{Name: "public", Default: true}, {Name: "redshift"}, {Name: "sales"}})
	tables, err := s.TablesIn(t.Context(), []string{"public", "sales"})
	must(t, err)
	for i, listed := range tables {
		relation, err := table(t, s, listed.Schema+"."+listed.Name)
		must(t, err)
		if difference := cmp.Diff(relation.Columns, listed.Columns, cmpopts.IgnoreFields(warehouses.Type{}, "Name")); difference != "" {
			t.Errorf("%s (-described +listed):\n%s", listed.Name, difference)
		}
		tables[i].Columns = nil
	}
	wantEqual(t, tables, []warehouses.Table{{Schema: "public", Name: "one", View: true}, {Schema: "public", Name: "orders", PrimaryKey: []string{"day", "id"}},
		{Schema: "sales", Name: "Lines", ForeignKeys: []warehouses.ForeignKey{{Columns: []string{"d", "o"}, Schema: "public", Table: "orders", References: []string{"day", "id"}}}}})
	server, err := s.Identify(t.Context())
	must(t, err)
	wantEqual(t, fmt.Sprint(server.Engine, " ", server.Version, " ", server.Encrypted), "Redshift 1.0.0 false")
}

func TestOneTableHasOneIdentity(t *testing.T) {
	const setUp = "CREATE TABLE a (n INT); CREATE TABLE b (n INT)"
	address := startStandIn(t, setUp)
	identity := func(address, name string) string {
		session, _ := begin(t, address)
		relation, err := table(t, session, name)
		must(t, err)
		return relation.Identity
	}
	first := identity(address, "a")
	wantEqual(t, []bool{first == identity(strings.Replace(address, "127.0.0.1", "localhost", 1), "PUBLIC.A"), first == identity(address, "b"),
		first == identity(startStandIn(t, setUp), "a")}, []bool{true, false, false})
}

func TestNumbersAreWrittenAsRedshiftTakesThem(t *testing.T) {
	session, d := begin(t, startStandIn(t, ""))
	const key = "CAST(7 AS DECIMAL(20,0))"
	for _, refused := range []string{key + " % 4", "CAST('5e-324' AS DOUBLE PRECISION)"} {
		if _, err := session.Query(t.Context(), "SELECT "+refused); err == nil {
			t.Errorf("the stand-in takes %s", refused)
		}
	}
	wantEqual(t, read(t, session, "SELECT "+d.Mod.Of(key, "4")+", "+d.Constant("2.3e-308", warehouses.Float64Type)), [][]string{{"3", "2.3e-308"}})
	wantEqual(t, d.Constant("5e-324", warehouses.Float64Type), "")
}

func TestURLDefaultsToRedshiftsPortAndVerifiedTLS(t *testing.T) {
	for given, want := range map[string]string{
		"redshift://host":                          "redshift://host:5439?sslmode=verify-full",
		"redshift://u:p@host/db?query_group=etl":   "redshift://u:p@host:5439/db?query_group=etl&sslmode=verify-full",
		"redshift://u:p@host:1/db?sslmode=require": "redshift://u:p@host:1/db?sslmode=require",
	} {
		wantEqual(t, withDefaults(given), want)
	}
}
