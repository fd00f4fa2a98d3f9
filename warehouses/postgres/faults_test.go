package postgres_test

import (
	"context"
	"testing"
	"testing/fstest"
	"time"

	"github.com/parity/parity/assertions"
	"github.com/parity/parity/internal/faultproxy"
	"github.com/parity/parity/internal/report"
	"github.com/parity/parity/internal/runner"
	"github.com/parity/parity/internal/settings"
	"github.com/parity/parity/warehouses"
	"github.com/parity/parity/warehouses/warehousetest"
)

const (
	orders = "CREATE TABLE orders AS SELECT n AS id, n AS amount FROM generate_series(1, 20000) n"
	// planted compares the orders with a copy that lacks one row and has every tenth amount changed.
	planted = `
		Given the source table "orders"
		And the target query:
			"""
			SELECT n AS id, n + CAST(n % 10 = 0 AS INTEGER) AS amount FROM range(2, 20001) t (n)
			"""
		And the key "id"
		`
	exactCounts = planted + "# expect: failed source=20000 target=19999 missing=1 extra=0 changed=2000\nThen the rows match\n"
	unharmed    = `
	Scenario: another
		Given the source table "orders"
		# expect: passed
		Then the source has 20000 rows`
)

// stages are texts of the query that sums the fingerprints, and of the one that fetches rows.
var stages = map[string]string{"fingerprint": "md5(", "fetch": ") IN ("}

func (s *server) run(source warehouses.Config, steps string) report.Run {
	s.t.Helper()
	return warehousetest.RunFeature(s.t, "Feature: f\nScenario: s\n"+steps, map[string]warehouses.Config{"source": source})
}

// atEachStage runs a test with a fault that strikes a little way into the stage's result.
func atEachStage(t *testing.T, test func(*testing.T, *server, faultproxy.Fault)) {
	for stage, request := range stages {
		t.Run(stage, func(t *testing.T) {
			s := newServer(t, orders)
			test(t, s, faultproxy.Fault{Request: request, After: 15_000})
			s.await("COUNT(*) = 0" + others)
		})
	}
}

func TestRunSurvivesOneCutWithExactCounts(t *testing.T) {
	atEachStage(t, func(t *testing.T, s *server, fault faultproxy.Fault) {
		fault.Times = 1
		config, proxy := s.through(fault)
		s.run(config, exactCounts)
		wantEqual(t, proxy.Struck(), 1)
	})
}

func TestRunReportsALastingCutAsAnError(t *testing.T) {
	atEachStage(t, func(t *testing.T, s *server, fault faultproxy.Fault) {
		config, proxy := s.through(fault)
		s.run(config, planted+"# expect: error says=connection_was_lost\nThen the rows match"+unharmed)
		if tries := proxy.Struck(); tries < 2 || tries > 5 {
			t.Errorf("the scenario was tried %d times, want a few", tries)
		}
	})
}

func TestRunSurvivesAnEndedBackend(t *testing.T) {
	atEachStage(t, func(t *testing.T, s *server, fault faultproxy.Fault) {
		fault.Times, fault.Action = 1, faultproxy.Pass
		fault.Do = func() { s.aside("SELECT pg_terminate_backend(pid, 10000)" + others) }
		config, proxy := s.through(fault)
		s.run(config, exactCounts+"# expect: passed\nAnd the maximum of \"id\" matches")
		wantEqual(t, proxy.Struck(), 1)
	})
}

func TestRunReportsAStallWhenItsTimeIsUp(t *testing.T) {
	s := newServer(t, orders)
	config, _ := s.through(faultproxy.Fault{Request: stages["fingerprint"], After: 15_000, Action: faultproxy.Stall})
	config.Timeout = 2 * time.Second
	s.run(config, planted+"# expect: error says=2s\nThen the rows match"+unharmed)
	s.await("COUNT(*) = 0" + others)
}

func TestRunSeesOneViewOfATableThatIsWrittenTo(t *testing.T) {
	atEachStage(t, func(t *testing.T, s *server, fault faultproxy.Fault) {
		fault.Action = faultproxy.Pass
		fault.Do = func() {
			s.aside("UPDATE orders SET amount = amount + 1 WHERE id % 10 = 0; DELETE FROM orders WHERE id = 1")
		}
		config, _ := s.through(fault)
		s.run(config, exactCounts+"# expect: failed says=200010000\nAnd the sum of \"amount\" matches")
		s.run(s.config, planted+"# expect: passed\nThen the rows match")
	})
}

func TestCancelledRunLeavesNoQueryAndNoStagedTable(t *testing.T) {
	s := newServer(t, orders)
	// The target sleeps once the writer of staged tables holds its lock.
	ctx, cancel := context.WithCancel(t.Context())
	finished := make(chan report.Run)
	go func() {
		run, _ := runner.Run(ctx, nil, runner.Options{
			FS: fstest.MapFS{"test.feature": {Data: []byte(`Feature: f
				Scenario: s
					Given the source query:
						"""
						SELECT n AS id, n + 1 AS amount FROM range(1, 20001) t (n)
						"""
					And the target query:
						"""
						SELECT * FROM orders WHERE (SELECT pg_sleep(600 * COUNT(*)) FROM pg_locks WHERE locktype = 'advisory'
							AND database = (SELECT oid FROM pg_database WHERE datname = current_database())) IS NOT NULL
						"""
					And the key "id"
					And the comparison runs in the target warehouse
					Then the rows match`)}},
			Warehouses: map[string]settings.Warehouse{"target": {Config: s.config, Concurrency: 2, MaxRows: settings.DefaultMaxRows}},
		})
		finished <- run
	}()
	s.await("COUNT(*) > 0" + others + " AND wait_event = 'PgSleep'")
	wantEqual(t, s.ask(stagedTables), "1")
	cancel()
	wantEqual(t, (<-finished).Status, assertions.Errored)
	wantEqual(t, s.ask(stagedTables), "0")
	s.await("COUNT(*) = 0" + others)
}

func TestNoStepChangesATable(t *testing.T) {
	s := newServer(t, orders+"; CREATE FUNCTION wipe() RETURNS int LANGUAGE sql AS 'DELETE FROM orders RETURNING id'")
	const refused = "\n# expect: error\nThen the source has 20000 rows\nScenario: s\n"
	var steps string
	for _, query := range []string{"DELETE FROM orders RETURNING *", "SELECT 1; COMMIT; DELETE FROM orders", "SELECT * INTO copied FROM orders",
		"WITH gone AS (UPDATE orders SET id = 0 RETURNING *) SELECT * FROM gone", "SELECT wipe() AS id"} {
		steps += "Given the source query:\n\"\"\"\n" + query + "\n\"\"\"" + refused
	}
	for _, filter := range []string{"wipe() > 0", "true); DELETE FROM orders; --", "true /* open", "$a$ = ') --"} {
		steps += "Given the source table \"orders\"\nAnd only rows where \"" + filter + "\"" + refused
	}
	s.run(s.config, steps+"Given the source table \"orders\"\n# expect: passed\nThen the source has 20000 rows")
	wantEqual(t, s.ask("SELECT (SUM(id), to_regclass('copied')) FROM orders"), "(200010000,)")
}
