package trino

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/parity/parity/warehouses"
	"github.com/parity/parity/warehouses/internal/trinosql"
)

var errNoCatalog = errors.New("to list tables, end the URL with /CATALOG or /CATALOG/SCHEMA")

// Schemas implements [warehouses.Catalog], for the URL's catalog.
func (s *session) Schemas(ctx context.Context) ([]warehouses.Schema, error) {
	if s.warehouse.catalog == "" {
		return nil, errNoCatalog
	}
	rows, err := s.texts(ctx, "SELECT schema_name FROM "+s.informationSchema()+".schemata WHERE schema_name <> 'information_schema' ORDER BY 1")
	schemas := make([]warehouses.Schema, len(rows))
	for i, row := range rows {
		named := strings.EqualFold(row[0], s.warehouse.schema)
		schemas[i] = warehouses.Schema{Name: row[0], Default: named, Named: named}
	}
	return schemas, err
}

func (s *session) informationSchema() string {
	return dialect.Name(s.warehouse.catalog) + ".information_schema"
}

// TablesIn implements [warehouses.Catalog] in one query. Trino knows no keys. A
// table whose columns the connector cannot read is listed without them.
func (s *session) TablesIn(ctx context.Context, schemas []string) ([]warehouses.Table, error) {
	if s.warehouse.catalog == "" {
		return nil, errNoCatalog
	}
	names := []string{"NULL"}
	for _, schema := range schemas {
		names = append(names, dialect.Text(schema))
	}
	// extra_info is a hidden column, which a subquery has to name.
	rows, err := s.texts(ctx, fmt.Sprintf(`SELECT table_schema, table_name, table_type, column_name, data_type, is_nullable, extra_info
		FROM (SELECT * FROM %[1]s.tables WHERE table_schema IN (%[2]s))
		LEFT JOIN (SELECT *, extra_info FROM %[1]s.columns WHERE table_schema IN (%[2]s)) USING (table_schema, table_name)
		ORDER BY table_schema, table_name, ordinal_position`, s.informationSchema(), strings.Join(names, ", ")))
	if err != nil {
		return nil, err
	}
	var tables []warehouses.Table
	for i, row := range rows {
		schema, name, class, column, typeName, nullable, role := row[0], row[1], row[2], row[3], row[4], row[5], row[6]
		if i == 0 || schema != rows[i-1][0] || name != rows[i-1][1] {
			tables = append(tables, warehouses.Table{Schema: schema, Name: name, View: class != "BASE TABLE"})
		}
		table := &tables[len(tables)-1]
		if column != "" {
			table.Columns = append(table.Columns, warehouses.Column{Name: column, Type: trinosql.ParseType(typeName), NotNull: nullable == "NO"})
		}
		if role == "partition key" {
			table.PartitionedBy = append(table.PartitionedBy, column)
		}
	}
	return tables, nil
}

// Identify implements [warehouses.Identifier]. The database is the URL's catalog.
func (s *session) Identify(ctx context.Context) (warehouses.Server, error) {
	w := s.warehouse
	server := warehouses.Server{Engine: "Trino", Host: w.host, Database: w.catalog, Encrypted: w.encrypted, Verified: w.encrypted}
	rows, err := s.texts(ctx, "SELECT version(), current_user")
	for _, row := range rows {
		server.Version, server.User = row[0], row[1]
	}
	return server, err
}
