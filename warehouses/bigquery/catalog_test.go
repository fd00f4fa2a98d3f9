package bigquery

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	api "google.golang.org/api/bigquery/v2"

	standin "github.com/parity/parity/internal/testkit/standins/bigquery"
	"github.com/parity/parity/warehouses"
	"github.com/parity/parity/warehouses/warehousetest"
)

var orders = []string{
	"CREATE TABLE Orders (id INT64 NOT NULL, total NUMERIC(10, 2), code STRING(3), lines ARRAY<STRUCT<sku STRING, due DATETIME>>, PRIMARY KEY (id) NOT ENFORCED)",
	"INSERT Orders VALUES (1, 9.99, 'abc', NULL)",
}

func describe(columns []warehouses.Column) string {
	return warehouses.Type{Kind: warehouses.Struct, Fields: columns}.String()
}

func TestTableGivesColumnsKeyAndSizeWithoutAJob(t *testing.T) {
	server := start(t, orders...)
	relation, err := table(t, begin(t, server.Config()), "Orders")
	check(t, err)
	const want = `struct("id" integer(64 bits), "total" decimal(10,2), "code" text(3), "lines" struct("sku" text, "due" timestamp(6))[])`
	if got := describe(relation.Columns); got != want || !relation.Columns[0].NotNull || !slices.Equal(relation.PrimaryKey, []string{"id"}) {
		t.Errorf("got %s with the key %q", got, relation.PrimaryKey)
	}
	if size, err := relation.Size(t.Context()); size != 33 || err != nil || len(server.Jobs()) > 0 {
		t.Errorf("got the size %d, %v, with %d jobs", size, err, len(server.Jobs()))
	}
}

func TestNames(t *testing.T) {
	s := begin(t, start(t, orders[0], "CREATE TABLE a (n INT64)", "CREATE TABLE `two words` (n INT64)",
		"CREATE TABLE twin (n INT64)", "CREATE TABLE TWIN (n INT64)").Config())
	for name, want := range map[string]string{"orders": "Orders", "ANALYTICS.orders": "Orders", "`stand-in.analytics.Orders`": "Orders",
		"stand-in.analytics.Two Words": "two words", "TWIN": "TWIN"} {
		if relation, err := table(t, s, name); err != nil || relation.From != "`stand-in`.`analytics`.`"+want+"`" {
			t.Errorf("%s gave %s, %v", name, relation.From, err)
		}
	}
	for _, name := range []string{"absent", "absent.Orders", "absent.analytics.Orders", "Orders$20240101", "Order*", "Orders?x", "a/b"} {
		if _, err := table(t, s, name); !errors.Is(err, warehouses.ErrNoTable) {
			t.Errorf("%s gave %v", name, err)
		}
	}
	_, err := table(t, s, "Twin")
	expectError(t, err, "spell it exactly")
	if names, err := warehousetest.TableNames(t.Context(), s); err != nil || !slices.Equal(names, []string{"Orders", "TWIN", "a", "twin", "two words"}) {
		t.Errorf("listed %q, %v", names, err)
	}
}

func TestAViewHasTodaysColumnsAndNoHistory(t *testing.T) {
	s := begin(t, start(t, "CREATE TABLE base (a INT64)", "CREATE VIEW shown AS SELECT * FROM base",
		"DROP TABLE base", "CREATE TABLE base (a INT64, b BOOL)").Config())
	view, err := table(t, s, "shown")
	check(t, err)
	if len(view.Columns) != 2 || view.Size != nil || s.AsOf(view.From, time.Now()) != "" {
		t.Errorf("got %s, as of now %q", describe(view.Columns), s.AsOf(view.From, time.Now()))
	}
}

func TestTimeTravel(t *testing.T) {
	server := start(t, orders...)
	s := begin(t, server.Config())
	relation, err := table(t, s, "Orders")
	check(t, err)
	before, err := s.Now(t.Context())
	check(t, err)
	execute(t, server, orders[1])
	expectResult(t, s, "SELECT COUNT(r.id) FROM "+relation.From+" r", "2")
	expectResult(t, s, "SELECT COUNT(r.id) FROM "+s.AsOf(relation.From, before.In(time.FixedZone("east", 3600)))+" r", "1")
	_, err = read(t.Context(), s, "SELECT 1 FROM "+s.AsOf(relation.From, before.Add(-time.Hour)))
	expectError(t, err, "snapshot time")
}

func TestTypesThatTheStandInLacks(t *testing.T) {
	fields := []*api.TableFieldSchema{{Name: "place", Type: "GEOGRAPHY"}, {Name: "wait", Type: "INTERVAL"},
		{Name: "stay", Type: "RANGE", RangeElementType: &api.TableFieldSchemaRangeElementType{Type: "DATE"}},
		{Name: "fine", Type: "TIMESTAMP", TimestampPrecision: new(int64(12))}}
	var fetched []string
	for _, column := range columnsOf(fields) {
		fetched = append(fetched, dialect.Fetch(warehouses.Expr{SQL: column.Name, Type: column.Type}))
	}
	if got := strings.Join(fetched, ", "); got != "ST_ASTEXT(place), CAST(wait AS STRING), CAST(stay AS STRING), fine" {
		t.Errorf("fetched %s", got)
	}
	_, err := pageSchema(fields[3:])
	expectError(t, err, "picoseconds")
}

func TestCostIsEstimatedMeteredAndCapped(t *testing.T) {
	const query = "SELECT SUM(n) FROM numbers"
	server := start(t, "CREATE TABLE numbers AS SELECT n FROM UNNEST(GENERATE_ARRAY(1, 1000)) AS n")
	s := begin(t, server.Config())
	if estimate, err := s.Estimate(t.Context(), query); estimate != "8.0 kB scanned" || len(server.Jobs()) > 0 {
		t.Errorf("estimated %q, %v, with %d jobs", estimate, err, len(server.Jobs()))
	}
	expectResult(t, s, query, "500500")
	expectResult(t, s, query, "500500")
	if got := s.BytesScanned(); got != 16000 {
		t.Errorf("metered %d bytes", got)
	}

	config := server.Config()
	config.MaxBytesBilled = 1000
	capped := begin(t, config)
	if estimate, err := capped.Estimate(t.Context(), query); !strings.HasSuffix(estimate, "over max_bytes_billed") {
		t.Errorf("estimated %q, %v", estimate, err)
	}
	_, err := read(t.Context(), capped, query)
	expectError(t, err, "Raise max_bytes_billed")
	if errors.Is(err, warehouses.ErrTransient) || capped.BytesScanned() != 0 {
		t.Errorf("%v, after %d bytes", err, capped.BytesScanned())
	}
}

func TestJobsCarryLabelsZoneAndTimeout(t *testing.T) {
	server := start(t)
	config := server.Config()
	config.Timeout, config.URL = time.Minute, config.URL+"&billing_project=payer"
	expectResult(t, begin(t, config), "SELECT 1", "1")
	job := server.Jobs()[0]
	sent, zone := job.Configuration, job.Configuration.Query.ConnectionProperties[0]
	if sent.Labels["tool"] != "parity" || sent.Labels["scenario"] != "jörg-s-orders-q1" || sent.JobTimeoutMs != 60_000 ||
		zone.Key+"="+zone.Value != "time_zone=UTC" || job.JobReference.ProjectId != "payer" {
		t.Errorf("sent %+v as %+v", sent, job.JobReference)
	}
	if got := labelsFor(strings.Repeat("É", 100))["scenario"]; got != strings.Repeat("é", 63) {
		t.Errorf("a long name gave the label %q", got)
	}
}

func TestOnlyQueriesRun(t *testing.T) {
	server := start(t, orders...)
	s := begin(t, server.Config())
	for _, statement := range []string{orders[1], "DROP TABLE Orders", "SELECT 1; DROP TABLE Orders", "CREATE TABLE copy AS SELECT 1 AS n"} {
		_, err := read(t.Context(), s, statement)
		expectError(t, err, "Parity only reads")
	}
	if jobs := server.Calls(standin.InsertJob); jobs > 0 {
		t.Errorf("%d jobs were sent", jobs)
	}
	expectResult(t, s, "SELECT COUNT(*) FROM Orders", "1")
}

func TestTheCatalogListsEveryDatasetWithoutAJob(t *testing.T) {
	server := start(t, orders[0], orders[1], "CREATE VIEW shown AS SELECT id FROM Orders",
		"CREATE TABLE sales.lines (o INT64, day DATE, FOREIGN KEY (o) REFERENCES Orders (id) NOT ENFORCED) PARTITION BY day")
	s := begin(t, server.Config())
	schemas, err := s.Schemas(t.Context())
	if err != nil || !slices.Equal(schemas, []warehouses.Schema{{Name: "analytics", Default: true, Named: true}, {Name: "sales"}, {Name: "scratch"}}) {
		t.Errorf("got %v, %v", schemas, err)
	}
	tables, err := s.TablesIn(t.Context(), []string{"analytics", "sales"})
	check(t, err)
	want := []warehouses.Table{{Schema: "analytics", Name: "Orders", PrimaryKey: []string{"id"}}, {Schema: "analytics", Name: "shown", View: true},
		{Schema: "sales", Name: "lines", PartitionedBy: []string{"day"}, MayBeEmpty: true,
			ForeignKeys: []warehouses.ForeignKey{{Columns: []string{"o"}, Schema: "analytics", Table: "Orders", References: []string{"id"}}}}}
	if difference := cmp.Diff(want, tables, cmpopts.IgnoreFields(warehouses.Table{}, "Columns")); difference != "" || len(server.Jobs()) > 0 {
		t.Fatalf("with %d jobs (-want +got):\n%s", len(server.Jobs()), difference)
	}
	if got := describe(tables[2].Columns); got != `struct("o" integer(64 bits), "day" date)` {
		t.Errorf("the columns are %s", got)
	}
	_, err = s.TablesIn(t.Context(), []string{"absent"})
	expectError(t, err, "dataset absent")
}

func TestASessionSaysWhatItIsConnectedTo(t *testing.T) {
	got, err := begin(t, start(t).Config()).Identify(t.Context())
	if want := (warehouses.Server{Engine: "BigQuery", Host: "127.0.0.1", Database: standin.Project, User: standin.User}); got != want || err != nil {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestOneTableHasOneIdentity(t *testing.T) {
	server := start(t, orders[0], "CREATE TABLE other (n INT64)")
	identity := func(config warehouses.Config, name string) string {
		relation, err := table(t, begin(t, config), name)
		check(t, err)
		return relation.Identity
	}
	elsewhere := server.Config()
	elsewhere.URL = strings.Replace(elsewhere.URL, "/analytics", "/scratch", 1)
	first := identity(server.Config(), "Orders")
	if first != identity(elsewhere, "analytics.orders") || first == identity(server.Config(), "other") || first == identity(start(t, orders[0]).Config(), "Orders") {
		t.Errorf("%s is not the identity of one table", first)
	}
}
