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
	s.exec(t, "CREATE OR REPLACE VIEW over_early AS SELECT * FROM early", "CREATE OR REPLACE VIEW over_late AS SELECT * FROM late")
	featuretest.Run(t, `Feature: timestamps that the connector would round
		Scenario: tables
			Given the source table "early"
			And the target table "late"
			# expect: failed missing=1 extra=1 says=00.123456789
			Then the rows match
		Scenario: through a view
			Given the source table "over_early"
			And the target table "over_late"
			# expect: error says=seen says=a_view_or_a_cast_rounds
			Then the rows match`, map[string]warehouses.Config{"source": config, "target": config})
}

// wantFaults expects a fault in just the columns of a query whose names start with "rounded".
func (s *session) wantFaults(t *testing.T, query string) {
	t.Helper()
	columns, err := s.Describe(t.Context(), query)
	if err != nil {
		t.Fatal(err)
	}
	for _, column := range columns {
		if (column.Fault != nil) != strings.HasPrefix(column.Name, "rounded") {
			t.Errorf("%s: %s has the fault %v", query, column.Name, column.Fault)
		}
	}
}

func TestTimestampsThatWouldBeRoundedAreRefused(t *testing.T) {
	config, s := inCatalog(t, "hive")
	s.create(t, "times", "(id bigint, seen timestamp, inside array(row(at timestamp)))")
	s.exec(t, "CREATE OR REPLACE VIEW over_times AS SELECT *, CAST(seen AS timestamp(9)) AS widened, from_unixtime(id) AS made FROM times")
	s.wantFaults(t, "SELECT * FROM times")
	s.wantFaults(t, "SELECT id, made, seen AS rounded, inside AS rounded_inside, inside[1].at AS rounded_field, widened AS rounded_first FROM over_times")
	restricted := connect(t, warehouses.Config{URL: strings.Replace(config.URL, "parity@", "restricted@", 1)})
	restricted.wantFaults(t, "SELECT id, CAST(seen AS varchar) AS accepted, seen AS rounded, inside AS rounded_inside FROM times")
	if fault := restricted.table(t, "times").Columns[1].Fault; fault == nil || !strings.Contains(fault.Error(), "hive.timestamp_precision") {
		t.Errorf("got %v", fault)
	}
	config.URL += "&session_properties=hive.timestamp_precision:MILLISECONDS"
	connect(t, config).wantFaults(t, "SELECT * FROM over_times")
}

func TestTablesAreListedInBulk(t *testing.T) {
	_, s := inSchema(t, "hive", "listed")
	s.create(t, "parts", "(id bigint, day date) WITH (partitioned_by = ARRAY['day'])")
	s.exec(t, "CREATE OR REPLACE VIEW one AS SELECT 1 AS id")
	tables, err := s.TablesIn(t.Context(), []string{"listed"})
	if err != nil || len(tables) != 2 || !tables[0].View || tables[1].View || fmt.Sprint(tables[1].PartitionedBy) != "[day]" {
		t.Errorf("got %+v, %v", tables, err)
	}
}

func TestOverflowIsKnownByItsName(t *testing.T) {
	s := connect(t, testServer(t))
	if _, err := s.texts(t.Context(), "SELECT SUM(n) FROM (VALUES 9223372036854775807, 1) t (n)"); !errors.Is(err, warehouses.ErrOverflow) {
		t.Errorf("got %v", err)
	}
}
