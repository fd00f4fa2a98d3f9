package duckdb

import (
	"fmt"
	"strings"
)

// A Parquet footer's minimum and maximum leave NaN out. Unless a reader is given
// this option, DuckDB answers filters, joins and MAX from them, and loses those rows.
const keepNaN = "can_have_nan = true"

// readersSchema is on every session's search path, so its macros hide DuckDB's functions of the same names.
const readersSchema = "memory.parity_readers"

// createParquetReaders writes macros for the reads that no query spells out:
// those of a stored view, and FROM 'orders.parquet'. They pass on options that
// are written as name = value.
func createParquetReaders() string {
	const mostOptions = 6
	var overloads []string
	for parameters := "path"; len(overloads) <= mostOptions; parameters += fmt.Sprintf(", option%d", len(overloads)) {
		overloads = append(overloads, fmt.Sprintf("(%s) AS TABLE (FROM system.main.read_parquet(%[1]s, %s))", parameters, keepNaN))
	}
	return fmt.Sprintf("CREATE SCHEMA %s; CREATE MACRO %[1]s.read_parquet%[2]s; CREATE MACRO %[1]s.parquet_scan%[2]s",
		readersSchema, strings.Join(overloads, ", "))
}
