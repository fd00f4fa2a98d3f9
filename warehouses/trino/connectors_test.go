package trino

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/parity/parity/internal/testkit/awstest"
	"github.com/parity/parity/internal/testkit/featuretest"
	"github.com/parity/parity/warehouses"
)

// inCatalog opens the schema "tests" of one of the test server's catalogs.
func inCatalog(t *testing.T, catalog string) (warehouses.Config, *session) {
	return inSchema(t, catalog, "tests")
}

func inSchema(t *testing.T, catalog, schema string) (warehouses.Config, *session) {
	config := testServer(t)
	config.URL = strings.Replace(config.URL, "/memory/default", "/"+catalog+"/"+schema, 1)
	s := connect(t, config)
	s.exec(t, "CREATE SCHEMA IF NOT EXISTS "+schema)
	return config, s
}

func (s *session) table(t *testing.T, name string) warehouses.Relation {
	t.Helper()
	relation, err := s.Table(t.Context(), warehouses.Name{{Text: name}})
	if err != nil {
		t.Fatal(err)
	}
	return relation
}

func TestAnIcebergTable(t *testing.T) {
	_, s := inCatalog(t, "iceberg")
	s.create(t, "history", "(id bigint NOT NULL, note varchar)")
	s.exec(t, "INSERT INTO history VALUES (1, 'old'), (2, 'gone')")
	before, err := s.Now(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	s.exec(t, "DELETE FROM history WHERE note = 'gone'")
	relation := s.table(t, "History")
	if !relation.Columns[0].NotNull || relation.Columns[1].NotNull {
		t.Errorf("got %+v, want only id NOT NULL", relation.Columns)
	}
	for from, want := range map[string]string{relation.From: "[[1]]", s.AsOf(relation.From, before): "[[1] [2]]"} {
		if got := s.rows(t, "SELECT id FROM "+from+" r ORDER BY 1"); got != want {
			t.Errorf("%s: got %s, want %s", from, got, want)
		}
	}
	if size, err := relation.Size(t.Context()); err != nil || size < 100 || s.BytesScanned() == 0 {
		t.Errorf("got the size %d, %v, and %d bytes scanned", size, err, s.BytesScanned())
	}
	if estimate, err := s.Estimate(t.Context(), "SELECT id FROM "+s.AsOf(relation.From, before)); err != nil || !strings.HasPrefix(estimate, "2 rows read") {
		t.Errorf("got the estimate %q, %v", estimate, err)
	}
	for _, name := range []string{"absent", "absent.history", "absent.tests.history", "a.b.c.d"} {
		parsed, _ := warehouses.ParseName(name)
		if _, err := s.Table(t.Context(), parsed); !errors.Is(err, warehouses.ErrNoTable) {
			t.Errorf("%s: got %v, want no table", name, err)
		}
	}
}

func TestAHiveTableWithBytesThatAreNotUTF8(t *testing.T) {
	_, s := inCatalog(t, "hive")
	bucket := awstest.NewBucket(t)
	bucket.Put(map[string]string{"latin/part": "caf\xe9\ncaf\xe8\n"})
	s.create(t, "latin", fmt.Sprintf("(word varchar) WITH (format = 'TEXTFILE', external_location = '%s')", bucket.Location("latin")))
	relation := s.table(t, "latin")
	if size, err := relation.Size(t.Context()); err != nil || size != 10 {
		t.Errorf("got the size %d, %v; want 10", size, err)
	}
	for _, e := range []warehouses.Expr{
		{SQL: "word", Type: warehouses.TextType},
		{SQL: "ARRAY[word]", Type: warehouses.Type{Kind: warehouses.Array, Element: &warehouses.TextType}},
	} {
		rows, err := s.texts(t.Context(), "SELECT "+dialect.Fetch(e)+" FROM "+relation.From)
		if err == nil || !strings.Contains(err.Error(), "not valid UTF-8") {
			t.Errorf("%s: got %q, %v; want an error rather than two equal texts", e.SQL, rows, err)
		}
	}
}

func TestAHiveTableKeepsItsNanoseconds(t *testing.T) {
	config, s := inCatalog(t, "hive")
	bucket := awstest.NewBucket(t)
	for table, fraction := range map[string]string{"early": "123456788", "late": "123456789"} {
		bucket.Put(map[string]string{table + "/part": "2024-03-01 10:00:00." + fraction + "\n"})
		s.create(t, table, fmt.Sprintf("(seen timestamp) WITH (format = 'TEXTFILE', external_location = '%s')", bucket.Location(table)))
	}
	s.exec(t, "CREATE OR REPLACE VIEW over_late AS SELECT * FROM late")
	featuretest.Run(t, `Feature: timestamps that the connector would round
		Scenario: tables
			Given the source table "early"
			And the target table "late"
			# expect: failed missing=1 extra=1 says=00.123456789
			Then the rows match
		Scenario: a view that was made at the usual precision can still be read
			Given the target table "over_late"
			# expect: passed
			Then the target column "seen" has no nulls`, map[string]warehouses.Config{"source": config, "target": config})
}

func TestATableThatWouldBeRoundedIsRefused(t *testing.T) {
	config, s := inCatalog(t, "hive")
	s.create(t, "rounded", "(seen timestamp)")
	config.URL = strings.Replace(config.URL, "parity@", "restricted@", 1)
	_, err := connect(t, config).Table(t.Context(), warehouses.Name{{Text: "rounded"}})
	if err == nil || !strings.Contains(err.Error(), "hive.timestamp_precision") {
		t.Errorf("got %v", err)
	}
}
