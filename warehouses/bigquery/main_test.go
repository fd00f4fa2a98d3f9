package bigquery

import (
	"context"
	"os"
	"strings"
	"testing"
	"time"

	standin "github.com/parity/parity/internal/testkit/standins/bigquery"
	"github.com/parity/parity/internal/value"
	"github.com/parity/parity/warehouses"
)

func TestMain(m *testing.M) {
	if os.Getenv("PARITY_TEST_BIGQUERY") == "" {
		patience.pause = 5 * time.Millisecond
	}
	os.Exit(m.Run())
}

// start gives a stand-in that has run these statements.
func start(t *testing.T, statements ...string) *standin.Server {
	t.Helper()
	server := standin.Start(t)
	execute(t, server, statements...)
	return server
}

func execute(t *testing.T, server *standin.Server, statements ...string) {
	t.Helper()
	for _, statement := range statements {
		if err := server.Exec(t.Context(), statement); err != nil {
			t.Fatalf("%s: %v", statement, err)
		}
	}
}

func tryBegin(t *testing.T, config warehouses.Config) (*session, error) {
	t.Helper()
	opened, err := warehouses.Open(t.Context(), config)
	if err != nil {
		return nil, err
	}
	t.Cleanup(func() { check(t, opened.Close()) })
	begun, err := opened.Begin(t.Context(), warehouses.Purpose{Label: "Jörg's orders: Q1"})
	if err != nil {
		return nil, err
	}
	t.Cleanup(func() { check(t, begun.Close()) })
	return begun.(*session), nil
}

func begin(t *testing.T, config warehouses.Config) *session {
	t.Helper()
	s, err := tryBegin(t, config)
	check(t, err)
	return s
}

// restOnly turns the Storage Read API off.
func restOnly(config warehouses.Config) warehouses.Config {
	config.URL, _, _ = strings.Cut(config.URL, "storage_endpoint=")
	return config
}

// read gives a result's rows as canonical texts with | between them.
func read(ctx context.Context, s *session, query string, types ...warehouses.Type) (lines []string, err error) {
	rows, err := s.Query(ctx, query)
	if err != nil {
		return nil, err
	}
	defer rows.Release()
	for rows.Next() {
		batch := rows.RecordBatch()
		for row := range int(batch.NumRows()) {
			cells := make([]string, batch.NumCols())
			for i, column := range batch.Columns() {
				t := warehouses.TextType
				if i < len(types) {
					t = types[i]
				}
				cells[i] = value.FromArrow(column, row, t).String()
			}
			lines = append(lines, strings.Join(cells, "|"))
		}
	}
	return lines, rows.Err()
}

func expectResult(t *testing.T, s *session, query, want string, types ...warehouses.Type) {
	t.Helper()
	lines, err := read(t.Context(), s, query, types...)
	if got := strings.Join(lines, "\n"); err != nil || got != want {
		t.Errorf("%.300s\n gave %q, %v\n want %q", query, got, err, want)
	}
}

func table(t *testing.T, s *session, name string) (warehouses.Relation, error) {
	t.Helper()
	parsed, err := warehouses.ParseName(name)
	check(t, err)
	return s.Table(t.Context(), parsed)
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func expectError(t *testing.T, err error, words string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), words) {
		t.Errorf("got the error %v, want one that says %q", err, words)
	}
}
