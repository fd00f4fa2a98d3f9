package sqlarrow_test

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"io"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/parity/parity/warehouses"
	"github.com/parity/parity/warehouses/internal/sqlarrow"
)

// column is a driver whose every query gives these values, and then this error.
type column struct {
	driver.Conn
	values []driver.Value
	end    error
}

func (c *column) Connect(context.Context) (driver.Conn, error) { return c, nil }
func (c *column) Driver() driver.Driver                        { return nil }
func (c *column) Close() error                                 { return nil }
func (c *column) Columns() []string                            { return []string{"v"} }

func (c *column) QueryContext(context.Context, string, []driver.NamedValue) (driver.Rows, error) {
	return c, nil
}

func (c *column) Next(row []driver.Value) error {
	if len(c.values) == 0 {
		return c.end
	}
	row[0], c.values = c.values[0], c.values[1:]
	return nil
}

func read(t *testing.T, result sqlarrow.Result, typeName string, source *column) ([][]string, error) {
	db := sql.OpenDB(source)
	defer db.Close()
	parsed, err := warehouses.ParseType(typeName, nil)
	if err == nil {
		result.Rows, err = db.QueryContext(t.Context(), "")
	}
	if err != nil {
		t.Fatal(err)
	}
	result.Columns = []warehouses.Column{{Name: "v", Type: parsed}}
	return warehouses.ReadStrings(result.Stream(t.Context()), nil)
}

func TestValuesArriveWholeOrAreRefused(t *testing.T) {
	const refused = "refused"
	paris := time.Date(2024, 3, 1, 0, 30, 0, 5, time.FixedZone("", 3600))
	for _, c := range []struct {
		typeName string
		scanned  driver.Value
		want     string
	}{
		{"bigint", nil, ""},
		{"bigint", int32(-7), "-7"},
		{"bigint", []byte("9223372036854775807"), "9223372036854775807"},
		{"bigint", uint64(math.MaxUint64), refused},
		{"bigint", 1.5, refused},
		{"bigint", "secret", refused},
		{"decimal(20,0)", uint64(math.MaxUint64), "18446744073709551615"},
		{"decimal(20,2)", 0.1, refused},
		{"boolean", int64(1), "true"},
		{"boolean", int64(2), refused},
		{"real", []byte("0.1"), "0.10000000149011612"},
		{"real", 0.1, "0.10000000149011612"},
		{"double", "0.1", "0.1"},
		{"text", []byte("é"), "é"},
		{"text", []byte{0xe9}, refused},
		{"text", int64(1), refused},
		{"text", struct{}{}, refused},
		{"binary", []byte{0xe9}, "6Q=="},
		{"date", paris, refused},
		{"date", paris.Add(-30*time.Minute - 5), "2024-03-01"},
		{"time", paris, "00:30:00.000000005"},
		{"timestamp", paris, "2024-03-01 00:30:00.000000005"},
		{"timestamptz", paris, "2024-02-29 23:30:00.000000005"},
		{"timestamp(12)", paris, refused},
	} {
		got, err := read(t, sqlarrow.Result{}, c.typeName, &column{values: []driver.Value{c.scanned}, end: io.EOF})
		switch {
		case c.want == refused && (err == nil || !strings.Contains(err.Error(), `"v"`) || strings.Contains(err.Error(), "secret")):
			t.Errorf("%s %v: got %q, %v; want an error that names only the column", c.typeName, c.scanned, got, err)
		case c.want != refused && (err != nil || got[0][0] != c.want):
			t.Errorf("%s %v: got %q, %v; want %q", c.typeName, c.scanned, got, err, c.want)
		}
	}
}

func TestAResultThatIsCutIsAnError(t *testing.T) {
	finished := 0
	result := sqlarrow.Result{Explain: func(error) error { return io.EOF }, Finish: func() { finished++ }}
	if got, err := read(t, result, "text", &column{values: []driver.Value{"a"}, end: io.ErrUnexpectedEOF}); !errors.Is(err, io.EOF) || finished != 1 {
		t.Errorf("got %q, %v, finished %d times", got, err, finished)
	}
}

func TestConvertRewritesValues(t *testing.T) {
	result := sqlarrow.Result{Convert: func(_ warehouses.Type, v driver.Value) (driver.Value, error) { return strings.ToUpper(v.(string)), nil }}
	if got, err := read(t, result, "text", &column{values: []driver.Value{nil, "a"}, end: io.EOF}); err != nil || got[1][0] != "A" {
		t.Errorf("got %q, %v", got, err)
	}
}
