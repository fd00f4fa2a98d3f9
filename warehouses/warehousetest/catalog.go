package warehousetest

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/parity/parity/warehouses"
)

func (s *suite) table(t *testing.T, session warehouses.Session, parts ...string) warehouses.Relation {
	t.Helper()
	var name warehouses.Name
	for _, part := range parts {
		name = append(name, warehouses.NamePart{Text: part})
	}
	relation, err := session.Table(t.Context(), name)
	if err != nil {
		t.Fatal(err)
	}
	return relation
}

func described(columns []warehouses.Column) []string {
	lines := make([]string, len(columns))
	for i, column := range columns {
		lines[i] = column.Name + " " + column.Type.String()
	}
	return lines
}

// listing expects the catalog to say of a table what a look at that table says.
func (s *suite) listing(t *testing.T) {
	session := s.session(t)
	catalog, ok := session.(warehouses.Catalog)
	if !ok {
		t.Skip("the engine has no catalog")
	}
	schemas, err := catalog.Schemas(t.Context())
	at := slices.IndexFunc(schemas, func(schema warehouses.Schema) bool { return schema.Default })
	isSystems := func(schema warehouses.Schema) bool { return strings.EqualFold(schema.Name, "information_schema") }
	if err != nil || at < 0 || slices.ContainsFunc(schemas, isSystems) {
		t.Fatalf("the schemas are %v, %v; want a default one, and none of the system's", schemas, err)
	}
	if tables, err := catalog.TablesIn(t.Context(), nil); err != nil || len(tables) > 0 {
		t.Errorf("no schemas hold %d tables, %v", len(tables), err)
	}
	tables, err := catalog.TablesIn(t.Context(), []string{schemas[at].Name})
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{s.hard, s.orders} {
		found := slices.IndexFunc(tables, func(table warehouses.Table) bool { return strings.EqualFold(table.Name, name) })
		if found < 0 || tables[found].Schema != schemas[at].Name || tables[found].View {
			t.Fatalf("%s is not listed as a table of %s: %v", name, schemas[at].Name, tables)
		}
		relation := s.table(t, session, tables[found].Schema, tables[found].Name)
		if difference := cmp.Diff(described(relation.Columns), described(tables[found].Columns)); difference != "" {
			t.Errorf("the columns of %s (-described +listed):\n%s", name, difference)
		}
	}
}

func (s *suite) identity(t *testing.T) {
	first, second := s.session(t), s.session(t)
	orders := s.table(t, first, s.orders).Identity
	if orders == "" {
		t.Skip("the engine cannot tell")
	}
	if again := s.table(t, second, strings.ToUpper(s.orders)).Identity; again != orders {
		t.Errorf("one table has the identities %q and %q", orders, again)
	}
	if s.table(t, first, s.planted).Identity == orders {
		t.Errorf("two tables have the identity %q", orders)
	}
}

func (s *suite) server(t *testing.T) {
	identifier, ok := s.session(t).(warehouses.Identifier)
	if !ok {
		t.Skip("the engine cannot tell")
	}
	server, err := identifier.Identify(t.Context())
	if err != nil || server.Engine == "" || server.Host+server.Database == "" || server.Verified && !server.Encrypted {
		t.Errorf("got %+v, %v", server, err)
	}
}
