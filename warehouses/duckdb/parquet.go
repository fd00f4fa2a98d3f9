package duckdb

import (
	"fmt"
	"strings"

	"github.com/parity/parity/warehouses"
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

// keepingNaN adds the option to a user's calls of the Parquet reader. They then
// go around the macros, which lack virtual columns such as filename.
func keepingNaN(tokens []warehouses.Token) {
	for i, token := range tokens {
		if token.Word != "READ_PARQUET" && token.Word != "PARQUET_SCAN" || i+1 == len(tokens) || tokens[i+1].Word != "(" {
			continue
		}
		if i == 0 || tokens[i-1].Word != "." {
			tokens[i].Text = "system.main." + token.Text
		}
		addOption(tokens[i+1:])
	}
}

// addOption amends the list of arguments that the first token opens, unless it has the option.
func addOption(tokens []warehouses.Token) {
	depth := 0
	for i, token := range tokens {
		switch token.Word {
		case "CAN_HAVE_NAN":
			return
		case "(":
			depth++
		case ")":
			depth--
		}
		if depth > 0 {
			continue
		}
		separator := ", "
		if tokens[i-1].Word == "," {
			separator = ""
		}
		tokens[i].Text = separator + keepNaN + token.Text
		return
	}
}
