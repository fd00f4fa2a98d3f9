package warehouses_test

import (
	"strings"
	"testing"

	"github.com/parity/parity/warehouses"
)

var typeNames = map[string]string{
	"INT":                         "integer",
	"bigint NOT NULL":             "integer(64 bits)",
	"NUMBER(10, 2)":               "decimal(10,2)",
	"double precision":            "float(64 bits)",
	"character varying(20)":       "text(20)",
	"char(3)":                     "char(3)",
	"timestamp(3) with time zone": "timestamptz(3)",
	"TIMESTAMP_NTZ":               "timestamp(6)",
	"jsonb[3][]":                  "json[3][]",
	"array<map<string,date>>":     "map(text, date)[]",
	"struct<`a b`:int,c:bytes>":   `struct("a b" integer, "c" binary)`,
	`row("a""b" array(real))`:     `struct("a""b" float(32 bits)[])`,
	"ENUM('a)', 'b')":             "enum('a)', 'b')",
	"enum('it''s','')":            "enum('it''s', '')",
	"UUID[]":                      "uuid[]",
	"numeric(5, -2)":              "decimal(5,-2)",
	"numeric(2,5)":                "decimal(2,5)",
	"unsigned(8 bits)":            "unsigned(8 bits)",
	"text(63 bytes)":              "text(63 bytes)",
	"interval day to second":      "interval day to second",
}

func TestParseType(t *testing.T) {
	for text, want := range typeNames {
		if got, err := warehouses.ParseType(text, nil); err != nil || got.String() != want {
			t.Errorf("%s: got %s, %v; want %s", text, got, err, want)
		}
	}
	for _, text := range []string{"", "array<", "array<int,int>", "map<int>", "struct<>", "struct<a>", "int[", "decimal(1", "int; drop"} {
		if got, err := warehouses.ParseType(text, nil); err == nil {
			t.Errorf("%q was read as %s", text, got)
		}
	}
}

func TestAnEnginesOwnTypeNamesWin(t *testing.T) {
	own := map[string]warehouses.Type{"float": {Kind: warehouses.Float, Bits: 32}}
	if got, err := warehouses.ParseType("ARRAY<FLOAT>", own); err != nil || got.String() != "float(32 bits)[]" {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestLimitOfNestingInAType(t *testing.T) {
	for depth, allowed := range map[int]bool{200: true, 201: false, 100_000: false} {
		for _, text := range []string{"int" + strings.Repeat("[]", depth), strings.Repeat("array<", depth) + "int" + strings.Repeat(">", depth)} {
			if _, err := warehouses.ParseType(text, nil); (err == nil) != allowed {
				t.Errorf("%.20s, %d deep: %v", text, depth, err)
			}
		}
	}
}

// A snapshot keeps a column's shape as text, so that must read back.
func FuzzParseType(f *testing.F) {
	for text := range typeNames {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		parsed, err := warehouses.ParseType(text, nil)
		if err != nil {
			return
		}
		for _, written := range []string{parsed.Shape(), parsed.String()} {
			if again, err := warehouses.ParseType(written, nil); err != nil || again.Shape() != parsed.Shape() {
				t.Errorf("%q was written as %q, which was read as %q, %v", text, written, again.Shape(), err)
			}
		}
	})
}
