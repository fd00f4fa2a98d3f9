Feature: What matches, across types and under rules

  Scenario: text is read as the other kind, losing nothing
    Given the source query:
      """
      select k, cast(v as varchar) as v from (values (1, '7'), (2, '7.4'), (3, '007'), (4, '7.0'), (5, '')) t(k, v)
      """
    And the target query:
      """
      select k, cast(v as integer) as v from (values (1, 7), (2, 7), (3, 7), (4, 7), (5, null)) t(k, v)
      """
    And the key "k"
    # expect: failed changed=3 says=007 says=cannot_be_read
    Then the rows match

  Scenario: a declared kind reads leading zeros and lists what it cannot read
    Given the source query:
      """
      select k, cast(v as varchar) as v from (values (1, '007'), (2, 'x')) t(k, v)
      """
    And the target query:
      """
      select k, cast(v as integer) as v from (values (1, 7), (2, null)) t(k, v)
      """
    And the key "k"
    And the source column "v" is read as integer
    # expect: failed changed=1 says="x"
    Then the rows match
    # expect: failed says=cannot_be_read
    And the sum of "v" matches
    # expect: failed
    And the null count of "v" matches

  Scenario: an unreadable value differs even from itself
    Given the source query:
      """
      select k, cast(v as varchar) as v from (values (1, 'x'), (2, '1')) t(k, v)
      """
    And the target query:
      """
      select k, cast(v as varchar) as v from (values (1, 'x'), (2, '01')) t(k, v)
      """
    And the key "k"
    And the source column "v" is read as integer
    # expect: failed changed=1
    Then the rows match

  Scenario: an offset is never dropped
    Given the source query:
      """
      select k, cast(v as varchar) as v from (values (1, '2024-03-01 10:00:00+01:00'), (2, '2024-03-01T10:00:00Z'), (3, '2024-03-01 10:00:00 UTC')) t(k, v)
      """
    And the target query:
      """
      select k, cast(v as timestamp) as v from (values (1, '2024-03-01 10:00:00'), (2, '2024-03-01 10:00:00'), (3, '2024-03-01 10:00:00')) t(k, v)
      """
    And the key "k"
    # expect: failed changed=1
    Then the rows match

  Scenario: text beside a float may have more digits than needed, but no others
    Given the source query:
      """
      select k, cast(v as varchar) as v from (values (1, '0.10000000000000001'), (2, '9007199254740993'), (3, '4607182418800017408')) t(k, v)
      """
    And the target query:
      """
      select k, cast(v as float8) as v from (values (1, '0.1'), (2, '9007199254740992'), (3, '1')) t(k, v)
      """
    And the key "k"
    # expect: failed changed=2
    Then the rows match

  Scenario: a 32-bit float is its widening and its shortest decimal
    Given the source query:
      """
      select k, cast(v as real) as v from (values (1, '0.1'), (2, '0.1'), (3, '0.1')) t(k, v)
      """
    And the target query:
      """
      select k, cast(v as float8) as v from (values (1, '0.1'), (2, '0.10000000149011612'), (3, '0.100000001')) t(k, v)
      """
    And the key "k"
    # expect: failed changed=1
    Then the rows match

  Scenario: row hashes keep exact numbers and floats apart
    Given the source query:
      """
      select k, cast(v as integer) as v from (values (1, 0), (2, 30), (3, null)) t(k, v)
      """
    And the target query:
      """
      select k, cast(v as float8) as v from (values (1, 0), (2, 30), (3, null)) t(k, v)
      """
    And the key "k"
    # expect: passed
    Then the rows match
    # expect: failed changed=2 never=30
    And the row hashes match

  Scenario: text cannot pass for NULL or for a boundary, and a tolerance has an edge
    Given the source query:
      """
      select * from (values (1, 'N', 'x', 1.00), (2, 'a|b', 'c', 1.00), (3, 'a', 'a', 1.00), (4, 'a', 'a', 1.00)) t(k, a, b, c)
      """
    And the target query:
      """
      select * from (values (1, null, 'x', 1.00), (2, 'a', 'b|c', 1.00), (3, 'a', 'a', 1.01), (4, 'a', 'a', 1.02)) t(k, a, b, c)
      """
    And the key "k"
    And the values are compared:
      | column | rule        |
      | c      | within 0.01 |
    # expect: failed changed=3 columns=a:2,b:1,c:1
    Then the rows match

  Scenario: a boolean is no number but 1 or 0
    Given the source query:
      """
      select k, cast(v as boolean) as v from (values (1, true), (2, true), (3, false)) t(k, v)
      """
    And the target query:
      """
      select k, cast(v as integer) as v from (values (1, 1), (2, 2), (3, 0)) t(k, v)
      """
    And the key "k"
    # expect: failed changed=1
    Then the rows match

  Scenario: a float rounds as its shortest decimal does
    Given the source query:
      """
      select k, cast(v as float8) as v from (values (1, '2.675'), (2, '-2.675'), (3, '1.005'), (4, '1e300'), (5, 'NaN')) t(k, v)
      """
    And the target query:
      """
      select k, cast(v as float8) as v from (values (1, '2.68'), (2, '-2.68'), (3, '1.0'), (4, '1e300'), (5, 'NaN')) t(k, v)
      """
    And the key "k"
    And the values are compared:
      | column | rule                  |
      | v      | rounded to 2 decimals |
    # expect: failed changed=1 says=1.005
    Then the rows match

  Scenario: a percentage is of the source, inclusively
    Given the source query:
      """
      select k, cast(v as numeric(9,2)) as v from (values (1, 100), (2, 100), (3, 0), (4, -100)) t(k, v)
      """
    And the target query:
      """
      select k, cast(v as numeric(9,2)) as v from (values (1, 101), (2, 101.01), (3, 0.01), (4, -99)) t(k, v)
      """
    And the key "k"
    And the values are compared:
      | column | rule      |
      | v      | within 1% |
    # expect: failed changed=2
    Then the rows match

  Scenario: the infinities are within nothing
    Given the source query:
      """
      select k, cast(v as float8) as v from (values (1, 'Infinity'), (2, 'Infinity'), (3, '1e308')) t(k, v)
      """
    And the target query:
      """
      select k, cast(v as float8) as v from (values (1, 'Infinity'), (2, '1e308'), (3, '-1e308')) t(k, v)
      """
    And the key "k"
    And the values are compared:
      | column | rule       |
      | *      | within 50% |
    # expect: failed changed=2
    Then the rows match

  Scenario: times are cut, not rounded, also before 1970
    Given the source query:
      """
      select k, cast(v as timestamp) as v from (values (1, '1969-12-31 23:59:59.9999'), (2, '2024-01-01 00:00:00.0009')) t(k, v)
      """
    And the target query:
      """
      select k, cast(v as timestamp) as v from (values (1, '1969-12-31 23:59:59.999'), (2, '2024-01-01 00:00:00.001')) t(k, v)
      """
    And the key "k"
    And the values are compared:
      | column          | rule               |
      | every timestamp | to the millisecond |
    # expect: failed changed=1
    Then the rows match

  Scenario: a tolerance in time
    Given the source query:
      """
      select k, cast(v as timestamp) as v from (values (1, '2024-01-01 00:00:00'), (2, '2024-01-01 00:00:00')) t(k, v)
      """
    And the target query:
      """
      select k, cast(v as timestamp) as v from (values (1, '2024-01-01 00:00:02'), (2, '2024-01-01 00:00:02.000001')) t(k, v)
      """
    And the key "k"
    And the values are compared:
      | column | rule             |
      | v      | within 2 seconds |
    # expect: failed changed=1 says=2.000001_seconds
    Then the rows match

  Scenario: the narrower of two rules wins, and others combine
    Given the source query:
      """
      select k, cast(v as numeric(9,2)) as v from (values (1, 1), (2, 2)) t(k, v)
      """
    And the target query:
      """
      select k, cast(v as numeric(9,2)) as v from (values (1, 1.05), (2, 2.5)) t(k, v)
      """
    And the key "k"
    And the values are compared:
      | column        | rule       |
      | v             | within 0.1 |
      | every decimal | within 5   |
      | *             | within 9   |
    # expect: failed changed=1
    Then the rows match

  Scenario: only spaces are trimmed
    Given the source query:
      """
      select k, cast(v as varchar) as v from (values (1, ' A '), (2, 'a' || chr(9)), (3, '  ')) t(k, v)
      """
    And the target query:
      """
      select k, cast(v as varchar) as v from (values (1, 'a'), (2, 'a'), (3, null)) t(k, v)
      """
    And the key "k"
    And the values are compared:
      | column | rule                                                                  |
      | v      | ignoring case, ignoring surrounding spaces and treating empty as null |
    # expect: failed changed=1 says=\t
    Then the rows match
    # expect: failed changed=3
    And the row hashes match

  Scenario: a tolerance needs a key
    Given the source query:
      """
      select k, cast(v as integer) as v from (values (1, 1)) t(k, v)
      """
    And the target query:
      """
      select k, cast(v as integer) as v from (values (1, 1)) t(k, v)
      """
    And the values are compared:
      | column | rule     |
      | v      | within 1 |
    # expect: error says=needs_a_key
    Then the rows match

  Scenario: rows under one key pair up in sorted order
    Given the source query:
      """
      select 1 as k, v from (values (1.0), (2.0), (2.0), (9.0)) t(v)
      """
    And the target query:
      """
      select 1 as k, v from (values (2.0), (2.1), (1.1)) t(v)
      """
    And the key "k"
    And the values are compared:
      | column | rule       |
      | v      | within 0.1 |
    # expect: failed missing=1 extra=0 changed=0 says=repeats
    Then the rows match
    # expect: failed says=4_times
    And the key is unique

  Scenario: JSON null is not NULL, and its numbers and names are exact
    Given the source query:
      """
      select k, cast(v as json) as v from (values (1, 'null'), (2, '{"a": 1.00000000000000000001}'), (3, '{"a": 1}'), (4, '{"a": null}')) t(k, v)
      """
    And the target query:
      """
      select k, cast(v as json) as v from (values (1, null), (2, '{"a": 1}'), (3, '{"A": 1}'), (4, '{}')) t(k, v)
      """
    And the key "k"
    # expect: failed changed=4
    Then the rows match

  Scenario: text as JSON
    Given the source query:
      """
      select k, cast(v as varchar) as v from (values (1, '{"a":1,"b":2}'), (2, 'not json')) t(k, v)
      """
    And the target query:
      """
      select k, cast(v as varchar) as v from (values (1, '{ "b": 2, "a": 1.0 }'), (2, 'not json')) t(k, v)
      """
    And the key "k"
    And the values are compared:
      | column | rule    |
      | v      | as JSON |
    # expect: passed
    Then the rows match
    # expect: passed
    And the distribution of "v" matches
    # expect: passed
    And the distinct count of "v" matches

  Scenario: null markers, in text and in numbers
    Given the source query:
      """
      select 1 as k, 'NA' as a, -1 as b, 'NA ' as c
      """
    And the target query:
      """
      select 1 as k, cast(null as varchar) as a, cast(null as integer) as b, cast(null as varchar) as c
      """
    And the key "k"
    And "NA" means null in the source
    And "-1" means null in the source
    # expect: failed columns=c:1
    Then the rows match

  Scenario: waived rows are counted apart, until their day
    Given the source query:
      """
      select k, cast(v as integer) as v from (values (1, 1), (2, 2), (3, 3)) t(k, v)
      """
    And the target query:
      """
      select k, cast(v as integer) as v from (values (1, 9), (2, 9), (3, 3), (4, 4)) t(k, v)
      """
    And the key "k"
    And the rows where "k = 1 or k = 4" may differ until "2999-01-01" because "known"
    And the rows where "k = 2" may differ until "2001-01-01" because "old"
    # expect: failed changed=1 extra=0 waived=2
    Then the rows match
    # expect: passed
    And the rows match except for at most 1 row

  Scenario: a broken target cannot waive itself
    Given the source query:
      """
      select k, cast(v as integer) as v from (values (1, 1)) t(k, v)
      """
    And the target query:
      """
      select k, cast(v as integer) as v from (values (1, -1)) t(k, v)
      """
    And the key "k"
    And the rows where "v < 0" may differ
    # expect: failed changed=1
    Then the rows match

  Scenario: the target may be ahead
    Given the source query:
      """
      select k, cast(v as integer) as v from (values (1, 1)) t(k, v)
      """
    And the target query:
      """
      select k, cast(v as integer) as v from (values (1, 1), (2, 2)) t(k, v)
      """
    And the key "k"
    # expect: passed extra=1
    Then every source row is in the target
    # expect: failed
    And the rows match

  Scenario: a computed column
    Given the source query:
      """
      select k, cast(v as varchar) as v from (values (1, '$1.50')) t(k, v)
      """
    And the target query:
      """
      select k, cast(v as numeric(9,2)) as v from (values (1, 1.5)) t(k, v)
      """
    And the key "k"
    And the source column "v" is computed as "replace(v, '$', '')"
    # expect: passed
    Then the rows match
    # expect: passed
    And the sum of "v" matches

  Scenario: a window takes the whole of its last day, also in text
    Given the source query:
      """
      select k, cast(v as varchar) as v from (values (1, '2024-01-31'), (2, '2024-02-01'), (3, '31/01/2024')) t(k, v)
      """
    And the target query:
      """
      select k, cast(v as timestamp) as v from (values (1, '2024-01-31 00:00:00'), (2, '2024-02-01 00:00:00')) t(k, v)
      """
    And the key "k"
    And only rows where "v" is between "2024-01-01" and "2024-01-31"
    # expect: failed source=2 target=1 missing=1
    Then the rows match
