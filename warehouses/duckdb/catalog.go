package duckdb

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"

	"github.com/parity/parity/warehouses"
)

// texts runs a small query whose columns are all text and never NULL.
func (w *workspace) texts(ctx context.Context, query string) (table [][]string, err error) {
	var rows *sql.Rows
	err = w.engine.memory.run(ctx, w.conn, func() (err error) {
		rows, err = w.conn.QueryContext(ctx, query)
		return err
	})
	if err != nil {
		return nil, explain(ctx, err)
	}
	defer func() { err = errors.Join(err, rows.Close()) }()
	names, err := rows.Columns()
	for err == nil && rows.Next() {
		row, cells := make([]string, len(names)), make([]any, len(names))
		for i := range row {
			cells[i] = &row[i]
		}
		table, err = append(table, row), rows.Scan(cells...)
	}
	return table, explain(ctx, errors.Join(err, rows.Err()))
}

func (w *workspace) Describe(ctx context.Context, query string) ([]warehouses.Column, error) {
	described, err := w.texts(ctx, `SELECT column_name, column_type, "null" FROM (DESCRIBE `+query+"\n) ORDER BY row_number() OVER ()")
	columns := make([]warehouses.Column, len(described))
	for i, row := range described {
		columns[i] = warehouses.Column{Name: row[0], Type: parseType(row[1]), NotNull: row[2] == "NO"}
	}
	return columns, err
}

func (w *workspace) Table(ctx context.Context, name warehouses.Name) (warehouses.Relation, error) {
	// A name has up to three parts: the file's catalog, the schema and the table.
	found, err := w.texts(ctx, fmt.Sprintf(`SELECT table_schema, table_name, table_type FROM information_schema.tables
		WHERE table_catalog = %s AND lower(%s) IN (lower(concat_ws('.', table_catalog, table_schema, table_name)),
			lower(table_schema || '.' || table_name), lower(if(table_schema = 'main', table_name, NULL)))`,
		dialect.Text(w.catalog), dialect.Text(name.String())))
	if err != nil {
		return warehouses.Relation{}, err
	}
	if len(found) != 1 {
		return warehouses.Relation{}, warehouses.ErrNoTable
	}
	schema, table := found[0][0], found[0][1]
	from := dialect.Name(w.catalog) + "." + dialect.Name(schema) + "." + dialect.Name(table)
	// A file has one catalog, by whatever path it is attached.
	relation := warehouses.Relation{From: from, Identity: "duckdb/" + from, Size: func(ctx context.Context) (int64, error) { return w.size(ctx, from) }}
	if found[0][2] == "BASE TABLE" {
		relation.Writable = dialect.Name(schema) + "." + dialect.Name(table) // the catalog's name depends on how the file is opened
	}
	if relation.Columns, err = w.Describe(ctx, from); err != nil {
		return warehouses.Relation{}, err
	}
	key, err := w.texts(ctx, fmt.Sprintf(`SELECT unnest(constraint_column_names) FROM duckdb_constraints()
		WHERE constraint_type = 'PRIMARY KEY' AND (database_name, schema_name, table_name) = (%s, %s, %s)`,
		dialect.Text(w.catalog), dialect.Text(schema), dialect.Text(table)))
	relation.PrimaryKey = slices.Concat(key...)
	return relation, err
}

// size counts the blocks that hold the table's columns.
func (w *workspace) size(ctx context.Context, table string) (bytes int64, err error) {
	err = w.conn.QueryRowContext(ctx, `SELECT count(DISTINCT block) * (SELECT block_size FROM pragma_database_size() WHERE database_name = $1)
		FROM (SELECT unnest([block_id] || additional_block_ids) AS block FROM pragma_storage_info(`+dialect.Text(table)+`)) WHERE block >= 0`,
		w.catalog).Scan(&bytes)
	return bytes, explain(ctx, err)
}
