package main

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/parity/parity/assertions"
	"github.com/parity/parity/internal/report"
	"github.com/parity/parity/internal/runner"
	"github.com/parity/parity/warehouses"
)

func doctorCommand() *cobra.Command {
	var options runner.Options
	var thorough bool
	command := &cobra.Command{
		Use:   "doctor [WAREHOUSE...]",
		Short: "Connect to each warehouse, and prove on constants what it can fingerprint",
		Long: `Connect to each warehouse, and prove on constants what it can fingerprint. No table is read.
What is fetched instead costs time, never a wrong verdict.

With --thorough, also compare tables of constants whose differences are known. The report holds no secret.`,
		Example: "  parity doctor\n  parity doctor target --thorough > doctor.txt",
		RunE: func(command *cobra.Command, names []string) error {
			ctx, out := command.Context(), command.OutOrStdout()
			pool, err := runner.NewPool(ctx, options)
			if err != nil {
				return err
			}
			defer pool.Close()
			file, err := pool.Settings(".")
			if err != nil {
				return err
			}
			if len(names) == 0 {
				if names = append(file.Names(), ""); len(names) == 1 {
					fmt.Fprint(out, "No warehouse is named in a parity.yaml, PARITY_SOURCE or PARITY_TARGET.\n\n")
				}
			}
			if thorough {
				fmt.Fprintf(out, "Parity %s\n\n", version)
			}
			var status exitStatus
			for _, name := range names {
				title, lines, sound, err := examine(ctx, pool, name, thorough)
				if err != nil || !sound {
					status = couldNotCheck
				}
				if err != nil {
					fmt.Fprintln(out, report.Lines(title+": "+pool.Scrub(err.Error())))
					continue
				}
				fmt.Fprintln(out, report.Lines(title+": connected"+pool.Scrub(lines)))
			}
			return status
		},
	}
	command.Flags().BoolVar(&thorough, "thorough", false, "also run the conformance suite's comparisons of constants")
	options.ConfigFlag(command.Flags())
	return command
}

// examine runs a warehouse's proof, and words what it finds. The empty name is the embedded engine.
func examine(ctx context.Context, pool *runner.Pool, name string, thorough bool) (title, lines string, sound bool, err error) {
	title, warehouse := "the embedded engine", pool.Embedded()
	if name != "" {
		if warehouse, err = pool.Named(ctx, ".", name); err != nil {
			return name, "", false, err
		}
		title = fmt.Sprintf("%s (%s)", name, warehouse.Scheme())
	}
	link, err := warehouse.Link(ctx, warehouses.Purpose{Label: "parity doctor"})
	if err != nil {
		return title, "", false, err
	}
	defer link.Session.Close()
	abilities, err := assertions.Abilities(ctx, link)
	if err != nil {
		return title, "", false, err
	}
	lines, sound = diagnosis(abilities), !slices.ContainsFunc(abilities, func(a assertions.Ability) bool { return a.Garbled })
	if !thorough || name == "" {
		return title, lines, sound, nil
	}
	connection, err := connectionLines(ctx, link.Session)
	if err != nil {
		return title, "", false, err
	}
	comparisons, conforms, err := conform(ctx, pool, warehouse)
	return title, connection + lines + comparisons, sound && conforms, err
}

// diagnosis lists what is fingerprinted on one line, and gives a line to each kind or rule that is not, or that was answered wrongly.
func diagnosis(abilities []assertions.Ability) string {
	var sound []string
	var others string
	for _, ability := range abilities {
		how := "fingerprinted"
		switch {
		case ability.Garbled:
			how = "cannot be compared"
		case !ability.Fingerprinted:
			how = "fetched"
		case ability.Wrong == "":
			sound = append(sound, ability.Subject)
			continue
		}
		if others += "\n  " + how + ": " + ability.Subject; ability.Wrong != "" {
			others += " (" + ability.Wrong + ")"
		}
	}
	return "\n  fingerprinted: " + cmp.Or(strings.Join(sound, ", "), "nothing") + others
}
