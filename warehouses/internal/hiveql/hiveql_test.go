package hiveql

import (
	"errors"
	"testing"

	"github.com/parity/parity/warehouses"
)

func TestFailureKeepsWhatAnAnalystNeeds(t *testing.T) {
	for message, want := range map[string]string{
		"org.apache.hive.service.cli.HiveSQLException: Error running query: [X_Y] org.apache.spark.sql.AnalysisException: [X_Y] No `a`;\n'Project [a]": "[X_Y] No `a`",
		"Error while compiling statement: FAILED: SemanticException no column a\n\tat org.apache.Driver.run":                                           "SemanticException no column a",
		"Syntax error.\n\n== SQL ==\nSELECT": "Syntax error.",
	} {
		if got := Failure(message).Error(); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestFailuresAreKnownByTheirCodes(t *testing.T) {
	for message, want := range map[string]error{
		"FAILED: SemanticException [Error 10001]: Table not found t":                    warehouses.ErrNoTable,
		"Error running query: [NUMERIC_VALUE_OUT_OF_RANGE.WITH_SUGGESTION] 1 cannot be": warehouses.ErrOverflow,
		"[CAST_INVALID_INPUT] The value '[ARITHMETIC_OVERFLOW] Table not found'":        nil,
	} {
		for _, meaning := range []error{warehouses.ErrNoTable, warehouses.ErrOverflow} {
			if errors.Is(Failure(message), meaning) != errors.Is(want, meaning) {
				t.Errorf("%s: wrong about %q", message, meaning)
			}
		}
	}
}

func TestParseTypeReadsUnquotedFieldNames(t *testing.T) {
	const want = `struct("unit price" decimal(10,2), "a` + "`" + `b" map(text, date[]))`
	if got := ParseType("struct<unit price:decimal(10,2),a`b:map<string,array<date>>>", nil).String(); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
