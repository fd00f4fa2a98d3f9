package parity_test

import (
	"slices"
	"testing"
	"testing/fstest"

	"github.com/cucumber/godog"

	"github.com/parity/parity"
)

func TestFailedSkipsATeamsStepsToo(t *testing.T) {
	var ran []string
	run := func(flags, scenarios string) {
		t.Setenv("PARITY_FLAGS", "--parallel 1 "+flags)
		parity.Run(t, parity.FS(fstest.MapFS{"own.feature": {Data: []byte("Feature: own\n" + scenarios)}}), parity.Steps(func(scenario *godog.ScenarioContext) {
			scenario.Then(`^(\w+) is told$`, func(name string) { ran = append(ran, name) })
		}))
	}
	const first, second = "Scenario: first\nThen Ann is told\n", "Scenario: second\nThen Bob is told\n"
	run("", first)
	run("--failed", first+second)
	run("--resume", first+second)
	if want := []string{"Ann", "Bob", "Ann", "Bob"}; !slices.Equal(ran, want) {
		t.Errorf("ran %q, want %q", ran, want)
	}
}
