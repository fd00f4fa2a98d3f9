package snowflake

import (
	"errors"
	"strings"
	"testing"
	"time"

	standin "github.com/parity/parity/internal/testkit/standins/snowflake"
	"github.com/parity/parity/warehouses"
	"github.com/parity/parity/warehouses/warehousetest"
)

func TestNamesResolve(t *testing.T) {
	s := begin(t, start(t, "CREATE TABLE orders (id INT)", `CREATE TABLE "orders" (id INT)`, `CREATE TABLE "Line_Items" (id INT)`,
		`CREATE TABLE "LineXItems" (id INT)`, `CREATE TABLE "it's \ ""odd""" (id INT)`, `CREATE TABLE "Twin" (id INT)`, `CREATE TABLE "twiN" (id INT)`,
		`CREATE SCHEMA "raw"`, `CREATE TABLE "raw"."events" (id INT)`, "CREATE VIEW recent AS SELECT * FROM orders"))
	for name, from := range map[string]string{
		"orders":           `"DB"."PUBLIC"."ORDERS"`,
		`"orders"`:         `"DB"."PUBLIC"."orders"`,
		"db.public.Orders": `"DB"."PUBLIC"."ORDERS"`,
		"line_items":       `"DB"."PUBLIC"."Line_Items"`,
		`"IT'S \ ""ODD"""`: `"DB"."PUBLIC"."it's \ ""odd"""`,
		"db.raw.events":    `"DB"."raw"."events"`,
		"`recent`":         `"DB"."PUBLIC"."RECENT"`,
	} {
		relation, err := tableNamed(t, s, name)
		check(t, err)
		same(t, relation.From, from)
	}
	for _, name := range []string{"absent", "absent.orders", "absent.public.orders", "a.db.public.orders", "%"} {
		if _, err := tableNamed(t, s, name); !errors.Is(err, warehouses.ErrNoTable) {
			t.Errorf("%s: got %v", name, err)
		}
	}
	_, err := tableNamed(t, s, "twin")
	failsWith(t, err, "spell it exactly")
	tables, err := warehousetest.TableNames(t.Context(), s)
	check(t, err)
	same(t, tables, []string{"LineXItems", "Line_Items", "ORDERS", "RECENT", "Twin", `it's \ "odd"`, "orders", "twiN"})
}

func TestWithNoSchemaANameMustBeFull(t *testing.T) {
	server := start(t, "CREATE TABLE orders (id INT)")
	s := beginWith(t, warehouses.Config{URL: server.URL() + "&database=absent"})
	_, err := tableNamed(t, s, "orders")
	failsWith(t, err, "/DATABASE/SCHEMA")
	_, err = tableNamed(t, s, "db.public.orders")
	check(t, err)
}

func TestATableHasColumnsAKeyASizeAndAnEstimate(t *testing.T) {
	s := begin(t, start(t, "CREATE TABLE t (id INT, region VARCHAR, price NUMBER(9,2), seen TIMESTAMP_NTZ, tags ARRAY, PRIMARY KEY (region, id))",
		"INSERT INTO t (id, region) SELECT SEQ8(), 'north' FROM TABLE(GENERATOR(ROWCOUNT => 100))", "CREATE VIEW v AS SELECT id FROM t"))
	table, err := tableNamed(t, s, "t")
	check(t, err)
	same(t, table.Columns, []warehouses.Column{
		{Name: "ID", Type: warehouses.Type{Kind: warehouses.Integer, Name: "NUMBER(38,0)", Precision: 38}, NotNull: true},
		{Name: "REGION", Type: warehouses.Type{Kind: warehouses.Text, Name: "VARCHAR"}, NotNull: true},
		{Name: "PRICE", Type: warehouses.Type{Kind: warehouses.Decimal, Name: "NUMBER(9,2)", Precision: 9, Scale: 2}},
		{Name: "SEEN", Type: warehouses.Type{Kind: warehouses.Timestamp, Name: "TIMESTAMP_NTZ(9)", Scale: 9}},
		{Name: "TAGS", Type: warehouses.Type{Kind: warehouses.JSON, Name: "VARIANT"}},
	})
	same(t, table.PrimaryKey, []string{"REGION", "ID"})
	size, err := table.Size(t.Context())
	check(t, err)
	same(t, size, 100*5*8)
	estimate, err := s.Estimate(t.Context(), "SELECT COUNT(*) FROM "+table.From)
	check(t, err)
	same(t, estimate, "at most 4.0 kB scanned")

	view, err := tableNamed(t, s, "v")
	check(t, err)
	_, err = view.Size(t.Context())
	failsWith(t, err, "no stored size")
}

func TestTimeTravel(t *testing.T) {
	server := start(t, "CREATE TABLE t (id INT)", "INSERT INTO t VALUES (1)")
	s := begin(t, server)
	table, err := tableNamed(t, s, "t")
	check(t, err)
	then, err := s.Now(t.Context())
	check(t, err)
	check(t, server.Exec(t.Context(), "UPDATE t SET id = 2"))
	at := func(when time.Time) string { return "SELECT r.id FROM " + s.AsOf(table.From, when) + " r" }
	same(t, values(t, s, at(then.In(time.FixedZone("east", 7200)))), [][]string{{"1"}})
	same(t, values(t, s, at(time.Now())), [][]string{{"2"}})

	_, err = s.Query(t.Context(), at(then.Add(-time.Hour)))
	failsWith(t, err, "Time travel data is not available")
	server.Behave(standin.Behaviour{NoRetention: true})
	_, err = s.Query(t.Context(), at(then))
	failsWith(t, err, "Time travel data is not available")
}

func TestTheCatalogListsEverySchemaInBulk(t *testing.T) {
	server := start(t, `CREATE SCHEMA "raw"`, `CREATE TABLE "raw"."Events" (seen TIMESTAMP_TZ(6), ratio FLOAT, doc VARIANT, bytes BINARY, ok BOOLEAN)`,
		"CREATE TABLE orders (id INT, region VARCHAR, price NUMBER(9,2), PRIMARY KEY (region, id))", "INSERT INTO orders VALUES (1, 'north', 2)",
		"CREATE TABLE lines (o INT, r VARCHAR, FOREIGN KEY (r, o) REFERENCES orders (region, id))", "CREATE VIEW recent AS SELECT id FROM orders")
	s := begin(t, server)
	schemas, err := s.Schemas(t.Context())
	check(t, err)
	same(t, schemas, []warehouses.Schema{{Name: "PUBLIC", Default: true, Named: true}, {Name: "SCRATCH"}, {Name: "raw"}})

	before := len(server.Activity().Statements)
	tables, err := s.TablesIn(t.Context(), []string{"PUBLIC", "raw"})
	check(t, err)
	same(t, len(server.Activity().Statements)-before, 8)
	for i, table := range tables {
		relation, err := tableNamed(t, s, path{table.Schema, table.Name}.String())
		check(t, err)
		if !table.View {
			same(t, table.Columns, relation.Columns)
		}
		tables[i].Columns = nil
	}
	same(t, tables, []warehouses.Table{
		{Schema: "PUBLIC", Name: "LINES", MayBeEmpty: true,
			ForeignKeys: []warehouses.ForeignKey{{Columns: []string{"R", "O"}, Schema: "PUBLIC", Table: "ORDERS", References: []string{"REGION", "ID"}}}},
		{Schema: "PUBLIC", Name: "ORDERS", PrimaryKey: []string{"REGION", "ID"}},
		{Schema: "PUBLIC", Name: "RECENT", View: true},
		{Schema: "raw", Name: "Events", MayBeEmpty: true},
	})

	schemas, err = beginWith(t, warehouses.Config{URL: strings.Replace(server.URL(), "/PUBLIC", "", 1)}).Schemas(t.Context())
	check(t, err)
	same(t, schemas[0], warehouses.Schema{Name: "PUBLIC", Default: true})
	_, err = beginWith(t, warehouses.Config{URL: server.URL() + "&schema=absent"}).Schemas(t.Context())
	failsWith(t, err, `"absent"`)
}

func TestASessionSaysWhatItIsConnectedTo(t *testing.T) {
	got, err := begin(t, start(t)).Identify(t.Context())
	check(t, err)
	same(t, got, warehouses.Server{Engine: "Snowflake", Version: standin.Version, Host: "127.0.0.1", Database: "DB", User: standin.User})
}

func TestOneTableHasOneIdentity(t *testing.T) {
	const create = "CREATE TABLE t (id INT)"
	server := start(t, create, "CREATE TABLE u (id INT)")
	identity := func(url, name string) string {
		relation, err := tableNamed(t, beginWith(t, warehouses.Config{URL: url}), name)
		check(t, err)
		return relation.Identity
	}
	first, otherURL := identity(server.URL(), "t"), strings.NewReplacer("127.0.0.1", "localhost", "PUBLIC", "SCRATCH").Replace(server.URL())
	same(t, []bool{first == identity(otherURL, "public.T"), first == identity(server.URL(), "u"), first == identity(start(t, create).URL(), "t")},
		[]bool{true, false, false})
}

func TestAVersionChangesWithTheTableAlone(t *testing.T) {
	server := start(t, "CREATE TABLE t (id INT)", "INSERT INTO t VALUES (1)", "CREATE VIEW v AS SELECT * FROM t",
		"CREATE TABLE external_t (id INT)", "CREATE TABLE iceberg_t (id INT)")
	s := begin(t, server)
	versions := func(name string) []warehouses.Version {
		relation, err := tableNamed(t, s, name)
		check(t, err)
		found, err := relation.Versions(t.Context(), "ID")
		check(t, err)
		return found
	}
	for _, name := range []string{"v", "external_t", "iceberg_t"} {
		same(t, versions(name), nil)
	}
	first := versions("t")
	check(t, server.Exec(t.Context(), "INSERT INTO iceberg_t VALUES (1)"))
	same(t, versions("t"), first)
	check(t, server.Exec(t.Context(), "UPDATE t SET id = 2"))
	if second := versions("t"); len(second) != 1 || second[0].Bounded || second[0].Mark == first[0].Mark {
		t.Errorf("got %v after %v", second, first)
	}
}
