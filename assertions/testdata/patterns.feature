Feature: A failure says why a column differs

  Scenario: an offset
    Given the source query:
      """
      select n as k, n * 1.5 as v from range(60) r(n)
      """
    And the target query:
      """
      select n as k, n * 1.5 + 3 as v from range(60) r(n)
      """
    And the key "k"
    # expect: failed says=constant_offset:_the_target_is_3_more never=within
    Then the rows match

  Scenario: a factor
    Given the source query:
      """
      select n as k, (n + 1) * 1.25 as v from range(60) r(n)
      """
    And the target query:
      """
      select n as k, (n + 1) * 125 as v from range(60) r(n)
      """
    And the key "k"
    # expect: failed says=times_100
    Then the rows match

  Scenario: a zone
    Given the source query:
      """
      select n as k, timestamp '2024-01-15 12:00:00' + to_days(n::integer * 5) as v from range(60) r(n)
      """
    And the target query:
      """
      select n as k, timezone('America/New_York', timestamp '2024-01-15 12:00:00' + to_days(n::integer * 5)) as v from range(60) r(n)
      """
    And the key "k"
    # expect: failed says=with_source_times_in_America/New_York
    Then the rows match

  Scenario: lost decimals
    Given the source query:
      """
      select n as k, n + 0.123456 as v from range(60) r(n)
      """
    And the target query:
      """
      select n as k, round(n + 0.123456, 2) as v from range(60) r(n)
      """
    And the key "k"
    # expect: failed says=rounded_to_2_decimals
    Then the rows match

  Scenario: lost microseconds
    Given the source query:
      """
      select n as k, timestamp '2024-01-15 12:00:00' + to_days(n::integer * 5) + to_microseconds(1234) as v from range(60) r(n)
      """
    And the target query:
      """
      select n as k, timestamp '2024-01-15 12:00:00' + to_days(n::integer * 5) + to_microseconds(1000) as v from range(60) r(n)
      """
    And the key "k"
    # expect: failed says=to_the_millisecond
    Then the rows match

  Scenario: truncation
    Given the source query:
      """
      select n as k, 'a long name ' || n as v from range(60) r(n)
      """
    And the target query:
      """
      select n as k, 'a long' as v from range(60) r(n)
      """
    And the key "k"
    # expect: failed says=truncated
    Then the rows match

  Scenario: case
    Given the source query:
      """
      select n as k, 'ab' || n as v from range(60) r(n)
      """
    And the target query:
      """
      select n as k, 'AB' || n as v from range(60) r(n)
      """
    And the key "k"
    # expect: failed says=ignoring_case
    Then the rows match

  Scenario: padding
    Given the source query:
      """
      select n as k, 'a' || n as v from range(60) r(n)
      """
    And the target query:
      """
      select n as k, 'a' || n || '  ' as v from range(60) r(n)
      """
    And the key "k"
    # expect: failed says=ignoring_surrounding_spaces
    Then the rows match

  Scenario: empty text
    Given the source query:
      """
      select n as k, '' as v from range(60) r(n)
      """
    And the target query:
      """
      select n as k, null::varchar as v from range(60) r(n)
      """
    And the key "k"
    # expect: failed says=treating_empty_as_null
    Then the rows match

  Scenario: lost values
    Given the source query:
      """
      select n as k, n as v from range(60) r(n)
      """
    And the target query:
      """
      select n as k, null::bigint as v from range(60) r(n)
      """
    And the key "k"
    # expect: failed says=became_NULL
    Then the rows match

  Scenario: accents
    Given the source query:
      """
      select n as k, 'Jörg ' || n as v from range(60) r(n)
      """
    And the target query:
      """
      select n as k, 'JÃ¶rg ' || n as v from range(60) r(n)
      """
    And the key "k"
    # expect: failed says=accents
    Then the rows match

  Scenario: order
    Given the source query:
      """
      select n as k, [n, n + 1] as v from range(60) r(n)
      """
    And the target query:
      """
      select n as k, [n + 1, n] as v from range(60) r(n)
      """
    And the key "k"
    # expect: failed says=ignoring_order
    Then the rows match

  Scenario: no pattern is named where there is none
    Given the source query:
      """
      select n as k, hash(n) % 1000 as v from range(60) r(n)
      """
    And the target query:
      """
      select n as k, hash(n + 1) % 1000 + 1000 as v from range(60) r(n)
      """
    And the key "k"
    # expect: failed never=pattern
    Then the rows match

  Scenario: the largest difference is of all the rows
    Given the source query:
      """
      select n as k, n as v from range(5000) r(n)
      """
    And the target query:
      """
      select n as k, n + case when n = 4321 then 77 else 1 end as v from range(5000) r(n)
      """
    And the key "k"
    # expect: failed says=77
    Then the rows match

  Scenario: missing rows in one range of dates
    Given the source query:
      """
      select n as k, timestamp '2024-01-15 12:00:00' + to_days(n::integer * 5) as v from range(60) r(n)
      """
    And the target query:
      """
      select n as k, timestamp '2024-01-15 12:00:00' + to_days(n::integer * 5) as v from range(60) r(n) where n < 50
      """
    And the key "k"
    # expect: failed missing=10 says=cluster says=from_2024-09-21
    Then the rows match

  Scenario: extra rows with one value
    Given the source query:
      """
      select n as k, 'r' || n % 10 as v from range(60) r(n) where n % 10 <> 3
      """
    And the target query:
      """
      select n as k, 'r' || n % 10 as v from range(60) r(n)
      """
    And the key "k"
    # expect: failed extra=6 says=v_=_"r3"
    Then the rows match

  Scenario: scattered rows are no cluster
    Given the source query:
      """
      select n as k, timestamp '2024-01-15 12:00:00' + to_days(n::integer * 5) as v from range(60) r(n)
      """
    And the target query:
      """
      select n as k, timestamp '2024-01-15 12:00:00' + to_days(n::integer * 5) as v from range(60) r(n) where n % 7 <> 0
      """
    And the key "k"
    # expect: failed never=cluster
    Then the rows match

  Scenario: invisible characters are spelt out
    Given the source query:
      """
      select n as k, 'a' || chr(160) || chr(8203) || chr(27) as v from range(1) r(n)
      """
    And the target query:
      """
      select n as k, 'a e' || chr(769) as v from range(1) r(n)
      """
    And the key "k"
    # expect: failed says=a\u00a0\u200b\x1b says=e\u0301
    Then the rows match

  Scenario: numbers kept as text are not called JSON
    Given the source query:
      """
      select 1 as id, '1.00' as amount
      """
    And the target query:
      """
      select 1 as id, '1.0' as amount
      """
    And the key "id"
    # expect: failed changed=1 never=the_same_JSON
    Then the rows match
