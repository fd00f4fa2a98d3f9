package assertions

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/parity/parity/internal/value"
	"github.com/parity/parity/warehouses"
)

// maxCells is the most columns that one example shows.
const maxCells = 12

func (v *verdict) byKey() string {
	return " ORDER BY " + each(min(v.keyed(), maxCells), func(i int) string { return numbered("k", i) + " NULLS FIRST" })
}

// sample visits some of the pairs that meet a condition, with each side's values of the columns.
func (v *verdict) sample(ctx context.Context, columns []*column, where, order string, limit int, visit func(present [2]bool, rows [2][]value.Value)) error {
	presence := func(side value.Side) expr { return expr{SQL: "in_" + side.String(), Type: warehouses.BooleanType} }
	items, types := v.pairs[value.Source].fetchingColumns(columns, presence(value.Source))
	moreItems, moreTypes := v.pairs[value.Target].fetchingColumns(columns, presence(value.Target))
	chosen := &view{from: fmt.Sprintf("(SELECT * FROM %s WHERE %s%s LIMIT %d)", v.pairs[value.Source].from, where, order, limit)}
	return v.work.each(ctx, chosen.query(slices.Concat(items, moreItems)...)+order, slices.Concat(types, moreTypes), func(row []value.Value) {
		n := len(columns)
		visit([2]bool{!row[n].IsNull(), !row[2*n+1].IsNull()}, [2][]value.Value{row[:n], row[n+1 : 2*n+1]})
	})
}

func (v *verdict) addExamples(ctx context.Context, finding *Finding) error {
	rows := finding.Rows
	// Past the first few, only a column that changed can be among an example's cells.
	first := min(len(v.compared), v.keyed()+maxCells)
	shown := slices.Concat(v.compared[:first], slices.DeleteFunc(slices.Clone(v.compared[first:]), func(c *column) bool { return rows.Columns[c.name] == 0 }))
	for i, kind := range []string{"changed", "missing", "extra", "waived"} {
		if []int64{rows.Changed, rows.Missing, rows.Extra, rows.Waived}[i] == 0 {
			continue
		}
		err := v.sample(ctx, shown, "kind = '"+kind+"'", v.byKey(), maxExamples, func(present [2]bool, rows [2][]value.Value) {
			finding.Examples = append(finding.Examples, v.example(kind, shown, present, rows))
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (v *verdict) example(kind string, columns []*column, present [2]bool, rows [2][]value.Value) RowExample {
	side := value.Side(slices.Index(present[:], true))
	example := RowExample{Kind: kind, Key: showKey(v.compared[:v.keyed()], v.pairs[side].originals(columns, rows[side]))}
	if v.Hashes && v.key == nil {
		example.Key = "a row"
		if !slices.ContainsFunc(v.compared, (*column).isMasked) {
			digest := sha256.New()
			for _, cell := range rows[side] {
				fmt.Fprintf(digest, "%q", cell.Key())
			}
			example.Key = fmt.Sprintf("the row with the hash %.8x", digest.Sum(nil))
		}
	}
	for i := v.keyed(); i < len(columns) && !v.Hashes; i++ {
		example.Cells = append(example.Cells, v.cell(columns[i], present, rows[value.Source][i], rows[value.Target][i]))
	}
	// In a wide row, the cells that differ push out those that do not.
	for i := len(example.Cells) - 1; i >= 0 && len(example.Cells) > maxCells; i-- {
		if !example.Cells[i].Differs {
			example.Cells = slices.Delete(example.Cells, i, i+1)
		}
	}
	example.Cells = example.Cells[:min(len(example.Cells), maxCells)]
	return example
}

func (v *verdict) cell(c *column, present [2]bool, source, target value.Value) Cell {
	cell, operands := Cell{Column: c.name}, v.operands(c)
	shown := [2]value.Value{operands[value.Source].original(source), operands[value.Target].original(target)}
	if present == [2]bool{true, true} {
		mismatch := c.form.Match(operands[value.Source].normalise(c, value.Source, source), operands[value.Target].normalise(c, value.Target, target))
		if cell.Differs = mismatch != nil; cell.Differs && mismatch.Path != "" && !c.isMasked() {
			cell.Column, shown = c.name+mismatch.Path, [2]value.Value{mismatch.Source, mismatch.Target}
		}
	}
	cell.Source, cell.Target = c.showPair(shown[value.Source], shown[value.Target])
	if !present[value.Source] {
		cell.Source = ""
	}
	if !present[value.Target] {
		cell.Target = ""
	}
	return cell
}

func (v *verdict) operands(c *column) [2]operand {
	return [2]operand{v.pairs[value.Source].operands[c], v.pairs[value.Target].operands[c]}
}

// addUnreadable lists the texts that could not be read as their column's kind.
func (v *verdict) addUnreadable(ctx context.Context, finding *Finding) error {
	for side, pairs := range v.pairs {
		for i, c := range v.compared {
			o := pairs.operands[c]
			if v.Hashes || !o.needsReading(c) || o.readable || o.holds.Kind != warehouses.Text && o.readAs == nil ||
				i >= v.keyed() && finding.Rows.Columns[c.name] == 0 {
				continue
			}
			unreadable := pairs.only(pairs.inGo(c, func(cell value.Value) string { return fmt.Sprint(cell.Class == value.Unreadable) }) + " = 'true'")
			items, types := unreadable.fetchingColumns([]*column{c}, count("CAST(SUM(COUNT(*)) OVER () AS BIGINT)"))
			var shown []string
			var rows int64
			err := v.work.each(ctx, fmt.Sprintf("%s GROUP BY %s ORDER BY 1 LIMIT %d", unreadable.query(items...), o.SQL, maxExamples+1), types, func(row []value.Value) {
				shown, rows = append(shown, c.show(o.original(row[0]))), row[1].Int()
			})
			if err != nil {
				return err
			}
			if kind := c.form.Type; rows > 0 {
				addNote(finding, "%s of the %s's %s cannot be read as %s: %s", counted(rows, "value"), value.Side(side), c.name, kind.Shape(), listed(slices.Compact(shown), maxExamples))
			}
		}
	}
	return nil
}

// export writes every differing row, both sides abreast, without the masked columns.
func (v *verdict) export(ctx context.Context, finding *Finding) error {
	path := v.exportTo
	if path == "" {
		return nil
	}
	d := v.work.Proof.dialect
	// A spreadsheet would run a text that starts like a formula.
	inert := warehouses.Template("$1")
	if strings.HasSuffix(path, ".csv") {
		inert = `regexp_replace(CAST($1 AS VARCHAR), '^([=+@\t\r\n-])', '''\1')`
	}
	changed := []string{"NULL"}
	var items []string
	for i, c := range v.compared {
		if i >= v.keyed() {
			changed = append(changed, fmt.Sprintf("CASE WHEN here AND d%d THEN %s END", i, d.Text(c.name)))
		}
		for side, o := range v.operands(c) {
			sql := d.Fetch(o.expr)
			if family(o.holds.Kind) == warehouses.Text || o.holds.Kind == warehouses.JSON {
				sql = inert.Of(sql)
			}
			if !c.isMasked() && (!v.Hashes || i < len(v.key)) {
				items = append(items, sql+" AS "+d.Name(value.Side(side).String()+"."+c.name))
			}
		}
	}
	items = append([]string{"kind AS difference", inert.Of("concat_ws(', ', "+strings.Join(changed, ", ")+")") + " AS changed_columns"}, items...)
	query := "SELECT " + strings.Join(items, ", ") + " FROM " + v.pairs[value.Source].from + v.byKey()
	if err := v.work.Session.(warehouses.Workspace).Export(ctx, query, path); err != nil {
		return fmt.Errorf("writing the differences: %w", err)
	}
	addNote(finding, "every differing row is in %s", path)
	return nil
}
