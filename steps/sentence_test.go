package steps_test

import (
	"fmt"
	"math"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/shopspring/decimal"

	"github.com/parity/parity/assertions"
	"github.com/parity/parity/internal/value"
	"github.com/parity/parity/steps"
	"github.com/parity/parity/warehouses"
)

// scenario reads steps, the first of which is at line 3.
func scenario(t *testing.T, text string) *steps.Scenario {
	t.Helper()
	scenarios, err := read("Feature: f\nScenario: s\n" + text)
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	return scenarios[0]
}

func given(t *testing.T, text string) *steps.Scenario {
	t.Helper()
	return scenario(t, "Given "+text+"\nThen the rows match")
}

func amount(number string, unit assertions.Unit) assertions.Tolerance {
	number, percent := strings.CutSuffix(number, "%")
	return assertions.Tolerance{Tolerance: value.Tolerance{Amount: decimal.RequireFromString(number), Percent: percent}, Unit: unit}
}

func TestExpectations(t *testing.T) {
	const target = value.Target
	for text, want := range map[string]assertions.Check{
		`the row count matches within 1 row for each "a, b"`:          assertions.RowCountsMatch{Within: amount("1", assertions.Rows), By: "a, b"},
		`the rows match except for at most 0.01% of rows`:             assertions.RowsMatch{Except: amount("0.01%", "")},
		`the rows match, except for at most 1,000 rows`:               assertions.RowsMatch{Except: amount("1000", assertions.Rows)},
		`every source row is in the target except for at most 2 rows`: assertions.RowsMatch{TargetMayBeAhead: true, Except: amount("2", assertions.Rows)},
		`the distribution of "status" matches within 1 percent`:       assertions.DistributionsMatch{Columns: "status", Within: amount("1%", "")},
		`the newest "at" in the target is at most 1.5 days old`:       assertions.IsFresh{Side: target, Column: "at", Age: 36 * time.Hour},
		`no target row has ""net pay" < 0 and "gross pay" > 0"`:       assertions.NoRowHas{Side: target, Condition: `"net pay" < 0 and "gross pay" > 0`},
		`no target row has "note = 'a" or "b'"`:                       assertions.NoRowHas{Side: target, Condition: `note = 'a" or "b'`},
		`no target row has "t."a" is null or t."b" is null"`:          assertions.NoRowHas{Side: target, Condition: `t."a" is null or t."b" is null`},
		`no target row has "a*"b" is null or -"c" > 0"`:               assertions.NoRowHas{Side: target, Condition: `a*"b" is null or -"c" > 0`},
		`the source profile matches the snapshot "saved/a.txt"`:       assertions.SnapshotMatches{Path: filepath.Join("suite", "saved", "a.txt")},

		`the schemas match exactly`:           assertions.SchemasMatch{Strictness: assertions.Exactly},
		`the target has no rows`:              assertions.HasRows{Side: target},
		`the target has 3 rows`:               assertions.HasRows{Side: target, Least: 3, Most: 3},
		`the source has at least 1 row`:       assertions.HasRows{Least: 1, Most: math.MaxInt64},
		`the source has at most 1,500 rows`:   assertions.HasRows{Most: 1500},
		`the source has between 2 and 5 rows`: assertions.HasRows{Least: 2, Most: 5},

		`the Mean of "a" matches within 2 minutes by "b"`: assertions.StatisticsMatch{By: "b",
			Measures: []assertions.Measure{{Columns: "a", Statistic: "average", Within: amount("120", assertions.Seconds)}}},
		"the column statistics match:\n| Statistic | column |\n| sum, 99.9th percentile | a |": assertions.StatisticsMatch{
			Measures: []assertions.Measure{{Columns: "a", Statistic: "sum"}, {Columns: "a", Statistic: "99.9th percentile"}}},
	} {
		if difference := cmp.Diff(want, scenario(t, "Then "+text).Steps[0].Check); difference != "" {
			t.Errorf("%s:\n%s", text, difference)
		}
	}
}

func TestWindows(t *testing.T) {
	for text, want := range map[string]string{
		`is between "2013-02-01" and "2023-02-28"`:                "2013-02-01 to 2023-03-01, open true",
		`is between "2023-02-28" and "2023-02-28 12:00:00+02:00"`: "2023-02-28 to 2023-02-28 10:00:00, open false",
		`is between "20230101" and "20230131"`:                    "20230101 to 20230131, open false",
		`is in the last 3 whole days`:                             "2027-03-07 to 2027-03-10, open true",
		`is in the last whole day`:                                "2027-03-09 to 2027-03-10, open true",
		`is older than 2 hours`:                                   "NULL to 2027-03-10 13:30:00, open true",
	} {
		window := given(t, `only rows where "at" `+text).Comparison.Windows[0]
		if got := fmt.Sprintf("%s to %s, open %t", window.From, window.To, window.Open); got != want {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
}

func TestAWaiverKeepsItsDate(t *testing.T) {
	want := assertions.Waiver{Until: time.Date(2027, 4, 1, 0, 0, 0, 0, time.UTC), Reason: `the "new" job's late`}
	for _, clause := range []string{`until "2027-04-01" because "the "new" job's late"`, `because "the "new" job's late", until "2027-04-01"`} {
		if got := given(t, `the column "a" is ignored `+clause).Comparison.Ignored[0].Waiver; !cmp.Equal(got, want) {
			t.Errorf("%s: got %+v", clause, got)
		}
	}
}

func TestVariablesAreExpandedOnlyInQuotes(t *testing.T) {
	t.Setenv("SCHEMA", "sales")
	s := given(t, "the source table \"${SCHEMA}.orders\"\nAnd the target query:\n\"\"\"\nselect '${SCHEMA}'\n\"\"\"")
	if table, query := s.Inputs[value.Source].Text, s.Inputs[value.Target].Text; table != "sales.orders" || query != "select '${SCHEMA}'" {
		t.Errorf("got %q and %q", table, query)
	}
}

func TestDescribingAFile(t *testing.T) {
	got := given(t, `the target file "a.txt"
		And the target file is separated by "\t"
		And the target file has no header and the columns "id, `+"`full name`"+`"
		And the target file has the month before the day
		And the target file has decimal commas
		And the target file has the day before the month`).Inputs
	want := [2]steps.Input{value.Target: {Line: 3, Kind: steps.File, Text: "a.txt", Written: "a.txt",
		Format: warehouses.FileFormat{Separator: "\t", Columns: []string{"id", "full name"}}, Spelling: warehouses.Spelling{DayFirst: true, DecimalComma: true}}}
	if difference := cmp.Diff(want, got); difference != "" {
		t.Error(difference)
	}
}

func TestFaultsInASentence(t *testing.T) {
	for _, c := range []struct{ text, want string }{
		{`the rows macth`, "the nearest is `the rows match`"},
		{`the rows match within 1%`, "say `the rows match except for at most"},
		{`the target tabel "a"`, "the nearest is `the target table \"orders\"`"},
		{`the column "a" is ignored because "it's late" till "2027-03-01"`, "there is no step"},
		{`only rows where "a" is within "1" and "2"`, "the nearest is `only rows where \"created_at\" is between"},
		{`only rows where "a = 'x'" and "b = 'y'"`, "there is no step"},
		{`"NA" and "-" means null`, "there is no step"},
		{`the key "a", "b"`, "the nearest is `the key"},
		{`the key " "`, "nothing stands between the quotes"},
		{`the table "${NEVER_SET}"`, "NEVER_SET is not set"},
		{`the avrage of "a" matches`, `no statistic "avrage"; the nearest is "average"`},
		{`the row counts match within 2 seconds`, "does not suit this step"},
		{`the sum of "a" matches within 0,5`, `"0,5" is not an amount`},
		{`the target has between 5 rows`, "a range is written"},
		{`the target has between 5 and 1 rows`, "a range is written"},
		{`the target has 99999999999999999999 rows`, "too large"},
		{`only rows where "a" is older than 5`, "not a length of time"},
		{`only rows where "a" is older than 999999 weeks`, "not a length of time"},
		{`only rows where "a" is between "2024-02-01" and "2024-01-01"`, "ends before it starts"},
		{`only rows where "a" is between "2024-02-01" and "2024-01-31"`, "ends before it starts"},
		{`the column "a" is ignored until "01/02/2027"`, "is not a date such as"},
		{`the source column "a" is read as intger`, `no type "intger"; the nearest is "integer"`},
		{`the source query:`, "takes a doc string below it"},
		{"the columns are mapped:\n| a | b |", "needs the header | source | target |"},
		{"the column statistics match:\n| column | statistic | withn |\n| a | sum | 1 |", "needs the header"},
		{"the values are compared:\n| column | rule |\n| a | |", "row 1 of the table has an empty cell"},
		{"the source snapshot \"a\"\nAnd the source as of \"2027-01-01\"", "needs the source to be a table"},
		{"the table \"a\"\nAnd the target file is separated by \"|\"", "the target is not a file"},
	} {
		wantFault(t, "Feature: f\nScenario: s\nGiven "+c.text+"\nThen the rows match", c.want)
	}
}
