package snowflake

import (
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	standin "github.com/parity/parity/internal/testkit/standins/snowflake"
	"github.com/parity/parity/internal/value"
	"github.com/parity/parity/warehouses"
)

func TestMain(m *testing.M) {
	for _, name := range []string{"SNOWFLAKE_DISABLE_PLATFORM_DETECTION", "AWS_EC2_METADATA_DISABLED"} {
		if err := os.Setenv(name, "true"); err != nil {
			panic(err)
		}
	}
	m.Run()
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func same[T any](t testing.TB, got, want T) {
	t.Helper()
	if difference := cmp.Diff(want, got); difference != "" {
		t.Errorf("-want +got:\n%s", difference)
	}
}

func failsWith(t testing.TB, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Errorf("got the error %v, want one with %q", err, text)
	}
}

// start starts a stand-in and runs statements on it.
func start(t testing.TB, statements ...string) *standin.Server {
	t.Helper()
	server := standin.Start(t)
	for _, statement := range statements {
		check(t, server.Exec(t.Context(), statement))
	}
	return server
}

func openAccount(t testing.TB, config warehouses.Config) warehouses.Warehouse {
	t.Helper()
	warehouse, err := warehouses.Open(t.Context(), config)
	check(t, err)
	t.Cleanup(func() { check(t, warehouse.Close()) })
	return warehouse
}

func beginWith(t testing.TB, config warehouses.Config) *session {
	t.Helper()
	begun, err := openAccount(t, config).Begin(t.Context(), warehouses.Purpose{Label: t.Name()})
	check(t, err)
	t.Cleanup(func() { check(t, begun.Close()) })
	return begun.(*session)
}

func begin(t testing.TB, server *standin.Server) *session {
	t.Helper()
	return beginWith(t, warehouses.Config{URL: server.URL()})
}

// values reads a result as the comparison would, and shows each value.
func values(t testing.TB, s *session, query string) (table [][]string) {
	t.Helper()
	columns, err := s.Describe(t.Context(), query)
	check(t, err)
	rows, err := s.Query(t.Context(), query)
	check(t, err)
	defer rows.Release()
	for rows.Next() {
		for i := range int(rows.RecordBatch().NumRows()) {
			var row []string
			for c, column := range rows.RecordBatch().Columns() {
				row = append(row, value.FromArrow(column, i, columns[c].Type).String())
			}
			table = append(table, row)
		}
	}
	check(t, rows.Err())
	return table
}

func tableNamed(t testing.TB, s *session, text string) (warehouses.Relation, error) {
	t.Helper()
	name, err := warehouses.ParseName(text)
	check(t, err)
	return s.Table(t.Context(), name)
}
