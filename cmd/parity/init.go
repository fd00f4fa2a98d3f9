package main

import (
	"github.com/spf13/cobra"

	"github.com/parity/parity/internal/runner"
	"github.com/parity/parity/internal/scaffold"
)

func initCommand() *cobra.Command {
	var options runner.Options
	var source, target string
	command := &cobra.Command{
		Use:   "init [DIR]",
		Short: "Write a suite that runs, with one feature per table found on both sides",
		Long: `Write a suite that runs: settings without secrets, a Go test file, and one feature per
table found on both sides. The warehouses come from the flags, from PARITY_SOURCE and
PARITY_TARGET, or from a parity.yaml that is already there. No file is overwritten.`,
		Example: "  parity init checks --source postgres://reader@legacy/shop --target duckdb:shop.duckdb",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(command *cobra.Command, dirs []string) error {
			options.URLs = map[string]string{"source": source, "target": target}
			return scaffold.Write(command.Context(), append(dirs, ".")[0], options, command.OutOrStdout())
		},
	}
	command.Flags().StringVar(&source, "source", "", "the `URL` of the warehouse being left")
	command.Flags().StringVar(&target, "target", "", "the `URL` of the warehouse being moved to")
	return command
}
