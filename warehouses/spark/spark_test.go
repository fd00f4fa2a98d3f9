package spark

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/parity/parity/warehouses"
	"github.com/parity/parity/warehouses/internal/clustertest"
	"github.com/parity/parity/warehouses/internal/hs2/hs2test"
	"github.com/parity/parity/warehouses/warehousetest"
)

func newDatabase(t *testing.T) hs2test.Database {
	return hs2test.NewDatabase(t, "spark", hs2test.SparkSettings)
}

func TestGolden(t *testing.T) { warehousetest.Golden(t, dialect) }

func TestConformance(t *testing.T) {
	database := newDatabase(t)
	harness := warehousetest.Harness{Config: database.Config, Exec: database.Exec, Nested: hs2test.Nested, Slow: hs2test.SparkSlow}
	if hasVariants(t, database) {
		harness.JSONLeaves = "array(parse_json($1)) AS items, named_struct('j', parse_json($1)) AS fields"
	}
	warehousetest.Run(t, harness)
}

// hasVariants reports whether the server is Spark 4 or later, which also brought collations.
func hasVariants(t *testing.T, database hs2test.Database) bool {
	t.Helper()
	server, err := hs2test.MustBegin(t, database.Config).(warehouses.Identifier).Identify(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return server.Version >= "4"
}

func TestNearMissesHashApart(t *testing.T) { warehousetest.NearMisses(t, newDatabase(t).Config) }

func TestViewsAndPartitionsAreListed(t *testing.T) { newDatabase(t).ExpectListing(t) }

func TestOverflowIsKnownByItsClass(t *testing.T) {
	session := hs2test.MustBegin(t, newDatabase(t).Config)
	for _, query := range []string{"SELECT sum(id + 9223372036854775000) FROM range(9)", "SELECT sum(CAST(concat(repeat('9', 37), id) AS DECIMAL(38,0))) FROM range(9)"} {
		if _, err := warehouses.ReadStrings(session.Query(t.Context(), query)); !errors.Is(err, warehouses.ErrOverflow) {
			t.Errorf("%s: got %v", query, err)
		}
	}
}

func TestTheWebSessionsExample(t *testing.T) {
	source, target := newDatabase(t), newDatabase(t)
	clustertest.Example(t, "web_sessions", clustertest.Home{URL: source.Config.URL, Exec: source.Exec}, clustertest.Home{URL: target.Config.URL, Exec: target.Exec})
}

func TestTypes(t *testing.T) {
	database := newDatabase(t)
	fields := make([]string, 30) // more than DESCRIBE prints
	for i := range fields {
		fields[i] = fmt.Sprintf("f%d: INT", i)
	}
	database.MustExec(t, "CREATE TABLE kinds (c CHAR(3), n TIMESTAMP_NTZ, z TIMESTAMP, m MAP<DATE, ARRAY<FLOAT>>, wide STRUCT<"+
		strings.Join(fields, ", ")+">, p DECIMAL(9,2)) PARTITIONED BY (p)")
	session := hs2test.MustBegin(t, database.Config)
	table, tableErr := session.Table(t.Context(), warehouses.Name{{Text: "KINDS"}})
	described, err := session.Describe(t.Context(), "SELECT * FROM kinds -- all of it")
	if err := errors.Join(tableErr, err); err != nil {
		t.Fatal(err)
	}
	for _, columns := range [][]warehouses.Column{table.Columns, described} {
		got := hs2test.Types(columns)
		if !strings.HasPrefix(got, `char(3); timestamp(6); timestamptz(6); map(date, float(32 bits)[]); struct("f0" `) ||
			!strings.HasSuffix(got, `"f29" integer(32 bits)); decimal(9,2)`) {
			t.Errorf("got %s", got)
		}
	}
}

// fetched gives the query that reads an expression as Parity would.
func fetched(t *testing.T, session warehouses.Session, expression string) string {
	t.Helper()
	query := "SELECT " + expression + " AS v"
	columns, err := session.Describe(t.Context(), query)
	if err != nil {
		t.Fatal(err)
	}
	return "SELECT " + dialect.Fetch(warehouses.Expr{SQL: "r.v", Type: columns[0].Type}) + " FROM (" + query + ") r"
}

func TestNestedValuesArriveAsJSON(t *testing.T) {
	session := hs2test.MustBegin(t, newDatabase(t).Config)
	for expression, want := range map[string]string{
		`array('a"b', NULL, 'null')`:                         `["a\"b",null,"null"]`,
		`named_struct('a b', CAST(NULL AS INT), 'c', 1.50)`:  `{"a b":null,"c":"1.5"}`,
		`named_struct('a,b', CAST(NULL AS INT))`:             `{"a,b":null}`,
		`array(TIMESTAMP '2024-03-01 10:00:00.000001')`:      `["2024-03-01 10:00:00.000001"]`,
		`map(DATE '2024-03-01', array(X'00FF', NULL))`:       `{"2024-03-01":["\\x00ff",null]}`,
		`map(array(1), CAST('NaN' AS DOUBLE))`:               `{"[1]":"NaN"}`,
		`array(named_struct('x', CAST(NULL AS DATE)), NULL)`: `[{"x":null},null]`,
	} {
		hs2test.Expect(t, session, fetched(t, session, expression), want)
	}
}

func TestSpark4Types(t *testing.T) {
	database := newDatabase(t)
	session := hs2test.MustBegin(t, database.Config)
	if !hasVariants(t, database) {
		t.Skip("variants and collations came with Spark 4")
	}
	hs2test.Expect(t, session, fetched(t, session, `parse_json('{"a": [1.25, null]}')`), `{"a":[1.25,null]}`)
	word := warehouses.Expr{SQL: "w", Type: warehouses.TextType}
	hs2test.Expect(t, session, "SELECT count(DISTINCT w), count(DISTINCT "+dialect.Exact(word)+"), count(DISTINCT "+
		dialect.NativeHash([]warehouses.Expr{word})+") FROM (SELECT explode(array('a', 'A')) AS v) r, LATERAL (SELECT v COLLATE UTF8_LCASE AS w)", "1|2|2")
}

func TestBytesThatAreNotUTF8(t *testing.T) {
	newDatabase(t).ExpectBytesToldApart(t, "word", "array(named_struct('word', word))", "named_struct('a,b', word)")
}

func TestFilesThatArriveLaterAreRead(t *testing.T) {
	database, dir := newDatabase(t), t.TempDir()
	database.NeedLocalFiles(t)
	database.MustExec(t, "CREATE TABLE late (n INT) USING csv LOCATION "+dialect.Text(dir), "INSERT INTO late VALUES (1)", "ANALYZE TABLE late COMPUTE STATISTICS")
	hs2test.Expect(t, hs2test.MustBegin(t, database.Config), "SELECT count(*) FROM late", "1")
	if err := os.WriteFile(filepath.Join(dir, "later.csv"), []byte("2\n3\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	hs2test.Expect(t, hs2test.MustBegin(t, database.Config), "SELECT count(*) FROM late", "3")
}

func TestADamagedFileIsAnErrorNotFewerRows(t *testing.T) {
	database, dir := newDatabase(t), t.TempDir()
	database.NeedLocalFiles(t)
	database.MustExec(t, "CREATE TABLE numbers USING parquet LOCATION "+dialect.Text(dir)+" AS SELECT id FROM range(10)")
	if err := os.WriteFile(filepath.Join(dir, "torn.parquet"), []byte("PAR1"), 0o600); err != nil {
		t.Fatal(err)
	}
	session := hs2test.MustBegin(t, database.Config)
	if rows, err := warehouses.ReadStrings(session.Query(t.Context(), "SELECT sum(id) FROM numbers")); err == nil {
		t.Errorf("got %v", rows)
	}
}

func TestEstimate(t *testing.T) {
	database := newDatabase(t)
	database.MustExec(t, "CREATE TABLE numbers USING parquet AS SELECT id FROM range(100000)")
	estimate, err := hs2test.MustBegin(t, database.Config).(warehouses.Estimator).Estimate(t.Context(), "SELECT sum(id) FROM numbers")
	if err != nil || !strings.HasSuffix(estimate, " KiB scanned") {
		t.Errorf("got %q, %v", estimate, err)
	}
}

func TestAnErrorBetweenPagesIsKept(t *testing.T) {
	config := newDatabase(t).Config
	config.URL += "?spark.sql.thriftServer.incrementalCollect=true"
	rows, err := warehouses.ReadStrings(hs2test.MustBegin(t, config).Query(t.Context(),
		"SELECT if(id < 900, id, raise_error('the last part failed')) FROM range(0, 1000, 1, 2)"))
	if len(rows) == 0 || err == nil || !strings.Contains(err.Error(), "the last part failed") {
		t.Errorf("got %d rows, %v", len(rows), err)
	}
}

func TestTheServerEnforcesTheTimeout(t *testing.T) {
	config := newDatabase(t).Config
	config.Timeout = 3 * time.Second
	if _, err := hs2test.MustBegin(t, config).Query(t.Context(), hs2test.SparkSlow); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v", err)
	}
}
