package main

import (
	"fmt"
	"time"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"github.com/parity/parity/internal/featureset"
	"github.com/parity/parity/internal/runner"
	"github.com/parity/parity/internal/value"
	"github.com/parity/parity/steps"
)

func lintCommand() *cobra.Command {
	var options runner.Options
	return &cobra.Command{
		Use:               "lint [PATH...]",
		Short:             "Check feature files without connecting to anything",
		Example:           "  parity lint features",
		ValidArgsFunction: featureFiles,
		RunE: func(command *cobra.Command, paths []string) error {
			options.Paths = paths
			files, err := featureset.Load(options.Features(), time.Now())
			if err != nil {
				return err
			}
			// A fault in a background or an outline is one fault, however many scenarios meet it.
			faults, scenarios := map[string]bool{}, 0
			report := func(file string, err error) {
				if err == nil {
					return
				}
				refusal := runner.Refusal(file, err)
				if line := value.Visible(refusal.Place(refusal.MessageLine) + ": " + refusal.Message); !faults[line] {
					faults[line] = true
					fmt.Fprintln(command.OutOrStdout(), line)
				}
			}
			for _, file := range files {
				report(file.Path, file.Err)
				for _, scenario := range file.Selected {
					scenarios++
					report(file.Path, scenario.Err)
				}
			}
			fmt.Fprintf(command.OutOrStdout(), "%s in %s: %s\n", english.Plural(scenarios, "scenario", ""),
				english.Plural(len(files), "feature", ""), english.Plural(len(faults), "fault", ""))
			if len(faults) > 0 {
				return couldNotCheck
			}
			return nil
		},
	}
}

func stepsCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "steps",
		Short:   "List every sentence that a feature can use",
		Example: "  parity steps | grep -i distribution",
		Args:    cobra.NoArgs,
		Run:     func(command *cobra.Command, _ []string) { fmt.Fprint(command.OutOrStdout(), steps.Reference()) },
	}
}
