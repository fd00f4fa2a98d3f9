package proof

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/parity/parity/internal/value"
	"github.com/parity/parity/warehouses"
	"github.com/parity/parity/warehouses/duckdb"
)

// provedRejecting runs the embedded engine's proof, as if it rejected any SQL that holds a text.
func provedRejecting(t *testing.T, rejected string) *warehouses.Dialect {
	engine, err := duckdb.Start(t.Context(), "")
	if err != nil {
		t.Fatal(err)
	}
	defer engine.Close()
	session, err := engine.Begin(t.Context(), warehouses.Purpose{})
	if err != nil {
		t.Fatal(err)
	}
	defer session.Close()
	p := New(engine.Dialect())
	err = p.Run(t.Context(), func(ctx context.Context, exprs []warehouses.Expr) (row []value.Value, err error) {
		var items []string
		for _, e := range exprs {
			items = append(items, e.SQL)
		}
		if slices.ContainsFunc(items, func(sql string) bool { return strings.Contains(sql, rejected) }) {
			return nil, errors.New("rejected")
		}
		rows, err := session.Query(ctx, "SELECT "+strings.Join(items, ", "))
		if err != nil {
			return nil, err
		}
		defer rows.Release()
		rows.Next()
		for i, column := range rows.RecordBatch().Columns() {
			row = append(row, value.FromArrow(column, 0, exprs[i].Type))
		}
		return row, nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return p.Proved()
}

func TestWhatARejectionDisables(t *testing.T) {
	float, date := warehouses.Expr{SQL: "x", Type: warehouses.Float64Type}, warehouses.Expr{SQL: "x", Type: warehouses.Type{Kind: warehouses.Date}}
	for rejected, want := range map[string][2]bool{
		"5e-324":     {true, true},  // one constant
		"AS BIT":     {false, true}, // the printer of floats
		"' AS DATE)": {true, false}, // every constant of a kind, which leaves its printer unproved
	} {
		d := provedRejecting(t, rejected)
		if got := [2]bool{d.Print(float) != "", d.Print(date) != ""}; got != want {
			t.Errorf("with %s rejected, floats and dates are printed: %v, want %v", rejected, got, want)
		}
	}
}
