package explain

import (
	"context"
	"fmt"
	"slices"

	"github.com/parity/parity/assertions/internal/bind"
	"github.com/parity/parity/assertions/internal/query"
	"github.com/parity/parity/assertions/internal/rowdiff"
	"github.com/parity/parity/internal/findings"
	"github.com/parity/parity/internal/value"
	"github.com/parity/parity/warehouses"
)

const (
	// clusterFrom is the fewest rows that can be called a cluster.
	clusterFrom = 5
	// maxClusterColumns bounds the search in a wide table.
	maxClusterColumns = 60
	// commonShare is the share of other rows from which a range is too common to say anything.
	commonShare = 0.25
)

// clusters finds where the missing or the extra rows share one value, or one range of dates, that few other rows have.
func (e Explainer) clusters(ctx context.Context) (clusters []findings.Cluster, err error) {
	for side, kind := range []findings.Difference{value.Source: findings.Missing, value.Target: findings.Extra} {
		if e.Counts.Of(kind) < clusterFrom {
			continue
		}
		cluster, err := e.cluster(ctx, kind, e.Tables[side].Where(rowdiff.IsOfKind(kind)), e.Background[side])
		if err != nil {
			return nil, err
		}
		if cluster != nil {
			clusters = append(clusters, *cluster)
		}
	}
	return clusters, nil
}

// valueRange is the values of a column from one to another.
type valueRange struct {
	column      *bind.Column
	first, last value.Value
}

func (e Explainer) cluster(ctx context.Context, kind findings.Difference, lone, background *bind.Table) (best *findings.Cluster, err error) {
	columns := slices.DeleteFunc(e.columns(), func(c *bind.Column) bool {
		own, other := lone.Operand(c), background.Operand(c)
		return c.IsMasked() || own.Path != nil || !bind.IsScalar(own.Type.Kind) || own.Type.Kind != other.Type.Kind
	})
	ranges, err := typicalRanges(ctx, lone, columns[:min(len(columns), maxClusterColumns)])
	if err != nil {
		return nil, err
	}
	rows, inside, err := countInside(ctx, lone, ranges)
	if err != nil {
		return nil, err
	}
	allRows, allInside, err := countInside(ctx, background, ranges)
	if err != nil || allRows-rows < clusterFrom {
		return nil, err
	}
	for i, r := range ranges {
		share := float64(allInside[i]-inside[i]) / float64(allRows-rows)
		if 10*inside[i] >= 9*rows && share < commonShare && (best == nil || share < best.OthersShare) {
			best = &findings.Cluster{Kind: kind, Column: r.column.Name, First: r.column.Show(r.first), Last: r.column.Show(r.last),
				Inside: inside[i], Rows: rows, OthersShare: share}
		}
	}
	return best, nil
}

// typicalRanges gives the whole range of a date, and else the median, which a value that nine rows in ten share must be.
func typicalRanges(ctx context.Context, table *bind.Table, columns []*bind.Column) (ranges []valueRange, err error) {
	var bounds []query.Expr
	for _, e := range table.Exprs(columns) {
		aggregates := []warehouses.Template{"quantile_disc($1, 0.5)", "quantile_disc($1, 0.5)"}
		if e.Type.Kind.IsInstant() {
			aggregates = []warehouses.Template{"MIN($1)", "MAX($1)"}
		}
		for _, aggregate := range aggregates {
			bounds = append(bounds, query.Whole(table.Dialect, query.Expr{SQL: aggregate.Of(e.SQL), Type: e.Type}))
		}
	}
	found, err := table.Aggregate(ctx, bounds...)
	for i := 0; err == nil && i < len(columns); i++ {
		ranges = append(ranges, valueRange{columns[i], found[2*i], found[2*i+1]})
	}
	return ranges, err
}

func countInside(ctx context.Context, table *bind.Table, ranges []valueRange) (rows int64, inside []int64, err error) {
	counts := []query.Expr{query.RowCount}
	for _, r := range ranges {
		counts = append(counts, query.CountWhere(r.condition(table)))
	}
	found, err := table.Aggregate(ctx, counts...)
	if err != nil {
		return 0, nil, err
	}
	for _, count := range found[1:] {
		inside = append(inside, count.Int())
	}
	return found[0].Int(), inside, nil
}

func (r valueRange) condition(table *bind.Table) string {
	d, e := table.Dialect, table.Operand(r.column).Expr
	switch {
	case r.first.IsNull():
		return e.SQL + " IS NULL"
	case e.Type.Kind == warehouses.Binary:
		return e.SQL + " = " + d.Constant(r.first.String(), e.Type)
	case e.Type.Kind == warehouses.Text:
		return d.Exact(e) + " = " + d.Text(r.first.String())
	}
	return fmt.Sprintf("%s BETWEEN %s AND %s", e.SQL, d.Text(r.first.String()), d.Text(r.last.String()))
}
