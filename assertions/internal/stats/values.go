package stats

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/parity/parity/assertions/internal/bind"
	"github.com/parity/parity/assertions/internal/query"
	"github.com/parity/parity/warehouses"
)

// The aggregates that come with each of a column's values.
const (
	valueRows    = iota
	groupValues  // the group's rows that are not NULL
	runningTotal // those up to this value; only where some values are left out
)

// summaries streams a summary of a column for each group. For percentiles
// alone, the engine sends only the values around them.
func (s *Side) summaries(ctx context.Context, by []*bind.Column, of Subject, statistics []Statistic) (Groups, error) {
	columns := append(slices.Clone(by), of.Column)
	grouped := s.grouped(columns, nil, countRows)
	onlyPercentiles := !slices.ContainsFunc(statistics, func(statistic Statistic) bool { return !statistic.IsPercentile() })
	ranked := onlyPercentiles && s.IsPlain(columns...) && (of.Form.Type.Kind != warehouses.Float || s.Dialect.Finite != "")
	countValues := func(groups *bind.Table, rows query.Expr) query.Expr {
		var partition []string
		for _, c := range by {
			partition = append(partition, groups.Sortable(c))
		}
		return query.Integer(fmt.Sprintf("CAST(SUM(CASE WHEN %s IS NOT NULL THEN %s END) OVER (%s) AS BIGINT)", groups.Sortable(of.Column), rows.SQL, partitionBy(partition)))
	}
	wanted := grouped
	if ranked {
		wanted, countValues = aroundPercentiles(grouped, statistics, nil), nil
	}
	values, err := s.sorted(ctx, columns, wanted, countValues)
	if errors.Is(err, warehouses.ErrOutOfResources) && ranked && len(by) == 0 && s.Dialect.Quantile != "" {
		if wanted, err = s.aroundEstimates(ctx, of, grouped, statistics); err == nil {
			values, err = s.sorted(ctx, columns, wanted, nil)
		}
	}
	return func(yield func(Group, error) bool) {
		var current *Group
		for g, err := range counted(values) {
			if err != nil {
				yield(Group{}, err)
				return
			}
			if current == nil || compareRows(current.Normal, g.Normal[:len(by)]) != 0 {
				if current != nil && !yield(*current, nil) {
					return
				}
				current = &Group{Normal: g.Normal[:len(by)], Shown: g.Shown, summary: newSummary(of, s.Side, statistics)}
			}
			before := current.summary.count
			if ranked {
				before = g.aggregates[runningTotal].Int() - g.aggregates[valueRows].Int()
			}
			current.summary.add(g.Normal[len(by)], g.Rows, before, g.aggregates[groupValues].Int())
		}
		if current != nil {
			yield(*current, nil)
		}
	}, err
}

func partitionBy(items []string) string {
	return warehouses.Template("PARTITION BY $1").Of(strings.Join(items, ", "))
}

// aroundPercentiles narrows counted values, whose last is the one measured, to those next to a percentile.
func aroundPercentiles(counts query.Select, statistics []Statistic, left *omitted) query.Select {
	d, width := counts.Dialect, len(counts.Items)
	var partition []int
	for i, e := range counts.Items[:width-2] {
		if e.Type.Kind == warehouses.Float { // some engines cannot partition by one
			i = len(counts.Items)
			counts.Items = append(counts.Items, query.Text(cmp.Or(d.Print(e), e.SQL)))
		}
		partition = append(partition, i)
	}
	outputs := counts.Outputs()
	var keys []string
	for _, i := range partition {
		keys = append(keys, outputs[i].SQL)
	}
	measured, rows := outputs[width-2], outputs[width-1]
	order := measured.SQL
	if measured.Type.Kind == warehouses.Float { // some engines sort NaN first
		order = fmt.Sprintf("CASE WHEN %s OR %s < 0 THEN 0 WHEN %[2]s = %s THEN 1 ELSE 2 END, %[2]s",
			d.Finite.Of(measured.SQL), measured.SQL, cmp.Or(d.Constant("Infinity", measured.Type), "NULL"))
	}
	sum := "SUM(CASE WHEN " + measured.SQL + " IS NULL THEN 0 ELSE " + rows.SQL + " END) OVER (" + partitionBy(keys)
	total, running := sum+")", sum+" ORDER BY "+order+" ROWS BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW)"
	if left != nil {
		total, running = fmt.Sprint(total, " + ", left.all), fmt.Sprint(running, " + ", left.before)
	}
	ranks := counts.Over(append(outputs[:width], query.Integer(d.Cast(total, warehouses.Int64Type)), query.Integer(d.Cast(running, warehouses.Int64Type))))

	outputs = ranks.Outputs()
	aggregate := func(n int) string { return d.Cast(outputs[width-1+n].SQL, warehouses.Float64Type) } // some engines compare no integer with a float
	near := []string{outputs[width-2].SQL + " IS NULL"}
	for _, s := range statistics {
		fraction, _ := s.fraction()
		rank := aggregate(groupValues) + " * " + d.Constant(fraction.String(), warehouses.Float64Type)
		near = append(near, fmt.Sprintf("%s >= %s - 2 AND %[1]s - %[3]s <= %[2]s + 2", aggregate(runningTotal), rank, aggregate(valueRows)))
	}
	around := ranks.Over(outputs)
	around.Where = []string{query.Any(near...)}
	return around
}
