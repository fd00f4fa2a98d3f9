package warehouses_test

import (
	"errors"
	"fmt"
	"io"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/parity/parity/warehouses"
)

// counting streams the numbers from 1 and then an error. It fails the test
// unless the stream finishes once and frees its buffers.
func counting(t *testing.T, rows int64, end error) array.RecordReader {
	allocator, was, finished := memory.NewCheckedAllocator(memory.DefaultAllocator), warehouses.Allocator, 0
	warehouses.Allocator = allocator
	t.Cleanup(func() {
		warehouses.Allocator = was
		if allocator.AssertSize(t, 0); finished != 1 {
			t.Errorf("the stream finished %d times", finished)
		}
	})
	var n int64
	schema := arrow.NewSchema([]arrow.Field{{Name: "n", Type: arrow.PrimitiveTypes.Int64}}, nil)
	return warehouses.StreamRows(schema, func(row *array.RecordBuilder) (int, error) {
		if n++; n > rows {
			return 0, end
		}
		row.Field(0).(*array.Int64Builder).Append(n)
		return 8, nil
	}, func() { finished++ })
}

func TestStreamGivesEveryRow(t *testing.T) {
	rows, err := warehouses.ReadStrings(counting(t, 40_000, io.EOF), nil)
	if err != nil || len(rows) != 40_000 || rows[39_999][0] != "40000" {
		t.Errorf("got %d rows, %v", len(rows), err)
	}
}

func TestACutStreamIsNoShortResult(t *testing.T) {
	cut := fmt.Errorf("reading from the server: %w", io.EOF)
	if _, err := warehouses.ReadStrings(counting(t, 20_000, cut), nil); !errors.Is(err, cut) {
		t.Errorf("got %v", err)
	}
}

func TestAStreamLeftEarlyFinishes(t *testing.T) {
	rows := counting(t, 40_000, io.EOF)
	defer rows.Release()
	if !rows.Next() || rows.RecordBatch().NumRows() == 40_000 {
		t.Error("the rows did not come in batches", rows.Err())
	}
}
