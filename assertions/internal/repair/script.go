package repair

import (
	"context"
	"slices"
	"strings"

	"github.com/parity/parity/assertions/internal/bind"
	"github.com/parity/parity/assertions/internal/query"
	"github.com/parity/parity/assertions/internal/rowdiff"
	"github.com/parity/parity/internal/findings"
	"github.com/parity/parity/internal/value"
	"github.com/parity/parity/warehouses"
)

// script writes the statements, each guarded by what the comparison saw.
type script struct {
	dialect *warehouses.Dialect
	table   string
	// filters keep the statements to the rows that were compared.
	filters []string
	// columns are those that may be written. The first keys of them are the key.
	columns []column
	keys    int

	keepsExtra bool
	defaulted  []string
}

func (r *Repairer) script(pairs *rowdiff.Pairs) script {
	target := r.Scenario.Sides[value.Target]
	s := script{dialect: target.Link.Proof.Declared(), table: target.Relation.Writable, filters: r.Tables[value.Target].Conditions(),
		keys: len(r.Key), keepsExtra: r.KeepsExtra, defaulted: r.defaulted()}
	for i, c := range slices.Concat(r.Columns, r.ignored) {
		if r.obstacleToWriting(c) != nil {
			continue
		}
		own := c.Fields[value.Target]
		written := column{Column: c, stored: c, own: own.Column, dialect: s.dialect, isKey: i < s.keys, differs: "false",
			markers: r.Scenario.NullMarkersOf(value.Target, own.Name)}
		if i < len(r.Columns) {
			written.stored, written.isCompared = r.Stored[c], true
		}
		if written.isCompared && !written.isKey {
			written.differs = pairs.Differs(i - s.keys)
		}
		s.columns = append(s.columns, written)
	}
	return s
}

// write deletes first and inserts last, so that a unique value is free before it is taken.
func (s script) write(ctx context.Context, pairs *rowdiff.Pairs) (*findings.Repair, error) {
	spelling := s.dialect.Script
	repair := &findings.Repair{Table: s.table, InTransaction: spelling.Begin != "", Statements: slices.Clone(spelling.Settings)}
	if repair.InTransaction {
		repair.Statements = slices.Insert(repair.Statements, 0, spelling.Begin)
	}
	for _, change := range []struct {
		kind      findings.Difference
		count     *int64
		statement func([]cell) (string, *findings.Obstacle)
	}{
		{findings.Extra, &repair.Deletes, s.delete}, {findings.Changed, &repair.Updates, s.update}, {findings.Missing, &repair.Inserts, s.insert},
	} {
		if change.kind == findings.Extra && s.keepsExtra {
			continue
		}
		for row, err := range pairs.Tables[value.Source].Link.Stream(ctx, s.rows(pairs, change.kind)) {
			if err != nil {
				return nil, err
			}
			statement, obstacle := change.statement(s.cells(row))
			if obstacle != nil {
				return &findings.Repair{Obstacle: obstacle}, nil
			}
			repair.Statements = append(repair.Statements, statement)
			*change.count++
		}
	}
	if repair.InTransaction {
		repair.Statements = append(repair.Statements, spelling.Commit)
	}
	if repair.Inserts > 0 {
		repair.Defaulted = s.defaulted
	}
	return repair, nil
}

// cell is one column of a pair of rows.
type cell struct {
	column
	changed bool
	// compared is the source's value after null markers, and source and target are as stored.
	compared, source, target fetched
}

// itemsPerCell is how many items [script.rows] selects for each column.
const itemsPerCell = 4

func (s script) rows(pairs *rowdiff.Pairs, kind findings.Difference) query.Select {
	source, target := pairs.Tables[value.Source], pairs.Tables[value.Target]
	rows := source.Where(rowdiff.IsOfKind(kind)).Select()
	for _, c := range s.columns {
		rows.Items = append(rows.Items, query.Flag(c.differs), fetch(source, c.Column), fetch(source, c.stored), fetch(target, c.stored))
	}
	rows.OrderBy = pairs.KeyOrder()
	return rows
}

func (s script) cells(row []value.Value) []cell {
	cells := make([]cell, len(s.columns))
	for i, c := range s.columns {
		items := row[i*itemsPerCell:]
		cells[i] = cell{column: c, changed: items[0].Int() == 1,
			compared: c.read(value.Source, items[1]), source: c.read(value.Source, items[2]), target: c.read(value.Target, items[3])}
	}
	return cells
}

// fetch selects a column. What a value would not keep, such as the spelling of JSON, arrives as the engine's text.
func fetch(table *bind.Table, c *bind.Column) query.Expr {
	e := table.Fetch([]*bind.Column{c})[0]
	if isKeptAsText(e.Type) {
		e.Type = warehouses.TextType
	}
	return e
}

// guards gives the conditions that the target's row is compared, and still holds what was seen in some cells.
func (s script) guards(cells []cell, needed func(cell) bool) (string, *findings.Obstacle) {
	var conditions []string
	for _, c := range cells {
		if !c.isKey && !needed(c) {
			continue
		}
		condition := c.holds(c.target)
		if condition == "" {
			return "", &findings.Obstacle{Kind: findings.ValueUnguarded, Column: c.Name}
		}
		conditions = append(conditions, condition)
	}
	return strings.Join(append(conditions, s.filters...), " AND "), nil
}

func (s script) delete(cells []cell) (string, *findings.Obstacle) {
	guards, obstacle := s.guards(cells, func(c cell) bool { return c.isCompared })
	return "DELETE FROM " + s.table + " WHERE " + guards, obstacle
}

func (s script) update(cells []cell) (string, *findings.Obstacle) {
	var assignments []string
	for _, c := range cells {
		if !c.changed {
			continue
		}
		_, constant := c.replacement()
		if constant == "" {
			return "", &findings.Obstacle{Kind: findings.ValueUnfit, Column: c.Name}
		}
		assignments = append(assignments, c.expr().SQL+" = "+constant)
	}
	guards, obstacle := s.guards(cells, func(c cell) bool { return c.changed })
	return "UPDATE " + s.table + " SET " + strings.Join(assignments, ", ") + " WHERE " + guards, obstacle
}

// insert adds a row unless its key has come since.
func (s script) insert(cells []cell) (string, *findings.Obstacle) {
	var names, constants, guards []string
	for _, c := range cells {
		v, constant := c.replacement()
		if constant == "" {
			return "", &findings.Obstacle{Kind: findings.ValueUnfit, Column: c.Name}
		}
		names, constants = append(names, c.expr().SQL), append(constants, constant)
		if !c.isKey {
			continue
		}
		guard := c.equals(v)
		if guard == "" {
			return "", &findings.Obstacle{Kind: findings.ValueUnguarded, Column: c.Name}
		}
		guards = append(guards, guard)
	}
	const row warehouses.Template = "SELECT $1 FROM ($2) parity_row WHERE NOT EXISTS (SELECT 1 FROM $3 WHERE $4)"
	absent := row.Of(strings.Join(constants, ", "), s.dialect.OneRow.Of("1 AS one"), s.table, strings.Join(guards, " AND "))
	return s.dialect.Script.Insert.Of(s.table, strings.Join(names, ", "), absent), nil
}
