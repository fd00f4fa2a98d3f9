package assertions

import (
	"context"
	"fmt"
	"slices"

	"github.com/parity/parity/internal/value"
	"github.com/parity/parity/warehouses"
)

const (
	// clusterFrom is the fewest rows that can be called a cluster.
	clusterFrom = 5
	// backgroundRows is the fewest fetched rows that stand in for the whole side.
	backgroundRows = 1000
	// maxClusterColumns bounds the search in a wide table.
	maxClusterColumns = 60
)

// addClusters says when the missing or extra rows share one value or one range
// of dates that few other rows have.
func (v *verdict) addClusters(ctx context.Context, finding *Finding) error {
	for side, rows := range []int64{finding.Rows.Missing, finding.Rows.Extra} {
		if rows < clusterFrom || v.Hashes {
			continue
		}
		kind := []string{"missing", "extra"}[side]
		note, err := v.cluster(ctx, v.pairs[side].only("kind = '"+kind+"'"), v.background[side], rows)
		if err != nil {
			return err
		}
		if note != "" {
			addNote(finding, "the %s rows cluster: %s", kind, note)
		}
	}
	return nil
}

func (v *verdict) cluster(ctx context.Context, lone, background *view, rows int64) (string, error) {
	columns := slices.DeleteFunc(slices.Clone(v.compared), func(c *column) bool {
		own, other := lone.operands[c], background.operands[c]
		return c.isMasked() || own.path != nil || own.Type.Kind <= warehouses.Null || own.Type.Kind >= warehouses.JSON || own.Type.Kind != other.Type.Kind
	})
	columns = columns[:min(len(columns), maxClusterColumns)]
	var bounds []expr
	for _, c := range columns {
		// A value that nine rows in ten share is also their median. For dates, take the whole range.
		e := lone.operands[c].expr
		for _, aggregate := range map[bool][2]string{false: {"quantile_disc($1, 0.5)", "quantile_disc($1, 0.5)"}, true: {"MIN($1)", "MAX($1)"}}[e.Type.Kind.IsInstant()] {
			bounds = append(bounds, lone.fetched(expr{SQL: warehouses.Template(aggregate).Of(e.SQL), Type: e.Type}))
		}
	}
	found, err := lone.total(ctx, bounds...)
	if err != nil {
		return "", err
	}
	var inside [2][]value.Value
	for i, rows := range []*view{lone, background} {
		counts := []expr{count("COUNT(*)")}
		for j, c := range columns {
			counts = append(counts, countWhere(rows.inRange(c, found[2*j], found[2*j+1])))
		}
		if inside[i], err = rows.total(ctx, counts...); err != nil {
			return "", err
		}
	}
	others, best, note := float64(inside[1][0].Int()-rows), 0.25, ""
	for j, c := range columns {
		own := inside[0][j+1].Int()
		share := float64(inside[1][j+1].Int()-own) / others
		if others < clusterFrom || 10*own < 9*rows || share >= best {
			continue
		}
		best, note = share, fmt.Sprintf("%s = %s", c.name, c.show(found[2*j]))
		if value.Compare(found[2*j], found[2*j+1]) != 0 {
			note = fmt.Sprintf("%s from %s to %s", c.name, c.show(found[2*j]), c.show(found[2*j+1]))
		}
		note = fmt.Sprintf("%d of %d have %s, against about %.0f%% of other rows", own, rows, note, 100*share)
	}
	return note, nil
}

func (v *view) inRange(c *column, low, high value.Value) string {
	e := v.operands[c].expr
	if low.IsNull() {
		return e.SQL + " IS NULL"
	}
	constant := func(bound value.Value) string {
		if e.Type.Kind == warehouses.Binary {
			return v.sql.Constant(bound.String(), e.Type)
		}
		return v.sql.Text(bound.String())
	}
	if e.Type.Kind == warehouses.Text {
		e.SQL = v.sql.Exact(e)
	} else if e.Type.Kind != warehouses.Binary {
		return fmt.Sprintf("%s BETWEEN %s AND %s", e.SQL, constant(low), constant(high))
	}
	return e.SQL + " = " + constant(low)
}
