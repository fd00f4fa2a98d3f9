Feature: Advice never hides a fault

  Scenario: one amount rises to a whole number
    Given the source query:
      """
      select n as k, 4.99 as v from range(60) r(n)
      """
    And the target query:
      """
      select n as k, if(n = 7, 5.00, 4.99) as v from range(60) r(n)
      """
    And the key "k"
    # expect: failed changed=1 never=precision never=the_values_are_compared
    Then the rows match

  Scenario: a few amounts rise to whole numbers, and the rest keep their cents
    Given the source query:
      """
      select n as k, n + 0.90 + n % 7 / 100 as v from range(60) r(n)
      """
    And the target query:
      """
      select n as k, if(n < 5, n + 1, n + 0.90 + n % 7 / 100) as v from range(60) r(n)
      """
    And the key "k"
    # expect: failed changed=5 never=precision never=the_values_are_compared
    Then the rows match

  Scenario: a few are rounded, and the rest keep their digits
    Given the source query:
      """
      select n as k, (n + 1) / 7 as v from range(60) r(n)
      """
    And the target query:
      """
      select n as k, if(n < 5, round((n + 1) / 7, 2), (n + 1) / 7) as v from range(60) r(n)
      """
    And the key "k"
    # expect: failed never=precision never=the_values_are_compared
    Then the rows match

  Scenario: every price rises by a cent
    Given the source query:
      """
      select n as k, n::decimal(9, 2) as v from range(60) r(n)
      """
    And the target query:
      """
      select n as k, n + 0.01 as v from range(60) r(n)
      """
    And the key "k"
    # expect: failed says=constant_offset:_the_target_is_0.01_more never=precision never=the_values_are_compared
    Then the rows match

  Scenario: every price rises by a tenth of a cent, to whole cents
    Given the source query:
      """
      select n as k, n + 0.099 as v from range(60) r(n)
      """
    And the target query:
      """
      select n as k, n + 0.1 as v from range(60) r(n)
      """
    And the key "k"
    # expect: failed says=constant_offset never=the_values_are_compared
    Then the rows match

  Scenario: whole prices gain some cents
    Given the source query:
      """
      select n as k, n as v from range(60) r(n)
      """
    And the target query:
      """
      select n as k, n + (1 + n % 4) * 0.01 as v from range(60) r(n)
      """
    And the key "k"
    # expect: failed never=precision never=the_values_are_compared
    Then the rows match

  Scenario: large amounts are off by some cents
    Given the source query:
      """
      select n as k, (1e9 + n)::decimal(18, 2) as v from range(60) r(n)
      """
    And the target query:
      """
      select n as k, (1e9 + n)::decimal(18, 2) + (1 + n % 3) * 0.01 as v from range(60) r(n)
      """
    And the key "k"
    # expect: failed never=precision never=the_values_are_compared
    Then the rows match

  Scenario: losing the cents is named, and is not harmless
    Given the source query:
      """
      select n as k, 100 + n * 1.13 as v from range(60) r(n)
      """
    And the target query:
      """
      select n as k, round(100 + n * 1.13) as v from range(60) r(n)
      """
    And the key "k"
    # expect: failed says=precision_was_lost_beyond_0_decimals never=the_values_are_compared
    Then the rows match

  Scenario: nor is rounding small values away
    Given the source query:
      """
      select n as k, (n + 1) * 0.0001 as v from range(60) r(n)
      """
    And the target query:
      """
      select n as k, round((n + 1) * 0.0001, 2) as v from range(60) r(n)
      """
    And the key "k"
    # expect: failed says=precision_was_lost never=the_values_are_compared
    Then the rows match

  Scenario: a reference is off by one
    Given the source query:
      """
      select n as k, n * 7 as customer_id from range(60) r(n)
      """
    And the target query:
      """
      select n as k, n * 7 + (n % 9 = 0)::int as customer_id from range(60) r(n)
      """
    And the key "k"
    # expect: failed says=constant_offset never=the_values_are_compared
    Then the rows match

  Scenario: an identifier gets no tolerance, even for noise
    Given the source query:
      """
      select n as k, (n + 1) / 7 as "customerId" from range(60) r(n)
      """
    And the target query:
      """
      select n as k, ((n + 1) / 7)::float::double as "customerId" from range(60) r(n)
      """
    And the key "k"
    # expect: failed says=as_in_a_float never=the_values_are_compared
    Then the rows match

  Scenario: every time is seven seconds late
    Given the source query:
      """
      select n as k, timestamp '2026-01-01' + to_hours(n) as v from range(60) r(n)
      """
    And the target query:
      """
      select n as k, timestamp '2026-01-01' + to_hours(n) + interval 7 second as v from range(60) r(n)
      """
    And the key "k"
    # expect: failed says=7_seconds_later never=the_values_are_compared
    Then the rows match

  Scenario: a few times are an hour late, which no zone explains
    Given the source query:
      """
      select n as k, timestamp '2026-01-01' + to_hours(n) as v from range(60) r(n)
      """
    And the target query:
      """
      select n as k, timestamp '2026-01-01' + to_hours(n) + to_hours((n < 9)::int) as v from range(60) r(n)
      """
    And the key "k"
    # expect: failed says=constant_offset:_the_target_is_1_hour_later never=zone never=the_values_are_compared
    Then the rows match

  Scenario: losing the seconds is not harmless
    Given the source query:
      """
      select n as k, timestamp '2026-01-01' + to_hours(n) + to_seconds(n) as v from range(60) r(n)
      """
    And the target query:
      """
      select n as k, timestamp '2026-01-01' + to_hours(n) as v from range(60) r(n)
      """
    And the key "k"
    # expect: failed says=below_the_minute never=the_values_are_compared
    Then the rows match

  Scenario: one name in another case is no system
    Given the source query:
      """
      select n as k, 'a' || n as v from range(60) r(n)
      """
    And the target query:
      """
      select n as k, if(n = 7, 'A', 'a') || n as v from range(60) r(n)
      """
    And the key "k"
    # expect: failed says=letter_case never=the_values_are_compared
    Then the rows match

  Scenario: the tightest rounding, and the fault that it leaves
    Given the source query:
      """
      select n as k, (n + 1) / 7 as v from range(5000) r(n)
      """
    And the target query:
      """
      select n as k, if(n = 4321, 98765, round((n + 1) / 7, 4)) as v from range(5000) r(n)
      """
    And the key "k"
    # expect: failed says=rounded_to_4_decimals says=98765
    Then the rows match

  Scenario: the tightest tolerance, which leaves a small fault
    Given the source query:
      """
      select n as k, (n + 1) * 1e5 / 7 as v from range(60) r(n)
      """
    And the target query:
      """
      select n as k, (n + 1) * 1e5 / 7 * if(n in (0, 1), 1 + 1e-7, 1 + 4e-16) as v from range(60) r(n)
      """
    And the key "k"
    # expect: failed says=within_0.0000000000001%
    Then the rows match

  Scenario: two balances among many names
    Given the source query:
      """
      select n as k, 'name' || n as name, 100 as balance from range(100) r(n)
      """
    And the target query:
      """
      select n as k, if(n < 50, 'NAME', 'name') || n as name, if(n in (70, 80), 98765 + n, 100) as balance from range(100) r(n)
      """
    And the key "k"
    # expect: failed changed=52 says=98835 says=98845 says=|_name___|_ignoring_case_|
    Then the rows match

  Scenario: the names that a rule leaves are shown
    Given the source query:
      """
      select n as k, 'name' || n as v from range(50000) r(n)
      """
    And the target query:
      """
      select n as k, case n when 17001 then 'Somebody' when 31002 then null else 'NAME' || n end as v from range(50000) r(n)
      """
    And the key "k"
    # expect: failed says=Somebody says=k_=_31002
    Then the rows match

  Scenario: so is a value that a factor does not explain
    Given the source query:
      """
      select n as k, n + 1 as v from range(5000) r(n)
      """
    And the target query:
      """
      select n as k, if(n = 4321, null, (n + 1) * 100) as v from range(5000) r(n)
      """
    And the key "k"
    # expect: failed says=times_100 says=k_=_4321
    Then the rows match

  Scenario: a key that moved by an hour
    Given the source query:
      """
      select timestamp '2026-01-01' + to_days(n::int) as k, n as v from range(50) r(n)
      """
    And the target query:
      """
      select timestamp '2026-01-01' + to_days(n::int) + interval 1 hour as k, n as v from range(50) r(n)
      """
    And the key "k"
    # expect: failed says=50_of_50_missing_rows_have_an_extra_row_that_is_alike_but_for_k says=by_up_to_1_hour
    Then the rows match

  Scenario: one part of a key in another case, with nothing else to go by
    Given the source query:
      """
      select n % 2 as a, chr(97 + n::int) as b from range(20) r(n)
      """
    And the target query:
      """
      select n % 2 as a, chr(if(n % 3 = 0, 65, 97) + n::int) as b from range(20) r(n)
      """
    And the key "a, b"
    # expect: failed says=7_of_7_missing says=alike_but_for_b:_the_letter_case_differs
    Then the rows match

  Scenario: a padded key
    Given the source query:
      """
      select 'c' || n as k, n as v from range(50) r(n)
      """
    And the target query:
      """
      select ' c' || n as k, n as v from range(49) r(n)
      """
    And the key "k"
    # expect: failed says=49_of_50_missing says=the_padding_differs
    Then the rows match

  Scenario: rows that are merely missing and extra
    Given the source query:
      """
      select n as k, n as v from range(20) r(n)
      """
    And the target query:
      """
      select n + 100 as k, n + 100 as v from range(20) r(n)
      """
    And the key "k"
    # expect: failed never=alike
    Then the rows match

  Scenario: a masked key gives no pattern away
    Given the source query:
      """
      select n as k, n as v from range(20) r(n)
      """
    And the target query:
      """
      select n + 7000 as k, n as v from range(20) r(n)
      """
    And the key "k"
    And the column "k" is masked
    # expect: failed says=alike_but_for_k never=7000
    Then the rows match

  Scenario: a few values among many are named
    Given the source query:
      """
      select n as k, n as v from range(50000) r(n)
      """
    And the target query:
      """
      select n as k, if(n = 4321, 98765, n) as v from range(50000) r(n)
      """
    # expect: failed says=rows_with_v_=_4321 says=rows_with_v_=_98765
    Then the distribution of "v" matches

  Scenario: more of them make a histogram
    Given the source query:
      """
      select n as k, n as v from range(50000) r(n)
      """
    And the target query:
      """
      select n as k, if(n < 100, -1 - n, n) as v from range(50000) r(n)
      """
    # expect: failed says=-100_to_under_-90 says=only_the_rows_by_which
    Then the distribution of "v" matches

  Scenario: text values that have no bar are counted
    Given the source query:
      """
      select n as k, 'a' || n as v from range(60) r(n)
      """
    And the target query:
      """
      select n as k, 'b' || n as v from range(60) r(n)
      """
    # expect: failed says=95
    Then the distribution of "v" matches
