package assertions_test

import (
	"strings"
	"testing"

	"github.com/cucumber/godog"

	"github.com/parity/parity/internal/findings"
	"github.com/parity/parity/internal/report"
	"github.com/parity/parity/internal/runner"
	"github.com/parity/parity/internal/testkit/featuretest"
	"github.com/parity/parity/warehouses"
)

const confirmed = `Feature: f
Scenario: s
Given the source table "old"
And the target table "new"
And differences are confirmed after 1 millisecond
`

// whileLive runs steps on two tables. Once both sessions have their view, a writer changes the databases.
func whileLive(t *testing.T, source, target database, steps string, write func(), changes ...func(*runner.Options)) report.Scenario {
	t.Helper()
	writer := func(o *runner.Options) {
		o.Steps = append(o.Steps, func(scenario *godog.ScenarioContext) { scenario.Then(`^replication goes on$`, write) })
	}
	steps = strings.Replace(steps, "# expect", "Then the source has at least 1 row\nAnd replication goes on\n# expect", 1)
	run := featuretest.Run(t, confirmed+steps, map[string]warehouses.Config{"source": source.config, "target": target.config}, append(changes, writer)...)
	return run.Scenarios[0]
}

func TestDifferencesAreConfirmed(t *testing.T) {
	source, target := newPostgres(t), newPostgres(t)
	for _, key := range []string{"id", "name", "code, id", "day, name"} {
		t.Run("by "+key, func(t *testing.T) {
			const table = `DROP TABLE IF EXISTS $T; CREATE TABLE $T AS SELECT n AS id, NULLIF('it''s ' || n, 'it''s 2') AS name,
				CAST(md5(CAST(n AS text)) AS uuid) AS code, DATE '2025-01-01' + n % 9 AS day, 0 AS v FROM generate_series(1, 1000) n;`
			source.exec(strings.ReplaceAll(table, "$T", "old") + "DELETE FROM old WHERE id IN (5, 6)")
			target.exec(strings.ReplaceAll(table, "$T", "new") + "CREATE TEMPORARY TABLE late AS SELECT * FROM new WHERE id IN (1, 7); DELETE FROM new WHERE id IN (1, 7); UPDATE new SET v = 9 WHERE id IN (2, 3, 4)")
			result := whileLive(t, source, target, `And the key "`+key+`"
				And the table is partitioned by "day"
				# expect: failed missing=1 extra=1 changed=1 source=998 says=4_rows_caught_up says=still_differed
				Then the rows match`, func() {
				// 1, 2 and 5 arrive; 3 moves on both sides to one value, and 4 to two. 100 starts to lag, and was no suspect.
				source.exec("UPDATE old SET v = 5 WHERE id IN (3, 4, 100)")
				target.exec(`INSERT INTO new SELECT * FROM late WHERE id = 1; DROP TABLE late; DELETE FROM new WHERE id = 5;
					UPDATE new SET v = CASE id WHEN 2 THEN 0 WHEN 3 THEN 5 ELSE 0 END WHERE id IN (2, 3, 4)`)
			})
			if rows := result.Checks[2].Rows; rows.CaughtUp != 4 || !rows.Confirmed {
				t.Errorf("got %+v", rows)
			}
			if differing := strings.Join(result.Checks[2].Partitions.Differing, " "); differing != "2025-01-05 2025-01-07 2025-01-08" {
				t.Errorf("the partitions %s differ", differing)
			}
		})
	}
}

func TestRowsThatCaughtUpPass(t *testing.T) {
	for engine, newSource := range databases {
		t.Run(engine, func(t *testing.T) {
			source, target := newSource(t), newPostgres(t)
			source.exec("CREATE TABLE old AS SELECT n AS id, 1 AS v FROM generate_series(1, 50) s(n)")
			target.exec("CREATE TABLE new AS SELECT n AS id, 1 AS v FROM generate_series(1, 48) s(n)")
			result := whileLive(t, source, target, `And the key "id"
				# expect: passed missing=0 says=2_rows_caught_up
				Then the rows match
				# expect: failed
				And the row counts match`, func() { target.exec("INSERT INTO new VALUES (49, 1), (50, 1)") }, func(o *runner.Options) { o.Repair = t.TempDir() })
			again := result.Statements[len(result.Statements)-1].SQL
			if result.Checks[2].Repair != nil || result.AllowanceUsed || !strings.Contains(again, `"id" IN (49, 50)`) {
				t.Errorf("got the repair %+v, the allowance %t and the second reading %s", result.Checks[2].Repair, result.AllowanceUsed, again)
			}
		})
	}
}

func TestNoSecondReadingSaysWhy(t *testing.T) {
	source, target := newPostgres(t), newPostgres(t)
	source.exec("CREATE TABLE old AS SELECT n AS id FROM generate_series(1, 40001) n")
	target.exec("CREATE TABLE new (id int)")
	for why, steps := range map[string]string{
		"no_key":           `And only rows where "id < 5"`,
		"more_than_40,000": `And the key "id"`,
		"an_estimate":      "And the key \"id\"\nAnd a sample is enough to explain a failure",
	} {
		target.exec("DELETE FROM new")
		whileLive(t, source, target, steps+"\n# expect: failed says=not_read_a_second_time says="+why+"\nThen the rows match",
			func() { target.exec("INSERT INTO new SELECT generate_series(1, 40001)") })
	}
}

func TestFilesAreNotWaitedFor(t *testing.T) {
	run := featuretest.Run(t, `Feature: f
		Scenario: s
		Given the source rows:
		| id |
		| 1  |
		And the target rows:
		| id |
		| 2  |
		And the key "id"
		And differences are confirmed after 2 days
		# expect: failed says=neither_side_can_change
		Then the rows match`, nil)
	if run.Status != findings.Failed {
		t.Error(run.Status)
	}
}
