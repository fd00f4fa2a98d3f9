package athena

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/athena"
	"github.com/aws/aws-sdk-go-v2/service/athena/types"

	"github.com/parity/parity/warehouses"
	"github.com/parity/parity/warehouses/internal/trinosql"
)

func (s *session) Table(ctx context.Context, name warehouses.Name) (warehouses.Relation, error) {
	parts := []string{s.catalog, s.database, ""}
	if len(name) > len(parts) {
		return warehouses.Relation{}, fmt.Errorf("%w: a name has at most a catalog, a database and a table", warehouses.ErrNoTable)
	}
	for i, part := range name {
		parts[len(parts)-len(name)+i] = part.Text
	}
	catalog, database, table := parts[0], strings.ToLower(parts[1]), strings.ToLower(parts[2])
	from := s.dialect.Name(strings.ToLower(catalog)) + "." + s.dialect.Name(database) + "." + s.dialect.Name(table)
	columns, err := s.Describe(ctx, "SELECT * FROM "+from)
	if isNamed(err, "TABLE_NOT_FOUND", "SCHEMA_NOT_FOUND", "CATALOG_NOT_FOUND") {
		err = fmt.Errorf("%w: %w", warehouses.ErrNoTable, err)
	}
	if err != nil {
		return warehouses.Relation{}, err
	}
	relation := warehouses.Relation{From: from, Columns: columns}
	entry, err := patiently(ctx, "looking up "+from, func() (*athena.GetTableMetadataOutput, error) {
		return s.client.GetTableMetadata(ctx, &athena.GetTableMetadataInput{CatalogName: &catalog, DatabaseName: &database, TableName: &table, WorkGroup: &s.workgroup})
	})
	if ctx.Err() != nil || errors.Is(err, warehouses.ErrTransient) {
		return relation, err
	}
	// A table can be read without the right to look it up.
	var properties map[string]string
	if entry != nil && entry.TableMetadata != nil {
		properties = entry.TableMetadata.Parameters
	}
	s.withHistory[from] = strings.EqualFold(properties["table_type"], "iceberg")
	if location := properties["location"]; location != "" { // two accounts may have the same names, but not the same bucket
		relation.Identity = "athena " + location + " " + from
	}
	relation.Notes = roundingNotes(columns)
	return relation, nil
}

// roundingNotes tells of the columns whose files may hold more digits than Athena can be asked to read.
func roundingNotes(columns []warehouses.Column) []string {
	var rounded []string
	for _, column := range columns {
		if column.Type.Contains(func(t warehouses.Type) bool { return t.Kind == warehouses.Timestamp && t.Scale == 3 }) {
			rounded = append(rounded, column.Name)
		}
	}
	if rounded == nil {
		return nil
	}
	return []string{"Athena reads " + strings.Join(rounded, ", ") + " to the millisecond, whatever the files hold; glue:// reads every digit"}
}

func (s *session) Now(ctx context.Context) (time.Time, error) {
	now, err := s.oneRow(ctx, trinosql.Now)
	if err != nil {
		return time.Time{}, err
	}
	return time.Parse(time.RFC3339, now[0])
}

func (s *session) AsOf(from string, at time.Time) string {
	if !s.withHistory[from] {
		return ""
	}
	return trinosql.AsOf(from, at)
}

func (s *session) Schemas(ctx context.Context) (schemas []warehouses.Schema, err error) {
	pages := athena.NewListDatabasesPaginator(s.client, &athena.ListDatabasesInput{CatalogName: &s.catalog, WorkGroup: &s.workgroup})
	for pages.HasMorePages() {
		page, err := patiently(ctx, "listing the databases", func() (*athena.ListDatabasesOutput, error) { return pages.NextPage(ctx) })
		if err != nil {
			return nil, err
		}
		for _, database := range page.DatabaseList {
			if name := aws.ToString(database.Name); name != "information_schema" {
				schemas = append(schemas, warehouses.Schema{Name: name, Default: name == s.database, Named: name == s.database})
			}
		}
	}
	return schemas, nil
}

func (s *session) TablesIn(ctx context.Context, schemas []string) (tables []warehouses.Table, err error) {
	for _, schema := range schemas {
		pages := athena.NewListTableMetadataPaginator(s.client, &athena.ListTableMetadataInput{CatalogName: &s.catalog, DatabaseName: &schema, WorkGroup: &s.workgroup})
		for pages.HasMorePages() {
			page, err := patiently(ctx, "listing the tables of "+schema, func() (*athena.ListTableMetadataOutput, error) { return pages.NextPage(ctx) })
			if err != nil {
				return nil, err
			}
			for _, entry := range page.TableMetadataList {
				tables = append(tables, tableOf(schema, entry))
			}
		}
	}
	return tables, nil
}

// hiveTypes are the names that the catalog, which follows Hive, means otherwise than most.
var hiveTypes = map[string]warehouses.Type{"int": {Kind: warehouses.Integer, Bits: 32}, "float": {Kind: warehouses.Float, Bits: 32}}

func tableOf(schema string, entry types.TableMetadata) warehouses.Table {
	table := warehouses.Table{Schema: schema, Name: aws.ToString(entry.Name), View: aws.ToString(entry.TableType) == "VIRTUAL_VIEW"}
	for _, column := range slices.Concat(entry.Columns, entry.PartitionKeys) {
		t, _ := warehouses.ParseType(aws.ToString(column.Type), hiveTypes) // what does not parse has the kind Other
		table.Columns = append(table.Columns, warehouses.Column{Name: aws.ToString(column.Name), Type: t})
	}
	table.PartitionedBy = warehouses.ColumnNames(table.Columns[len(entry.Columns):])
	return table
}
