Feature: waivers, windows, sums and JSON, on any pair of engines

  Scenario: the source's row decides a waiver
    Given the source query:
      """
      select * from (values (1, 'paid'), (2, 'void'), (3, 'paid')) t(id, state)
      """
    And the target query:
      """
      select * from (values (1, 'void', false), (2, 'paid', false), (3, 'open', true), (4, 'void', false), (5, 'paid', false)) t(id, state, patched)
      """
    And the key "id"
    And the rows where "state = 'void'" may differ
    And the rows where "patched" may differ
    # expect: failed changed=1 extra=1 waived=3
    Then the rows match

  Scenario: a waiver that the source has the columns for, and cannot run
    Given the source query:
      """
      select 1 as id, cast('500' as text) as v
      """
    And the target query:
      """
      select 1 as id, 0 as v, 0 as small
      """
    And the key "id"
    And the rows where "v < 1 and 'small' <> ''" may differ
    # expect: error says=the_source_cannot_run
    Then the rows match

  Scenario: a row with no time is not recent
    Given the source query:
      """
      select * from (values (1, timestamp '2020-01-01'), (2, null), (3, timestamp '2999-01-01')) t(id, seen)
      """
    And the target query:
      """
      select 1 as id, timestamp '2020-01-01' as seen
      """
    And only rows where "seen" is older than 2 hours
    # expect: failed source=2 missing=1
    Then the rows match

  Scenario Outline: a window near a change of the clocks
    Given the source query:
      """
      select timestamp '<day>' + n * interval '15 minutes' as seen from generate_series(0, 19) g(n)
      """
    And the target query:
      """
      select (timestamp '<day>' + n * interval '15 minutes') at time zone 'Europe/Paris' as seen from generate_series(0, 19) g(n)
      """
    And the values are compared:
      | column | rule                              |
      | seen   | with source times in Europe/Paris |
    And only rows where "seen" is between "<day> <from>" and "<day> <to>"
    # expect: passed
    Then the rows match

    Examples:
      | day        | from     | to       |
      | 2024-10-27 | 00:30:00 | 01:30:00 |
      | 2024-03-31 | 00:00:00 | 01:20:00 |
      | 2024-03-31 | 01:20:00 | 03:00:00 |

  Scenario: sums of floats allow for rounding, and no more
    Given the source query:
      """
      select cast(1000000 + n % 7 as float8) as whole, cast(n as float8) / 1000 - 20 as mixed, cast(n as float8) * 1e-30 as tiny, cast(n as float8) * 1e30 as huge
      from generate_series(1, 50000) g(n)
      """
    And the target query:
      """
      select cast(1000000 + n % 7 + case when n = 9 then 0.01 else 0 end as float8) as whole,
        cast(n * 0.001 - 20 as decimal(12,3)) as mixed, cast(n as float8) * 1e-30 + case when n = 9 then 1e-33 else 0 end as tiny, cast(n as float8) * 1e30 as huge
      from generate_series(1, 50000) g(n) order by n desc
      """
    # expect: failed says=+0.01
    Then the sum of "whole" matches
    # expect: passed says=250025_on_both_sides
    And the sum of "mixed" matches
    # expect: failed
    And the sum of "tiny" matches
    # expect: passed
    And the average of "huge" matches

  Scenario: the newest value that is not in the future decides
    Given the target query:
      """
      select * from (values (timestamp '2020-01-01', now(), '2020-01-01', date '2999-01-01'), (timestamp 'infinity', now() + interval '1 year', '2999-01-01', null))
        t(stale, fresh, written, ahead)
      """
    And the target column "written" is read as date
    # expect: failed says=2020-01-01 says=in_the_future
    Then the newest "stale" in the target is at most 2 hours old
    # expect: passed
    And the newest "fresh" in the target is at most 2 hours old
    # expect: failed says=2020-01-01
    And the newest "written" in the target is at most 2 hours old
    # expect: failed says=lies_in_the_future
    And the newest "ahead" in the target is at most 2 hours old

  Scenario: JSON within an array, and bare text beside JSON
    Given the source query:
      """
      select * from (values (1, array[cast('1' as json)], '"a"'), (2, array[cast('null' as json)], 'a'), (3, array[cast('{"a":1}' as json)], 'b')) t(id, items, doc)
      """
    And the target query:
      """
      select * from (values (1, array[cast('"1"' as json)], 'a'), (2, array[cast(null as json)], '"a"'), (3, array[cast('{"a": 1}' as json)], 'b')) t(id, items, doc)
      """
    And the key "id"
    And the values are compared:
      | column | rule    |
      | doc    | as JSON |
    # expect: failed changed=2 columns=doc:2,items:2
    Then the rows match

  Scenario: a rule for a member does not excuse its absence
    Given the source query:
      """
      select * from (values (1, cast('{"a":null}' as json)), (2, cast('{"a":"X"}' as json))) t(id, doc)
      """
    And the target query:
      """
      select * from (values (1, cast('{}' as json)), (2, cast('{"a":"x"}' as json))) t(id, doc)
      """
    And the key "id"
    And the values are compared:
      | column | rule          |
      | doc.a  | ignoring case |
    # expect: failed changed=1 columns=doc:1
    Then the rows match
