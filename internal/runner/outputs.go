package runner

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"

	"github.com/spf13/pflag"

	"github.com/parity/parity/assertions"
	"github.com/parity/parity/internal/checkfiles"
	"github.com/parity/parity/internal/featureset"
	"github.com/parity/parity/internal/history"
	"github.com/parity/parity/internal/profile"
	"github.com/parity/parity/internal/report"
)

// ClearOutputs removes an earlier run's outputs, for a run whose arguments were
// refused. It reads from them what flags it can.
func (o Options) ClearOutputs(arguments []string) {
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.ParseErrorsAllowlist.UnknownFlags = true
	o.OutputFlags(flags)
	// The caller reports the first fault, and the next run any that these would.
	_ = flags.ParseAll(arguments, func(flag *pflag.Flag, text string) error {
		_ = flag.Value.Set(text)
		return nil
	})
	_ = o.clearOutputs()
}

// clearOutputs removes an earlier run's reports, differences and repairs, so that none
// outlives a run that is killed. It refuses and drops an output that would replace another file.
func (o *Options) clearOutputs() error {
	return errors.Join(o.Reports.Clear(), o.checkHistory(), o.checkPathsDiffer(), checkfiles.ClearDifferences(o.Differences), checkfiles.ClearRepairs(o.Repair))
}

func (o *Options) checkHistory() error {
	path := o.History
	start, err := report.StartOf(path)
	if err == nil {
		_, err = history.Read(bytes.NewReader(start), func(history.Run) {})
	}
	if err != nil {
		o.History = ""
		return fmt.Errorf("--history: %s was left as it is: %w", path, err)
	}
	return nil
}

func (o *Options) checkPathsDiffer() (err error) {
	var taken []string
	for _, path := range []*string{&o.History, &o.Ledger, &o.Reports.JSON, &o.Reports.JUnit, &o.Reports.HTML, &o.Reports.Markdown} {
		if *path == "" || report.IsStream(*path) {
			continue
		}
		absolute, _ := filepath.Abs(*path)
		if slices.Contains(taken, absolute) {
			err = fmt.Errorf("%s is named for two outputs; give each a file of its own", *path)
			*path = ""
		}
		taken = append(taken, absolute)
	}
	return err
}

// checkScenarioOutputs refuses snapshots, differences and repairs that would replace other files.
func (o *Options) checkScenarioOutputs(files []featureset.File) error {
	for _, file := range files {
		for _, scenario := range file.Selected {
			for _, step := range scenario.Steps {
				var err error
				if snapshot, ok := step.Check.(assertions.SnapshotMatches); ok && o.Update {
					err = profile.Replaceable(snapshot.Path)
				} else if step.Check != nil && o.Differences != "" {
					err = checkfiles.DifferencesReplaceable(checkfiles.DifferencesPath(o.Differences, o.DifferencesFormat, file.Path, scenario, step))
				}
				if step.Check != nil && o.Repair != "" {
					err = errors.Join(err, checkfiles.RepairReplaceable(checkfiles.RepairPath(o.Repair, file.Path, scenario, step)))
				}
				if err != nil {
					return fmt.Errorf("%s:%d: %w", file.Path, step.Line, err)
				}
			}
		}
	}
	return nil
}
