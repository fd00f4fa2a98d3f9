package runner_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/cucumber/godog"

	"github.com/parity/parity/internal/report"
	"github.com/parity/parity/internal/runner"
	"github.com/parity/parity/internal/testkit/faultproxy"
	"github.com/parity/parity/internal/testkit/suitetest"
)

// outcomeOf runs the steps as one scenario, and gives its status, then those of its checks.
func outcomeOf(t *testing.T, options runner.Options, steps string) (outcome, text string) {
	t.Helper()
	options.FS = fstest.MapFS{"a.feature": {Data: []byte("Feature: f\nScenario: s\n" + steps)}}
	run, err := runner.Run(t.Context(), nil, options)
	if err != nil || len(run.Scenarios) != 1 {
		t.Fatalf("%v, and the scenarios %+v", err, run.Scenarios)
	}
	outcome = string(run.Status) + ":"
	for _, check := range run.Scenarios[0].Checks {
		outcome += " " + string(check.Status)
	}
	return outcome, report.Text{Verbose: true}.Scenario(run.Scenarios[0])
}

func TestATeamsOwnStepsNeverPassUnseen(t *testing.T) {
	options := runner.Options{Steps: []func(*godog.ScenarioContext){func(scenario *godog.ScenarioContext) {
		scenario.Step(`^ours holds$`, func() {})
		scenario.Step(`^ours fails$`, func() error { return errors.New("it failed") })
		scenario.Step(`^ours panics$`, func() { panic("it panicked") })
		scenario.Step(`^ours asserts$`, func(ctx context.Context) { godog.T(ctx).Fatal("it asserted") })
		scenario.Step(`^ours is pending$`, func() error { return godog.ErrPending })
		scenario.Step(`^ours skips$`, func() error { return godog.ErrSkip })
	}}}
	for steps, want := range map[string]string{
		"Then ours holds\nAnd the source has 1 row":       "passed: passed passed",
		"Then the source has 2 rows\nAnd ours holds":      "failed: failed passed",
		"Then ours fails\nAnd the source has 1 row":       "failed: failed passed",
		"Then ours fails\nAnd ours holds":                 "error: failed error",
		"Then ours panics":                                "failed: failed",
		"Then ours asserts":                               "failed: failed",
		"Then ours is pending\nAnd the source has 1 row":  "error: error error",
		"Then ours skips\nAnd the source has 1 row":       "error: error error",
		"Then the source has 1 row\nAnd ours is misspelt": "error: passed error",
		"And ours fails\nThen the source has 1 row":       "error: error",
		"And ours skips\nThen the source has 2 rows":      "error: error",
	} {
		if got, text := outcomeOf(t, options, "Given the source rows:\n|id|\n|1|\n"+steps); got != want {
			t.Errorf("%q: got %q, want %q\n%s", steps, got, want, text)
		}
	}
}

func TestAFileReplacedDuringTheRunGivesNoVerdict(t *testing.T) {
	path := filepath.Join(t.TempDir(), "orders.csv")
	replace := func(id string) error {
		return errors.Join(os.WriteFile(path+".new", []byte("id\n"+id+"\n"), 0o600), os.Rename(path+".new", path))
	}
	if err := replace("1"); err != nil {
		t.Fatal(err)
	}
	options := runner.Options{Steps: []func(*godog.ScenarioContext){func(s *godog.ScenarioContext) { s.Step(`^a job writes (\d)$`, replace) }}}
	got, text := outcomeOf(t, options, fmt.Sprintf(`Given the source file "%s"
		Then the source has 1 row
		And a job writes 2
		And no source row has "id = 1"`, path))
	if got != "error: passed passed error" || !strings.Contains(text, "changed") {
		t.Errorf("got %q\n%s", got, text)
	}
}

func TestACutConnectionIsRetriedAFewTimes(t *testing.T) {
	database := suitetest.NewDatabase(t)
	database.Ask("CREATE TABLE orders AS SELECT generate_series(1, 5000) AS id")
	for cuts, want := range map[int]string{1: "passed: passed", 0: "error: error"} { // 0 is every time
		proxy := faultproxy.Start(t, database.URL.Host, faultproxy.Fault{Request: "GROUP BY", After: 2000, Times: cuts})
		address := *database.URL
		address.Host = proxy.Address
		got, text := outcomeOf(t, runner.Options{URLs: map[string]string{"source": address.String()}}, `Given the source table "orders"
			And the target query:
			"""
			from range(1, 5001) t(id)
			"""
			Then the rows match`)
		if got != want || proxy.Struck() == 0 || proxy.Struck() > 3 || cuts == 1 && !strings.Contains(text, "all 5,000 rows match") {
			t.Errorf("after %d cuts: got %q, want %q\n%s", proxy.Struck(), got, want, text)
		}
	}
}

func BenchmarkSmallScenarios(b *testing.B) {
	const scenario = `
	Scenario: orders
		Given the source file "../../features/shop/legacy/orders.csv"
		And the target file "../../features/shop/legacy/orders.csv"
		And the key "id"
		Then the row counts match
		And the rows match`
	for _, count := range []int{1, many} {
		features := fstest.MapFS{"a.feature": {Data: []byte("Feature: small" + strings.Repeat(scenario, count))}}
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			for b.Loop() {
				if run, err := runner.Run(b.Context(), nil, runner.Options{FS: features}); err != nil || run.ExitStatus() != 0 {
					b.Fatal(err, report.Text{}.Closing(run))
				}
			}
		})
	}
}
