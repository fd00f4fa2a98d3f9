// Command parity runs feature files without Go, with every engine linked in.
package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/parity/parity/internal/connect"
	"github.com/parity/parity/internal/interrupt"
	"github.com/parity/parity/internal/report"
	"github.com/parity/parity/internal/runner"
)

// exitStatus ends the command with a status, its reasons having been printed.
type exitStatus int

func (s exitStatus) Error() string { return fmt.Sprint("exit status ", int(s)) }

const couldNotCheck exitStatus = 2

// version is set by make dist.
var version string

func main() {
	ctx, _ := interrupt.Context(context.Background())
	os.Exit(execute(ctx))
}

func rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "parity",
		Short: "Prove that a migrated warehouse table matches its source",
		Long: `Parity proves that a migrated warehouse table matches its source.

Exit status: 0 all held, 1 an expectation failed, 2 something could not be checked.`,
		Example: `  parity diff old.csv new.parquet --key id
  parity init --source postgres://reader@legacy/shop --target duckdb:shop.duckdb
  parity run --html report.html`,
		Version: cmp.Or(version, runner.Version()), SilenceUsage: true, SilenceErrors: true, PersistentPreRunE: refuseSecrets,
	}
	root.AddCommand(runCommand(), diffCommand(), initCommand(), lintCommand(), stepsCommand(), planCommand(), doctorCommand(), statusCommand())
	root.SetFlagErrorFunc(func(command *cobra.Command, err error) error {
		return fmt.Errorf("%w; see %s --help", err, command.CommandPath())
	})
	return root
}

// execute runs the command line, and gives the exit status.
func execute(ctx context.Context) int {
	command, err := rootCommand().ExecuteContextC(ctx)
	if status, ok := errors.AsType[exitStatus](err); ok || err == nil {
		return int(status)
	}
	if command.Flags().Lookup("differences") != nil { // a run that was refused before it began
		runner.Options{}.ClearOutputs(os.Args[1:])
	}
	return int(complain(err))
}

// complain prints an error that ends the command.
func complain(err error) exitStatus {
	fmt.Fprint(os.Stderr, report.Lines("parity: "+connect.WithoutSecrets(strings.TrimSpace(err.Error()), os.Args...)))
	return couldNotCheck
}

// refuseSecrets keeps a URL given in place of a path or a name out of the reports, which repeat those.
func refuseSecrets(_ *cobra.Command, arguments []string) error {
	for _, argument := range arguments {
		if connect.WithoutSecrets(argument, argument) != argument {
			return fmt.Errorf("%s holds a secret; give a warehouse's URL in parity.yaml or in PARITY_<NAME>, and use its name here", argument)
		}
	}
	return nil
}
