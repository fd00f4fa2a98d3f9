// Command parity runs feature files without Go, with every engine linked in.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime/debug"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/parity/parity/internal/value"
)

// exitStatus ends the command with a status, its reasons having been printed.
type exitStatus int

func (s exitStatus) Error() string { return fmt.Sprint("exit status ", int(s)) }

const couldNotCheck exitStatus = 2

// version is set by make dist.
var version string

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second interrupt ends the process at once
	os.Exit(execute(ctx, os.Args[1:], os.Stdout, os.Stderr))
}

func execute(ctx context.Context, arguments []string, stdout, stderr io.Writer) int {
	if info, ok := debug.ReadBuildInfo(); ok && version == "" {
		version = info.Main.Version
	}
	root := &cobra.Command{
		Use:   "parity",
		Short: "Prove that a migrated warehouse table matches its source",
		Long: `Parity proves that a migrated warehouse table matches its source.

Exit status: 0 all held, 1 an expectation failed, 2 something could not be checked.`,
		Example: `  parity diff old.csv new.parquet --key id
  parity init --source postgres://reader@legacy/shop --target duckdb:shop.duckdb
  parity run --html report.html`,
		Version: version, SilenceUsage: true, SilenceErrors: true,
	}
	root.AddCommand(runCommand(), diffCommand(), initCommand(), lintCommand(), stepsCommand(), planCommand(), doctorCommand(), statusCommand())
	root.SetArgs(arguments)
	root.SetOut(stdout)
	root.SetErr(stderr)
	err := root.ExecuteContext(ctx)
	if status, ok := errors.AsType[exitStatus](err); ok || err == nil {
		return int(status)
	}
	for line := range strings.SplitSeq("parity: "+err.Error(), "\n") {
		fmt.Fprintln(stderr, value.Visible(strings.ReplaceAll(line, "\t", "  ")))
	}
	return int(couldNotCheck)
}
