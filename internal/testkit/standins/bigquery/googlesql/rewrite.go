package googlesql

import (
	"context"
	"slices"
	"strings"
)

// rewriting reads the table of a DELETE or an UPDATE into a new scope.
func (s *scope) rewriting(c *cursor) (rows *scope, name Name, from string) {
	ahead := *c
	name, rows = s.qualify(readPath(&ahead)), s.inner()
	return rows, name, " FROM " + rows.fromItem(c)
}

func (s *scope) deletion(c *cursor) Statement {
	rows, name, from := s.rewriting(c)
	c.expect("WHERE")
	kept := "SELECT " + sqlOf(rows.columns) + from + " WHERE " + rows.where(c) + " IS NOT TRUE"
	return change("DELETE", func(ctx context.Context) error { return s.replace(ctx, name, kept, true) })
}

func (s *scope) update(c *cursor) Statement {
	rows, name, from := s.rewriting(c)
	table, values := s.find(name), slices.Clone(rows.columns)
	for more := c.take("SET"); more; more = c.take(",") {
		column := rows.resolve(c.name())
		c.expect("=")
		at := slices.IndexFunc(table.Columns, func(c Column) bool { return strings.EqualFold(c.Name, column.alias) })
		values[at] = table.assigned(at, rows.expression(c))
	}
	c.expect("WHERE")
	condition := rows.where(c)
	changed := "SELECT " + listed(values, func(i int, e expr) string {
		return "CASE WHEN " + condition + " THEN " + e.sql + " ELSE " + rows.columns[i].sql + " END"
	}) + from
	return change("UPDATE", func(ctx context.Context) error { return s.replace(ctx, name, changed, false) })
}

func (d *Database) replace(ctx context.Context, name Name, rows string, deletion bool) error {
	d.writing.Lock()
	defer d.writing.Unlock()
	table, err := d.Table(name)
	if err != nil {
		return err
	}
	return d.write(ctx, name, table, rows, deletion)
}
