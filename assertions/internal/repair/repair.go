// Package repair writes the statements that would make a target match its source.
// It writes all of them or none, and runs none.
package repair

import (
	"context"
	"slices"

	"github.com/parity/parity/assertions/internal/bind"
	"github.com/parity/parity/assertions/internal/query"
	"github.com/parity/parity/assertions/internal/rowdiff"
	"github.com/parity/parity/internal/findings"
	"github.com/parity/parity/internal/value"
)

// Repairer repairs what one comparison finds.
type Repairer struct {
	*rowdiff.Diff
	// Follower is the comparison's, and may be nil.
	Follower *rowdiff.Follower
	// Stored gives the column that holds a compared one's stored values. The comparison carries those.
	Stored map[*bind.Column]*bind.Column
	// KeepsExtra leaves the rows that only the target has. KeysOnly says that no other value may be shown.
	KeepsExtra, KeysOnly bool

	// ignored are the columns that are not compared, and that an inserted row takes from the source all the same.
	ignored []*bind.Column
}

// Prepare has the comparison carry all that a repair needs. Call it before that runs.
func (r *Repairer) Prepare() {
	for _, c := range r.Binding.Columns {
		if !c.Ignored || !c.IsPaired() || slices.Contains(r.Key, c) || r.obstacleToWriting(c) != nil || r.IsComputed(c) {
			continue
		}
		source, target := c.Fields[value.Source], c.Fields[value.Target]
		alike := source.IsUntyped() || bind.Family(source.Kind().Kind) == bind.Family(target.Type.Kind)
		if alike && r.Usable([]*bind.Column{c}, value.Sides[:]...) == nil {
			r.ignored, r.Carried = append(r.ignored, c), append(r.Carried, c)
		}
	}
}

// Repair gives the repair of a result that fails its check.
func (r *Repairer) Repair(ctx context.Context, result rowdiff.Result) (*findings.Repair, error) {
	if r.KeepsExtra {
		result.Counts.Extra = 0
	}
	obstacle := r.obstacle(result)
	if obstacle != nil {
		return &findings.Repair{Obstacle: obstacle}, nil
	}
	obstacle, err := r.obstacleInTables(ctx, result)
	if obstacle != nil || err != nil {
		return &findings.Repair{Obstacle: obstacle}, err
	}
	return r.script(result.Pairs).write(ctx, result.Pairs)
}

// obstacle says why no statements would be safe, as far as that can be told without reading a row.
func (r *Repairer) obstacle(result rowdiff.Result) *findings.Obstacle {
	counts, target := result.Counts, r.Scenario.Sides[value.Target]
	switch absent := r.Alone(value.Source); {
	case target.Relation.Writable == "" || target.Link.Proof.Declared().SelectOnly:
		return &findings.Obstacle{Kind: findings.NotATable}
	case r.KeysOnly:
		return &findings.Obstacle{Kind: findings.ValuesHidden}
	case absent != nil:
		return &findings.Obstacle{Kind: findings.ColumnAbsent, Column: absent[0].Name}
	case result.Totals[value.Source] == 0 && !r.Scenario.MayBeEmpty:
		return &findings.Obstacle{Kind: findings.SourceEmpty}
	case r.FiltersTellOfMasked(value.Target):
		return &findings.Obstacle{Kind: findings.FilterMasked}
	}
	if obstacle := result.Obstacle(r.Key != nil, counts.Missing+counts.Extra+counts.Changed); obstacle != nil {
		return obstacle
	}
	if repeats := result.Pairs.Repeats; repeats != nil {
		return &findings.Obstacle{Kind: findings.KeysRepeat, Side: repeats[0].Side}
	}
	return r.obstacleInColumns(counts)
}

func (r *Repairer) obstacleInColumns(counts findings.Counts) *findings.Obstacle {
	for i, c := range r.Columns {
		if r.IsComputed(c) { // a change to any other column may change it
			return &findings.Obstacle{Kind: findings.ColumnComputed, Column: c.Name}
		}
		isWritten := i < len(r.Key) || counts.Missing > 0 || counts.Columns[c.Name] > 0
		if obstacle := r.obstacleToWriting(c); isWritten && obstacle != nil {
			return obstacle
		}
	}
	if counts.Missing == 0 {
		return nil
	}
	for _, name := range r.defaulted() {
		if r.Tables[value.Target].IsFilteredBy(name) {
			return &findings.Obstacle{Kind: findings.ColumnFiltered, Column: name}
		}
	}
	return nil
}

func (r *Repairer) obstacleToWriting(c *bind.Column) *findings.Obstacle {
	switch {
	case c.IsMasked():
		return &findings.Obstacle{Kind: findings.ColumnMasked, Column: c.Name}
	case !r.IsWhole(c):
		return &findings.Obstacle{Kind: findings.ColumnInParts, Column: c.Name}
	}
	return nil
}

// defaulted lists the target's columns to which an insert gives no value.
func (r *Repairer) defaulted() (names []string) {
	written := slices.Concat(r.Columns, r.ignored)
	for _, own := range r.Scenario.Sides[value.Target].Relation.Columns {
		if !slices.ContainsFunc(written, func(c *bind.Column) bool { return c.Fields[value.Target].Name == own.Name }) {
			names = append(names, own.Name)
		}
	}
	return names
}

// obstacleInTables looks for rows that the comparison did not fetch, and that have the key of a row to repair.
func (r *Repairer) obstacleInTables(ctx context.Context, result rowdiff.Result) (*findings.Obstacle, error) {
	// A row that one side's filter hides is not missing there: it must be neither inserted again, nor deleted from the other.
	lackedBy := [2]findings.Difference{value.Source: findings.Extra, value.Target: findings.Missing}
	for _, side := range value.Sides {
		if len(r.Filters[side]) > 0 && result.Counts.Of(lackedBy[side]) > 0 {
			found := findings.Obstacle{Kind: findings.KeysOutsideFilter, Side: side}
			if obstacle, err := r.lookUp(ctx, result.Pairs, rowdiff.IsOfKind(lackedBy[side]), r.Unfiltered(side), 0, found); obstacle != nil || err != nil {
				return obstacle, err
			}
		}
	}
	if !r.MayHideRepeats() {
		return nil, nil
	}
	repaired := []string{rowdiff.IsOfKind(findings.Missing), rowdiff.IsOfKind(findings.Changed)}
	if !r.KeepsExtra {
		repaired = append(repaired, rowdiff.IsOfKind(findings.Extra))
	}
	found := findings.Obstacle{Kind: findings.KeysRepeat, Side: value.Target}
	return r.lookUp(ctx, result.Pairs, query.Any(repaired...), r.Tables[value.Target], result.Counts.Extra+result.Counts.Changed, found)
}

// lookUp gives the obstacle found, if a table has more rows than expected with the keys of the pairs that meet a condition.
func (r *Repairer) lookUp(ctx context.Context, pairs *rowdiff.Pairs, condition string, table *bind.Table, expected int64, found findings.Obstacle) (*findings.Obstacle, error) {
	unknown := &findings.Obstacle{Kind: findings.KeysNotFindable, Side: found.Side}
	if r.Follower == nil || table == nil {
		return unknown, nil
	}
	keys, err := r.Follower.Keys(ctx, pairs, condition)
	if err != nil {
		return nil, err
	}
	rows, err := keys.In(table).Count(ctx)
	switch {
	case err != nil: // as where an engine demands the filter; the check's verdict stands
		return unknown, context.Cause(ctx)
	case rows > expected:
		return &found, nil
	}
	return nil, nil
}
