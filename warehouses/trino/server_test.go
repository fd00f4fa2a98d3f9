package trino

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/parity/parity/internal/value"
	"github.com/parity/parity/warehouses"
	"github.com/parity/parity/warehouses/warehousetest"
)

func connect(t *testing.T, config warehouses.Config) *session {
	t.Helper()
	s, err := opened(t, config).Begin(t.Context(), warehouses.Purpose{Label: t.Name()})
	if err != nil {
		t.Fatal(err)
	}
	return s.(*session)
}

func testServer(t *testing.T) warehouses.Config {
	return warehouses.Config{URL: warehousetest.URL(t, "trino")}
}

// write runs any statement, as no session can.
func (s *session) write(ctx context.Context, statement string) error {
	_, err := s.warehouse.db.ExecContext(ctx, statement)
	return err
}

func (s *session) exec(t *testing.T, statements ...string) {
	t.Helper()
	for _, statement := range statements {
		if err := s.write(context.Background(), statement); err != nil {
			t.Fatalf("%.300s: %v", statement, err)
		}
	}
}

// create makes a table for the length of the test.
func (s *session) create(t *testing.T, table, definition string) {
	t.Helper()
	s.exec(t, "DROP TABLE IF EXISTS "+table, "CREATE TABLE "+table+" "+definition)
	t.Cleanup(func() { s.exec(t, "DROP TABLE "+table) })
}

func (s *session) rows(t *testing.T, query string) string {
	t.Helper()
	rows, err := warehouses.ReadStrings(s.Query(t.Context(), query))
	if err != nil {
		t.Fatalf("%.300s: %v", query, err)
	}
	return fmt.Sprint(rows)
}

func TestValuesArriveWhole(t *testing.T) {
	s := connect(t, testServer(t))
	for sql, want := range map[string]string{
		"DECIMAL '-0.00000000000000000000000000000000000001'":                    "-0.00000000000000000000000000000000000001",
		"BIGINT '9007199254740993'":                                              "9007199254740993",
		"REAL '0.1'":                                                             "0.1",
		"CAST('ab' AS CHAR(4))":                                                  "ab",
		"UUID '12151fd2-7586-11e9-8f9e-2a86e4085a59'":                            "12151fd2-7586-11e9-8f9e-2a86e4085a59",
		"TIME '10:00:00.000000000001'":                                           "10:00:00.000000000001",
		"TIMESTAMP '9999-12-31 23:59:59.999999999999'":                           "9999-12-31 23:59:59.999999999999",
		"TIMESTAMP '1969-12-31 23:59:59.9999 +02:00'":                            "1969-12-31 21:59:59.9999",
		"TIMESTAMP '1582-10-10 00:00:00.5 UTC'":                                  "1582-10-10 00:00:00.5",
		"DATE '12345-01-02'":                                                     "12345-01-02",
		"INTERVAL '2' DAY":                                                       "2 00:00:00.000",
		"ARRAY[DECIMAL '0.00000000010', NULL]":                                   "[0.0000000001,null]",
		"ARRAY[ARRAY[nan(), 1E-1], ARRAY[], NULL]":                               `[["NaN",0.1],[],null]`,
		"MAP(ARRAY[DATE '2024-03-01'], ARRAY[X'00ff'])":                          `{"2024-03-01":"\\x00ff"}`,
		`ARRAY[CAST(ROW(NULL, JSON '[1]') AS ROW("A b" CHAR(2), j JSON)), NULL]`: `[{"j":[1],"A b":null},null]`,
		"MAP(ARRAY[REAL '0.1', 2], ARRAY[MAP(ARRAY['é😀'], ARRAY[-0E0]), NULL])":  `{"2":null,"0.1":{"é😀":0}}`,
		"ROW(1, 'a')": `{"":1,"":"a"}`,
	} {
		query := "SELECT " + sql + " AS v"
		columns, err := s.Describe(t.Context(), query)
		if err != nil {
			t.Fatal(err)
		}
		fetched, err := s.text(t.Context(), "SELECT "+dialect.Fetch(warehouses.Expr{SQL: "v", Type: columns[0].Type})+" FROM ("+query+")")
		if got := value.Decode(fetched, columns[0].Type).String(); err != nil || got != want {
			t.Errorf("%s: got %s, %v; want %s", sql, got, err, want)
		}
	}
}

const slow = "SELECT COUNT(*) FROM tpch.sf1000.lineitem WHERE comment LIKE '%never%'"

func TestCancellingStopsTheStatementOnTheServer(t *testing.T) {
	s := connect(t, testServer(t))
	query := fmt.Sprint(slow, " -- ", time.Now().UnixNano())
	await := func(state string) {
		for range 300 {
			if s.rows(t, "SELECT state FROM system.runtime.queries WHERE query = "+dialect.Text(query)) == "[["+state+"]]" {
				return
			}
			time.Sleep(100 * time.Millisecond)
		}
		t.Fatalf("the statement never was %s", state)
	}
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	ended := make(chan error, 1)
	go func() {
		_, err := s.texts(ctx, query)
		ended <- err
	}()
	await("RUNNING")
	if cancel(); !errors.Is(<-ended, context.Canceled) {
		t.Error("want the cancellation")
	}
	await("FAILED")
}
