package iceberg

import (
	"context"
	"slices"
	"strings"

	"github.com/parity/parity/fixtures/iceberg"
	"github.com/parity/parity/warehouses"
)

// Schemas lists the top-level namespaces, and the URL's.
func (s *session) Schemas(ctx context.Context) (schemas []warehouses.Schema, _ error) {
	namespaces, err := s.client.ListNamespaces(ctx, nil)
	if err != nil {
		return nil, explain(ctx, "listing the namespaces", err)
	}
	if s.catalog.namespace != nil {
		schemas = append(schemas, warehouses.Schema{Name: strings.Join(s.catalog.namespace, "."), Default: true, Named: true})
	}
	for _, namespace := range namespaces {
		if !slices.Equal(namespace, s.catalog.namespace) {
			schemas = append(schemas, warehouses.Schema{Name: strings.Join(namespace, ".")})
		}
	}
	return schemas, nil
}

// TablesIn asks for each table, as the protocol lists only names. One that cannot be read is listed with no columns.
func (s *session) TablesIn(ctx context.Context, schemas []string) (tables []warehouses.Table, _ error) {
	for _, schema := range schemas {
		namespace := strings.Split(schema, ".")
		names, err := s.namesIn(ctx, namespace)
		if err != nil {
			return nil, err
		}
		for _, name := range names {
			var table warehouses.Table
			if stored, err := s.client.LoadTable(ctx, append(slices.Clone(namespace), name)); err == nil {
				table = iceberg.Entry(stored.Metadata())
			}
			table.Schema, table.Name = schema, name
			tables = append(tables, table)
		}
	}
	return tables, context.Cause(ctx)
}

func (s *session) namesIn(ctx context.Context, namespace []string) (names []string, _ error) {
	for identifier, err := range s.client.ListTables(ctx, namespace) {
		if err != nil {
			return nil, explain(ctx, "listing the tables of "+strings.Join(namespace, "."), err)
		}
		names = append(names, identifier[len(identifier)-1])
	}
	slices.Sort(names)
	return names, nil
}
