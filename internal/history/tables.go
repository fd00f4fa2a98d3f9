package history

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/parity/parity/internal/findings"
	"github.com/parity/parity/internal/report"
)

// table is the scenarios of one table.
type table struct {
	name string
	// own are those that the table is named after. Only they can vouch for its rows.
	own []*track
	// related only name its target, or share its feature. They must pass too.
	related []*track
}

func (t *table) tracks() []*track { return slices.Concat(t.own, t.related) }

// byTable groups scenarios by their source table. One that names none joins the tables that have its
// target, or is named after that. One that names no table joins the only table of its feature; failing
// that, it stands alone: as a table if it compares rows, or else among the others.
func byTable(tracks []*track) (tables, others []*table) {
	named := map[string]*table{}
	ofTarget, ofFeature := map[string][]*table{}, map[string][]*table{}
	own := func(key, name string, t *track) *table {
		if named[key] == nil {
			named[key] = &table{name: name}
			tables = append(tables, named[key])
		}
		named[key].own = append(named[key].own, t)
		ofFeature[t.File] = including(ofFeature[t.File], named[key])
		return named[key]
	}
	for _, t := range tracks {
		if t.SourceTable != "" {
			target := strings.ToLower(t.TargetTable)
			ofTarget[target] = including(ofTarget[target], own("source "+folded(t.SourceTable), t.SourceTable, t))
		}
	}
	for _, t := range tracks {
		if t.SourceTable != "" || t.TargetTable == "" {
			continue
		}
		sources := ofTarget[strings.ToLower(t.TargetTable)]
		for _, source := range sources {
			source.related = append(source.related, t)
		}
		if sources == nil {
			own("target "+folded(t.TargetTable), t.TargetTable, t)
		}
	}
	for _, t := range tracks {
		alone := &table{name: t.title(), own: []*track{t}}
		switch beside := ofFeature[t.File]; {
		case t.SourceTable != "" || t.TargetTable != "":
		case len(beside) == 1:
			beside[0].related = append(beside[0].related, t)
		case t.ComparesRows:
			tables = append(tables, alone)
		default:
			others = append(others, alone)
		}
	}
	slices.SortStableFunc(tables, func(a, b *table) int { return cmp.Compare(a.name, b.name) })
	return tables, others
}

// folded gives a name in one letter case, unless it has quotes.
func folded(name string) string {
	if strings.ContainsAny(name, "\"`") {
		return name
	}
	return strings.ToLower(name)
}

func including[T comparable](items []T, more ...T) []T {
	for _, item := range more {
		if !slices.Contains(items, item) {
			items = append(items, item)
		}
	}
	return items
}

func (t *track) title() string { return cmp.Or(t.Name, t.File) }

// results gathers what the table's scenarios found.
func (t *table) results() report.TrackedTable {
	tracks := t.tracks()
	tracked := report.TrackedTable{Name: t.name, Days: tracks[0].days, Status: findings.Passed}
	byRun := map[int]report.Result{}
	for _, s := range tracks {
		scenario := report.TrackedScenario{Name: s.Name, File: s.File, Days: s.days, NotCompared: s.NotCompared}
		for _, r := range s.recent {
			scenario.Recent = append(scenario.Recent, r.Result)
			byRun[r.run] = r.With(byRun[r.run])
		}
		tracked.Scenarios = append(tracked.Scenarios, scenario)
		tracked.Tags = including(tracked.Tags, s.Tags...)
		tracked.Days = min(tracked.Days, s.days)
		tracked.Status = report.Worse(tracked.Status, s.Status)
		if s.lastFailure != nil && (tracked.LastFailure == nil || s.lastFailure.At.After(tracked.LastFailure.At)) {
			tracked.LastFailure = s.lastFailure
		}
	}
	for _, run := range last(slices.Sorted(maps.Keys(byRun)), recentRuns) {
		tracked.Recent = append(tracked.Recent, byRun[run])
	}
	return tracked
}

// standing adds to the results all that keeps the table from being retired.
func (t *table) standing(daysNeeded int) report.TrackedTable {
	tracked := t.results()
	tracks := t.tracks()
	for _, s := range tracks {
		for _, obstacle := range s.obstacles() {
			if len(tracks) > 1 {
				obstacle = s.title() + ": " + obstacle
			}
			tracked.Obstacles = including(tracked.Obstacles, obstacle)
		}
	}
	if !slices.ContainsFunc(t.own, func(s *track) bool { return s.ComparesRows }) {
		tracked.Obstacles = append(tracked.Obstacles, "no scenario compares its rows")
	}
	if name := disputedWarehouse(tracks); name != "" {
		tracked.Obstacles = append(tracked.Obstacles, fmt.Sprintf("its scenarios last ran against different %q warehouses", name))
	}
	if tracked.Days < daysNeeded && (tracked.Obstacles == nil || tracked.Days > 0) {
		slowest := slices.MinFunc(tracks, func(a, b *track) int { return a.days - b.days })
		obstacle := fmt.Sprintf("passed on %d of %s", tracked.Days, english.Plural(daysNeeded, "day", ""))
		if slowest.restart != "" {
			obstacle += " since " + slowest.restart
		}
		tracked.Obstacles = append(tracked.Obstacles, obstacle)
	}
	return tracked
}

// obstacles says why the scenario's last result is no clean pass.
func (t *track) obstacles() (obstacles []string) {
	switch {
	case t.Status == "" && t.restart != "":
		return []string{"not run since " + t.restart}
	case t.Status == "":
		return []string{"not run yet"}
	case t.Status == findings.Failed:
		obstacles = append(obstacles, "failed")
	case t.Status == findings.Errored:
		obstacles = append(obstacles, "could not be checked")
	case t.AllowanceUsed:
		obstacles = append(obstacles, "passed only by an allowance")
	case t.Estimated:
		obstacles = append(obstacles, "passed only on a sample")
	}
	for _, waiver := range t.Waivers {
		obstacles = append(obstacles, "waived: "+waiver)
	}
	return obstacles
}

// disputedWarehouse gives a name that stood for different warehouses in the scenarios' last passes, if any did.
func disputedWarehouse(tracks []*track) string {
	ids := map[string]string{}
	for _, t := range tracks {
		if t.Status != findings.Passed {
			continue
		}
		for _, name := range slices.Sorted(maps.Keys(t.Warehouses)) {
			if id, seen := ids[name]; seen && id != t.Warehouses[name] {
				return name
			}
			ids[name] = t.Warehouses[name]
		}
	}
	return ""
}
