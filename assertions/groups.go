package assertions

import (
	"context"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/parity/parity/internal/value"
	"github.com/parity/parity/warehouses"
)

// group is one row of a GROUP BY, as it comes from the embedded engine in sorted order.
type group struct {
	// normal and shown hold the values of the grouping columns.
	normal, shown []value.Value
	aggregates    []value.Value
	// summary and figure are set by the streams of statistics.
	summary *summary
	figure  figure
}

type groups = iter.Seq2[group, error]

func compareRows(a, b []value.Value) int { return slices.CompareFunc(a, b, value.Compare) }

// grouping gives the view's rows grouped by columns as they are stored, which
// may be finer than their normalised values. The columns come first, as [alias]
// names them. If the engine cannot group them, each row is its own group.
func (v *view) grouping(columns []*column, aggregate func(inner *view) []expr, inputs ...*column) (query string, exprs []expr) {
	var items, keys []string
	stored := v.exprs(slices.Concat(columns, inputs))
	groupable := true
	for i, e := range stored {
		if i < len(columns) {
			if kind := e.Type.Kind; kind <= warehouses.Null || kind >= warehouses.JSON {
				e = text(v.sql.Print(e))
			}
			if e.SQL = v.sql.Exact(e); e.SQL == "" {
				e, groupable = stored[i], false
			}
			keys = append(keys, alias(i))
		}
		e.Type.Padded = e.Type.Padded && i >= len(columns)
		items, stored[i] = append(items, e.SQL), expr{SQL: alias(i), Type: e.Type}
	}
	exprs = slices.Clone(stored[:len(columns)])
	if !groupable {
		return subquery(v.query(items...)), append(exprs, count("1"))
	}
	exprs = append(exprs, aggregate(v.movedTo(v.link, "", slices.Concat(columns, inputs), stored))...)
	return subquery(v.query(items...)) + " GROUP BY " + strings.Join(keys, ", "), exprs
}

func countRows(*view) []expr { return []expr{rowCount} }

// outputs names a select list apart from its inputs, which some engines would shadow.
func outputs(items []string) string {
	return "SELECT " + each(len(items), func(i int) string { return items[i] + " AS " + numbered("parity_out_", i) })
}

// sorted runs a grouped query, whose first values are the columns, and streams
// it in the order of their normalised values. window adds values computed over it.
func (c *Comparison) sorted(ctx context.Context, v *view, columns []*column, from string, exprs []expr, window func(landed *view, aggregates []expr) []expr) (groups, error) {
	items, types := v.storing(exprs[:len(columns)]...)
	for _, e := range exprs[len(columns):] {
		items, types = append(items, e.SQL), append(types, e.Type)
	}
	renamed := selectList(strings.Split(each(len(items), func(i int) string { return numbered("parity_out_", i) }), ", "))
	table, stored, err := c.store(ctx, v.link, renamed+subquery(outputs(items)+from), types)
	if err != nil {
		return nil, err
	}
	landed := v.movedTo(c.work, table, columns, stored)
	extras := stored[len(columns):]
	if window != nil {
		extras = append(slices.Clone(extras), window(landed, extras)...)
	}
	items, fetchedTypes := landed.fetchingColumns(columns)
	for i, e := range extras {
		items, fetchedTypes = append(items, e.SQL), append(fetchedTypes, e.Type)
		if i+len(columns) < len(types) {
			fetchedTypes[len(columns)+i] = types[len(columns)+i]
		}
	}
	query := outputs(items) + " FROM " + table + " ORDER BY " + each(len(columns), func(i int) string { return landed.sortable(columns[i]) + " NULLS FIRST" })
	return func(yield func(group, error) bool) {
		// The embedded engine spools its result, so two sides can stream from one session.
		c.work.busy.Lock()
		rows, err := c.work.Session.Query(ctx, query)
		c.work.busy.Unlock()
		if err != nil {
			yield(group{}, err)
			return
		}
		defer rows.Release()
		for row, err := range decoded(rows, fetchedTypes) {
			var g group
			if err == nil {
				g = group{shown: landed.originals(columns, row), aggregates: row[len(columns):]}
				for i, column := range columns {
					g.normal = append(g.normal, landed.operands[column].normalise(column, v.side, row[i]))
				}
			}
			if !yield(g, err) {
				return
			}
		}
	}, nil
}

// frequencies streams each combination of normalised values once, with its rows as the first aggregate.
func (c *Comparison) frequencies(ctx context.Context, v *view, columns []*column, onlyRepeated bool) (groups, error) {
	if v.snapshot != nil {
		return snapshotFrequencies(v, columns)
	}
	from, exprs := v.grouping(columns, countRows)
	if onlyRepeated && v.arePlain(columns) {
		from += " HAVING COUNT(*) > 1"
	}
	stream, err := c.sorted(ctx, v, columns, from, exprs, nil)
	return merged(stream), err
}

// merged adds up the rows of neighbours with the same normalised values.
func merged(stream groups) groups {
	return func(yield func(group, error) bool) {
		var pending *group
		for g, err := range stream {
			switch {
			case err != nil:
				yield(group{}, err)
				return
			case pending != nil && compareRows(pending.normal, g.normal) == 0:
				pending.aggregates[0] = value.OfInt(pending.aggregates[0].Int() + g.aggregates[0].Int())
			case pending != nil && !yield(*pending, nil):
				return
			default:
				pending = &g
			}
		}
		if pending != nil {
			yield(*pending, nil)
		}
	}
}

// joined opens a sorted stream on each side and walks them together. A side that lacks the group is nil.
func joined(ctx context.Context, open func(context.Context, value.Side) (groups, error), visit func(pair [2]*group)) error {
	var streams [2]groups
	// The streams are read after both have opened, so they take the outer context.
	err := onBoth(ctx, func(_ context.Context, side value.Side) (err error) {
		streams[side], err = open(ctx, side)
		return err
	})
	if err != nil {
		return err
	}
	var heads [2]*group
	var advance [2]func()
	for side, stream := range streams {
		next, stop := iter.Pull2(stream)
		defer stop()
		advance[side] = func() {
			g, streamErr, ok := next()
			if heads[side] = nil; streamErr != nil {
				err = fmt.Errorf("in the %s: %w", value.Side(side), streamErr)
			} else if ok {
				heads[side] = &g
			}
		}
		advance[side]()
	}
	for err == nil && heads != [2]*group{} {
		pair := heads
		if pair[value.Source] != nil && pair[value.Target] != nil {
			if order := compareRows(pair[value.Source].normal, pair[value.Target].normal); order != 0 {
				pair[(1-order)/2] = nil
			}
		}
		visit(pair)
		for side, g := range pair {
			if g != nil {
				advance[side]()
			}
		}
	}
	return err
}

// rowsOf gives the rows of a pair of frequencies, and the group that stands for both.
func rowsOf(pair [2]*group) (rows [2]int64, either *group) {
	for _, side := range []value.Side{value.Target, value.Source} {
		if g := pair[side]; g != nil {
			rows[side], either = g.aggregates[0].Int(), g
		}
	}
	return rows, either
}
