package assertions

import (
	"context"
	"fmt"
	"maps"
	"reflect"
	"strings"

	gocmp "github.com/google/go-cmp/cmp"

	"github.com/parity/parity/internal/findings"
	"github.com/parity/parity/internal/profile"
)

// SnapshotMatches compares a side's profile, or the hashes of its rows, with those that were saved, or saves them.
type SnapshotMatches struct {
	Side   SideName
	Path   string
	OfRows bool
}

func (check SnapshotMatches) plan(_ context.Context, p *plan, _ int) (task, error) {
	if err := p.NeedRows(check.Side); err != nil {
		return nil, err
	}
	columns, err := p.Compared(check.Side)
	if err != nil {
		return nil, err
	}
	if check.OfRows {
		return func(ctx context.Context) (Finding, error) { return check.ofRows(ctx, p, columns) }, nil
	}
	p.sides[check.Side].WantProfile(columns)
	return func(ctx context.Context) (finding Finding, err error) {
		found := findings.Snapshot{Side: check.Side, Written: p.Scenario.UpdateSnapshots}
		var saved *profile.Profile
		if !found.Written {
			if saved, err = profile.Read(check.Path); err != nil {
				return Finding{}, err
			}
		}
		if saved != nil && saved.RowHashes != nil {
			return Finding{}, fmt.Errorf(`%s is a snapshot of rows; say "the %s rows match the snapshot"`, check.Path, check.Side)
		}
		taken, err := p.sides[check.Side].Profile(ctx, columns)
		if err != nil {
			return Finding{}, err
		}
		taken.Filters = p.Filters[check.Side]
		if saved != nil && (taken.Rows > 0 || p.Scenario.MayBeEmpty) {
			found.Differing = compareProfiles(concealed(saved, p), taken)
		}
		finding = p.restingOn(check.Side, taken.Rows, findings.Of(found, found.Differing.Count == 0))
		if found.Written && finding.Status == findings.Passed {
			return finding, taken.Save(check.Path)
		}
		return finding, nil
	}, nil
}

// concealed drops what a snapshot holds of columns that have been masked since it was taken.
func concealed(saved *profile.Profile, p *plan) *profile.Profile {
	for i, filter := range saved.Filters {
		saved.Filters[i] = p.Scenario.Redact(filter)
	}
	for _, c := range p.Columns {
		if column, ok := saved.Columns[c.Name]; ok && c.IsMasked() {
			maps.DeleteFunc(column.Figures, func(name, _ string) bool { return !Statistic(name).IsCount() })
			column.Values = nil
			saved.Columns[c.Name] = column
		}
	}
	return saved
}

func compareProfiles(saved, taken *profile.Profile) (differing findings.List[findings.SnapshotDifference]) {
	asOneText := gocmp.Transformer("joined", func(filters []string) string { return strings.Join(filters, " and ") })
	// A column with no values listed differs from one that has some value by value.
	neverNil := gocmp.FilterValues(func(x, y map[string]int64) bool { return x == nil || y == nil },
		gocmp.Transformer("listed", func(counts map[string]int64) map[string]int64 { return maps.Collect(maps.All(counts)) }))
	eachDifference(saved, taken, func(path gocmp.Path) {
		var d findings.SnapshotDifference
		keys := keysOn(path)
		switch lastField(path) {
		case "Rows":
			d.Entry = "rows"
		case "Filters":
			d.Entry = "filter"
		case "Columns", "Kind":
			d.Column, d.Entry = keys[0], "kind"
		case "Figures":
			d.Column, d.Entry = keys[0], keys[1]
		case "Values":
			d.Column, d.Value = keys[0], keys[1]
		}
		x, y := path.Last().Values()
		d.Saved, d.Taken = entryText(x), entryText(y)
		differing.Add(d)
	}, asOneText, neverNil)
	return differing
}

func entryText(entry reflect.Value) *string {
	if !entry.IsValid() {
		return nil
	}
	if column, ok := entry.Interface().(profile.Column); ok {
		return &column.Kind
	}
	return new(fmt.Sprint(entry))
}
