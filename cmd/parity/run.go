package main

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/parity/parity/internal/findings"
	"github.com/parity/parity/internal/report"
	"github.com/parity/parity/internal/runner"
)

func runCommand() *cobra.Command {
	var options runner.Options
	var verbose bool
	command := &cobra.Command{
		Use:   "run [PATH...]",
		Short: "Run feature files, by default all below the current folder",
		Example: `  parity run
  parity run features/orders.feature --html report.html
  parity run --tags "@daily and not @slow" --history history.jsonl`,
		ValidArgsFunction: featureFiles,
		RunE: func(command *cobra.Command, paths []string) error {
			options.Paths = paths
			return runAndPrint(command, options, verbose)
		},
	}
	options.SelectionFlags(command.Flags())
	options.OutputFlags(command.Flags())
	command.Flags().BoolVarP(&verbose, "verbose", "v", false, "show the checks of passing scenarios too")
	return command
}

// featureFiles has the shell complete an argument with features and folders.
var featureFiles = cobra.FixedCompletions([]string{"feature"}, cobra.ShellCompDirectiveFilterFileExt)

// runAndPrint prints each scenario as it ends.
func runAndPrint(command *cobra.Command, options runner.Options, verbose bool) error {
	out := command.OutOrStdout()
	text := report.Text{Colour: isTerminal(out) && os.Getenv("NO_COLOR") == "", Verbose: verbose}
	progress := startProgress(out)
	spaced := true
	options.Finished = func(scenario report.Scenario, of int) {
		// Blank lines set off all but the brief results.
		result, long := text.Scenario(scenario), verbose || scenario.Status != findings.Passed
		if long && !spaced {
			result = "\n" + result
		}
		if spaced = long; long {
			result += "\n"
		}
		progress.finished(result, of)
	}
	options.Waiting = func(line string) { progress.update(func() { fmt.Fprintln(command.ErrOrStderr(), line) }) }
	result, err := runner.Run(command.Context(), nil, options)
	if progress.stop(); !spaced {
		fmt.Fprintln(out)
	}
	if fmt.Fprint(out, text.Closing(result)); err != nil {
		return complain(err)
	}
	return exitStatus(result.ExitStatus())
}
