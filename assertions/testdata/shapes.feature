Feature: Schemas, names, nested values and masks

  Scenario: room for every source value
    Given the source query:
      """
      select 1::integer a, 1::decimal(10,2) b, 1::double c, now()::timestamp_ms d, 1::bigint e
      """
    And the target query:
      """
      select 1::decimal(38,0) a, 1::decimal(12,4) b, 1::double c, now()::timestamp d, 1::decimal(19,0) e
      """
    # expect: passed
    Then the schemas match
    # expect: failed says=width
    And the schemas match exactly

  Scenario: no room
    Given the source query:
      """
      select 1::bigint a, 1::decimal(10,2) b, 1::double c, now()::timestamp d, 1::decimal(19,0) e
      """
    And the target query:
      """
      select 1::integer a, 1::decimal(10,4) b, 1::real c, now()::timestamp_ms d, 1::bigint e
      """
    # expect: failed says=5_columns
    Then the schemas match
    # expect: passed
    And the column names match

  Scenario: order and case count only exactly
    Given the source query:
      """
      select 1 a, {'City': 'x'} b
      """
    And the target query:
      """
      select {'city': 'x'} b, 1 "A"
      """
    # expect: passed
    Then the schemas match
    # expect: passed
    And the rows match
    # expect: failed says=b.City says=order says=spelt
    And the schemas match exactly

  Scenario: a column only in the target
    Given the source query:
      """
      select 1 a
      """
    And the target query:
      """
      select 1 a, 2 etl
      """
    # expect: failed says=etl
    Then the column names match
    # expect: passed says=etl
    And the rows match
    # expect: passed
    And the target has the columns:
      | column | type    |
      | etl    | integer |
    # expect: failed
    And the target has the columns:
      | column | type |
      | etl    | text |

  Scenario: a source column with no counterpart fails every step about all columns
    Given the source query:
      """
      select 1 a, 2 b
      """
    And the target query:
      """
      select 1 a
      """
    # expect: failed says=lacks
    Then the row hashes match
    # expect: failed says=lacks
    And the column statistics match
    # expect: failed says=lacks
    And the distributions match
    # expect: failed says=lacks
    And the profiles match
    # expect: failed says=lacks
    And every source row is in the target
    # expect: error
    And the sum of "b" matches
    # expect: passed
    And the row counts match

  Scenario: an expired waiver counts again
    Given the source query:
      """
      select 1 a, 2 b
      """
    And the target query:
      """
      select 1 a, 3 b
      """
    And the column "b" is ignored until "2001-01-01" because "later"
    # expect: failed
    Then the rows match

  Scenario: a part of a nested column is ignored, and another has a rule
    Given the source query:
      """
      select 1 k, {'a': 1, 'b': 'x', 'c': 1} v union all select 2, {'a': 1, 'b': 'x', 'c': 1}
      """
    And the target query:
      """
      select 1 k, {'a': 2, 'b': 'X', 'c': 1} v union all select 2, {'a': 1, 'b': 'x', 'c': 2}
      """
    And the key "k"
    And the column "v.a" is ignored
    And the values are compared:
      | column | rule          |
      | v.b    | ignoring case |
    # expect: failed changed=1 says=v.c
    Then the rows match

  Scenario: the unmapped field of a struct is not forgotten
    Given the source query:
      """
      select {'a': 1, 'b': 2} v
      """
    And the target query:
      """
      select 1 a
      """
    And the columns are mapped:
      | source | target |
      | v.a    | a      |
    # expect: failed says=v.b
    Then the rows match

  Scenario: a struct beside JSON, and maps in any order
    Given the source query:
      """
      select 1 k, {'N': 1.50, 'at': date '2024-01-01'} v, map {'a': 1, 'b': 2} m
      """
    And the target query:
      """
      select 1 k, '{"at": "2024-01-01", "n": 1.5}'::json v, map {'b': 2, 'a': 1} m
      """
    And the key "k"
    # expect: passed
    Then the rows match

  Scenario: a JSON member takes the kind of the column beside it
    Given the source query:
      """
      select '{"city": "Oslo", "zip": "0150", "n": 1.50}'::json v
      """
    And the target query:
      """
      select 'Oslo' city, '0150' zip, 1.5 n
      """
    And the columns are mapped:
      | source | target |
      | v.city | city   |
      | v.zip  | zip    |
      | v.n    | n      |
    And the column "v" is ignored
    # expect: passed
    Then the rows match

  Scenario: NULL and empty nested values all differ
    Given the source query:
      """
      select * from (values (1, [[1], [2]], {'a': null::integer}), (2, [[]], {'a': 1})) t(k, v, s)
      """
    And the target query:
      """
      select * from (values (1, [[1, 2]], null), (2, [null], {'a': 1})) t(k, v, s)
      """
    And the key "k"
    # expect: failed columns=s:1,v:2
    Then the rows match

  Scenario: a tolerance reaches into arrays
    Given the source query:
      """
      select 1 k, [1.0::double, 2] v
      """
    And the target query:
      """
      select 1 k, [1.001::double, 2.1] v
      """
    And the key "k"
    And the values are compared:
      | column      | rule        |
      | every float | within 0.01 |
    # expect: failed says=v[2]
    Then the rows match

  Scenario: wide numbers and nanoseconds arrive whole
    Given the source rows:
      | k | a:decimal                                     | b:timestamp                   |
      | 1 | 111111111111111111111111111111111111111111111 | 9999-12-31 23:59:59.999999999 |
    And the target rows:
      | k | a:decimal                                     | b:timestamp                   |
      | 1 | 111111111111111111111111111111111111111111112 | 9999-12-31 23:59:59.999999998 |
    And the key "k"
    # expect: failed columns=a:1,b:1
    Then the rows match

  Scenario: a masked value is shown by no step
    Given the source query:
      """
      select 'sec' || 'ret' k, 123456 v, {'a': 'sec' || 'ret'} s from range(2)
      """
    And the target query:
      """
      select 'other' k, 1 v, {'a': 'b'} s
      """
    And the key "k"
    And the columns "k, v, s.a" are masked
    # expect: failed never=secret never=123456 never=246912
    Then the rows match
    # expect: failed never=secret never=123456 never=246912
    And the key is unique
    # expect: failed never=secret never=123456 never=246912
    And the row counts match by "k"
    # expect: failed never=secret never=123456 never=246912
    And the sum of "v" matches
    # expect: failed never=secret never=123456 never=246912
    And the maximum of "s.a" matches
    # expect: failed never=secret never=123456 never=246912
    And the profiles match
    # expect: failed never=secret never=123456 never=246912
    And the distributions match
    # expect: failed never=secret never=123456 never=246912
    And no source row has "v > 1"
    # expect: error never=secret
    And no source row has "k::integer > 1"

  Scenario: freshness
    Given the target query:
      """
      select now() - interval 90 minute as t
      """
    # expect: passed
    Then the newest "t" in the target is at most 2 hours old
    # expect: failed
    And the newest "t" in the target is at most 1 hour old
    # expect: error says=needs_a_source
    And the rows match

  Scenario: a union's tag is part of its value
    Given the source query:
      """
      select 1 as id, union_value(a := 1)::union(a int, b int) as u
      """
    And the target query:
      """
      select 1 as id, union_value(b := 1)::union(a int, b int) as u
      """
    And the key "id"
    # expect: failed changed=1
    Then the rows match
