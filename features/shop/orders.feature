Feature: Orders after the move
  The old system kept Paris time, and the new one keeps UTC.

  Background:
    Given the source table "orders"
    And the key "id"

  @daily
  Scenario: the migrated orders match
    Given the target table "orders"
    And the values are compared:
      | column    | rule                              |
      | placed_at | with source times in Europe/Paris |
    Then the row counts match
    And the schemas match
    And the key is unique
    And the sum of "amount" matches by "status"
    And the distribution of "status" matches
    And the rows match
    And no target row has "amount <= 0"

  @caught
  Scenario: the first attempt did not
    Given the target file "first_attempt.csv"
    Then the row counts match
    And the sum of "amount" matches within 0.01%
    And the distribution of "status" matches within 1%
    And the rows match
