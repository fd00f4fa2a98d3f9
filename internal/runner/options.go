// Package runner runs features: it connects their sides, has godog
// step through them, and gathers the report.
package runner

import (
	"io/fs"
	"time"

	"github.com/cucumber/godog"
	"github.com/spf13/pflag"

	"github.com/parity/parity/assertions"
	"github.com/parity/parity/internal/featureset"
	"github.com/parity/parity/internal/report"
	"github.com/parity/parity/internal/settings"
)

// Options is all that the command and a Go suite can ask for.
type Options struct {
	// Paths are feature files and folders, within FS if that is set. None means the current folder.
	Paths []string
	FS    fs.FS
	Tags  string
	// Generated says that no person wrote the features, so reports give no places in them.
	Generated bool

	// Config is the settings file for every feature, instead of the nearest.
	Config string
	// URLs override the warehouses' URLs by name, and Warehouses all their settings.
	URLs       map[string]string
	Warehouses map[string]settings.Warehouse
	Memory     string
	// AtOnce bounds the scenarios in progress. Each warehouse has its own limit too.
	AtOnce int

	Reports report.Files
	// Differences is the folder for differing rows, in DifferencesFormat.
	Differences, DifferencesFormat string
	// Repair is the folder for the statements that would mend each failed row check.
	Repair          string
	History, Ledger string
	Update          bool

	// Journal records each scenario as it ends, for a later run to Resume, or to run only those that Failed.
	Journal, Resume, Failed bool

	// Outage is how long to wait for a warehouse that has gone away. Zero is 90 seconds.
	Outage time.Duration
	// Waiting is told what a scenario waits for, every RemindEvery. By default that goes to the standard error, every 30 seconds.
	Waiting     func(line string)
	RemindEvery time.Duration

	// Identify asks each warehouse for its version and the like, for the reports. Version replaces Parity's own.
	Identify bool
	Version  string

	// Tuning is for tests.
	Tuning assertions.Tuning
	// DryRun stops each check at its first query.
	DryRun bool
	// Steps registers a team's own steps.
	Steps []func(*godog.ScenarioContext)
	// Finished is told of each scenario as it ends, one at a time, with the number that the run has.
	Finished func(scenario report.Scenario, of int)
}

// SelectionFlags defines the flags that choose features and settings.
func (o *Options) SelectionFlags(flags *pflag.FlagSet) {
	flags.StringVar(&o.Tags, "tags", o.Tags, "run only scenarios whose tags meet `EXPRESSION`, such as \"@daily and not @slow\"")
	o.ConfigFlag(flags)
}

// RerunFlags defines the flags that build on the last run, and has this one keep a journal for the next.
func (o *Options) RerunFlags(flags *pflag.FlagSet) {
	o.Journal = true
	flags.BoolVar(&o.Resume, "resume", o.Resume, "continue the last run if it was cut short, and report on the whole")
	flags.BoolVar(&o.Failed, "failed", o.Failed, "run only the scenarios that did not pass last time")
}

// ConfigFlag defines the flag that names the settings file.
func (o *Options) ConfigFlag(flags *pflag.FlagSet) {
	flags.StringVar(&o.Config, "config", o.Config, "read the settings from `FILE` instead of the nearest parity.yaml")
}

// OutputFlags defines the flags that say what a run writes.
func (o *Options) OutputFlags(flags *pflag.FlagSet) {
	flags.StringVar(&o.Reports.JSON, "json", o.Reports.JSON, "write a JSON report to `FILE`")
	flags.StringVar(&o.Reports.JUnit, "junit", o.Reports.JUnit, "write a JUnit report to `FILE`")
	flags.StringVar(&o.Reports.HTML, "html", o.Reports.HTML, "write a self-contained HTML report to `FILE`")
	flags.StringVar(&o.Reports.Markdown, "markdown", o.Reports.Markdown, "write a Markdown summary to `FILE`")
	flags.StringVar(&o.Differences, "differences", o.Differences, "write every differing row to a file per check in `DIR`")
	flags.StringVar(&o.DifferencesFormat, "differences-format", o.DifferencesFormat, "`FORMAT` of those files: parquet (the default) or csv")
	flags.StringVar(&o.Repair, "repair", o.Repair, "write to `DIR` the SQL that would mend each failed row check; Parity never runs it")
	flags.StringVar(&o.History, "history", o.History, "append the outcome to `FILE`, for parity status")
	flags.StringVar(&o.Ledger, "ledger", o.Ledger, "keep in `FILE` what has passed, and do not scan it again while it is proved unchanged")
	flags.BoolVar(&o.Update, "update", o.Update, "write snapshots instead of comparing with them")
	flags.IntVar(&o.AtOnce, "parallel", o.AtOnce, "run up to `N` scenarios at once, within each warehouse's concurrency (default one a core, at least 4)")
	flags.StringVar(&o.Memory, "memory", o.Memory, "`SIZE` beyond which the embedded engine spills to disk (default 500MB a core)")
}

// Features says which features the options name.
func (o *Options) Features() featureset.Options {
	return featureset.Options{Paths: o.Paths, FS: o.FS, Tags: o.Tags, OthersDefineSteps: len(o.Steps) > 0, StandsAlone: o.Generated}
}
