package parity

import (
	"io/fs"
	"strings"

	"github.com/cucumber/godog"

	"github.com/parity/parity/internal/report"
	"github.com/parity/parity/internal/runner"
)

// Option changes what [Run] does.
type Option struct{ apply func(*runner.Options) }

// Paths runs these feature files and folders instead of the package's folder.
func Paths(paths ...string) Option {
	return Option{func(o *runner.Options) { o.Paths = append(o.Paths, paths...) }}
}

// FS reads the features from a file system, such as an embedded one. Their
// settings, data files and snapshots are still read from disk, at the same paths.
func FS(features fs.FS) Option { return Option{func(o *runner.Options) { o.FS = features }} }

// Tags runs only the scenarios that meet an expression such as "@daily and not @slow".
func Tags(expression string) Option { return Option{func(o *runner.Options) { o.Tags = expression }} }

// Warehouse gives a warehouse's URL, overriding parity.yaml and the environment.
func Warehouse(name, url string) Option {
	return Option{func(o *runner.Options) { o.URLs[strings.ToLower(name)] = url }}
}

// Steps adds a team's own godog steps. They reach the scenario's rows through [Source] and [Target].
func Steps(register func(*godog.ScenarioContext)) Option {
	return Option{func(o *runner.Options) { o.Steps = append(o.Steps, register) }}
}

// Outputs names the files that a run writes. An empty path is left out.
type Outputs struct {
	JSON, JUnit, HTML, Markdown string
	// Differences is a folder for every differing row.
	Differences string
	// History is appended to, for the command parity status.
	History string
	// Ledger keeps what has passed, which is not scanned again while it is proved unchanged.
	Ledger string
}

// Reports writes reports, whatever the run finds.
func Reports(outputs Outputs) Option {
	return Option{func(o *runner.Options) {
		o.Reports = report.Files{JSON: outputs.JSON, JUnit: outputs.JUnit, HTML: outputs.HTML, Markdown: outputs.Markdown}
		o.Differences, o.History, o.Ledger = outputs.Differences, outputs.History, outputs.Ledger
	}}
}
