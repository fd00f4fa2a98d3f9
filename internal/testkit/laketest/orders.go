package laketest

import (
	"fmt"
	"testing"

	"github.com/parity/parity/internal/testkit/featuretest"
	"github.com/parity/parity/warehouses"
)

const ordersFeature = `Feature: a table that was written and deleted from
  Background:
    Given the source query:
      """
      SELECT id, ['north', 'a b/c:d%%', NULL][id %% 3 + 1] AS region, CAST(id / 4 AS DECIMAL(12, 2)) AS amount,
        TIMESTAMPTZ '2025-03-01 00:00:00Z' + to_hours(id) AS placed_at FROM range(100) ids(id)
      """
    And the target %s
    And the key "id"
  Scenario: now
    # expect: failed source=100 target=90 missing=10 extra=0 changed=1 columns=amount:1
    Then the rows match
  Scenario: before
    Given the target as of %q
    # expect: passed source=100 target=100
    Then the rows match
  Scenario: before it was made
    Given the target as of "2001-01-01 00:00:00Z"
    # expect: error says=2001-01-01
    Then the rows match
`

// CheckOrders holds a writer's table against the rows that it was given: 100 until the time
// before, and then ten fewer, with one amount changed. The target is such as `table "orders"`.
func CheckOrders(t testing.TB, target, before string, configs map[string]warehouses.Config) {
	t.Helper()
	featuretest.Run(t, fmt.Sprintf(ordersFeature, target, before), configs)
}
