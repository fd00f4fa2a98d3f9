package selectonly

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/parity/parity/warehouses"
)

// The names are in upper case for a SQL Server whose collation minds.
const (
	listTables = "SELECT TABLE_SCHEMA, TABLE_NAME, TABLE_TYPE FROM INFORMATION_SCHEMA.TABLES ORDER BY 1, 2"
	listKeys   = `SELECT k.TABLE_SCHEMA, k.TABLE_NAME, k.COLUMN_NAME FROM INFORMATION_SCHEMA.TABLE_CONSTRAINTS c
		JOIN INFORMATION_SCHEMA.KEY_COLUMN_USAGE k ON k.CONSTRAINT_NAME = c.CONSTRAINT_NAME AND k.TABLE_SCHEMA = c.TABLE_SCHEMA AND k.TABLE_NAME = c.TABLE_NAME
		WHERE c.CONSTRAINT_TYPE = 'PRIMARY KEY'%s ORDER BY k.ORDINAL_POSITION`
)

var systemSchemas = []string{"information_schema", "pg_catalog", "mysql", "performance_schema", "sys", "system"}

// Catalog is a session that lists tables through the standard's INFORMATION_SCHEMA.
type Catalog struct {
	Session
	// Schema is where a bare table name is looked up. It is empty if the database does not tell.
	Schema string
}

func (c Catalog) list(ctx context.Context) ([]warehouses.Table, error) {
	rows, err := c.Texts(ctx, listTables)
	if err != nil {
		return nil, fmt.Errorf("listing tables through INFORMATION_SCHEMA: %w", err)
	}
	tables := make([]warehouses.Table, len(rows))
	for i, row := range rows {
		tables[i] = warehouses.Table{Schema: row[0], Name: row[1], View: strings.HasSuffix(row[2], "VIEW")}
	}
	return tables, nil
}

// Find gives the listed table that a name of one or two parts means. It wraps [warehouses.ErrNoTable] if there is none.
func (c Catalog) Find(ctx context.Context, name warehouses.Name) (warehouses.Table, error) {
	tables, err := c.list(ctx)
	if err != nil {
		return warehouses.Table{}, err
	}
	wanted := name.String()
	if len(name) == 1 {
		wanted = c.Schema + "." + wanted
	}
	names := make([]string, len(tables))
	for i, table := range tables {
		names[i] = table.Schema + "." + table.Name
	}
	at, err := warehouses.Resolve(wanted, names)
	if err != nil {
		return warehouses.Table{}, err
	}
	if at < 0 {
		return warehouses.Table{}, warehouses.ErrNoTable
	}
	return tables[at], nil
}

// From writes a listed table's name.
func (c Catalog) From(table warehouses.Table) string {
	return c.Dialect.Name(table.Schema) + "." + c.Dialect.Name(table.Name)
}

// Relation describes a listed table.
func (c Catalog) Relation(ctx context.Context, table warehouses.Table) (warehouses.Relation, error) {
	columns, err := c.ColumnsOf(ctx, c.From(table))
	if err != nil {
		return warehouses.Relation{}, err
	}
	keys, err := c.primaryKeys(ctx, " AND c.TABLE_NAME = "+c.Dialect.Text(table.Name))
	return warehouses.Relation{From: c.From(table), Columns: columns, PrimaryKey: keys[c.From(table)]}, err
}

// primaryKeys gives the keys by [Catalog.From]. A catalog that lacks the views of constraints has none.
func (c Catalog) primaryKeys(ctx context.Context, andCondition string) (map[string][]string, error) {
	rows, err := c.Texts(ctx, fmt.Sprintf(listKeys, andCondition))
	if MayPass(ctx, err) {
		return nil, err
	}
	keys := map[string][]string{}
	for _, row := range rows {
		from := c.From(warehouses.Table{Schema: row[0], Name: row[1]})
		keys[from] = append(keys[from], row[2])
	}
	return keys, nil
}

// Schemas implements [warehouses.Catalog].
func (c Catalog) Schemas(ctx context.Context) (schemas []warehouses.Schema, err error) {
	tables, err := c.list(ctx)
	for _, table := range tables {
		schema := warehouses.Schema{Name: table.Schema, Default: table.Schema == c.Schema}
		if !slices.Contains(schemas, schema) && !slices.Contains(systemSchemas, strings.ToLower(schema.Name)) {
			schemas = append(schemas, schema)
		}
	}
	return schemas, err
}

// TablesIn implements [warehouses.Catalog]. It describes each table, since only the driver can tell what arrives whole.
func (c Catalog) TablesIn(ctx context.Context, schemas []string) ([]warehouses.Table, error) {
	tables, err := c.list(ctx)
	if err != nil {
		return nil, err
	}
	keys, err := c.primaryKeys(ctx, "")
	if err != nil {
		return nil, err
	}
	tables = slices.DeleteFunc(tables, func(table warehouses.Table) bool { return !slices.Contains(schemas, table.Schema) })
	for i, table := range tables {
		tables[i].PrimaryKey = keys[c.From(table)]
		if tables[i].Columns, err = c.ColumnsOf(ctx, c.From(table)); err != nil {
			return nil, fmt.Errorf("describing %s: %w", c.From(table), err)
		}
	}
	return tables, nil
}

// MayPass reports whether an error says nothing about the statement: the connection failed, or time ran out.
func MayPass(ctx context.Context, err error) bool {
	return err != nil && (ctx.Err() != nil || errors.Is(err, warehouses.ErrTransient))
}
