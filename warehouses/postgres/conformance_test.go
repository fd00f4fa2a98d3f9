package postgres_test

import (
	"context"
	"testing"

	"github.com/parity/parity/warehouses/warehousetest"
)

func TestConformance(t *testing.T) {
	s := newServer(t, "CREATE TYPE place AS (city text, zip integer); CREATE TYPE holder AS (j json)")
	warehousetest.Run(t, warehousetest.Harness{
		Config:     s.config,
		Exec:       func(ctx context.Context, statement string) error { return s.admin.Exec(ctx, statement).Close() },
		Nested:     `SELECT ARRAY[1, NULL, 3] AS numbers, ARRAY['a"b', 'c,d'] AS words, CAST(ROW('Oslo', 150) AS place) AS nested`,
		JSONLeaves: "ARRAY[CAST($1 AS jsonb)] AS items, CAST(ROW(CAST($1 AS json)) AS holder) AS fields",
		Slow:       asleep,
	})
	wantEqual(t, s.ask(stagedTables), "0")
}

func TestGoldenSQL(t *testing.T) { warehousetest.Golden(t, dialect(t)) }

func TestOwnTypesCompareWithTheEmbeddedEngines(t *testing.T) {
	s := newServer(t, ownTypes+`; CREATE TABLE things (id int PRIMARY KEY, cost money, mood mood, home place, grid int[], span interval, big numeric);
		INSERT INTO things VALUES (1, 1.5, 'sad', ROW('Oslo', NULL), '{{1,2},{3,4}}', '1 day', 1e60), (2, 2, 'happy', ROW(NULL, NULL), '{}', NULL, 'NaN'),
			(3, NULL, NULL, NULL, NULL, NULL, NULL)`)
	s.run(s.config, `
		Given the source table "things"
		And the target query:
			"""
			FROM (VALUES (1, 1.50, 'sad', {'zip': NULL::int, 'city': 'Oslo'}, [[1, 2], [3, 4]], '1 day', '1' || repeat('0', 60)),
				(2, 2, 'happy', {'zip': NULL, 'city': NULL}, [], NULL, 'NaN'), (3, NULL, NULL, NULL, NULL, NULL, NULL)) t (id, cost, mood, home, grid, span, big)
			"""
		# expect: passed source=3
		Then the rows match
		# expect: passed
		And the distributions match
		# expect: passed
		And the column statistics match:
			| column | statistic                                                   |
			| cost   | sum, average, minimum, maximum, median, standard deviation  |
			| mood   | minimum, maximum, total length                              |
			| home   | count, null count                                           |
			| grid   | maximum length                                              |
		# expect: passed
		And the row counts match by "cost"
		# expect: failed says=1_row
		And the source column "home" has no nulls
	Scenario: against itself
		Given the source table "things"
		And the target warehouse "source"
		And the target table "things"
		And only target rows where "id > 0"
		And the values are compared:
			| column | rule                   |
			| cost   | within 1%              |
			| big    | rounded to 1 decimal   |
			| mood   | ignoring case          |
		# expect: passed source=3
		Then the rows match
		# expect: passed
		And the column statistics match
		# expect: passed
		And the profiles match`)
}

func TestNearMissesHashApart(t *testing.T) { warehousetest.NearMisses(t, newServer(t, "").config) }
