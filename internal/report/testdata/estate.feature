Feature: an estate with one of each thing that a page shows

  @finance
  Scenario: wide
    Given the source query:
      """
      select n as id, WIDE, 'the value of column 79' as c79 from range(5) t(n)
      """
    And the target query:
      """
      select n as id, WIDE, 'the value of column ' || if(n = 3, 97, 79) as c79 from range(5) t(n)
      """
    And the key "id"
    Then the rows match

  Scenario: texts
    Given the source query:
      """
      select * from (values (1, 'INV-2024-0001O5'), (2, 'Москва'), (3, 'می' || chr(8204) || 'خواهم ❤️ 1'),
        (4, 'the start of a long note' || repeat(', and so on', 40) || ' x')) t(id, note)
      """
    And the target query:
      """
      select * from (values (1, 'INV-2024-000105'), (2, 'Mосква'), (3, 'می' || chr(8204) || 'خواهم ❤️ 2'),
        (4, 'the start of a long note' || repeat(', and so on', 40) || ' y')) t(id, note)
      """
    And the key "id"
    Then the rows match

  Scenario: ratings
    Given the source query:
      """
      select 4 + n % 6 as rating from range(60) t(n)
      """
    And the target query:
      """
      select if(n % 6 = 0, 7, 4 + n % 6) as rating from range(60) t(n)
      """
    Then the distribution of "rating" matches

  @finance
  Scenario: amounts
    Given the source query:
      """
      select (n * n / 1000)::decimal(9, 2) as amount from range(1000) t(n)
      """
    And the target query:
      """
      select (n * n / 850)::decimal(9, 2) as amount from range(1000) t(n)
      """
    Then the distribution of "amount" matches

  Scenario: broken
    Given the source file "absent.csv"
    Then the source has 1 row

  Scenario: stock & co
    Given the source query:
      """
      select n as id, 'item' as name, 1 as margin from range(3) t(n)
      """
    And the target query:
      """
      select n as id, 'ITEM' as name, 2 as margin from range(3) t(n)
      """
    And the key "id"
    And the column "margin" is ignored until "2999-01-01" because "not ported"
    And the values are compared:
      | column | rule          |
      | name   | ignoring case |
    Then the rows match
