@glue
Feature: A Glue job moved hospital payments from S3 to Snowflake

  The source is CSV on S3, which a crawler catalogued, with a folder for each
  year. The job cast the provider's id to a number, renamed the columns and
  nested the address. A few ids are not numbers, and the cast lost those rows
  without a word.

  On real accounts, parity.yaml would say:

    warehouses:
      source: glue://payments?region=us-east-1
      target: snowflake://me:${SNOWFLAKE_PASSWORD}@account/DB/PUBLIC?warehouse=VALIDATION

  Each "expect" comment is what this example's test requires of the next step.

  Background:
    Given the source table "medicare"
    And the target table "payments"
    And the columns are mapped:
      | source          | target         |
      | provider id     | provider_id    |
      | provider street | address.street |
      | provider city   | address.city   |
      | total charges   | charges        |
      | year            | fiscal_year    |
    And the source column "total charges" is computed as "replace("total charges", '$', '')"
    And the key "provider id, year"

  Scenario: Every bad record is named
    # expect: failed
    Then the row counts match by "year"
    # expect: failed source=600 target=597 missing=3 extra=0 changed=2 columns=provider_city:1,total_charges:1 says=ID:10006 says=ID:10120 says=n/a
    And the rows match

  Scenario: The year with no bad record is proved equal
    Given only rows where "year" is between "2013" and "2013"
    # expect: passed source=200 target=200
    Then the rows match
    # expect: passed
    And the key is unique
