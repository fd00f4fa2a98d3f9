// Package parity proves that a migrated warehouse table matches its source.
//
// Analysts write Gherkin feature files, and one test runs them:
//
//	func TestMigration(t *testing.T) { parity.Run(t) }
//
// The embedded engine, which reads files, inline rows and DuckDB databases, is
// always there. A suite imports each other engine that it uses:
//
//	import _ "github.com/parity/parity/warehouses/postgres"
package parity

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/google/shlex"
	"github.com/spf13/pflag"

	"github.com/parity/parity/internal/interrupt"
	"github.com/parity/parity/internal/report"
	"github.com/parity/parity/internal/runner"
	_ "github.com/parity/parity/warehouses/file" // folders of files need no import
)

// Run runs every feature file below the package's folder, with one subtest per
// file and scenario. It fails the test if an expectation fails or cannot be
// checked, and if it finds nothing to run.
//
// PARITY_FLAGS may hold any flags of the command parity run, such as
// "--html report.html", and PARITY_UPDATE=1 writes snapshots.
//
// A run is never answered from Go's test cache. Queries are cancelled shortly
// before the test's deadline, and on Ctrl-C, SIGTERM or SIGHUP, so that reports are written.
func Run(t *testing.T, options ...Option) {
	t.Helper()
	chosen, err := choose(options)
	if err = errors.Join(err, keepOutOfTestCache()); err != nil {
		words, _ := shlex.Split(os.Getenv("PARITY_FLAGS"))
		chosen.ClearOutputs(words)
		t.Fatal(err)
	}
	ctx, stop := interrupt.Context(t.Context())
	defer stop()
	if deadline, ok := t.Deadline(); ok {
		left := time.Until(deadline)
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, left-min(left/4, 30*time.Second),
			errors.New("stopped just before go test's deadline; allow more time with go test -timeout 2h, or none with -timeout 0"))
		defer cancel()
	}
	result, err := runner.Run(ctx, t, chosen)
	if err != nil {
		t.Error(err)
	}
	t.Log("\n" + report.Text{}.Ending(result))
}

func choose(options []Option) (runner.Options, error) {
	chosen := runner.Options{Identify: true, URLs: map[string]string{}, Update: os.Getenv("PARITY_UPDATE") == "1"}
	for _, option := range options {
		option.apply(&chosen)
	}
	flags := pflag.NewFlagSet("PARITY_FLAGS", pflag.ContinueOnError)
	chosen.SelectionFlags(flags)
	chosen.OutputFlags(flags)
	chosen.RerunFlags(flags)
	words, err := shlex.Split(os.Getenv("PARITY_FLAGS"))
	if err = errors.Join(err, flags.Parse(words)); err == nil && flags.NArg() > 0 {
		err = fmt.Errorf("%q is not a flag", strings.Join(flags.Args(), " "))
	}
	if err != nil {
		return chosen, fmt.Errorf("PARITY_FLAGS: %w", err)
	}
	return chosen, nil
}

// keepOutOfTestCache removes the log of the test's inputs, without which go
// test stores no result. That log cannot see warehouses, the clock or the files
// that the embedded engine reads.
func keepOutOfTestCache() error {
	log := flag.Lookup("test.testlogfile")
	if log == nil || log.Value.String() == "" {
		return nil
	}
	if err := os.Remove(log.Value.String()); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("a pass could be answered from Go's test cache next time (%w); run go test with -count=1", err)
	}
	return nil
}
