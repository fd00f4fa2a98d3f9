package parity_test

import (
	"errors"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/cucumber/godog"

	"github.com/parity/parity"
)

func TestRunTakesATeamsSteps(t *testing.T) {
	feature := strings.Replace(bestCustomerFeature, "| 3      |", "| 31     |", 1)
	ran := false
	parity.Run(t, parity.FS(fstest.MapFS{"orders.feature": {Data: []byte(feature + "And the team is told")}}), parity.Steps(teamSteps),
		parity.Steps(func(scenario *godog.ScenarioContext) { scenario.Then(`^the team is told$`, func() { ran = true }) }))
	if !ran {
		t.Error("the team's steps did not run")
	}
}

func TestLibraryInAnotherSuite(t *testing.T) {
	library, err := parity.NewLibrary(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	defer library.Close()
	const sides = "Given the source rows:\n| a |\n| 1 |\nAnd the target rows:\n| a |\n| 2 |\n"
	for _, c := range []struct{ name, steps, failure string }{
		{"a scenario with none of its steps", "Given all is well", ""},
		{"a check that holds", sides + "Then the row counts match\nAnd all is well", ""},
		{"a check that fails last", sides + "Then the rows match", "1 missing, 1 extra"},
		{"a check that fails before the team's step", sides + "Then the rows match\nAnd all is well", "1 missing, 1 extra"},
		{"a check after the team's step has failed", sides + "Then nothing is well\nAnd the rows match", "1 missing, 1 extra"},
		{"a misspelt check", sides + "Then the row counts match\nAnd the rows macth", "1 undefined"},
		{"a side that the scenario lacks", `Given the source rows:` + "\n| customer | amount |\n| Ana | 1 |\nThen the best customer is the same", "this step needs a target"},
		{"a side outside Parity's scenarios", "Then the best customer is the same", "not that of a step in a Parity scenario"},
	} {
		t.Run(c.name, func(t *testing.T) {
			var output strings.Builder
			status := godog.TestSuite{
				ScenarioInitializer: func(scenario *godog.ScenarioContext) {
					library.Register(scenario)
					teamSteps(scenario)
					scenario.Step(`^all is well$`, func() {})
					scenario.Step(`^nothing is well$`, func() error { return errors.New("indeed") })
				},
				Options: &godog.Options{Strict: true, Format: "progress", Output: &output,
					FeatureContents: []godog.Feature{{Name: "a.feature", Contents: []byte("Feature: f\nScenario: s\n" + c.steps)}}},
			}.Run()
			if (status == 0) != (c.failure == "") || !strings.Contains(output.String(), c.failure) {
				t.Errorf("status %d, want %q in:\n%s", status, c.failure, &output)
			}
		})
	}
}
