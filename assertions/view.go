package assertions

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/parity/parity/internal/profile"
	"github.com/parity/parity/internal/value"
	"github.com/parity/parity/warehouses"
)

type expr = warehouses.Expr

// view is one side's rows, in their warehouse or copied elsewhere.
type view struct {
	side value.Side
	link *Link
	// sql is the link's dialect, less what its proof refuted.
	sql      *warehouses.Dialect
	from     string
	where    []string
	operands map[*column]operand
	// waived is 1 for a row that may differ and 0 for another; empty if this side cannot tell.
	waived string

	snapshot *profile.Profile
	totals   *totals
}

// rowsAlias names every relation that we select from.
const rowsAlias = " parity_rows"

// alias names the nth column of one of our subqueries.
func alias(n int) string { return "parity_" + strconv.Itoa(n) }

// selectList names its items with [alias].
func selectList(items []string) string {
	named := make([]string, len(items))
	for i, item := range items {
		named[i] = item + " AS " + alias(i)
	}
	return "SELECT " + strings.Join(named, ", ")
}

func subquery(sql string) string { return " FROM (" + sql + ")" + rowsAlias }

// query selects items from the view's rows.
func (v *view) query(items ...string) string {
	sql := selectList(items) + " FROM " + v.from + rowsAlias
	if len(v.where) > 0 {
		sql += " WHERE " + strings.Join(v.where, " AND ")
	}
	return sql
}

// only gives the view of the rows that also meet a condition, if there is one.
func (v *view) only(condition string) *view {
	if condition == "" {
		return v
	}
	narrower := *v
	narrower.where, narrower.totals = append(slices.Clone(v.where), condition), &totals{}
	return &narrower
}

// fetching gives the select list and the types that fetch these expressions whole.
func (v *view) fetching(exprs ...expr) (items []string, types []warehouses.Type) {
	for _, e := range exprs {
		items, types = append(items, cmp.Or(v.sql.Fetch(e), e.SQL)), append(types, e.Type)
	}
	return items, types
}

func (v *view) exprs(columns []*column) []expr {
	exprs := make([]expr, len(columns))
	for i, column := range columns {
		exprs[i] = v.operands[column].expr
	}
	return exprs
}

func sqlOf(exprs []expr) []string {
	items := make([]string, len(exprs))
	for i, e := range exprs {
		items[i] = e.SQL
	}
	return items
}

// mayMove reports whether two queries of the view may see different rows.
func (v *view) mayMove() bool { return !v.sql.Snapshot && !v.link.isEmbedded() }

// inOneWarehouse reports whether one query can read both views.
func inOneWarehouse(views [2]*view) bool {
	source, target := views[value.Source], views[value.Target]
	clash := target.sql.Clash != nil && target.sql.Clash(source.from, target.from)
	return !clash && (source.link == target.link || source.link.Proof == target.link.Proof)
}

func areEmbedded(views [2]*view) bool {
	return views[value.Source].link.isEmbedded() && views[value.Target].link.isEmbedded()
}

func count(sql string) expr { return expr{SQL: sql, Type: warehouses.Int64Type} }

// isNull tests a struct by its print, since in standard SQL a struct of NULLs IS NULL too.
func (v *view) isNull(e expr) string {
	if e.Type.Kind == warehouses.Struct {
		e.SQL = cmp.Or(v.sql.Print(e), e.SQL)
	}
	return "(" + e.SQL + " IS NULL)"
}

func countWhere(condition string) expr {
	return count("COUNT(CASE WHEN " + condition + " THEN 1 END)")
}

// onBoth runs work for the two sides at once, and names the side that fails.
func onBoth(ctx context.Context, work func(context.Context, value.Side) error) error {
	errStopped := errors.New("the other side failed")
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	results := make(chan error)
	for _, side := range value.Sides {
		go func() {
			err := Guard(func() error { return work(ctx, side) })
			if err != nil {
				err = fmt.Errorf("in the %s: %w", side, err)
			}
			results <- err
		}()
	}
	first := <-results
	if first != nil && !errors.Is(first, ErrDryRun) {
		cancel(errStopped)
	}
	return cmp.Or(first, <-results)
}

// Guard turns a panic, such as a driver's, into an error.
func Guard(work func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("internal error: %v", cause)
		}
	}()
	return work()
}
