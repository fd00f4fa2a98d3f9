package duckdb

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/parity/parity/warehouses"
)

// Schemas implements [warehouses.Catalog].
func (w *workspace) Schemas(ctx context.Context) ([]warehouses.Schema, error) {
	names, err := w.texts(ctx, fmt.Sprintf(`SELECT schema_name FROM duckdb_schemas()
		WHERE database_name = %s AND database_name || '.' || schema_name <> %s ORDER BY 1`, dialect.Text(w.catalog), dialect.Text(keptSchema)))
	schemas := make([]warehouses.Schema, len(names))
	for i, name := range slices.Concat(names...) {
		schemas[i] = warehouses.Schema{Name: name, Default: name == "main"}
	}
	return schemas, err
}

// entries gives each table of the catalog $1 as a [listedTable], in JSON. A foreign key never leaves its schema.
const entries warehouses.Template = `SELECT CAST(to_json({'Schema': schema_name, 'Name': table_name, 'View': is_view, 'MayBeEmpty': is_empty,
		'Attributes': attributes, 'PrimaryKey': primary_key, 'ForeignKeys': foreign_keys}) AS VARCHAR)
	FROM (SELECT schema_name, table_name, false AS is_view, estimated_size = 0 AS is_empty FROM duckdb_tables() WHERE database_name = $1
		UNION ALL SELECT schema_name, view_name, true, false FROM duckdb_views() WHERE database_name = $1 AND NOT internal)
	LEFT JOIN (SELECT schema_name, table_name, list({'Name': column_name, 'Type': data_type, 'NotNull': NOT is_nullable} ORDER BY column_index) AS attributes
		FROM duckdb_columns() WHERE database_name = $1 GROUP BY ALL) USING (schema_name, table_name)
	LEFT JOIN (SELECT schema_name, table_name, first(constraint_column_names) FILTER (constraint_type = 'PRIMARY KEY') AS primary_key,
			list({'Columns': constraint_column_names, 'Schema': schema_name, 'Table': referenced_table, 'References': referenced_column_names}
				ORDER BY constraint_index) FILTER (constraint_type = 'FOREIGN KEY') AS foreign_keys
		FROM duckdb_constraints() WHERE database_name = $1 GROUP BY ALL) USING (schema_name, table_name)
	ORDER BY schema_name, table_name`

// listedTable is a table whose columns' types are still names.
type listedTable struct {
	warehouses.Table
	Attributes []struct {
		Name, Type string
		NotNull    bool
	}
}

// TablesIn implements [warehouses.Catalog] in one query.
func (w *workspace) TablesIn(ctx context.Context, schemas []string) ([]warehouses.Table, error) {
	rows, err := w.texts(ctx, entries.Of(dialect.Text(w.catalog)))
	if err != nil {
		return nil, err
	}
	var tables []warehouses.Table
	for _, row := range rows {
		var table listedTable
		if err := json.Unmarshal([]byte(row[0]), &table); err != nil {
			return nil, fmt.Errorf("reading the catalog: %w", err)
		}
		if !slices.Contains(schemas, table.Schema) {
			continue
		}
		for _, attribute := range table.Attributes {
			table.Columns = append(table.Columns, warehouses.Column{Name: attribute.Name, Type: parseType(attribute.Type), NotNull: attribute.NotNull})
		}
		tables = append(tables, table.Table)
	}
	return tables, nil
}

// Identify implements [warehouses.Identifier]. The database is the file's path.
func (w *workspace) Identify(ctx context.Context) (warehouses.Server, error) {
	found, err := w.texts(ctx, `SELECT ltrim(version(), 'v'), COALESCE(max(path), '') FROM duckdb_databases() WHERE database_name = `+dialect.Text(w.catalog))
	if err != nil {
		return warehouses.Server{}, err
	}
	return warehouses.Server{Engine: "DuckDB", Version: found[0][0], Database: found[0][1]}, nil
}
