package runner

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/parity/parity/internal/findings"
	"github.com/parity/parity/internal/report"
	"github.com/parity/parity/internal/settings"
	"github.com/parity/parity/internal/summary"
	"github.com/parity/parity/internal/value"
	"github.com/parity/parity/steps"
)

// entry is a journal's line about one scenario.
type entry struct {
	// Scenario is its [run.identity].
	Scenario string          `json:"scenario"`
	Status   findings.Status `json:"status"`
	// LeftOut says that it passed in an earlier run, and that --failed did not run it.
	LeftOut bool `json:"left_out,omitempty"`
	// Saved is kept while the run may be resumed.
	Saved *saved `json:"saved,omitempty"`
}

// saved is all that a run's reports take from a scenario. Like them, it holds no masked value.
type saved struct {
	Result report.Scenario `json:"result"`
	Ran    time.Time       `json:"ran"`
	// Partitions has each check's, which its JSON leaves out.
	Partitions [][]report.Partition `json:"partitions"`

	Resolved   bool                `json:"resolved"`
	Servers    []report.Warehouse  `json:"servers"`
	Exceptions []summary.Exception `json:"exceptions"`
	Causes     []summary.Cause     `json:"causes"`
}

func save(result report.Scenario, seen *observations, ran time.Time) *saved {
	s := &saved{Result: result, Ran: ran, Partitions: make([][]report.Partition, len(result.Checks)), Resolved: seen.resolved, Servers: seen.servers,
		Exceptions: seen.exceptions, Causes: seen.causes}
	for i, check := range result.Checks {
		if check.Partitions != nil {
			s.Partitions[i] = check.Partitions.All
		}
	}
	return s
}

// restore undoes [save].
func (s *saved) restore(scenario *steps.Scenario) (report.Scenario, *observations) {
	result := s.Result
	result.Definition, result.ReusedFrom = definitionOf(scenario), s.Ran
	for i, check := range result.Checks {
		if check.Partitions != nil && i < len(s.Partitions) {
			check.Partitions.All = s.Partitions[i]
		}
	}
	return result, &observations{scenario: scenario, resolved: s.Resolved, servers: s.Servers, exceptions: s.Exceptions, causes: s.Causes}
}

// suite tells apart the runs that are not one another's last: those that choose other scenarios or settings.
func (o *Options) suite(t *testing.T) string {
	here, _ := filepath.Abs(".") // without one, no relative path leads to a feature
	paths := []string{"."}
	if len(o.Paths) > 0 {
		paths = slices.Clone(o.Paths)
	}
	for i, path := range paths {
		paths[i] = filepath.Clean(path)
	}
	slices.Sort(paths)
	var test string
	if t != nil {
		test = t.Name()
	}
	return fmt.Sprintf("%q %q %q %q %q %t", here, paths, o.Tags, o.Config, test, o.Update)
}

// identity digests all, but the data, that a scenario's result depends on.
func (r *run) identity(file string, scenario *steps.Scenario) string {
	digest := sha256.New()
	fmt.Fprintf(digest, "%q %q %q %d %q\n", cmp.Or(r.Version, Version()), file, scenario.Name, scenario.Line, scenario.Tags)
	for _, step := range slices.Concat(scenario.Inherited, scenario.Steps) {
		expanded, _ := settings.Expand(step.Text + "\n" + step.Attachment) // the scenario reports a variable that is not set
		fmt.Fprintf(digest, "%d %q %q %q\n", step.Line, step.Text, step.Attachment, expanded)
	}
	for _, side := range value.Sides {
		fmt.Fprintf(digest, "%q\n", r.pool.AddressesOf(scenario, side))
	}
	given := scenario.Comparison
	for _, window := range given.Windows {
		fmt.Fprintf(digest, "%.10s %.10s\n", window.From, window.To) // of a time, its day
	}
	for _, ignore := range given.Ignored {
		fmt.Fprintln(digest, ignore.Expired(given.Now))
	}
	for _, waiver := range given.RowWaivers {
		fmt.Fprintln(digest, waiver.Expired(given.Now))
	}
	for _, exclusion := range scenario.Estate.LeftOut {
		fmt.Fprintln(digest, findings.Waiver{Until: exclusion.Until}.Expired(given.Now))
	}
	return fmt.Sprintf("%.16x", digest.Sum(nil))
}
