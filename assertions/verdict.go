package assertions

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/parity/parity/internal/value"
	"github.com/parity/parity/warehouses"
)

// verdict pairs the fetched rows in the embedded engine and says which differ.
type verdict struct {
	*rowCheck
	views [2]*view
	// background is rows that mostly match, to tell a cluster from a coincidence.
	background [2]*view
	// pairs is the table of the rows that differ, as each side sees it. Beside the
	// values it has kind, the key as k0…, and a flag per column as d0….
	pairs [2]*view
}

func numbered(prefix string, n int) string { return prefix + strconv.Itoa(n) }

// each writes one item per index, joined by commas.
func each(n int, item func(i int) string) string {
	items := make([]string, n)
	for i := range items {
		items[i] = item(i)
	}
	return strings.Join(items, ", ")
}

// keyed counts the columns that rows are paired by.
func (v *verdict) keyed() int {
	if v.key == nil {
		return len(v.compared)
	}
	return len(v.key)
}

// comparableForms gives embedded SQL that is equal on the two sides exactly when the normalised values are.
func comparableForms(c *column, views [2]*view) (forms [2]string) {
	source, target := views[value.Source].operands[c], views[value.Target].operands[c]
	common, native := commonType(source, target)
	for side, v := range views {
		switch e := v.operands[c].expr; {
		case !native || !views[value.Source].isPlain(c) || !views[value.Target].isPlain(c):
			forms[side] = v.inGo(c, value.Value.Key)
		case common == nil:
			forms[side] = v.sql.Exact(e)
		default:
			forms[side] = v.sql.Cast(e.SQL, *common)
		}
	}
	return forms
}

// commonType gives a type that holds both operands' values exactly; nil if they already share one.
func commonType(source, target operand) (common *warehouses.Type, ok bool) {
	a, b := source.Type, target.Type
	switch {
	case a.Kind == warehouses.Float || b.Kind == warehouses.Float:
		return nil, a.Kind == b.Kind && source.holds.Bits == target.holds.Bits
	case a.String() == b.String(), a.Kind == b.Kind && (a.Kind == warehouses.Text || a.Kind == warehouses.Binary), isInt64(a) && isInt64(b):
		return nil, true
	}
	common = sharedType(a, b)
	return common, common != nil
}

func (v *verdict) give(ctx context.Context, finding *Finding) error {
	if err := v.pair(ctx, finding); err != nil {
		return err
	}
	kinds := []string{"missing", "extra", "changed", "waived"}
	var counts []expr
	for _, kind := range kinds {
		counts = append(counts, countWhere("kind = '"+kind+"'"))
	}
	for i := v.keyed(); i < len(v.compared); i++ {
		counts = append(counts, countWhere("kind = 'changed' AND "+numbered("d", i)))
	}
	found, err := v.pairs[value.Source].total(ctx, counts...)
	if err != nil {
		return err
	}
	rows := finding.Rows
	rows.Missing, rows.Extra, rows.Changed, rows.Waived = found[0].Int(), found[1].Int(), found[2].Int(), found[3].Int()
	if rows.Missing+rows.Extra+rows.Changed+rows.Waived == 0 {
		return nil
	}
	for i, changed := range found[len(kinds):] {
		if changed.Int() > 0 {
			rows.Columns[v.compared[v.keyed()+i].name] = changed.Int()
		}
	}
	for _, explain := range []func(context.Context, *Finding) error{v.addExamples, v.addChangedColumns, v.addUnreadable, v.addClusters, v.export} {
		if err := explain(ctx, finding); err != nil {
			return err
		}
	}
	return nil
}

// pair builds v.pairs.
func (v *verdict) pair(ctx context.Context, finding *Finding) error {
	n := len(v.compared)
	var items [2][]string
	for i, column := range v.compared {
		for side, form := range comparableForms(column, v.views) {
			items[side] = append(items[side], form+" AS "+numbered("f", i), v.views[side].operands[column].SQL+" AS "+numbered("r", i))
		}
	}
	var sides [2]string
	for side, view := range v.views {
		waived := "NULL"
		if view.waived != "" {
			waived = view.waived
		}
		sides[side] = "(SELECT true AS here, " + waived + " AS waived, " + strings.Join(items[side], ", ") + strings.TrimPrefix(view.query(), "SELECT ") + ")"
	}
	repeats, err := v.hasRepeatedKeys(ctx, sides)
	if err != nil {
		return err
	}
	join := strings.ReplaceAll(each(v.keyed(), func(i int) string { return fmt.Sprintf("s.f%d IS NOT DISTINCT FROM t.f%[1]d", i) }), ", ", " AND ")
	if repeats {
		if sides, err = v.cancelIdentical(ctx, sides, finding); err != nil {
			return err
		}
		join += " AND s.rank = t.rank"
	}
	differs := []string{"here IS NULL"}
	flags := each(n, func(i int) string {
		if i < v.keyed() {
			return fmt.Sprintf("COALESCE(s.f%d, t.f%[1]d) AS k%[1]d", i)
		}
		differs = append(differs, numbered("d", i))
		return v.differs(i) + " AS " + numbered("d", i)
	})
	table, err := v.work.keep(ctx, `SELECT * FROM (SELECT s.here AND t.here AS here,
		CASE WHEN COALESCE(s.waived, t.waived) = 1 THEN 'waived' WHEN t.here IS NULL THEN 'missing' WHEN s.here IS NULL THEN 'extra' ELSE 'changed' END AS kind,
		s.here AS in_source, t.here AS in_target, `+flags+", "+each(n, func(i int) string { return fmt.Sprintf("s.r%d AS s%[1]d, t.r%[1]d AS t%[1]d", i) })+
		" FROM "+sides[value.Source]+" s FULL JOIN "+sides[value.Target]+" t ON "+join+") WHERE "+strings.Join(differs, " OR "))
	for side, view := range v.views {
		stored := view.exprs(v.compared)
		for i := range stored {
			stored[i].SQL = numbered(view.side.String()[:1], i)
		}
		v.pairs[side] = view.movedTo(v.work, table, v.compared, stored)
	}
	return err
}

func (v *verdict) keyForms() string {
	return each(v.keyed(), func(i int) string { return numbered("f", i) })
}

// hasRepeatedKeys may say yes wrongly, when two hashes collide, which only costs time.
func (v *verdict) hasRepeatedKeys(ctx context.Context, sides [2]string) (bool, error) {
	repeats := func(side string) string {
		return "(SELECT COUNT(*) - COUNT(DISTINCT hash(" + v.keyForms() + ")) FROM " + side + ")"
	}
	row, err := v.work.one(ctx, "SELECT "+repeats(sides[value.Source])+" + "+repeats(sides[value.Target]), []warehouses.Type{warehouses.Int64Type})
	return err == nil && row[0].Int() > 0, err
}

// cancelIdentical drops identical rows pairwise, and ranks what is left under
// each key in sorted order: by the exact columns, then those with a tolerance.
func (v *verdict) cancelIdentical(ctx context.Context, sides [2]string, finding *Finding) (left [2]string, err error) {
	n := len(v.compared)
	forms := each(n, func(i int) string { return numbered("f", i) })
	var order []string
	for _, tolerant := range []bool{false, true} {
		for i, column := range v.compared {
			if column.form.Rules.Tolerant() == tolerant {
				order = append(order, numbered("f", i)+" NULLS FIRST")
			}
		}
	}
	identical := strings.ReplaceAll(each(n, func(i int) string { return fmt.Sprintf("own.f%d IS NOT DISTINCT FROM other.f%[1]d", i) }), ", ", " AND ")
	for _, side := range value.Sides {
		// A row survives if the other side has fewer copies of it than its own number among its copies.
		left[side], err = v.work.keep(ctx, fmt.Sprintf(`SELECT *, row_number() OVER (PARTITION BY %[1]s ORDER BY %[2]s) AS rank FROM (
			SELECT own.* FROM (SELECT *, COUNT(*) OVER (PARTITION BY %[1]s) AS sharing, row_number() OVER (PARTITION BY %[3]s) AS copy FROM %[4]s) own
			LEFT JOIN (SELECT %[3]s, COUNT(*) AS copies FROM %[5]s GROUP BY ALL) other ON %[6]s
			WHERE own.copy > COALESCE(other.copies, 0))`, v.keyForms(), strings.Join(order, ", "), forms, sides[side], sides[side.Other()], identical))
		if err == nil && v.key != nil {
			err = v.noteRepeatedKeys(ctx, side, left[side], finding)
		}
		if err != nil {
			return left, err
		}
	}
	return left, nil
}

func (v *verdict) noteRepeatedKeys(ctx context.Context, side value.Side, table string, finding *Finding) error {
	stored := v.views[side].exprs(v.key)
	for i := range stored {
		stored[i].SQL = numbered("r", i)
	}
	repeated := v.views[side].movedTo(v.work, table, v.key, stored).only("sharing > 1 AND rank = 1")
	items, types := repeated.fetchingColumns(v.key, count("COUNT(*) OVER ()"))
	return v.work.each(ctx, repeated.query(items...)+" ORDER BY "+v.keyForms()+" LIMIT 1", types, func(row []value.Value) {
		addNote(finding, "among the differing rows, the %s repeats %s, such as %s", side, counted(row[len(v.key)].Int(), "key"), showKey(v.key, repeated.originals(v.key, row)))
	})
}

// differs is the verdict on the nth column of a pair of rows.
func (v *verdict) differs(i int) string {
	column, sql := v.compared[i], fmt.Sprintf("s.f%d IS DISTINCT FROM t.f%[1]d", i)
	if !column.form.Rules.Tolerant() {
		return "(" + sql + ")"
	}
	var joined [2]*view
	for side, view := range v.views {
		stored := expr{SQL: numbered(view.side.String()[:1]+".r", i), Type: view.operands[column].Type}
		joined[side] = view.movedTo(v.work, "", v.compared[i:i+1], []expr{stored})
	}
	source, target := joined[value.Source].operands[column], joined[value.Target].operands[column]
	call := v.work.Session.(warehouses.Workspace).Define(func(a, b string) string {
		return strconv.FormatBool(column.form.Match(
			source.normalise(column, value.Source, value.Decode(a, source.holds)),
			target.normalise(column, value.Target, value.Decode(b, target.holds))) == nil)
	})
	proved := "false"
	if g, ok := gaugeOf(column, joined); ok {
		proved = g.within(v.work.Proof.proved, g.read(joined[value.Source]).SQL, g.read(joined[value.Target]).SQL)
	}
	return fmt.Sprintf("CASE WHEN NOT (%s) THEN false WHEN %s THEN false ELSE %s IS DISTINCT FROM 'true' END",
		sql, proved, call.Of(joined[value.Source].asText(column), joined[value.Target].asText(column)))
}

// fetchingColumns gives the select list and types that fetch columns, then extras.
func (v *view) fetchingColumns(columns []*column, extras ...expr) ([]string, []warehouses.Type) {
	items, types := v.fetching(slices.Concat(v.exprs(columns), extras)...)
	for i, column := range columns {
		types[i] = v.operands[column].holds
	}
	return items, types
}

// originals gives the values that a person should see of a fetched row.
func (v *view) originals(columns []*column, row []value.Value) []value.Value {
	shown := make([]value.Value, len(columns))
	for i, column := range columns {
		shown[i] = v.operands[column].original(row[i])
	}
	return shown
}
