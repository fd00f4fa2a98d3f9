package bigquery

import (
	"testing"

	standin "github.com/parity/parity/internal/testkit/standins/bigquery"
	"github.com/parity/parity/warehouses/warehousetest"
)

// withZetaSQL starts a stand-in whose every query Google's own implementation has to agree on.
func withZetaSQL(t *testing.T, statements ...string) *standin.Server {
	url := warehousetest.URL(t, "zetasql")
	server := start(t, statements...)
	zeta := server.CheckAgainstZetaSQL(url)
	t.Cleanup(func() {
		t.Logf("ZetaSQL analyzed %d queries, and evaluated %d", zeta.Analyzed.Load(), zeta.Evaluated.Load())
		if zeta.Evaluated.Load() == 0 {
			t.Error("ZetaSQL evaluated nothing")
		}
	})
	return server
}

func TestZetaSQLAgreesOnTheConformanceSuite(t *testing.T) { conform(t, withZetaSQL(t).Config()) }

// The suite's large tables are only analyzed, so this evaluates the same checks on small ones.
func TestZetaSQLAgreesOnEveryCheck(t *testing.T) {
	const rows = ` AS SELECT n AS id, CONCAT('Item ', CAST(MOD(n, 7) AS STRING)) AS label, CAST(n AS NUMERIC) / 4 AS amount, n / 7 AS ratio,
		TIMESTAMP_ADD(TIMESTAMP '2024-03-09 00:00:00.5+00', INTERVAL n HOUR) AS placed FROM UNNEST(GENERATE_ARRAY(1, 200)) AS n`
	runOn(t, withZetaSQL(t, "CREATE TABLE old_orders"+rows, "CREATE TABLE new_orders"+rows,
		"UPDATE new_orders SET label = 'item 1 ', amount = amount + 1000 WHERE id = 8", "DELETE FROM new_orders WHERE id = 9"), `
		Background:
			Given the source table "old_orders"
			And the target table "new_orders"
			And the key "id"
		Scenario: every check
			# expect: failed
			Then the row counts match
			# expect: failed missing=1 changed=1 columns=amount:1,label:1
			And the rows match
			# expect: failed
			And the row hashes match
			# expect: failed
			And the distribution of "label" matches
			# expect: failed
			And the profiles match
			# expect: failed
			And the column statistics match:
				| column | statistic          |
				| amount | sum                |
				| amount | median             |
				| ratio  | average            |
				| ratio  | standard deviation |
				| label  | distinct count     |
				| placed | maximum            |`)
}
