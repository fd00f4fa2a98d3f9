// Package explain says what the rows that differ have in common, and picks examples of them.
package explain

import (
	"context"
	"slices"

	"github.com/parity/parity/assertions/internal/bind"
	"github.com/parity/parity/assertions/internal/query"
	"github.com/parity/parity/assertions/internal/rowdiff"
	"github.com/parity/parity/internal/findings"
	"github.com/parity/parity/internal/value"
)

// Explainer reads the pairs of a comparison.
type Explainer struct {
	*rowdiff.Pairs
	// Keyed says that the scenario has a key. KeysOnly shows no other value.
	Keyed, KeysOnly bool
}

// Explain adds examples, patterns and clusters to a finding whose counts are set.
func (e Explainer) Explain(ctx context.Context, rows *findings.Rows) (err error) {
	rows.Repeats = e.Repeats
	columns, err := e.changedColumns(ctx, rows)
	if err != nil {
		return err
	}
	for _, column := range columns {
		rows.ChangedColumns = append(rows.ChangedColumns, column.ChangedColumn)
	}
	if rows.Examples, err = e.examples(ctx, columns); err != nil || e.KeysOnly {
		return err
	}
	if rows.Twins, err = e.twins(ctx); err != nil {
		return err
	}
	if rows.Unreadable, err = e.unreadable(ctx); err != nil {
		return err
	}
	rows.Clusters, err = e.clusters(ctx)
	return err
}

func (e Explainer) columns() []*bind.Column { return slices.Concat(e.Key, e.Others) }

// pair is both sides' fetched values of some columns.
type pair struct {
	id      int64
	present [2]bool
	rows    [2][]value.Value
}

// side is the first that has the row.
func (p pair) side() value.Side { return value.Side(slices.Index(p.present[:], true)) }

// first gives the first pairs, in some order, that meet a condition.
func (e Explainer) first(ctx context.Context, limit int64, condition string, order []string, columns []*bind.Column) (pairs []pair, err error) {
	source, target := e.Tables[value.Source], e.Tables[value.Target]
	presence := []query.Expr{query.Flag(rowdiff.IsPresent(value.Source)), query.Flag(rowdiff.IsPresent(value.Target)), query.Integer("rowid")}
	// Rows are chosen before their values are printed, which may be slow.
	chosen := source.Where(condition).Select(query.Integer("rowid"))
	chosen.OrderBy, chosen.Limit = order, limit
	selected := source.Where("rowid IN (" + chosen.SQL() + ")").Select(slices.Concat(presence, source.Fetch(columns), target.Fetch(columns))...)
	selected.OrderBy = order
	err = source.Link.Each(ctx, selected, func(row []value.Value) {
		values := row[len(presence):]
		pairs = append(pairs, pair{row[2].Int(), [2]bool{row[0].Int() == 1, row[1].Int() == 1}, [2][]value.Value{values[:len(columns)], values[len(columns):]}})
	})
	return pairs, err
}
