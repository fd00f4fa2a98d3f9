package estate

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/parity/parity/internal/naming"
	"github.com/parity/parity/warehouses"
)

// Listing is what a run has read of one warehouse's catalog. Each schema is read once.
type Listing struct {
	mutex   sync.Mutex
	schemas []warehouses.Schema
	index   naming.Index
	content map[string]*schemaContent
}

type schemaContent struct {
	tables map[string]*warehouses.Table
	index  naming.Index
}

// Catalog reads a warehouse's catalog through a session, where its listing does not have the answer.
type Catalog struct {
	listing *Listing
	engine  warehouses.Catalog
}

// Open lists the schemas, unless they have been listed.
func (l *Listing) Open(ctx context.Context, session warehouses.Session) (*Catalog, error) {
	engine, ok := session.(warehouses.Catalog)
	if !ok {
		return nil, errors.New("this warehouse's tables cannot be listed")
	}
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if l.content == nil {
		schemas, err := engine.Schemas(ctx)
		if err != nil {
			return nil, err
		}
		l.schemas, l.index, l.content = schemas, naming.IndexOf(schemaNames(schemas)), map[string]*schemaContent{}
	}
	return &Catalog{listing: l, engine: engine}, nil
}

func schemaNames(schemas []warehouses.Schema) []string {
	names := make([]string, len(schemas))
	for i, schema := range schemas {
		names[i] = schema.Name
	}
	return names
}

func (c *Catalog) schemasWhere(holds func(warehouses.Schema) bool) []string {
	return schemaNames(slices.DeleteFunc(slices.Clone(c.listing.schemas), func(s warehouses.Schema) bool { return !holds(s) }))
}

// Defaults lists the schemas in which a bare name is looked up.
func (c *Catalog) Defaults() []string {
	return c.schemasWhere(func(s warehouses.Schema) bool { return s.Default })
}

// Named lists the schemas that the URL names.
func (c *Catalog) Named() []string {
	return c.schemasWhere(func(s warehouses.Schema) bool { return s.Named })
}

// InScope lists the schemas that the URL names, or else all.
func (c *Catalog) InScope() []string {
	if named := c.Named(); len(named) > 0 {
		return named
	}
	return c.All()
}

// All lists the schemas that are not the system's.
func (c *Catalog) All() []string { return schemaNames(c.listing.schemas) }

// read gives the content of schemas, asking the engine at most once.
func (c *Catalog) read(ctx context.Context, schemas ...string) ([]*schemaContent, error) {
	l := c.listing
	l.mutex.Lock()
	defer l.mutex.Unlock()
	fresh := map[string]*schemaContent{}
	for _, schema := range schemas {
		if l.content[schema] == nil {
			fresh[schema] = &schemaContent{tables: map[string]*warehouses.Table{}}
		}
	}
	if len(fresh) > 0 {
		tables, err := c.engine.TablesIn(ctx, slices.Sorted(maps.Keys(fresh)))
		if err != nil {
			return nil, err
		}
		for i, table := range tables {
			if content := fresh[table.Schema]; content != nil {
				content.tables[table.Name] = &tables[i]
			}
		}
	}
	for schema, content := range fresh {
		content.index = naming.IndexOf(slices.Sorted(maps.Keys(content.tables)))
		l.content[schema] = content
	}
	contents := make([]*schemaContent, len(schemas))
	for i, schema := range schemas {
		contents[i] = l.content[schema]
	}
	return contents, nil
}

// Tables lists the tables and views of some schemas, by name.
func (c *Catalog) Tables(ctx context.Context, schemas []string) ([]*warehouses.Table, error) {
	contents, err := c.read(ctx, slices.Compact(slices.Sorted(slices.Values(schemas)))...)
	var tables []*warehouses.Table
	for _, content := range contents {
		tables = append(tables, slices.SortedFunc(maps.Values(content.tables), func(a, b *warehouses.Table) int { return strings.Compare(a.Name, b.Name) })...)
	}
	return tables, err
}

// Short leaves the default schema out of a name.
func (c *Catalog) Short(name Name) Name {
	if defaults := c.Defaults(); len(defaults) > 0 && defaults[0] == name.Schema {
		name.Schema = ""
	}
	return name
}

// NameOf gives a table's name.
func NameOf(table *warehouses.Table) Name { return Name{table.Schema, table.Name} }

// Lookup finds the table that a feature's name means, or gives nil. It does not look at a database's name.
func (c *Catalog) Lookup(ctx context.Context, name warehouses.Name) (*warehouses.Table, error) {
	schemas := c.Defaults()
	if len(name) > 1 {
		schema, found := c.listing.index.Exactly(name[len(name)-2].Text)
		if !found {
			return nil, nil
		}
		schemas = []string{schema}
	}
	contents, err := c.read(ctx, schemas...)
	for _, content := range contents {
		if stored, found := content.index.Exactly(name[len(name)-1].Text); found {
			return content.tables[stored], nil
		}
	}
	return nil, err
}
