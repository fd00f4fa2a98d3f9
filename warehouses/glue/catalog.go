package glue

import (
	"cmp"
	"context"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/glue"
	"github.com/aws/aws-sdk-go-v2/service/glue/types"

	"github.com/parity/parity/warehouses"
	"github.com/parity/parity/warehouses/internal/amazon"
)

func serverOf(options glue.Options, database string) warehouses.Server {
	server := warehouses.Server{Engine: "glue", Host: options.Region, Database: database, Encrypted: true}
	if endpoint, err := url.Parse(aws.ToString(options.BaseEndpoint)); err == nil && endpoint.Host != "" {
		server.Host, server.Encrypted = endpoint.Host, endpoint.Scheme == "https"
	}
	server.Verified = server.Encrypted
	return server
}

func (s *session) Identify(context.Context) (warehouses.Server, error) { return s.catalog.server, nil }

// Schemas gives only the URL's database to a user who may not list the others.
func (s *session) Schemas(ctx context.Context) ([]warehouses.Schema, error) {
	c := s.catalog
	databases, err := allPages(func(token *string) ([]types.Database, *string, error) {
		page, err := c.client.GetDatabases(ctx, &glue.GetDatabasesInput{CatalogId: c.id, NextToken: token})
		if err != nil {
			return nil, nil, err
		}
		return page.DatabaseList, page.NextToken, nil
	})
	if err != nil && !amazon.HasCode(err, "AccessDeniedException") {
		return nil, amazon.Explain(ctx, "listing the databases", err)
	}
	schemas := []warehouses.Schema{{Name: c.database, Default: true, Named: true}}
	for _, database := range databases {
		if name := aws.ToString(database.Name); name != c.database {
			schemas = append(schemas, warehouses.Schema{Name: name})
		}
	}
	return schemas, nil
}

func (s *session) TablesIn(ctx context.Context, schemas []string) (tables []warehouses.Table, _ error) {
	for _, database := range schemas {
		entries, err := s.catalog.tablesOf(ctx, database)
		if err != nil {
			return nil, err
		}
		for i := range entries {
			described := s.describe(ctx, table{catalog: s.catalog, database: database, name: aws.ToString(entries[i].Name), entry: &entries[i]})
			described.Schema, described.Name = database, aws.ToString(entries[i].Name)
			tables = append(tables, described)
		}
	}
	return tables, context.Cause(ctx)
}

// describe prefers a lakehouse table's own metadata, of which the catalog has at best a copy.
func (s *session) describe(ctx context.Context, t table) warehouses.Table {
	if version, err := t.lakehouse(ctx, s.Workspace, s.catalog.store.For(s.Workspace), time.Time{}); err == nil {
		return version.Entry()
	}
	described := warehouses.Table{View: strings.HasSuffix(aws.ToString(t.entry.TableType), "VIEW")}
	for _, column := range slices.Concat(cmp.Or(t.entry.StorageDescriptor, &types.StorageDescriptor{}).Columns, t.entry.PartitionKeys) {
		described.Columns = append(described.Columns, warehouses.Column{Name: aws.ToString(column.Name), Type: declaredType(column)})
	}
	if len(t.entry.PartitionKeys) > 0 {
		described.PartitionedBy = namesOf(t.entry.PartitionKeys)
	}
	return described
}

// tablesOf lists a database's entries in the order of their names.
func (c *catalog) tablesOf(ctx context.Context, database string) ([]types.Table, error) {
	entries, err := allPages(func(token *string) ([]types.Table, *string, error) {
		page, err := c.client.GetTables(ctx, &glue.GetTablesInput{CatalogId: c.id, DatabaseName: &database, NextToken: token})
		if err != nil {
			return nil, nil, err
		}
		return page.TableList, page.NextToken, nil
	})
	if err != nil {
		return nil, amazon.Explain(ctx, "listing the tables of "+database, err)
	}
	slices.SortFunc(entries, func(a, b types.Table) int { return strings.Compare(aws.ToString(a.Name), aws.ToString(b.Name)) })
	return entries, nil
}
