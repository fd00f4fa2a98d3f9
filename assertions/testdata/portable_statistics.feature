Feature: Statistics and distributions have one definition

  Scenario: known values
    Given the source query:
      """
      select k, cast(v as integer) as v from (values (1, 1), (2, 2), (3, 3), (4, 10), (5, null)) t(k, v)
      """
    And the target query:
      """
      select k, cast(v as integer) as v from (values (1, 0), (2, 0), (3, 0), (4, 0), (5, 0)) t(k, v)
      """
    # expect: failed says=is_4_
    Then the count of "v" matches
    # expect: failed says=is_1_
    And the null count of "v" matches
    # expect: failed says=is_4_
    And the distinct count of "v" matches
    # expect: failed says=is_16_
    And the sum of "v" matches
    # expect: failed says=is_4_
    And the average of "v" matches
    # expect: failed says=is_1_
    And the minimum of "v" matches
    # expect: failed says=is_10_
    And the maximum of "v" matches
    # expect: failed says=is_4.0824829046386
    And the standard deviation of "v" matches
    # expect: failed says=is_2.5_
    And the median of "v" matches
    # expect: failed says=is_8.95_
    And the 95th percentile of "v" matches

  Scenario: text by code point, and lengths in characters
    Given the source query:
      """
      select k, cast(v as varchar) as v from (values (1, 'a'), (2, 'B'), (3, 'é😀')) t(k, v)
      """
    And the target query:
      """
      select k, cast(v as varchar) as v from (values (1, 'x')) t(k, v)
      """
    # expect: failed says=is_"B"
    Then the minimum of "v" matches
    # expect: failed says=is_"é😀"
    And the maximum of "v" matches
    # expect: failed says=is_4_
    And the total length of "v" matches
    # expect: failed says=is_2_
    And the maximum length of "v" matches
    # expect: error says=no_sum
    And the sum of "v" matches

  Scenario: the order of adding floats does not count, but a small change does
    Given the source query:
      """
      select n as k, n % 4 as g, cast(n as float8) / 7 as v from generate_series(1, 1000) s(n)
      """
    And the target query:
      """
      select n as k, n % 4 as g, cast(n as float8) / 7 as v from generate_series(1, 1000) s(n) order by n desc
      """
    # expect: passed
    Then the sum of "v" matches
    # expect: passed
    And the standard deviation of "v" matches by "g"
    # expect: passed
    And the average of "v" matches by "g"

  Scenario: a millionth in a sum of floats
    Given the source query:
      """
      select n as k, n % 4 as g, cast(n as float8) / 7 as v from generate_series(1, 1000) s(n)
      """
    And the target query:
      """
      select n as k, n % 4 as g, cast(n as float8) / 7 + case when n = 5 then 0.000001 else 0 end as v from generate_series(1, 1000) s(n)
      """
    # expect: failed
    Then the sum of "v" matches
    # expect: failed says=g_=_1 never=g_=_2
    And the sum of "v" matches by "g"
    # expect: failed says=sum_of_v
    And the column statistics match

  Scenario: NaN is the greatest, and spoils a sum
    Given the source query:
      """
      select k, cast(v as float8) as v from (values (1, '1'), (2, 'NaN')) t(k, v)
      """
    And the target query:
      """
      select k, cast(v as float8) as v from (values (1, '1'), (2, '2')) t(k, v)
      """
    # expect: failed says=NaN
    Then the maximum of "v" matches within 100%
    # expect: failed
    And the sum of "v" matches within 1000
    # expect: passed
    And the minimum of "v" matches
    # expect: failed says=k_=_2
    And the sum of "v" matches by "k"

  Scenario: a deviation of large numbers that lie close together
    Given the source query:
      """
      select k, cast(v as bigint) as v from (values (1, 1000000000000000000), (2, 1000000000000000002)) t(k, v)
      """
    And the target query:
      """
      select k, cast(v as bigint) as v from (values (1, 1000000000000000000), (2, 1000000000000000004)) t(k, v)
      """
    # expect: failed says=1.41421356
    Then the standard deviation of "v" matches

  Scenario: a sum beyond 38 digits
    Given the source query:
      """
      select k, cast(v as numeric(38,0)) as v from (values (1, '99999999999999999999999999999999999999'), (2, '99999999999999999999999999999999999999'), (3, '99999999999999999999999999999999999999')) t(k, v)
      """
    And the target query:
      """
      select k, cast(v as numeric(38,0)) as v from (values (1, '99999999999999999999999999999999999999'), (2, '99999999999999999999999999999999999999'), (3, '99999999999999999999999999999999999998')) t(k, v)
      """
    # expect: failed
    Then the sum of "v" matches
    # expect: passed
    And the sum of "v" matches within 1
    # expect: passed
    And the count of "v" matches

  Scenario: groups that one side lacks, and NULL as a group
    Given the source query:
      """
      select k, cast(v as varchar) as v from (values (1, 'a'), (2, null), (3, 'b')) t(k, v)
      """
    And the target query:
      """
      select k, cast(v as varchar) as v from (values (1, 'a'), (2, null), (3, 'B')) t(k, v)
      """
    # expect: failed says="b" says="B" never=NULL
    Then the row counts match by "v"
    # expect: failed says=only_the_target
    And the sum of "k" matches within 100 for each "v"

  Scenario: rules merge groups
    Given the source query:
      """
      select k, cast(v as varchar) as v from (values (1, 'a'), (2, 'A')) t(k, v)
      """
    And the target query:
      """
      select k, cast(v as varchar) as v from (values (1, 'a'), (2, 'a')) t(k, v)
      """
    And the values are compared:
      | column | rule          |
      | v      | ignoring case |
    # expect: passed
    Then the row counts match by "v"
    # expect: passed
    And the median of "k" matches by "v"
    # expect: passed
    And the distinct count of "v" matches
    # expect: passed
    And the profiles match

  Scenario: many numbers are held to their cumulative share
    Given the source query:
      """
      select n as k, n % 4 as g, n as v from generate_series(1, 1000) s(n)
      """
    And the target query:
      """
      select n as k, n % 4 as g, n + 10 as v from generate_series(1, 1000) s(n)
      """
    # expect: passed
    Then the distribution of "v" matches within 1%
    # expect: failed says=cumulative says=_to_
    And the distribution of "v" matches within 0.99%
    # expect: failed
    And the distribution of "v" matches

  Scenario: many texts are held to their total variation
    Given the source query:
      """
      select n as k, n % 4 as g, 't' || n as v from generate_series(1, 20000) s(n)
      """
    And the target query:
      """
      select n as k, n % 4 as g, 't' || n as v from generate_series(1, 20000) s(n) where n > 200
      """
    # expect: passed
    Then the distribution of "v" matches within 1%
    # expect: failed
    And the distribution of "v" matches within 0.99%

  Scenario: equal shares are not equal counts
    Given the source query:
      """
      select n as k, n % 4 as g, 1 as v from generate_series(1, 10) s(n)
      """
    And the target query:
      """
      select n as k, n % 4 as g, 1 as v from generate_series(1, 20) s(n)
      """
    # expect: passed
    Then the distribution of "v" matches within 0%
    # expect: failed
    And the distribution of "v" matches
    # expect: failed
    And the profiles match within 99%

  Scenario: a profile sees a value move, and a sum change
    Given the source query:
      """
      select n as k, n % 4 as g, n as v from generate_series(1, 1000) s(n)
      """
    And the target query:
      """
      select n as k, (n + case when n = 8 then 1 else 0 end) % 4 as g, n + 1 as v from generate_series(1, 1000) s(n)
      """
    # expect: failed says=g_=_0 says=sum_of_v
    Then the profiles match
    # expect: passed
    And the profiles match within 1%

  Scenario: an empty source proves nothing
    Given the source query:
      """
      select n as k, n % 4 as g, n as v from generate_series(1, 0) s(n)
      """
    And the target query:
      """
      select n as k, n % 4 as g, n as v from generate_series(1, 0) s(n)
      """
    # expect: failed says=no_rows
    Then the row counts match by "g"
    # expect: failed says=no_rows
    And the sum of "v" matches
    # expect: failed says=no_rows
    And the sum of "v" matches by "g"
    # expect: failed says=no_rows
    And the column statistics match
    # expect: failed says=no_rows
    And the distributions match
    # expect: failed says=no_rows
    And the profiles match
    # expect: failed says=no_rows
    And the row hashes match
    # expect: failed says=no_rows
    And every source row is in the target
    # expect: failed says=no_rows
    And the key is unique
    # expect: failed says=no_rows
    And no target row has "v < 0"
    # expect: failed says=no_rows
    And the target column "v" has no nulls
    # expect: passed
    And the target has 0 rows
    # expect: passed
    And the column names match

  Scenario: unless it may be
    Given the source query:
      """
      select n as k, n % 4 as g, n as v from generate_series(1, 0) s(n)
      """
    And the target query:
      """
      select n as k, n % 4 as g, n as v from generate_series(1, 0) s(n)
      """
    And the tables may be empty
    # expect: passed
    Then the rows match
    # expect: passed
    And the median of "v" matches
    # expect: passed
    And the distributions match within 1%

  Scenario: sums of 32-bit floats allow only for the order of addition
    Given the source query:
      """
      select cast(100000 as real) as x, 'a' as g from generate_series(1, 20000) t (i)
      """
    And the target query:
      """
      select cast(case when i = 1 then 100001 else 100000 end as real) as x, 'A' as g from generate_series(1, 20000) t (i)
      """
    And the values are compared:
      | column | rule          |
      | g      | ignoring case |
    # expect: failed
    Then the sum of "x" matches
    # expect: failed
    And the sum of "x" matches by "g"

  Scenario: beside a decimal, a 32-bit float adds up as its shortest decimal
    Given the source query:
      """
      select cast(1000.1 as decimal(12,2)) as x, cast(0.1 as decimal(12,2)) as y from generate_series(1, 20000) t (i)
      """
    And the target query:
      """
      select cast(case when i = 1 then 1000 else 1000.1 end as real) as x, cast(0.1 as real) as y from generate_series(1, 20000) t (i)
      """
    # expect: failed says=20001999.9
    Then the sum of "x" matches
    # expect: passed
    And the sum of "x" matches within 0.001%
    # expect: passed
    And the sum of "y" matches
    # expect: passed
    And the standard deviation of "y" matches
