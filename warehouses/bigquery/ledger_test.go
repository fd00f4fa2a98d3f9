package bigquery

import (
	"path/filepath"
	"testing"

	"github.com/parity/parity/internal/report"
	"github.com/parity/parity/internal/runner"
	"github.com/parity/parity/internal/testkit/featuretest"
	"github.com/parity/parity/warehouses"
)

func TestALedgersSecondNightBillsOnlyTheNewDay(t *testing.T) {
	const rows = " PARTITION BY day AS SELECT n AS id, DATE_ADD(DATE '2025-01-01', INTERVAL MOD(n, 100) DAY) AS day, n * 3 AS amount FROM UNNEST(GENERATE_ARRAY(1, 20000)) AS n"
	server := start(t, "CREATE TABLE legacy"+rows, "CREATE TABLE moved"+rows)
	ledger := filepath.Join(t.TempDir(), "ledger")
	night := func(expectation string) report.Scenario {
		return featuretest.Run(t, `Feature: f
			Scenario: s
				Given the source table "legacy"
				And the target table "moved"
				And the key "id"
				And the table is partitioned by "day"
				# expect: `+expectation+`
				Then the rows match`, map[string]warehouses.Config{"source": server.Config(), "target": server.Config()},
			func(o *runner.Options) { o.Ledger = ledger }).Scenarios[0]
	}
	first := night("passed source=20000")
	const newDay = " SELECT -n, DATE '2025-06-01', n FROM UNNEST(GENERATE_ARRAY(1, 200)) AS n"
	execute(t, server, "INSERT legacy"+newDay, "INSERT moved"+newDay)
	second := night("passed source=20200")
	t.Logf("the nights billed %d and %d bytes", first.Cost.BytesScanned, second.Cost.BytesScanned)
	if p := second.Checks[0].Partitions; p.Reused != 100 || second.Cost.BytesScanned*20 >= first.Cost.BytesScanned {
		t.Errorf("the second night reused %d partitions, and billed 5%% of the first or more", p.Reused)
	}
	execute(t, server, "UPDATE moved SET amount = 0 WHERE id = 1")
	night("failed changed=1")
}
