package snowflake

import (
	"crypto/rand"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/parity/parity/assertions"
	"github.com/parity/parity/internal/report"
	"github.com/parity/parity/internal/testkit/featuretest"
	standin "github.com/parity/parity/internal/testkit/standins/snowflake"
	"github.com/parity/parity/warehouses"
	_ "github.com/parity/parity/warehouses/postgres"
	"github.com/parity/parity/warehouses/warehousetest"
)

// against compares a query of the embedded engine with the stand-in's table T.
func against(t *testing.T, server *standin.Server, source, expectation string) report.Run {
	t.Helper()
	return featuretest.Run(t, fmt.Sprintf(`Feature: f
		Scenario: s
			Given the source query:
				"""
				%s
				"""
			And the target table "t"
			And the key "id"
			# expect: %s
			Then the rows match`, source, expectation), map[string]warehouses.Config{"target": {URL: server.URL()}})
}

func TestAWrongPrinterIsFoundAndChangesNoVerdict(t *testing.T) {
	// Misprinted, the stored value looks like the other.
	for _, c := range []struct {
		kind                    warehouses.Kind
		typeName, stored, other string
	}{
		{warehouses.Float, "DOUBLE", "1", "1.0000000000000009"},
		{warehouses.Decimal, "DECIMAL(10,4)", "1.2345", "1.23"},
		{warehouses.Timestamp, "TIMESTAMP(6)", "2024-03-01 10:00:00.123456", "2024-03-01 10:00:00.123"},
	} {
		t.Run(c.kind.String(), func(t *testing.T) {
			row := func(text string) string {
				return fmt.Sprintf("SELECT 1 AS id, CAST('%s' AS %s) AS v", text, c.typeName)
			}
			server := start(t, "CREATE TABLE t AS "+row(c.stored))
			s, kind := begin(t, server), typeOf(t, c.typeName)
			printed := func(text string) [][]string {
				return values(t, s, "SELECT "+dialect.Print(warehouses.Expr{SQL: dialect.Constant(text, kind), Type: kind}))
			}
			right := printed(c.other)
			server.Behave(standin.Behaviour{Misprint: c.kind})
			same(t, printed(c.stored), right)

			against(t, server, row(c.stored), "passed")
			against(t, server, row(c.other), "failed changed=1 columns=v:1")

			abilities, err := assertions.Abilities(t.Context(), &assertions.Link{Session: s, Proof: assertions.NewProof(dialect)})
			check(t, err)
			fetched := map[string]bool{}
			for _, ability := range abilities {
				fetched[ability.Subject] = !ability.Fingerprinted && ability.Wrong != ""
			}
			same(t, []bool{fetched[c.kind.String()], fetched["text"]}, []bool{true, false})
		})
	}
}

const (
	numbers      = "SELECT range AS id, range AS n FROM range(500)"
	numbersTable = "CREATE TABLE t AS SELECT SEQ8()::INT AS id, SEQ8()::INT AS n FROM TABLE(GENERATOR(ROWCOUNT => 500))"
)

func TestABrokenResultIsNeverAPass(t *testing.T) {
	for name, fault := range map[string]standin.Fault{"cut": standin.ChunkCut, "short": standin.ChunkShort,
		"refused": standin.ChunkForbidden, "unlisted": standin.ChunkUnlisted} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			server := start(t, numbersTable)
			server.Behave(standin.Behaviour{ChunkRows: 100})
			server.Inject(fault, standin.Always)
			same(t, against(t, server, numbers, "error says=did_not_arrive_whole").ExitStatus(), 2)
			same(t, []int{server.Activity().Sessions, server.Activity().Running}, []int{0, 0})
		})
	}
}

func TestALostSessionIsReplaced(t *testing.T) {
	server := start(t, numbersTable)
	server.Inject(standin.SessionGone, 1)
	against(t, server, numbers, "passed source=500 target=500")
	same(t, len(server.Activity().Logins), 2)
}

func TestAMovingTableIsReadAtOneTime(t *testing.T) {
	for expectation, noRetention := range map[string]bool{"failed changed=1 missing=0 extra=0": false, "error says=time_travel_data_is_not_available": true} {
		server := start(t, numbersTable, "UPDATE t SET n = -1 WHERE id = 7")
		var writes atomic.Int64
		server.Behave(standin.Behaviour{NoRetention: noRetention, Before: func(string) {
			if err := server.Exec(t.Context(), fmt.Sprintf("UPDATE t SET n = %d WHERE id = 7", 1000+writes.Add(1))); err != nil {
				t.Error(err)
			}
		}})
		against(t, server, numbers, expectation)
	}
}

func TestAViewAndATableWithoutHistoryAreCompared(t *testing.T) {
	for _, statement := range []string{numbersTable, strings.Replace(numbersTable, "TABLE t", "VIEW t", 1)} {
		server := start(t, statement)
		server.Behave(standin.Behaviour{NoRetention: true})
		against(t, server, numbers+" WHERE id <> 7", "failed missing=0 extra=1 changed=0")
	}
}

// Snowflake's times have nine digits by default, and arrive as text; so does everything in a JSON answer.
func TestValuesThatArriveAsTextAreCompared(t *testing.T) {
	const rows = `SELECT 1 AS id, TIMESTAMP '9999-12-31 23:59:59.999999' AS a, TIMESTAMPTZ '2024-03-01 10:00:00.5+00' AS b,
		TIME '10:00:00.5' AS c, 1.50 AS d, true AS e, 'x'::BLOB AS f, DATE '2024-03-01' AS g`
	server := start(t)
	check(t, server.ExecDuckDB(t.Context(), "CREATE TABLE t AS "+rows))
	for _, behaviour := range []standin.Behaviour{{FullScale: true}, {FullScale: true, LocalZone: true, JSON: true}} {
		server.Behave(behaviour)
		against(t, server, rows, "passed")
		against(t, server, strings.Replace(rows, ".999999", ".999998", 1), "failed changed=1 columns=a:1")
	}
}

func TestPlantedDifferencesAgainstPostgreSQL(t *testing.T) {
	url := warehousetest.URL(t, "postgres")
	conn, err := pgx.Connect(t.Context(), url)
	check(t, err)
	defer conn.Close(t.Context())
	table := "parity_test_" + strings.ToLower(rand.Text())
	create := "CREATE TABLE " + table + ` AS SELECT n AS id, 'name ' || n AS name, (n * 0.01)::DECIMAL(12,2) AS price, n::FLOAT8 / 7 AS ratio,
		TIMESTAMPTZ '2024-03-09 00:00:00+00' + n * INTERVAL '10.5 seconds' AS placed, n % 2 = 0 AS paid FROM generate_series(1, 20000) s(n)`
	_, err = conn.Exec(t.Context(), create)
	check(t, err)
	defer func() {
		_, err := conn.Exec(t.Context(), "DROP TABLE "+table)
		check(t, err)
	}()
	server := start(t)
	server.Behave(standin.Behaviour{FullScale: true})
	check(t, server.ExecDuckDB(t.Context(), create+strings.ReplaceAll(`;
		DELETE FROM $ WHERE id IN (3, 400, 19999);
		INSERT INTO $ (id) VALUES (20001), (20002);
		UPDATE $ SET name = name || ' ' WHERE id IN (10, 11);
		UPDATE $ SET price = -price WHERE id IN (11, 12, 13);
		UPDATE $ SET ratio = nextafter(ratio, 0) WHERE id = 5000;
		UPDATE $ SET placed = placed + INTERVAL 1 MICROSECOND WHERE id = 6000;
		UPDATE $ SET paid = NULL WHERE id = 7001`, "$", table)))
	run := featuretest.Run(t, `Feature: f
		Scenario: s
			Given the table "`+table+`"
			And the key "id"
			# expect: failed source=20000 target=19999 missing=3 extra=2 changed=7 columns=name:2,paid:1,placed:1,price:3,ratio:1
			Then the rows match
			# expect: passed
			And the column names match`, map[string]warehouses.Config{"source": {URL: url}, "target": {URL: server.URL()}})
	if fetched := run.Scenarios[0].Cost.RowsFetched; fetched > 2*assertions.Buckets+500 {
		t.Errorf("%d rows were fetched", fetched)
	}
}

func TestAFloatInAVariantIsReadWholeOrIsAnError(t *testing.T) {
	document := func(number string) string {
		return `'{"n": 0.30000000000000004, "deep": [null, {"f": ` + number + `}]}'`
	}
	source := func(number string) string { return "SELECT 1 AS id, " + document(number) + "::JSON AS doc" }
	target := func(number string) *standin.Server {
		return start(t, "CREATE TABLE t AS SELECT 1 AS id, PARSE_JSON("+document(number)+") AS doc")
	}
	short := target("3e-1")
	against(t, short, source("0.3"), "passed")
	against(t, short, source("0.30000000000000004"), "failed changed=1")
	// Snowflake prints this one as 3.000000000000000e-01.
	run := against(t, target("3.0000000000000004e-1"), source("0.3"), "error says=may_not_print_whole")
	if message := fmt.Sprint(run.Scenarios[0].Checks[0]); !strings.Contains(message, `"DOC" holds a FLOAT`) {
		t.Errorf("the error does not name the column: %s", message)
	}
}

func TestAMapOfVariantsIsRefused(t *testing.T) {
	server := start(t)
	check(t, server.ExecDuckDB(t.Context(), "CREATE TABLE t AS SELECT 1 AS id, MAP {'k': NULL::JSON} AS m"))
	against(t, server, "SELECT 1 AS id, MAP {'k': 'null'::JSON} AS m", "error says=MAP_of_VARIANT")
}

func TestAGeographyIsComparedAsItsEWKB(t *testing.T) {
	const point = "0101000020E6100000000000000000F03F0000000000000040"
	server := start(t, "CREATE TABLE t AS SELECT 1 AS id, TO_BINARY('ff', 'HEX') AS bytes, TO_GEOGRAPHY('"+point+"') AS place")
	relation, err := tableNamed(t, begin(t, server), "t")
	check(t, err)
	same(t, []string{relation.Columns[1].Type.String(), relation.Columns[2].Type.String()}, []string{"binary", "geography"})
	source := `SELECT 1 AS id, unhex('ff') AS bytes, '` + point + "' AS place"
	against(t, server, source, "passed")
	against(t, server, strings.Replace(source, "F03F", "F13F", 1), "failed columns=place:1")
}

func TestJSONWithinAStructuredValueKeepsItsTypeAndItsNull(t *testing.T) {
	pairs := func(side string) string {
		const leaves = `(VALUES (0, '1'), (1, '"1"'), (2, 'null'), (3, NULL))`
		return "SELECT a.n * 4 + b.n AS id, [" + side + ".leaf::JSON] AS items, {'j': " + side + ".leaf::JSON, 'n': [1]} AS fields" +
			" FROM " + leaves + " a(n, leaf), " + leaves + " b(n, leaf)"
	}
	server := start(t)
	check(t, server.ExecDuckDB(t.Context(), "CREATE TABLE t AS "+pairs("a")))
	against(t, server, pairs("b"), "failed changed=12 columns=fields:12,items:12")
}
