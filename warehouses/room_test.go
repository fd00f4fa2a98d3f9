package warehouses_test

import (
	"testing"

	"github.com/parity/parity/warehouses"
)

func TestHasRoom(t *testing.T) {
	own := map[string]warehouses.Type{
		"timestamp_ns": {Kind: warehouses.Timestamp, Scale: 9, In64Bits: true},
		"money":        {Kind: warehouses.Decimal, Precision: 19, Scale: 2, In64Bits: true},
	}
	check := func(source, target string, want bool) {
		t.Helper()
		from, err := warehouses.ParseType(source, own)
		if err != nil {
			t.Fatal(err)
		}
		to, err := warehouses.ParseType(target, own)
		if err != nil {
			t.Fatal(err)
		}
		if got := warehouses.HasRoom(from, to); got != want {
			t.Errorf("%s into %s: got %t", source, target, got)
		}
	}
	// The second of each pair holds all that the first does, and more.
	for _, pair := range [][2]string{
		{"int4", "bigint"}, {"bigint", "decimal(19,0)"}, {"decimal(18,0)", "bigint"}, {"decimal(10,2)", "numeric"}, {"decimal(10,2)", "decimal(11,3)"},
		{"unsigned(8 bits)", "smallint"}, {"unsigned(8 bits)", "unsigned(16 bits)"}, {"unsigned(64 bits)", "decimal(20,0)"},
		{"decimal(5,-2)", "decimal(7,0)"}, {"decimal(5,-2)", "decimal(6,-1)"}, {"decimal(5,-2)", "int4"}, {"decimal(2,5)", "decimal(5,5)"},
		{"decimal(18,2)", "money"}, {"money", "decimal(19,2)"}, {"real", "double"},
		{"timestamp(3)", "timestamp(6)"}, {"timestamp_ns", "timestamp(9)"}, {"time(0)", "time"},
		{"varchar(5)", "varchar(6)"}, {"varchar(5)", "text"}, {"varchar(15)", "text(63 bytes)"}, {"text(63 bytes)", "varchar(63)"}, {"binary(4)", "binary"},
		{"uuid", "varchar(36)"}, {"uuid", "text(63 bytes)"}, {"ipaddress", "text"},
		{"enum('a', 'é')", "enum('é', 'b', 'a')"}, {"enum('a', 'é')", "char(1)"}, {"enum('a', 'é')", "text(2 bytes)"},
		{"int[3]", "int[]"},
	} {
		check(pair[0], pair[0], true)
		check(pair[0], pair[1], true)
		check(pair[1], pair[0], false)
	}
	// Each of these holds something that the other does not.
	for _, pair := range [][2]string{
		{"tinyint", "unsigned(64 bits)"}, {"decimal(1,0)", "unsigned(64 bits)"}, {"tinyint", "decimal(20,-2)"}, {"decimal(10,2)", "decimal(10,3)"},
		{"decimal(4,4)", "decimal(4,5)"}, {"timestamp(0)", "timestamp_ns"}, {"varchar(16)", "text(63 bytes)"}, {"uuid", "varchar(35)"},
		{"uuid", "ipaddress"}, {"uuid", "enum('a')"}, {"enum('a', 'b')", "enum('a', 'B')"}, {"enum('é')", "text(1 bytes)"}, {"int[2]", "int[3]"},
	} {
		check(pair[0], pair[1], false)
		check(pair[1], pair[0], false)
	}
}
