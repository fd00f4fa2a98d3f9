package snowflake

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	standin "github.com/parity/parity/internal/testkit/standins/snowflake"
	"github.com/parity/parity/internal/value"
	"github.com/parity/parity/warehouses"
)

// hardRows is a stream of so many batches, each with a row of hard values and a row of NULLs.
func hardRows(t *testing.T, batches int) array.RecordReader {
	var fields []arrow.Field
	for i, dataType := range []arrow.DataType{arrow.FixedWidthTypes.Boolean, arrow.PrimitiveTypes.Int64, arrow.PrimitiveTypes.Float64,
		&arrow.Decimal128Type{Precision: 38, Scale: 10}, arrow.BinaryTypes.String, arrow.BinaryTypes.Binary, arrow.PrimitiveTypes.Date32,
		&arrow.TimestampType{Unit: arrow.Microsecond}} {
		fields = append(fields, arrow.Field{Name: string(rune('a' + i)), Type: dataType, Nullable: true})
	}
	schema := arrow.NewSchema(fields, nil)
	batch, _, err := array.RecordFromJSON(memory.DefaultAllocator, schema, strings.NewReader(`[{"a": true, "b": "-9223372036854775808",
		"c": 0.30000000000000004, "d": "1234567890123456789012345678.0123456789", "e": "\\N", "f": "AP8=", "g": "0001-01-01",
		"h": "9999-12-31 23:59:59.999999"}, {}]`))
	check(t, err)
	rows, err := array.NewRecordReader(schema, slices.Repeat([]arrow.RecordBatch{batch}, batches))
	check(t, err)
	return rows
}

func TestStagedRowsArriveWholeAndAreDropped(t *testing.T) {
	countBuffers(t)
	defer func(before uint64) { partBytes = before }(partBytes)
	partBytes = 1
	server := start(t)
	s := beginWith(t, warehouses.Config{URL: server.URL(), Scratch: "scratch"})
	staged, err := s.Stage(t.Context(), hardRows(t, 3))
	check(t, err)
	hard := []string{"true", "-9223372036854775808", "0.30000000000000004", "1234567890123456789012345678.0123456789", `\N`, `\x00ff`,
		"0001-01-01", "9999-12-31 23:59:59.999999"}
	nulls := slices.Repeat([]string{value.Value{}.String()}, len(hard))
	same(t, values(t, s, "SELECT * FROM "+staged.From+" ORDER BY a"), [][]string{hard, hard, hard, nulls, nulls, nulls})
	uploads := slices.DeleteFunc(server.Activity().Statements, func(s standin.Statement) bool { return !strings.HasPrefix(s.SQL, "PUT") })
	same(t, len(uploads), 3)

	empty, err := s.Stage(t.Context(), hardRows(t, 0))
	check(t, err)
	same(t, values(t, s, "SELECT COUNT(*) FROM "+empty.From), [][]string{{"0"}})
	same(t, len(server.Tables(t, "SCRATCH")), 2)
	check(t, s.Close())
	same(t, server.Tables(t, "SCRATCH"), nil)
}

func TestFailedStagingLeavesNothing(t *testing.T) {
	server := start(t)
	_, err := begin(t, server).Stage(t.Context(), hardRows(t, 1))
	failsWith(t, err, "may not write")

	s := beginWith(t, warehouses.Config{URL: server.URL(), Scratch: "DB.SCRATCH"})
	server.Inject(standin.LoadShort, 1)
	_, err = s.Stage(t.Context(), hardRows(t, 2))
	failsWith(t, err, "of 4 rows sent to Snowflake, it stored 3")

	cut := errors.New("the source was cut")
	_, err = s.Stage(t.Context(), warehouses.Stream(hardRows(t, 0).Schema(), func() (arrow.RecordBatch, error) { return nil, cut }, func() {}))
	same(t, errors.Is(err, cut), true)

	ctx, cancel := context.WithCancel(t.Context())
	server.Behave(standin.Behaviour{Before: func(statement string) {
		if strings.HasPrefix(statement, "COPY") {
			cancel()
		}
	}})
	_, err = s.Stage(ctx, hardRows(t, 1))
	same(t, errors.Is(err, context.Canceled), true)

	check(t, s.Close())
	same(t, server.Tables(t, "SCRATCH"), nil)
}
