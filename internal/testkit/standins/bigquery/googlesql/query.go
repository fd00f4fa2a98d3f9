package googlesql

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/parity/parity/internal/testkit/standins/duckstand"
)

// relation is a translated query. DuckDB knows its columns as c0, c1 and so on.
type relation struct {
	sql     string
	columns []expr
}

// under gives the columns as seen through an alias.
func (r relation) under(alias string) []expr {
	return mapped(r.columns, func(i int, column expr) expr {
		return expr{sql: alias + "." + position(i), Type: column.typed().Type, alias: column.alias,
			pruning: pruning{scan: column.scan, onStored: column.onStored}}
	})
}

func (r relation) only() Type {
	if len(r.columns) != 1 {
		refuse("Subquery cannot have %d columns here", len(r.columns))
	}
	return r.columns[0].typed().Type
}

// converted selects each column through a function, which sees a literal or a bare NULL as such.
func (r relation) converted(convert func(int, expr) expr) relation {
	columns := mapped(r.under("q"), func(i int, column expr) expr {
		column.Type, column.literal = r.columns[i].Type, r.columns[i].literal
		column = convert(i, column)
		column.alias = r.columns[i].alias
		return column
	})
	return relation{"SELECT " + selectList(columns) + " FROM (" + r.sql + ") q", columns}
}

func selectList(columns []expr) string {
	return listed(columns, func(i int, e expr) string { return e.typed().sql + " AS " + position(i) })
}

// scope holds the names that one level of a query can see.
type scope struct {
	*translation
	outer   *scope
	depth   int
	named   map[string]relation // by WITH
	ranges  []expr              // one for each FROM item: a struct of its columns, or the element of an UNNEST
	columns []expr
	aliases []expr // of the select list, from GROUP BY on

	hasWholeWindow bool // one with no partitions
}

func (s *scope) inner() *scope {
	return &scope{translation: s.translation, outer: s, depth: s.depth + 1, named: maps.Clone(s.named)}
}

// resolve prefers the alias of a table to a column of that name, as BigQuery does.
func (s *scope) resolve(name string) expr {
	for level := s; level != nil; level = level.outer {
		for _, candidates := range [][]expr{level.aliases, level.ranges, level.columns} {
			var found []expr
			for _, candidate := range candidates {
				if strings.EqualFold(candidate.alias, name) {
					found = append(found, candidate)
				}
			}
			if len(found) > 1 {
				refuse("Column name %s is ambiguous", name)
			}
			if len(found) == 1 {
				return found[0]
			}
		}
	}
	refuse("Unrecognized name: %s", name)
	return expr{}
}

func (s *scope) query(c *cursor) relation {
	s = s.inner()
	for more := c.take("WITH"); more; more = c.take(",") {
		name := c.name()
		c.expect("AS")
		s.named[strings.ToLower(name)] = within(c, s.query)
	}
	first := s.inner()
	branches, bracketed := []relation{}, c.peek().Is("(")
	for level := first; len(branches) == 0 || c.take("UNION ALL"); level = s.inner() {
		if c.peek().Is("(") {
			branches = append(branches, within(c, s.query))
		} else {
			branches = append(branches, level.selection(c))
		}
	}
	result := branches[0]
	if len(branches) > 1 || bracketed {
		result = union(branches)
		first = s.inner()
		first.aliases = result.under("u")
	}
	result.sql += first.orderBy(c, first.aliases)
	if c.take("LIMIT") {
		result.sql += fmt.Sprint(" LIMIT ", c.integer())
	}
	return result
}

func union(branches []relation) relation {
	columns := mapped(branches[0].columns, func(i int, column expr) expr {
		common := unified(mapped(branches, func(_ int, branch relation) expr {
			if len(branch.columns) != len(branches[0].columns) {
				refuse("Queries in UNION ALL have mismatched column count: %d", len(branch.columns))
			}
			return branch.columns[i]
		})...)
		return expr{Type: common[0].Type, alias: column.alias}
	})
	parts := mapped(branches, func(_ int, branch relation) string {
		return branch.converted(func(i int, e expr) expr { return e.cast(columns[i].Type) }).sql
	})
	return relation{"SELECT * FROM (" + strings.Join(parts, " UNION ALL ") + ") u", columns}
}

// selection reads the FROM clause first, since it gives the select list its types.
func (s *scope) selection(c *cursor) relation {
	c.expect("SELECT")
	distinct := c.takeOne("DISTINCT")
	var list []duckstand.Token
	for len(c.tokens) > 0 && (len(list) > 0 && list[len(list)-1].Is("DISTINCT") ||
		!slices.ContainsFunc([]string{"FROM", "WHERE", "GROUP", "UNION", "ORDER", "LIMIT"}, c.peek().Is)) {
		list = append(list, c.next())
	}
	clauses := ""
	if c.take("FROM") {
		clauses = " FROM " + s.joins(c)
	}
	columns := slices.Concat(whole(list, commas(s.selected))...)
	if len(columns) == 0 || clauses == "" && (c.peek().Is("WHERE") || c.peek().Is("GROUP")) {
		refuse("Query without columns or without a FROM clause cannot go on with %q", c.peek().Text)
	}
	if c.take("WHERE") {
		clauses += " WHERE " + s.where(c)
	}
	if s.hasWholeWindow {
		s.windowed = append(s.windowed, clauses)
	}
	s.aliases = columns
	if c.take("GROUP BY") {
		clauses += " GROUP BY " + listed(commas(s.expression)(c), func(_ int, e expr) string { return ordinal(e, columns).comparable("GROUP BY").sql })
	}
	if c.take("HAVING") {
		clauses += " HAVING " + s.condition(c)
	}
	return relation{"SELECT " + distinct + " " + selectList(columns) + clauses, columns}
}

func (s *scope) selected(c *cursor) []expr {
	if c.take("*") {
		return s.columns
	}
	if len(c.tokens) > 2 && c.tokens[1].Is(".") && c.tokens[2].Is("*") {
		table := s.resolve(c.name())
		c.expect(". *")
		return table.members
	}
	return []expr{s.aliased(c)}
}

// ordinal reads a number as the place of a column.
func ordinal(e expr, columns []expr) expr {
	if e.literal == nil || e.alias != "" || columns == nil {
		return e
	}
	place, _ := strconv.Atoi(*e.literal)
	if place < 1 || place > len(columns) {
		refuse("Column number %s is out of range", *e.literal)
	}
	return columns[place-1]
}

// orderBy sorts NULL lowest, and NaN next.
func (s *scope) orderBy(c *cursor, columns []expr) string {
	if !c.take("ORDER BY") {
		return ""
	}
	return " ORDER BY " + strings.Join(commas(func(c *cursor) string {
		key := ordinal(s.expression(c), columns).comparable("ORDER BY")
		order, nulls := " ASC ", "NULLS FIRST"
		if c.takeOne("ASC", "DESC") == "DESC" {
			order, nulls = " DESC ", "NULLS LAST"
		}
		if asked := c.takeOne("NULLS FIRST", "NULLS LAST"); asked != "" {
			nulls = asked
		}
		if key.is(float) {
			return "NOT isnan(" + key.sql + ")" + order + nulls + ", " + key.sql + order
		}
		return key.sql + order + nulls
	})(c), ", ")
}

func (s *scope) joins(c *cursor) string {
	sql := s.fromItem(c)
	for {
		switch join := c.takeOne(",", "CROSS JOIN", "JOIN", "INNER JOIN", "LEFT JOIN", "LEFT OUTER JOIN", "FULL JOIN", "FULL OUTER JOIN"); join {
		case "":
			return sql
		case ",", "CROSS JOIN":
			sql += " CROSS JOIN " + s.fromItem(c)
		default:
			sql += " " + join + " " + s.fromItem(c)
			c.expect("ON")
			sql += " ON " + s.condition(c)
		}
	}
}

func (s *scope) fromItem(c *cursor) string {
	stored := fmt.Sprintf("t%d_%d", s.depth, len(s.ranges))
	if c.take("UNNEST") {
		return s.unnest(c, stored)
	}
	var source relation
	var alias string
	if c.peek().Is("(") {
		source, alias = within(c, s.outer.query), c.alias("")
	} else {
		path := readPath(c)
		alias = c.alias(path[len(path)-1])
		named, isNamed := s.named[strings.ToLower(strings.Join(path, "."))]
		switch {
		case isNamed:
			source = named
		case len(path) == 4 && path[2] == "INFORMATION_SCHEMA" && path[3] == "PARTITIONS":
			source = s.partitionsView(Dataset{path[0], path[1]})
		default:
			source = s.read(s.qualify(path), s.systemTime(c))
		}
	}
	row := structOf(source.under(stored))
	row.alias = alias
	s.ranges, s.columns = append(s.ranges, row), append(s.columns, row.members...)
	return "(" + source.sql + ") " + stored
}

func (s *scope) unnest(c *cursor, stored string) string {
	array := within(c, s.expression)
	element := expr{sql: stored + ".c0", Type: array.element(), alias: c.alias("")}
	s.ranges = append(s.ranges, element)
	if element.Name == "STRUCT" {
		s.columns = append(s.columns, mapped(element.Fields, func(i int, _ Column) expr { return element.field(i) })...)
	} else {
		s.columns = append(s.columns, element)
	}
	if c.take("WITH OFFSET") {
		s.columns = append(s.columns, expr{sql: "(" + stored + ".c1 - 1)", Type: integer, alias: c.alias("offset")})
	}
	// Nothing promises the order of UNNEST, so it is reversed.
	return fmt.Sprintf("(SELECT unnest(list_reverse(%s)) AS c0, unnest(range(len(%[1]s), 0, -1)) AS c1) %s", array.sql, stored)
}

func readPath(c *cursor) (path []string) {
	for more := true; more; more = c.take(".") {
		path = append(path, strings.Split(c.name(), ".")...)
	}
	return path
}

// systemTime takes only a literal with its offset. It is zero without the clause.
func (s *scope) systemTime(c *cursor) time.Time {
	if !c.take("FOR SYSTEM_TIME AS OF TIMESTAMP") {
		return time.Time{}
	}
	at, err := time.Parse("2006-01-02 15:04:05Z07", c.text())
	if err != nil || at.After(s.now) {
		refuse("Invalid time travel timestamp: %s", at)
	}
	return at
}

func instant(at time.Time) expr {
	return build(timestamp, "make_timestamp($1)", number(strconv.FormatInt(at.UnixMicro(), 10)))
}
