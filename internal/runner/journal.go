package runner

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/parity/parity/internal/findings"
	"github.com/parity/parity/internal/report"
	"github.com/parity/parity/internal/settings"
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

	Resolved   bool               `json:"resolved"`
	Servers    []report.Warehouse `json:"servers"`
	Exceptions []savedException   `json:"exceptions"`
	Causes     [][4]string        `json:"causes"`
}

type savedException struct {
	Exception report.Exception `json:"exception"`
	Items     []string         `json:"items"`
}

func save(result report.Scenario, seen *observations, ran time.Time) *saved {
	s := &saved{Result: result, Ran: ran, Partitions: make([][]report.Partition, len(result.Checks)), Resolved: seen.resolved, Servers: seen.servers}
	for i, check := range result.Checks {
		if check.Partitions != nil {
			s.Partitions[i] = check.Partitions.All
		}
	}
	for _, x := range seen.exceptions {
		s.Exceptions = append(s.Exceptions, savedException{x.Exception, x.items})
	}
	for _, c := range seen.causes {
		s.Causes = append(s.Causes, [4]string{c.text, c.table, c.remedy, c.item})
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
	seen := &observations{scenario: scenario, resolved: s.Resolved, servers: s.Servers}
	for _, x := range s.Exceptions {
		seen.exceptions = append(seen.exceptions, exception{x.Exception, x.Items})
	}
	for _, c := range s.Causes {
		seen.causes = append(seen.causes, cause{text: c[0], table: c[1], remedy: c[2], item: c[3]})
	}
	return result, seen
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
		fmt.Fprintf(digest, "%q\n", r.pool.addressesOf(scenario, side))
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

// addressesOf gives, without connecting, where a side may be read. Any warehouse may hold a file that has a URL.
func (p *Pool) addressesOf(scenario *steps.Scenario, side value.Side) (addresses []string) {
	in := scenario.Inputs[side]
	names := []string{cmp.Or(in.Warehouse, side.String())}
	if file, err := p.Settings(scenario.Dir); err == nil && in.Kind == steps.File && strings.Contains(in.Text, "://") {
		names = file.Names()
	}
	for _, name := range names {
		if config, err := p.settingsOf(scenario.Dir, name); err == nil {
			addresses = append(addresses, addressOf(config))
		}
	}
	slices.Sort(addresses)
	return addresses
}

// addressOf leaves out secrets, so that a new password changes nothing.
func addressOf(warehouse settings.Warehouse) string {
	return settings.ReplaceSecrets(warehouse.URL, func(string) string { return "" }) + " " + warehouse.Endpoint
}
