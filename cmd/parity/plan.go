package main

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/parity/parity/internal/findings"
	"github.com/parity/parity/internal/report"
	"github.com/parity/parity/internal/runner"
	"github.com/parity/parity/internal/value"
)

func planCommand() *cobra.Command {
	options := runner.Options{DryRun: true}
	command := &cobra.Command{
		Use:               "plan [PATH...]",
		Short:             "Print the SQL that a run would start with, and the engines' estimates",
		Long:              "Print the SQL that a run would start with, and the engines' estimates. No warehouse reads a row; files are read to learn their columns.",
		Example:           "  parity plan\n  parity plan features/orders.feature --tags @large",
		ValidArgsFunction: featureFiles,
		RunE: func(command *cobra.Command, paths []string) error {
			options.Paths = paths
			result, err := runner.Run(command.Context(), nil, options)
			for _, scenario := range result.Scenarios {
				fmt.Fprintln(command.OutOrStdout(), planOf(scenario))
			}
			if err == nil && result.Status == findings.Errored {
				return couldNotCheck
			}
			return err
		},
	}
	options.SelectionFlags(command.Flags())
	return command
}

func planOf(scenario report.Scenario) string {
	if scenario.Status == findings.Errored {
		return report.Text{}.Scenario(scenario)
	}
	text := "-- " + value.Visible(scenario.Name+"  "+scenario.Place(scenario.Line))
	if len(scenario.Statements) == 0 {
		text += "\n-- no query: the catalog answers these steps"
	}
	if scenario.Stages != nil {
		text += "\n-- first stage: " + strings.Join(scenario.Stages, ", then ")
	}
	for _, statement := range scenario.Statements {
		text += fmt.Sprintf("\n-- %s; estimate: %s\n%s;", statement.Side, value.Visible(cmp.Or(statement.Estimate, "this engine gives none")), statement.SQL)
	}
	return report.Lines(text)
}
