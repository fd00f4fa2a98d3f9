package hiveql

import "testing"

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

func TestParseTypeReadsUnquotedFieldNames(t *testing.T) {
	const want = `struct("unit price" decimal(10,2), "a` + "`" + `b" map(text, date[]))`
	if got := ParseType("struct<unit price:decimal(10,2),a`b:map<string,array<date>>>", nil).String(); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
