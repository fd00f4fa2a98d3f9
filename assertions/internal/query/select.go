// Package query holds a SELECT as a value, and the metered session that runs it.
package query

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/parity/parity/warehouses"
)

// Expr is a piece of SQL and the type of its value.
type Expr = warehouses.Expr

// Integer gives SQL the type of a count.
func Integer(sql string) Expr { return Expr{SQL: sql, Type: warehouses.Int64Type} }

// Text gives SQL the type of text.
func Text(sql string) Expr { return Expr{SQL: sql, Type: warehouses.TextType} }

// RowCount is the aggregate that counts rows.
var RowCount = Integer("COUNT(*)")

// CountWhere is the aggregate that counts the rows that meet a condition.
func CountWhere(condition string) Expr {
	return Integer("COUNT(CASE WHEN " + condition + " THEN 1 END)")
}

// Flag is 1 where a condition holds, and else 0.
func Flag(condition string) Expr { return Integer("CASE WHEN " + condition + " THEN 1 ELSE 0 END") }

// Sum is the exact sum of integers.
func Sum(d *warehouses.Dialect, integer Expr) Expr {
	return Expr{SQL: d.Sum(integer), Type: warehouses.SumType}
}

// Whole wraps an expression so that its value arrives without loss.
func Whole(d *warehouses.Dialect, e Expr) Expr {
	e.SQL = cmp.Or(d.Fetch(e), e.SQL)
	return e
}

// Any joins conditions with OR. With none, it never holds.
func Any(conditions ...string) string {
	if len(conditions) == 0 {
		return "1 = 0"
	}
	return "(" + strings.Join(conditions, " OR ") + ")"
}

// RowsAlias names every relation that Parity selects from.
const RowsAlias = "parity_rows"

// Select is a SELECT. Its items get names of Parity's own.
type Select struct {
	Dialect *warehouses.Dialect
	Items   []Expr
	// Names, if set, are the items' names instead.
	Names []string
	// From is a relation with no alias. With none, the items are constants.
	From    string
	Where   []string
	GroupBy []string
	Having  string
	OrderBy []string
	Limit   int64

	// depth counts the SELECTs within. It keeps names apart, since in some
	// engines an item's name hides a column of the same name.
	depth int
}

func (s Select) name(item int) string {
	switch {
	case s.Names != nil:
		return s.Names[item]
	case s.depth == 0:
		return "parity_" + strconv.Itoa(item)
	}
	return "parity" + strconv.Itoa(s.depth) + "_" + strconv.Itoa(item)
}

// Outputs gives the items as a SELECT over this one sees them.
func (s Select) Outputs() []Expr {
	outputs := slices.Clone(s.Items)
	for i := range outputs {
		outputs[i].SQL = s.name(i)
	}
	return outputs
}

// Over selects items from the rows of this SELECT, followed by those of others with like items.
func (s Select) Over(items []Expr, others ...Select) Select {
	sql := s.SQL()
	for _, other := range others {
		sql += " UNION ALL " + other.SQL()
	}
	return Select{Dialect: s.Dialect, Items: items, From: "(" + sql + ")", depth: s.depth + 1}
}

// SQL writes the statement.
func (s Select) SQL() string {
	items := make([]string, len(s.Items))
	for i, item := range s.Items {
		items[i] = item.SQL + " AS " + s.name(i)
	}
	if s.From == "" {
		return s.Dialect.OneRow.Of(strings.Join(items, ", "))
	}
	sql := "SELECT " + strings.Join(items, ", ") + " FROM " + s.From + " " + RowsAlias +
		clause("WHERE", strings.Join(s.Where, " AND ")) + clause("GROUP BY", strings.Join(s.GroupBy, ", ")) +
		clause("HAVING", s.Having) + clause("ORDER BY", strings.Join(s.OrderBy, ", "))
	if s.Limit > 0 {
		return s.Dialect.Limit.Of(sql, strconv.FormatInt(s.Limit, 10))
	}
	return sql
}

func clause(keyword, content string) string {
	if content == "" {
		return ""
	}
	return " " + keyword + " " + content
}

// SQLOf gives the SQL of each expression.
func SQLOf(exprs []Expr) []string {
	sql := make([]string, len(exprs))
	for i, e := range exprs {
		sql[i] = e.SQL
	}
	return sql
}

// MaxListed is the most numbers that [Among] takes on an engine whose dialect says nothing else.
const MaxListed = 40_000

// Listable is the most numbers that [Among] takes on this one.
func Listable(d *warehouses.Dialect) int64 {
	if d.AmongMany != "" {
		return 2_000_000
	}
	return cmp.Or(d.MaxListed, MaxListed)
}

// Among writes the condition that an integer is one of some.
func Among(d *warehouses.Dialect, integer string, numbers []int64) string {
	texts := make([]string, len(numbers))
	for i, n := range numbers {
		texts[i] = strconv.FormatInt(n, 10)
	}
	if len(numbers) > MaxListed {
		return d.AmongMany.Of(integer, strings.Join(texts, ", "))
	}
	return OneOf(integer, texts)
}

// OneOf writes the condition that a value is one of some constants.
func OneOf(sql string, constants []string) string {
	const longestList = 10_000
	var lists []string
	for chunk := range slices.Chunk(constants, longestList) {
		lists = append(lists, sql+" IN ("+strings.Join(chunk, ", ")+")")
	}
	return Any(lists...)
}
