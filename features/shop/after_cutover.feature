Feature: Orders once the source is switched off

  Scenario: while the source runs, its profile is kept
    Given the source table "orders"
    And the column "placed_at" is ignored
    Then the source profile matches the snapshot "snapshots/orders.txt"

  Scenario: afterwards, the profile stands in for it
    Given the source snapshot "snapshots/orders.txt"
    And the target table "orders"
    And the column "placed_at" is ignored
    Then the row counts match
    And the profiles match
    And the distribution of "status" matches within 1%
