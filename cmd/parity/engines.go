package main

import (
	_ "github.com/parity/parity/warehouses/abfss"
	_ "github.com/parity/parity/warehouses/athena"
	_ "github.com/parity/parity/warehouses/bigquery"
	_ "github.com/parity/parity/warehouses/databricks"
	_ "github.com/parity/parity/warehouses/duckdb"
	_ "github.com/parity/parity/warehouses/file"
	_ "github.com/parity/parity/warehouses/glue"
	_ "github.com/parity/parity/warehouses/gs"
	_ "github.com/parity/parity/warehouses/hive"
	_ "github.com/parity/parity/warehouses/iceberg"
	_ "github.com/parity/parity/warehouses/mysql"
	_ "github.com/parity/parity/warehouses/postgres"
	_ "github.com/parity/parity/warehouses/redshift"
	_ "github.com/parity/parity/warehouses/s3"
	_ "github.com/parity/parity/warehouses/snowflake"
	_ "github.com/parity/parity/warehouses/spark"
	_ "github.com/parity/parity/warehouses/sqlserver"
	_ "github.com/parity/parity/warehouses/trino"
)
