package pgwire

import (
	"context"
	"slices"
	"strings"

	"github.com/parity/parity/warehouses"
)

// ResolveTable picks the row that a name means. Each row starts with a
// database, a schema and a table, of which the name gives the last few.
func ResolveTable(name warehouses.Name, rows [][]string) ([]string, error) {
	first := 3 - len(name)
	if first < 0 {
		return nil, warehouses.ErrNoTable
	}
	rows = slices.DeleteFunc(rows, func(row []string) bool {
		return !slices.EqualFunc(name, row[first:3], func(part warehouses.NamePart, text string) bool {
			return strings.EqualFold(strings.TrimSpace(part.Text), strings.TrimSpace(text))
		})
	})
	if len(rows) == 0 {
		return nil, warehouses.ErrNoTable
	}
	for i, part := range name {
		var spellings []string
		for _, row := range rows {
			if !slices.Contains(spellings, row[first+i]) {
				spellings = append(spellings, row[first+i])
			}
		}
		meant, err := warehouses.Resolve(part.Text, spellings)
		if err != nil {
			return nil, err
		}
		rows = slices.DeleteFunc(rows, func(row []string) bool { return row[first+i] != spellings[meant] })
	}
	return rows[0], nil
}

// WithConstraints adds a table's primary key and NOT NULL marks to its relation.
// The schema and the table are given as SQL constants.
func (c *Conn) WithConstraints(ctx context.Context, relation warehouses.Relation, schema, table string) (warehouses.Relation, error) {
	rows, err := c.Strings(ctx, `SELECT a.attname, a.attnum, a.attnotnull, array_to_string(k.conkey, ' ')
		FROM pg_catalog.pg_attribute a JOIN pg_catalog.pg_class c ON c.oid = a.attrelid
		JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace
		LEFT JOIN pg_catalog.pg_constraint k ON k.conrelid = c.oid AND k.contype = 'p'
		WHERE n.nspname = `+schema+` AND c.relname = `+table)
	if err != nil || len(rows) == 0 {
		return relation, err
	}
	names, byNumber := warehouses.ColumnNames(relation.Columns), map[string]string{}
	for _, row := range rows {
		if at := slices.Index(names, row[0]); at >= 0 {
			byNumber[row[1]], relation.Columns[at].NotNull = row[0], row[2] == "true"
		}
	}
	for number := range strings.FieldsSeq(rows[0][3]) {
		relation.PrimaryKey = append(relation.PrimaryKey, byNumber[number])
	}
	return relation, nil
}
