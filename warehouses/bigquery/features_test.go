package bigquery

import (
	"fmt"
	"testing"
	"time"

	api "google.golang.org/api/bigquery/v2"
	"slices"

	"github.com/parity/parity/internal/testkit/featuretest"
	standin "github.com/parity/parity/internal/testkit/standins/bigquery"
	"github.com/parity/parity/warehouses"
	_ "github.com/parity/parity/warehouses/hive"
	"github.com/parity/parity/warehouses/internal/hs2/hs2test"
)

func runOn(t *testing.T, server *standin.Server, scenarios string) {
	t.Helper()
	config := server.Config()
	featuretest.Run(t, "Feature: BigQuery\n"+scenarios, map[string]warehouses.Config{"source": config, "target": config})
}

// The move garbled a name, changed a list's element and made an integer a float.
func TestHiveAgainstBigQuery(t *testing.T) {
	hive := hs2test.NewDatabase(t, "hive", nil)
	hive.MustExec(t, "CREATE TABLE players (name STRING, rating INT, openings ARRAY<STRING>) STORED AS PARQUET",
		`INSERT INTO TABLE players SELECT * FROM (
			SELECT 'Vera' AS name, 2350 AS rating, array('dutch', 'slav') AS openings
			UNION ALL SELECT 'Zoë' AS name, 1980 AS rating, array('english') AS openings
			UNION ALL SELECT 'Amir' AS name, 2105 AS rating, array('french', 'scotch') AS openings) made`)
	server := start(t, "CREATE TABLE PLAYERS (NAME STRING, RATING FLOAT64, OPENINGS ARRAY<STRING>)",
		"INSERT PLAYERS VALUES ('Vera', 2350, ['dutch', 'slav']), ('Zo?', 1980, ['english']), ('Amir', 2105, ['french', 'sketch'])")
	featuretest.Run(t, `Feature: From Hive to BigQuery
		Scenario: the totals agree and the rows do not
			Given the table "players"
			And the key "name"
			# expect: passed
			Then the row counts match
			# expect: passed
			And the column names match
			# expect: failed says=rating
			And the schemas match
			# expect: passed
			And the column statistics match:
				| column   | statistic      |
				| name     | total length   |
				| rating   | sum            |
				| openings | minimum length |
			# expect: failed source=3 target=3 missing=1 extra=1 changed=1 columns=openings:1 says=Amir
			And the rows match
			# expect: failed missing=1 extra=1 changed=2 says=Vera
			And the row hashes match
			# expect: failed says=Zo?
			And the distribution of "name" matches`, map[string]warehouses.Config{"source": hive.Config, "target": server.Config()})
}

func TestAsOf(t *testing.T) {
	server := start(t, append(orders, "CREATE VIEW shown AS SELECT * FROM Orders")...)
	asOf := fmt.Sprintf("And the source as of %q", time.Now().UTC().Format("2006-01-02 15:04:05.000000Z"))
	execute(t, server, "INSERT Orders VALUES (2, 1, 'new', [])")
	runOn(t, server, `
		Scenario: a table, by its declared key
			Given the table "orders"
			`+asOf+`
			# expect: failed source=1 target=2 missing=0 extra=1
			Then the rows match
		Scenario: a view
			Given the table "shown"
			`+asOf+`
			# expect: error says=history
			Then the rows match`)
}

// Most rows differ, which between two tables of one warehouse is settled by a query of both.
func TestATableIsComparedWithItsOwnPast(t *testing.T) {
	server := start(t, "CREATE TABLE t (id INT64)", "INSERT t SELECT n FROM UNNEST(GENERATE_ARRAY(1, 100)) AS n")
	then := time.Now().UTC().Format("2006-01-02 15:04:05.000000Z")
	execute(t, server, "INSERT t SELECT n FROM UNNEST(GENERATE_ARRAY(101, 500)) AS n")
	const differ = `
			And the target table "t"
			And the key "id"
			# expect: failed source=100 target=500 missing=0 extra=400
			Then the rows match`
	runOn(t, server, `
		Scenario: by a step
			Given the source table "t"
			And the source as of "`+then+`"`+differ+`
		Scenario: by a query
			Given the source query:
				"""
				SELECT id FROM t for system_time as of TIMESTAMP '`+then+`'
				"""`+differ)
}

func TestTypesThatBigQueryTreatsApart(t *testing.T) {
	const columns = " (id INT64, weight FLOAT64, wide BIGNUMERIC, word STRING COLLATE 'und:ci', document JSON, prices ARRAY<NUMERIC>)"
	const same = "(1, 0.5, 1, 'b', NULL, []), (2, CAST('nan' AS FLOAT64), NULL, NULL, JSON '[1]', [NUMERIC '1'])"
	runOn(t, start(t, "CREATE TABLE before"+columns, "CREATE TABLE after"+columns,
		"INSERT before VALUES "+same+", (3, 0.5, BIGNUMERIC '1e38', 'a', JSON 'null', [NUMERIC '0.1'])",
		"INSERT after VALUES "+same+", (3, 0.5, BIGNUMERIC '1e38' + BIGNUMERIC '1e-38', 'A', NULL, [NUMERIC '0.100000001'])"), `
		Scenario: each differs by the least that it can
			Given the source table "before"
			And the target table "after"
			And the key "id"
			# expect: failed changed=1 columns=document:1,prices:1,wide:1,word:1
			Then the rows match
			# expect: failed says=00000000000000000000000000000000000001
			And the sum of "wide" matches
			# expect: failed
			And the median of "wide" matches
			# expect: failed
			And the distribution of "word" matches
			# expect: failed
			And the distribution of "document" matches
			# expect: failed
			And the profiles match
			# expect: failed
			And the column statistics match
			# expect: passed
			And the median of "id" matches by "weight"
			# expect: passed
			And the sizes match within 20%
			# expect: passed
			And the key is unique`)
}

func TestAShortResultNeverPasses(t *testing.T) {
	server := start(t, orders...)
	server.Inject(standin.FirstPage, always(short)...)
	server.Inject(standin.OpenStream, always(denied)...)
	runOn(t, server, `
		Scenario: every result lacks its last row
			Given the table "orders"
			And only source rows where "TRUE"
			# expect: error says=did_not_arrive_whole
			Then the rows match`)
}

func TestAResultThatIsTooLargeIsFetchedInParts(t *testing.T) {
	server := start(t, "CREATE TABLE wide AS SELECT n AS id, IF(n = 7, NULL, REPEAT('b', 2000)) AS body FROM UNNEST(GENERATE_ARRAY(1, 100)) AS n")
	server.MostResultBytes = 40_000
	featuretest.Run(t, `Feature: f
		Scenario: s
			Given the source query:
				"""
				SELECT range AS id, repeat('a', 2000) AS body FROM range(1, 101)
				"""
			And the target table "wide"
			And the key "id"
			# expect: failed missing=0 extra=0 changed=100
			Then the rows match`, map[string]warehouses.Config{"target": server.Config()})
	expectRefusals(t, server, "responseTooLarge")
}

func expectRefusals(t *testing.T, server *standin.Server, reason string) {
	t.Helper()
	if !slices.ContainsFunc(server.Jobs(), func(job *api.Job) bool {
		return job.Status.ErrorResult != nil && job.Status.ErrorResult.Reason == reason
	}) {
		t.Errorf("no job met %s", reason)
	}
}

func TestPercentilesOfMoreValuesThanCanBeSortedAreExact(t *testing.T) {
	server := start(t, `CREATE TABLE many AS SELECT IF(MOD(n, 10) = 0, NULL, n * n) AS whole, n / 7 AS ratio, CAST(n AS NUMERIC) / 4 AS amount,
		TIMESTAMP_ADD(TIMESTAMP '2024-01-01 00:00:00+00', INTERVAL n SECOND) AS placed FROM UNNEST(GENERATE_ARRAY(1, 2000)) AS n`)
	server.MostWindowRows = 100
	featuretest.Run(t, `Feature: f
		Scenario: s
			Given the source query:
				"""
				SELECT if(n % 10 = 0, NULL, n * n) AS whole, n / 7 AS ratio, n * 0.25 AS amount,
					TIMESTAMPTZ '2024-01-01 00:00:00+00' + to_seconds(n) AS placed FROM range(1, 2001) t(n)
				"""
			And the target table "many"
			# expect: passed says=1000001
			Then the median of "whole" matches
			# expect: passed
			And the column statistics match:
				| column                | statistic                                |
				| ratio, amount, placed | 1st percentile, median, 99.9th percentile |`, map[string]warehouses.Config{"target": server.Config()})
	expectRefusals(t, server, "resourcesExceeded")
}
