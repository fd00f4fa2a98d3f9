package main

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/parity/parity/assertions"
	"github.com/parity/parity/internal/report"
	"github.com/parity/parity/internal/runner"
	"github.com/parity/parity/internal/value"
)

func planCommand() *cobra.Command {
	options := runner.Options{DryRun: true}
	command := &cobra.Command{
		Use:     "plan [PATH...]",
		Short:   "Print the SQL that a run would start with, and the engines' estimates",
		Long:    "Print the SQL that a run would start with, and the engines' estimates. No warehouse reads a row; files are read to learn their columns.",
		Example: `  parity plan --tags @large`,
		RunE: func(command *cobra.Command, paths []string) error {
			options.Paths = paths
			result, err := runner.Run(command.Context(), nil, options)
			for _, scenario := range result.Scenarios {
				text := fmt.Sprintf("-- %s  %s\n", scenario.Name, scenario.Place(scenario.Line))
				if scenario.Status == assertions.Errored {
					text = report.Text{}.Scenario(scenario)
				}
				for _, statement := range scenario.Statements {
					text += fmt.Sprintf("-- %s; estimate: %s\n%s;\n", statement.Side, cmp.Or(statement.Estimate, "this engine gives none"), statement.SQL)
				}
				for line := range strings.SplitSeq(text, "\n") {
					fmt.Fprintln(command.OutOrStdout(), value.Visible(line))
				}
			}
			if err == nil && result.Status == assertions.Errored {
				return couldNotCheck
			}
			return err
		},
	}
	options.SelectionFlags(command.Flags())
	return command
}
