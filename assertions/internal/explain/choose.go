package explain

import (
	"cmp"
	"context"
	"slices"

	"github.com/parity/parity/assertions/internal/query"
	"github.com/parity/parity/assertions/internal/rowdiff"
	"github.com/parity/parity/internal/findings"
	"github.com/parity/parity/internal/value"
)

// maxSought is how many columns, the rarest first, are searched for an example of their own.
const maxSought = 200

// chooseChanged picks the changed rows to show, and their order. Every column gets its share of
// them, and the rows that no offered rule would accept, or that a pattern does not explain, come first.
func (e Explainer) chooseChanged(ctx context.Context, columns []changedColumn) (condition string, order []string, err error) {
	anyRule := slices.ContainsFunc(columns, func(c changedColumn) bool { return c.Rule != nil })
	share := max(1, int64(findings.MaxExamples/max(len(columns), 2)))
	var chosen, urgent []int64
	for _, c := range slices.Backward(columns[max(0, len(columns)-maxSought):]) {
		if c.exceptions == "" && e.Counts.Columns[c.Name] == e.Counts.Changed {
			continue // any row will do
		}
		isUrgent, limit := c.exceptions != "" || anyRule && c.Rule == nil, share
		if c.Rule != nil && !isUrgent {
			limit = 1
		}
		ids, err := e.firstIDs(ctx, cmp.Or(c.exceptions, c.changed), limit)
		if err != nil {
			return "", nil, err
		}
		chosen = withNew(chosen, ids, maxSought+findings.MaxExamples)
		if isUrgent {
			urgent = append(urgent, ids...)
		}
	}
	first, err := e.firstIDs(ctx, rowdiff.IsOfKind(findings.Changed), findings.MaxExamples)
	order = slices.Insert(e.KeyOrder(), 0, e.among(urgent)+" DESC")
	return e.among(withNew(chosen, first, findings.MaxExamples)), order, err
}

// withNew adds the ids that are new, while there are fewer than most.
func withNew(ids, more []int64, most int) []int64 {
	for _, id := range more {
		if len(ids) < most && !slices.Contains(ids, id) {
			ids = append(ids, id)
		}
	}
	return ids
}

// firstIDs identifies the first pairs by key that meet a condition.
func (e Explainer) firstIDs(ctx context.Context, condition string, limit int64) (ids []int64, err error) {
	pairs := e.Tables[value.Source]
	first := pairs.Where(condition).Select(query.Integer("rowid"))
	first.OrderBy, first.Limit = e.KeyOrder(), limit
	err = pairs.Link.Each(ctx, first, func(row []value.Value) { ids = append(ids, row[0].Int()) })
	return ids, err
}

// among is the condition that a pair is one of these.
func (e Explainer) among(ids []int64) string {
	return "(" + query.Among(e.Tables[value.Source].Dialect, "rowid", ids) + ")"
}

// trimCells puts the cells that differ first, and keeps a few. It also keeps any that is the first to show its column's change.
func trimCells(example *findings.Example, names []string, shown map[string]bool) {
	var changed, unchanged []findings.Cell
	for i, cell := range example.Cells {
		switch {
		case !cell.Differs:
			unchanged = append(unchanged, cell)
		case len(changed) < findings.MaxCells || !shown[names[i]]:
			changed, shown[names[i]] = append(changed, cell), true
		default:
			example.MoreChanged++
		}
	}
	room := max(0, findings.MaxCells-len(changed))
	example.Cells = append(changed, unchanged[:min(len(unchanged), room)]...)
}
