Feature: Customers, renamed and nested on the way

  @daily
  Scenario: the migrated customers match
    Given the table "customers"
    And the columns are mapped:
      | source  | target          |
      | id      | customer_id     |
      | country | address.country |
    And the key "id"
    And the columns "etl_*" are ignored
    And the column "email" is masked
    And the values are compared:
      | column  | rule          |
      | country | ignoring case |
    Then the rows match
    And the target column "name" has no nulls

  Scenario: no table was forgotten
    Then every source table is in the target
