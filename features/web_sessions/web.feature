Feature: Page views and sessions, modelled from events that may arrive late
  The old model closed each day at midnight. The new one takes late events in.

  Scenario: page views match, among the events that both models have seen
    Given the table "page_views"
    And the key "view_id"
    And only rows where "loaded_at" is between "2026-05-01" and "2026-05-02"
    And only rows where "loaded_at" is older than 2 hours
    Then the rows match
    And the distribution of "page" matches

  Scenario: the new model has every session, and may be ahead
    Given the table "sessions"
    And the key "session_id"
    And the values are compared:
      | column          | rule        |
      | engaged_seconds | within 0.01 |
    Then every source row is in the target
    And the key is unique
    And no target row has "page_views < 1"

  @caught
  Scenario: without a window, the late event shows as an extra row
    Given the table "page_views"
    And the key "view_id"
    Then the rows match
