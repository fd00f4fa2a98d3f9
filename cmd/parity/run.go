package main

import (
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/parity/parity/assertions"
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

func isTerminal(out io.Writer) bool {
	file, ok := out.(*os.File)
	return ok && term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb"
}

// runAndPrint prints each scenario as it ends, above a line of progress on a terminal.
func runAndPrint(command *cobra.Command, options runner.Options, verbose bool) error {
	out := command.OutOrStdout()
	text := report.Text{Colour: isTerminal(out) && os.Getenv("NO_COLOR") == "", Verbose: verbose}
	progress := func(line string) {
		if isTerminal(out) {
			fmt.Fprint(out, "\r\x1b[K"+line)
		}
	}
	finished := 0
	options.Finished = func(scenario report.Scenario, of int) {
		progress("")
		if fmt.Fprint(out, text.Scenario(scenario)); verbose || scenario.Status != assertions.Passed {
			fmt.Fprintln(out)
		}
		finished++
		progress(fmt.Sprintf("checking… %d of %d done", finished, of))
	}
	progress("checking…")
	result, err := runner.Run(command.Context(), nil, options)
	progress("")
	if fmt.Fprintln(out, result.Summary()); err != nil {
		return err
	}
	return exitStatus(result.ExitStatus())
}
