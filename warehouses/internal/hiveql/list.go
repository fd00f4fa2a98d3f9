package hiveql

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/parity/parity/warehouses"
)

// Listing is a [warehouses.Catalog] for servers that have no information schema. It describes each table in turn.
type Listing struct {
	Statements Session
	// Database is the one that the URL names, if any.
	Database string
}

// Schemas implements [warehouses.Catalog]. Hive 3 keeps its own tables in information_schema and sys.
func (l Listing) Schemas(ctx context.Context) ([]warehouses.Schema, error) {
	names, err := l.Statements.show(ctx, "SHOW DATABASES")
	var schemas []warehouses.Schema
	for _, name := range names {
		named := strings.EqualFold(name, l.Database)
		if named || name != "information_schema" && name != "sys" {
			schemas = append(schemas, warehouses.Schema{Name: name, Default: named || l.Database == "" && name == "default", Named: named})
		}
	}
	return schemas, err
}

// TablesIn implements [warehouses.Catalog]. A table that the server refuses to describe is listed without columns.
func (l Listing) TablesIn(ctx context.Context, schemas []string) ([]warehouses.Table, error) {
	var tables []warehouses.Table
	for _, schema := range schemas {
		names, err := l.Statements.show(ctx, "SHOW TABLES IN "+Name(schema))
		if err != nil {
			return nil, err
		}
		views, err := l.Statements.show(ctx, "SHOW VIEWS IN "+Name(schema))
		if err != nil {
			return nil, err
		}
		for _, name := range names {
			table := warehouses.Table{Schema: schema, Name: name, View: slices.Contains(views, name)}
			table.Columns, table.PartitionedBy, err = l.Statements.Catalog.TableColumns(ctx, Name(schema)+"."+Name(name))
			if UnlessRefusal(err) != nil {
				return nil, err
			}
			tables = append(tables, table)
		}
	}
	return tables, nil
}

// Identity joins a table's own name, the rows of its DESCRIBE FORMATTED that have the labels, and the
// values of some settings. It is empty if the server refuses to give them, or the table has no such row.
func Identity(ctx context.Context, connection Connection, table warehouses.Name, labels []string, settings ...string) (string, error) {
	rows, err := warehouses.ReadStrings(connection.Query(ctx, "DESCRIBE FORMATTED "+From(table)))
	rows = slices.DeleteFunc(rows, func(row []string) bool { return !slices.Contains(labels, strings.TrimRight(row[0], ": ")) })
	if err != nil || len(rows) == 0 {
		return "", UnlessRefusal(err)
	}
	for _, name := range settings {
		setting, err := warehouses.ReadStrings(connection.Query(ctx, "SET "+name))
		if err != nil {
			return "", UnlessRefusal(err)
		}
		rows = append(rows, setting...)
	}
	return fmt.Sprintf("%q %q", strings.ToLower(table[len(table)-1].Text), rows), nil
}
