// Package featuretest runs a feature in a test, and holds it against the expectations in its comments.
package featuretest

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/tidwall/gjson"

	"github.com/parity/parity/assertions"
	"github.com/parity/parity/internal/report"
	"github.com/parity/parity/internal/runner"
	"github.com/parity/parity/internal/settings"
	"github.com/parity/parity/warehouses"
)

// Run runs a feature's text against warehouses given by name, and returns
// the report. A side with no warehouse is the embedded engine.
//
// A comment above a Then says what it must find, and the test fails otherwise:
//
//	# expect: failed missing=1 extra=0 changed=2 columns=a:1,b:2 says=word
//
// In columns, says and never, _ stands for a space too.
func Run(t testing.TB, text string, configs map[string]warehouses.Config, changes ...func(*runner.Options)) report.Run {
	t.Helper()
	options := runner.Options{FS: fstest.MapFS{"test.feature": {Data: []byte(text)}}, Warehouses: map[string]settings.Warehouse{}, Outage: time.Second}
	for name, config := range configs {
		options.Warehouses[name] = settings.Warehouse{Config: config, Concurrency: settings.DefaultConcurrency, MaxRows: settings.DefaultMaxRows}
	}
	for _, change := range changes {
		change(&options)
	}
	run, err := runner.Run(t.Context(), nil, options)
	if err != nil {
		t.Fatal(err)
	}
	Expect(t, text, run)
	return run
}

// Tuned changes the thresholds of the comparison.
func Tuned(tuning assertions.Tuning) func(*runner.Options) {
	return func(o *runner.Options) { o.Tuning = tuning }
}

// FetchingAtMost sets max_rows_fetched for every warehouse.
func FetchingAtMost(rows int64) func(*runner.Options) {
	return func(o *runner.Options) {
		for name, warehouse := range o.Warehouses {
			warehouse.MaxRows = rows
			o.Warehouses[name] = warehouse
		}
	}
}

// Expect holds a run of one feature against the feature's "# expect:" comments.
func Expect(t testing.TB, text string, run report.Run) {
	t.Helper()
	for i, line := range strings.Split(text, "\n") {
		expectation, ok := strings.CutPrefix(strings.TrimSpace(line), "# expect:")
		found := false
		for _, scenario := range run.Scenarios {
			for _, check := range scenario.Checks {
				if !ok || check.Line != i+2 {
					continue
				}
				if found = true; !holds(check.Outcome, strings.Fields(expectation)) {
					scenario.Checks = []report.Check{check}
					t.Errorf("line %d: want%s, got\n%s", check.Line, expectation, report.Text{Verbose: true}.Scenario(scenario))
				}
			}
		}
		if ok && !found {
			t.Fatalf("line %d is not in the report: %+v", i+2, run.Scenarios)
		}
	}
}

func holds(finding report.Outcome, expectation []string) bool {
	facts := map[string]string{}
	if rows := finding.Rows; rows != nil {
		var columns []string
		for _, name := range slices.Sorted(maps.Keys(rows.Columns)) {
			columns = append(columns, fmt.Sprintf("%s:%d", strings.ReplaceAll(strings.ToLower(name), " ", "_"), rows.Columns[name]))
		}
		facts = map[string]string{"source": fmt.Sprint(rows.Source), "target": fmt.Sprint(rows.Target), "missing": fmt.Sprint(rows.Missing),
			"extra": fmt.Sprint(rows.Extra), "changed": fmt.Sprint(rows.Changed), "waived": fmt.Sprint(rows.Waived), "columns": strings.Join(columns, ",")}
	}
	encoded, _ := json.Marshal(finding)
	said := strings.ToLower(strings.ReplaceAll(valuesOf(gjson.ParseBytes(encoded)), "_", " "))
	for _, fact := range expectation[1:] {
		name, want, _ := strings.Cut(fact, "=")
		mentioned := strings.Contains(said, strings.ToLower(strings.ReplaceAll(want, "_", " ")))
		if name == "says" && !mentioned || name == "never" && mentioned || name != "says" && name != "never" && facts[name] != want {
			return false
		}
	}
	return string(finding.Status) == expectation[0]
}

// valuesOf gives the values in JSON, one to a line, without the names of members.
func valuesOf(node gjson.Result) (values string) {
	if !node.IsObject() && !node.IsArray() {
		return node.String() + "\n"
	}
	node.ForEach(func(_, member gjson.Result) bool {
		values += valuesOf(member)
		return true
	})
	return values
}
