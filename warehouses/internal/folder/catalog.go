package folder

import (
	"context"
	"errors"
	"io/fs"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/parity/parity/fixtures"
	"github.com/parity/parity/fixtures/storage"
	"github.com/parity/parity/warehouses"
)

// topLevel is the schema of the tables directly in the folder, whose names are bare.
const topLevel = ""

// Schemas implements [warehouses.Catalog]. A subfolder is a schema if it holds
// Delta or Iceberg tables. Any other could as well be one table in parts.
func (s *Session) Schemas(ctx context.Context) ([]warehouses.Schema, error) {
	entries, err := s.Tree.Entries(ctx, s.Root)
	if err != nil {
		return nil, err
	}
	schemas := []warehouses.Schema{{Name: topLevel, Default: true}}
	for _, entry := range entries {
		if isSchema, err := s.isSchema(ctx, entry); err != nil {
			return nil, err
		} else if isSchema {
			schemas = append(schemas, warehouses.Schema{Name: entry.Name()})
		}
	}
	schemas[0].Named = len(schemas) == 1
	return schemas, nil
}

func isTableFolder(entry fs.DirEntry) bool {
	return entry.IsDir() && !fixtures.IsHidden(entry.Name()) && !strings.Contains(entry.Name(), "=")
}

func (s *Session) isSchema(ctx context.Context, entry fs.DirEntry) (bool, error) {
	if !isTableFolder(entry) {
		return false, nil
	}
	folder := locationOf(s.Root, entry)
	if isTable, err := fixtures.IsLakehouse(ctx, s.Tree, folder); isTable || err != nil {
		return false, err
	}
	children, err := s.Tree.Entries(ctx, folder)
	for _, child := range children {
		if !isTableFolder(child) {
			continue
		}
		if isTable, err := fixtures.IsLakehouse(ctx, s.Tree, locationOf(folder, child)); isTable || err != nil {
			return isTable, err
		}
	}
	return false, err
}

// TablesIn implements [warehouses.Catalog]. It reads no data file, so it gives the
// columns of lakehouse tables only. A table that cannot be read is still listed.
func (s *Session) TablesIn(ctx context.Context, schemas []string) (tables []warehouses.Table, _ error) {
	for _, schema := range schemas {
		folder := s.Root
		if schema != topLevel {
			folder = storage.Join(s.Root, schema)
		}
		entries, err := s.Tree.Entries(ctx, folder)
		if err != nil {
			return nil, err
		}
		listed := map[string]bool{}
		for _, entry := range entries {
			name, ok := fixtures.TableName(entry)
			if ok && schema == topLevel {
				isSchema, err := s.isSchema(ctx, entry)
				if ok = !isSchema; err != nil {
					return nil, err
				}
			}
			if !ok || listed[name] {
				continue
			}
			var table warehouses.Table
			if !entry.Type().IsRegular() {
				table = s.describe(ctx, locationOf(folder, entry))
			}
			table.Schema, table.Name, listed[name] = schema, name, true
			tables = append(tables, table)
		}
	}
	return tables, context.Cause(ctx)
}

func (s *Session) describe(ctx context.Context, folder string) warehouses.Table {
	switch table, err := fixtures.Lakehouse(ctx, s.Workspace, s.Tree, folder, time.Time{}); {
	case err == nil:
		return table.Entry()
	case errors.Is(err, fixtures.ErrLooseFiles):
		return warehouses.Table{PartitionedBy: s.partitionKeys(ctx, folder)}
	default:
		return warehouses.Table{}
	}
}

// partitionKeys follows the first folder named key=value at each level.
func (s *Session) partitionKeys(ctx context.Context, folder string) []string {
	entries, _ := s.Tree.Entries(ctx, folder) // reading the table reports the error
	at := slices.IndexFunc(entries, func(entry fs.DirEntry) bool {
		return entry.IsDir() && !fixtures.IsHidden(entry.Name()) && strings.Index(entry.Name(), "=") > 0
	})
	if at < 0 {
		return nil
	}
	key, _, _ := strings.Cut(entries[at].Name(), "=")
	if plain, err := url.PathUnescape(key); err == nil {
		key = plain
	}
	return append([]string{key}, s.partitionKeys(ctx, locationOf(folder, entries[at]))...)
}
