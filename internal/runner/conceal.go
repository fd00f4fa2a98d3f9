package runner

import (
	"slices"

	"github.com/parity/parity/internal/report"
	"github.com/parity/parity/internal/settings"
)

// concealVariables shows each ${NAME} by its name, in all of a result that
// repeats the feature's words. The cells of tables stay as they are.
func concealVariables(result *report.Scenario, variables *settings.Variables) {
	all := func(texts []string) []string {
		texts = slices.Clone(texts)
		for i, text := range texts {
			texts[i] = variables.Conceal(text)
		}
		return texts
	}
	result.Message = variables.Conceal(result.Message)
	result.InForce, result.Waivers, result.NotCompared = all(result.InForce), all(result.Waivers), all(result.NotCompared)
	for i := range result.Statements {
		statement := &result.Statements[i]
		statement.SQL, statement.Estimate = variables.Conceal(statement.SQL), variables.Conceal(statement.Estimate)
	}
	for i := range result.Checks {
		check := &result.Checks[i]
		check.Message, check.Notes = variables.Conceal(check.Message), all(check.Notes)
	}
}
