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
	options.RerunFlags(command.Flags())
	command.Flags().BoolVarP(&verbose, "verbose", "v", false, "show the checks of passing scenarios too")
	return command
}

// featureFiles has the shell complete an argument with features and folders.
var featureFiles = cobra.FixedCompletions([]string{"feature"}, cobra.ShellCompDirectiveFilterFileExt)

// runAndPrint prints each scenario as it ends.
func runAndPrint(command *cobra.Command, options runner.Options, verbose bool) error {
	out := command.OutOrStdout()
	results := resultPrinter{Text: report.Text{Colour: isTerminal(out) && os.Getenv("NO_COLOR") == "", Verbose: verbose}}
	progress := startProgress(out)
	options.Identify, options.Version = true, version
	options.Finished = func(scenario report.Scenario, of int) { progress.finished(results.next(scenario, of), of) }
	options.Waiting = func(line string) { progress.update(func() { fmt.Fprintln(command.ErrOrStderr(), line) }) }
	result, err := runner.Run(command.Context(), nil, options)
	progress.stop()
	fmt.Fprint(out, results.end(), results.Ending(result))
	if err != nil {
		return complain(err)
	}
	return exitStatus(result.ExitStatus())
}

// A long run shows this many scenarios that did not pass, and counts the others at intervals.
const shownFailures, countEvery = 10, 100

// resultPrinter words the scenarios of a run as they end.
type resultPrinter struct {
	report.Text
	done, notPassed, unshown int
	// needsSpace says that the last result was brief, and so has no blank line after it.
	needsSpace bool
}

func (p *resultPrinter) next(scenario report.Scenario, of int) string {
	passed, inLongRun := scenario.Status == findings.Passed, of > report.LongRun && !p.Verbose
	p.done++
	if !passed {
		p.notPassed++
	}
	// One with no name is a fault of a whole file, which no cause repeats.
	if inLongRun && scenario.Name != "" && (passed || p.notPassed > shownFailures) {
		if !passed {
			p.unshown++
		}
		if p.done%countEvery != 0 {
			return ""
		}
		p.needsSpace = true
		return fmt.Sprintf("%d of %d scenarios are done, and %d of them did not pass\n", p.done, of, p.notPassed)
	}
	if passed && !p.Verbose {
		p.needsSpace = true
		return p.Scenario(scenario)
	}
	return p.space() + p.Scenario(scenario) + "\n"
}

func (p *resultPrinter) space() string {
	if !p.needsSpace {
		return ""
	}
	p.needsSpace = false
	return "\n"
}

func (p *resultPrinter) end() string {
	if p.unshown == 0 {
		return p.space()
	}
	return fmt.Sprintf("%s… and %d more that did not pass; -v, --html and --json give them all\n\n", p.space(), p.unshown)
}
