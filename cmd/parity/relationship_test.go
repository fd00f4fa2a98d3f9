package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/parity/parity/internal/testkit/featuretest"
	"github.com/parity/parity/warehouses"
)

const relationships = `Feature: relationships
	Background:
		Given the target table "orders"
		And the source tables "*" are named "stg_*" in the target
		And names are matched ignoring underscores
	Scenario: one column
		# expect: failed says=3_of_the_target's_6_rows says=2_distinct_values says=9_(2_rows)
		Then every target "customer_id" is in the "id" of the table "stg_customers"
		# expect: failed says=3_of_the
		And every target "CustomerId" is in the "Id" of the table "Customers"
		# expect: failed says=1_of_the
		And every target "region" is in the "region" of the table "customers"
		# expect: failed says=3_of_the
		And every target "customer_id" is in the "code" of the table "customers"
		# expect: error says=no_table
		And every target "customer_id" is in the "id" of the table "absent"
		# expect: error says=no_column
		And every target "customer_id" is in the "idd" of the table "customers"
		# expect: error says=as_many_columns
		And every target "customer_id" is in the "id, region" of the table "customers"
	Scenario: several columns
		Given only rows where "customer_id < 8 or customer_id is null"
		And the column "region" is masked
		# expect: passed says=none_of_3_rows
		Then every target "customer_id" is in the "id" of the table "customers"
		# expect: failed says=1_of_the never=north
		And every target "region, customer_id" is in the "region, id" of the table "customers"
	Scenario: no rows
		Given only rows where "customer_id < 0"
		# expect: failed says=proves_nothing
		Then every target "customer_id" is in the "id" of the table "customers"`

func TestRelationships(t *testing.T) {
	for name, start := range map[string]func(*testing.T) target{"PostgreSQL": postgresTarget, "DuckDB": duckDBTarget, "the Snowflake stand-in": snowflakeTarget} {
		t.Run(name, func(t *testing.T) {
			loaded := start(t)
			loaded.load(`CREATE TABLE stg_customers (id bigint, region text, code text); CREATE TABLE orders (customer_id integer, region text);
				INSERT INTO stg_customers VALUES (1, 'north', '1'), (1, 'north', '1'), (2, 'south', '2'), (NULL, NULL, '09');
				INSERT INTO orders VALUES (1, 'north'), (2, 'north'), (NULL, 'south'), (8, NULL), (9, 'south'), (9, 'south ')`)
			featuretest.Run(t, relationships, map[string]warehouses.Config{"target": {URL: loaded.url}})
		})
	}
	t.Run("files", func(t *testing.T) {
		dir := t.TempDir()
		for name, text := range map[string]string{
			"stg_customers.csv": "id,region,code\n1,north,1\n1,north,1\n2,south,2\n,,09\n",
			"orders.csv":        "customer_id,region\n1,north\n2,north\n,south\n8,\n9,south\n9,South\n",
		} {
			if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		featuretest.Run(t, relationships, map[string]warehouses.Config{"target": {URL: "file:" + dir}})
	})
}
