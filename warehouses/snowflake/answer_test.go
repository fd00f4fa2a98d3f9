package snowflake

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	standin "github.com/parity/parity/internal/testkit/standins/snowflake"
	"github.com/parity/parity/internal/value"
	"github.com/parity/parity/warehouses"
)

// countBuffers fails the test if an Arrow buffer outlives it.
func countBuffers(t *testing.T) {
	counting, before := memory.NewCheckedAllocator(warehouses.Allocator), warehouses.Allocator
	warehouses.Allocator = counting
	t.Cleanup(func() {
		warehouses.Allocator = before
		counting.AssertSize(t, 0)
	})
}

func TestEveryValueArrivesWholeInEveryLayout(t *testing.T) {
	countBuffers(t)
	server := start(t)
	s := begin(t, server)
	columns := map[string][]string{
		"decimal(38,0)":  {"1", "-300", "70000", "-9223372036854775808", "99999999999999999999999999999999999999"},
		"decimal(18,0)":  {"1", "-300", "70000", "999999999999999999"},
		"decimal(38,10)": {"0.0000000001", "-0.000001", "900719925.4740993001", "-1234567890123456789012345678.0123456789"},
		"decimal(9,4)":   {"0.0001", "-123.45", "99999.9999"},
		"boolean":        {"true", "false"},
		"text":           {"", "é😀\n\"\\"},
		"binary":         {`\x`, `\x00ff`},
		"date":           {"0001-01-01", "1969-12-31", "9999-12-31"},
		"time(6)":        {"00:00:00", "23:59:59.999999"},
		"time(9)":        {"23:59:59.999999999"},
		"timestamp(6)":   {"0001-01-01 00:00:01", "1969-12-31 23:59:59.999999", "9999-12-31 23:59:59.999999"},
		"timestamp(9)":   {"1969-12-31 23:59:59.000000001"},
		"timestamptz(6)": {"1969-12-31 23:59:59.25", "9999-12-31 23:59:59.999999"},
		"timestamptz(9)": {"2024-03-01 10:00:00.123456789"},
	}
	for _, behaviour := range []standin.Behaviour{{}, {FullScale: true}, {LocalZone: true}, {FullScale: true, LocalZone: true}, {JSON: true}} {
		behaviour.ChunkRows = 1
		server.Behave(behaviour)
		for typeName, texts := range columns {
			kind := typeOf(t, typeName)
			query, want := "SELECT "+dialect.Cast("NULL", kind)+" AS v, 0 AS n", [][]string{{value.Value{}.String(), "0"}}
			for i, text := range texts {
				query += fmt.Sprintf(" UNION ALL SELECT %s, %d", dialect.Constant(text, kind), i+1)
				want = append(want, []string{value.Decode(text, kind).String(), strconv.Itoa(i + 1)})
			}
			same(t, values(t, s, query+" ORDER BY 2"), want)
		}
	}
}

// These are the layouts that the stand-in cannot hold.
func TestRareLayouts(t *testing.T) {
	countBuffers(t)
	int16s, int32s, int64s := arrow.PrimitiveTypes.Int16, arrow.PrimitiveTypes.Int32, arrow.PrimitiveTypes.Int64
	pair := func(first, second arrow.DataType) arrow.DataType {
		return arrow.StructOf(arrow.Field{Name: "a", Type: first}, arrow.Field{Name: "b", Type: second})
	}
	for _, c := range []struct {
		column     field
		layout     arrow.DataType
		cell, want string
	}{
		{field{Type: "timestamp_ntz", Scale: 9}, pair(int64s, int32s), `{"a":253402300799,"b":999999999}`, "9999-12-31 23:59:59.999999999"},
		{field{Type: "timestamp_ntz", Scale: 7}, int64s, `-1`, "1969-12-31 23:59:59.9999999"},
		{field{Type: "timestamp_ntz"}, int32s, `60`, "1970-01-01 00:01:00"},
		{field{Type: "timestamp_tz", Scale: 3}, pair(int64s, int32s), `{"a":-1500,"b":960}`, "1969-12-31 23:59:58.5"},
		{field{Type: "timestamp_ltz", Scale: 3}, pair(int64s, int32s), `{"a":-2,"b":500000000}`, "1969-12-31 23:59:58.5"},
		{field{Type: "time", Scale: 3}, int32s, `86399999`, "23:59:59.999"},
		{field{Type: "decfloat"}, pair(int16s, arrow.BinaryTypes.Binary), `{"a":-3,"b":"/wE="}`, "-0.255"},
		{field{Type: "fixed", Precision: 18}, &arrow.Decimal128Type{Precision: 38}, `"-5"`, "-5"},
		{field{Type: "fixed", Precision: 18}, &arrow.Decimal128Type{Precision: 38}, `"18446744073709551617"`, ""},
		{field{Type: "fixed", Precision: 38, Scale: 2}, &arrow.Decimal128Type{Precision: 38}, `"150"`, "1.5"},
		{field{Type: "fixed", Precision: 9, Scale: 2}, arrow.PrimitiveTypes.Float64, `1.5`, ""},
		{field{Type: "array"}, arrow.ListOf(int64s), `[1]`, ""},
	} {
		sent, _, err := array.FromJSON(warehouses.Allocator, c.layout, strings.NewReader("["+c.cell+"]"))
		check(t, err)
		got, kind := "", c.column.meaning()
		if converted := convertColumn(sent, kind, arrowType(kind)); converted != nil {
			got = value.FromArrow(converted, 0, kind).String()
			converted.Release()
		}
		sent.Release()
		same(t, got, c.want)
	}
}

func TestAFloatInJSONIsRefused(t *testing.T) {
	server := start(t)
	s := begin(t, server)
	for _, chunkRows := range []int{1, 100} {
		server.Behave(standin.Behaviour{JSON: true, ChunkRows: chunkRows})
		_, err := warehouses.ReadStrings(s.Query(t.Context(), "SELECT 0.1::FLOAT + 0.2::FLOAT AS price"))
		failsWith(t, err, `the FLOAT column "PRICE"`)
	}
}

const thousandRows = "SELECT SEQ8() AS n FROM TABLE(GENERATOR(ROWCOUNT => 1000)) ORDER BY n"

func readsThousandRows(t *testing.T, s *session) {
	t.Helper()
	want := make([][]string, 1000)
	for i := range want {
		want[i] = []string{strconv.Itoa(i)}
	}
	got, err := warehouses.ReadStrings(s.Query(t.Context(), thousandRows))
	check(t, err)
	same(t, got, want)
}

func TestChunksArriveInOrderAndFewAtATime(t *testing.T) {
	countBuffers(t)
	server := start(t)
	server.Behave(standin.Behaviour{ChunkRows: 20, Parameters: map[string]string{"ROWS_PER_RESULTSET": "10"}})
	s := begin(t, server)
	rows, err := s.Query(t.Context(), thousandRows)
	check(t, err)
	same(t, rows.Next(), true)
	rows.Release()
	if downloads := server.Activity().Downloads; downloads > readAhead {
		t.Errorf("reading one batch downloaded %d chunks of 50", downloads)
	}
	readsThousandRows(t, s)
	same(t, values(t, s, thousandRows+" LIMIT 0"), nil)
}
