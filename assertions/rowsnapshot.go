package assertions

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/parity/parity/assertions/internal/bind"
	"github.com/parity/parity/assertions/internal/partition"
	"github.com/parity/parity/assertions/internal/rowdiff"
	"github.com/parity/parity/internal/findings"
	"github.com/parity/parity/internal/profile"
	"github.com/parity/parity/internal/value"
	"github.com/parity/parity/warehouses"
)

// What a value hashes to whose text an engine lost. They differ, so that no such value matches.
const lostWhenSaved, lostWhenCompared = -2, -3

// ofRows compares a side's rows with their saved hashes, or saves those.
func (check SnapshotMatches) ofRows(ctx context.Context, p *plan, columns []*bind.Column) (Finding, error) {
	if p.Scenario.UpdateSnapshots {
		taken, _, err := hashRows(ctx, p, check.Side, p.Scenario.Partitioning, inSavedOrder(columns), lostWhenSaved)
		if err != nil {
			return Finding{}, err
		}
		finding := p.restingOn(check.Side, taken.Rows, findings.Of(findings.Snapshot{Side: check.Side, Written: true}, true))
		if finding.Status == findings.Passed {
			err = taken.Save(check.Path)
		}
		return finding, err
	}
	saved, err := profile.Read(check.Path)
	if err != nil {
		return Finding{}, err
	}
	if !slices.Equal(saved.Filters, p.Filters[check.Side]) {
		return Finding{}, fmt.Errorf("the snapshot was taken with the filters %q, and the %s now has %q; %s", saved.Filters, check.Side, p.Filters[check.Side], takeAnew)
	}
	byName := map[string]*bind.Column{}
	for _, c := range columns {
		names := slices.Collect(maps.Keys(saved.Columns))
		at, _ := warehouses.Resolve(c.Name, names)
		if at < 0 {
			return Finding{}, fmt.Errorf("the snapshot has no column %q; ignore it, or %s", c.Name, takeAnew)
		}
		byName[names[at]] = c
	}
	taken, streamed, err := hashLike(ctx, p, check.Side, saved, byName)
	if err != nil {
		return Finding{}, err
	}
	found := compareRowHashes(saved, taken, false)
	found.Streamed = streamed
	return p.restingOn(check.Side, taken.Rows, findings.Of(found, !found.Partitions.Differ())), nil
}

const takeAnew = "take the snapshot anew with --update"

// againstSnapshot is the row check where a side is a snapshot.
func (check RowsMatch) againstSnapshot(ctx context.Context, p *plan) (Finding, error) {
	columns, err := p.Compared(bothSides...)
	if err != nil {
		return Finding{}, err
	}
	sides, streamed := [2]*profile.Profile{p.Tables[value.Source].Snapshot, p.Tables[value.Target].Snapshot}, false
	if live := slices.Index(sides[:], nil); live >= 0 {
		byName := map[string]*bind.Column{}
		for _, c := range columns {
			byName[c.Fields[value.Side(live).Other()].Name] = c
		}
		sides[live], streamed, err = hashLike(ctx, p, value.Side(live), sides[value.Side(live).Other()], byName)
	} else {
		err = checkTakenAlike(sides, columns)
	}
	if err != nil {
		return Finding{}, err
	}
	found := compareRowHashes(sides[value.Source], sides[value.Target], check.TargetMayBeAhead)
	found.Streamed = streamed
	tolerant := slices.ContainsFunc(columns, func(c *bind.Column) bool { return c.Form.Rules.Tolerant() })
	mayBeAhead := check.TargetMayBeAhead && sides[value.Target].Rows > sides[value.Source].Rows && found.Partitions.By == ""
	if found.Partitions.Differ() && (tolerant || mayBeAhead || len(p.Scenario.RowWaivers) > 0 || !check.Except.Amount.IsZero()) {
		return Finding{}, errors.New("the rows differ from the snapshot, which holds only hashes, so it cannot tell whether a tolerance, waiver or allowance covers that")
	}
	return p.coveringAll(p.restingOn(value.Source, sides[value.Source].Rows, findings.Of(found, !found.Partitions.Differ()))), nil
}

// inSavedOrder sorts columns as a row's hash takes them: by name, whatever its case.
func inSavedOrder(columns []*bind.Column) []*bind.Column {
	return slices.SortedFunc(slices.Values(columns), func(a, b *bind.Column) int { return compareSavedNames(a.Name, b.Name) })
}

func compareSavedNames(a, b string) int {
	return cmp.Or(strings.Compare(strings.ToLower(a), strings.ToLower(b)), strings.Compare(a, b))
}

func savedNames(saved *profile.Profile) ([]string, error) {
	if saved.RowHashes == nil {
		return nil, errors.New(`the snapshot is a profile, which holds no rows, so it cannot answer this step; save one that can with "the source rows match the snapshot"`)
	}
	return slices.SortedFunc(maps.Keys(saved.Columns), compareSavedNames), nil
}

// hashLike hashes a side's rows as a snapshot's were. The columns are given by their names there.
func hashLike(ctx context.Context, p *plan, side value.Side, saved *profile.Profile, byName map[string]*bind.Column) (taken *profile.Profile, streamed bool, err error) {
	names, err := savedNames(saved)
	if err != nil {
		return nil, false, err
	}
	var columns []*bind.Column
	var by Grouping
	for _, name := range names {
		c, column := byName[name], saved.Columns[name]
		if c == nil {
			return nil, false, fmt.Errorf("the snapshot's rows were hashed with the column %q, which the %s lacks or ignores; %s", name, side, takeAnew)
		}
		if rules := column.Figures[profile.Rules]; rules != c.Form.Rules.String() {
			return nil, false, fmt.Errorf("the snapshot has %q under the rules %q, and the scenario has %q; say the same rules, or %s", name, rules, c.Form.Rules, takeAnew)
		}
		t, err := warehouses.ParseType(column.Kind, nil)
		if err != nil {
			return nil, false, fmt.Errorf("the snapshot's column %q: %w", name, err)
		}
		if name == saved.RowHashes.PartitionedBy {
			by = Grouping{Columns: Columns{List: c.Name}, Period: value.PeriodNamed(saved.RowHashes.Period)}
		}
		variant := c.InForm(value.Form{Type: t, Rules: c.Form.Rules})
		variant.Name, columns = name, append(columns, variant)
	}
	return hashRows(ctx, p, side, by, columns, lostWhenCompared)
}

// hashRows takes a snapshot of a side's rows: in its warehouse if that can compute the hashes, and else on a copy.
func hashRows(ctx context.Context, p *plan, side value.Side, by Grouping, columns []*bind.Column, lost int) (taken *profile.Profile, streamed bool, err error) {
	scheme, err := partition.NewScheme(p.Binding, by, side)
	if err != nil {
		return nil, false, err
	}
	taken = &profile.Profile{Filters: p.Filters[side], Columns: map[string]profile.Column{}, RowHashes: &profile.RowHashes{Partitions: map[string]profile.Partition{}}}
	table, kept := p.Tables[side], columns
	if scheme.Column != nil {
		if scheme.Stored.Ignored {
			return nil, false, fmt.Errorf("a snapshot cannot be partitioned by %q, which is ignored", scheme.Stored.Name)
		}
		taken.RowHashes.PartitionedBy, taken.RowHashes.Period = scheme.Stored.Name, value.PeriodNames[by.Period]
		kept = append(slices.Clone(columns), scheme.Column)
	}
	hashes := rowdiff.PortableHashes(table, columns, lost)
	if streamed = hashes == nil; streamed {
		if table, _, err = table.CopyTo(ctx, p.Work, kept); err != nil {
			return nil, false, err
		}
		hashes = rowdiff.PortableHashes(table, columns, lost)
	}
	partitions, err := scheme.Scan(ctx, table, hashes...)
	columnSums := make([]uint64, len(columns))
	for name, sums := range partitions {
		taken.Rows, taken.RowHashes.Partitions[name] = taken.Rows+sums.Rows, profile.Partition{Rows: sums.Rows, Sum: sums.Hashes[0]}
		for i := range columnSums {
			columnSums[i] += sums.Hashes[1+i]
		}
	}
	for i, c := range columns {
		taken.Columns[c.Name] = savedColumn(c, columnSums[i])
	}
	return taken, streamed, err
}

func savedColumn(c *bind.Column, sum uint64) profile.Column {
	column := profile.Column{Kind: bind.SchemaKind(c.Form.Type).Shape(), Figures: map[string]string{}}
	if bind.IsFloat32(c.Form.Type) {
		column.Kind = c.Form.Type.String()
	}
	if rules := c.Form.Rules.String(); rules != "" {
		column.Figures[profile.Rules] = rules
	}
	if !c.IsMasked() {
		column.Figures[profile.HashSum] = fmt.Sprintf("%016x", sum)
	}
	return column
}

// checkTakenAlike fails unless equal rows would have equal hashes in two snapshots, and the reverse.
func checkTakenAlike(sides [2]*profile.Profile, columns []*bind.Column) error {
	var described [2][]string
	for side, saved := range sides {
		names, err := savedNames(saved)
		if err != nil {
			return err
		}
		described[side] = []string{strings.TrimSpace("partitions by " + strings.ToLower(saved.RowHashes.Period+" "+saved.RowHashes.PartitionedBy))}
		for _, name := range names {
			at := slices.IndexFunc(columns, func(c *bind.Column) bool { return c.Fields[side].Name == name })
			if rules := saved.Columns[name].Figures[profile.Rules]; at < 0 || rules != columns[at].Form.Rules.String() {
				return fmt.Errorf("the %s's rows were hashed with the column %q under the rules %q, and it is not compared so; %s", value.Side(side), name, rules, takeAnew)
			}
			described[side] = append(described[side], columns[at].Name+" "+hashedKind(saved.Columns[name].Kind))
		}
	}
	if !slices.Equal(described[value.Source], described[value.Target]) {
		return fmt.Errorf("the snapshots were not taken alike: one has %q, and the other %q", described[value.Source], described[value.Target])
	}
	return nil
}

// hashedKind gives one name to the kinds whose equal values have equal hashes.
var hashedKind = strings.NewReplacer("integer", "decimal", "timestamptz", "timestamp").Replace

func compareRowHashes(source, target *profile.Profile, targetMayBeAhead bool) findings.RowSnapshot {
	found := findings.RowSnapshot{Totals: [2]int64{source.Rows, target.Rows}}
	hashes := [2]map[string]profile.Partition{source.RowHashes.Partitions, target.RowHashes.Partitions}
	if by := source.RowHashes; by.PartitionedBy != "" {
		found.Partitions.By = Grouping{Columns: Columns{List: by.PartitionedBy}, Period: value.PeriodNamed(by.Period)}.String()
	}
	either := maps.Clone(hashes[value.Source])
	if !targetMayBeAhead {
		maps.Copy(either, hashes[value.Target])
	}
	for _, name := range slices.Sorted(maps.Keys(either)) {
		found.Partitions.All = append(found.Partitions.All, findings.Partition{Name: name, Differs: hashes[value.Source][name] != hashes[value.Target][name]})
	}
	// With other rows, every column holds other values.
	if source.Rows != target.Rows {
		return found
	}
	targetNames := slices.SortedFunc(maps.Keys(target.Columns), compareSavedNames)
	for i, name := range slices.SortedFunc(maps.Keys(source.Columns), compareSavedNames) {
		saved, other := source.Columns[name].Figures[profile.HashSum], target.Columns[targetNames[i]].Figures[profile.HashSum]
		if saved != other && saved != "" && other != "" {
			found.Columns = append(found.Columns, name)
		}
	}
	return found
}
