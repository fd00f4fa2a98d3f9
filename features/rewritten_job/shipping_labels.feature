Feature: A rewritten job, checked over its full history
  The job joins address lines with concat_ws. Hive and Spark skip a NULL argument,
  while Snowflake makes the whole result NULL. Row counts cannot see that.

  Background:
    Given the source table "shipping_labels"
    And the key "shipment_id"
    # The old job has run on since the new one was backfilled.
    And only rows where "ds" is between "2013-02-01" and "2023-02-28"

  Scenario: the corrected job gives the same output for every day
    Given the target table "shipping_labels"
    Then the row counts match by "ds"
    And the null count of "label" matches
    And the rows match

  @caught
  Scenario: the first rewrite lost every label with a missing line
    Given the target table "shipping_labels_first_run"
    Then the row counts match by "ds"
    And the null count of "label" matches
    And the rows match
