package bigquery

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	standin "github.com/parity/parity/internal/testkit/standins/bigquery"
	"github.com/parity/parity/warehouses"
	"github.com/parity/parity/warehouses/warehousetest"
)

func sampleRows(t *testing.T, note string) array.RecordReader {
	t.Helper()
	schema := arrow.NewSchema([]arrow.Field{
		{Name: "note", Type: arrow.BinaryTypes.String},
		{Name: "price", Type: &arrow.Decimal128Type{Precision: 10, Scale: 2}, Nullable: true},
		{Name: "wide", Type: &arrow.Decimal128Type{Precision: 38, Scale: 20}, Nullable: true},
		{Name: "at", Type: &arrow.TimestampType{Unit: arrow.Microsecond}, Nullable: true},
	}, nil)
	batch, _, err := array.RecordFromJSON(memory.DefaultAllocator, schema, strings.NewReader(fmt.Sprintf(
		`[{"note": %q, "price": "-0.05", "wide": "0.00000000000000000001", "at": "1969-12-31 23:59:59.999999"}, {"note": ""}]`, note)))
	check(t, err)
	rows, err := array.NewRecordReader(schema, []arrow.RecordBatch{batch})
	check(t, err)
	return rows
}

func expectNothingStaged(t *testing.T, server *standin.Server, s *session) {
	t.Helper()
	check(t, s.Close())
	expectNoJobRunning(t, server)
	if left := server.Expiries(standin.Scratch); len(left) > 0 {
		t.Errorf("left behind: %v", left)
	}
}

func TestStagingSurvivesFaultsAndExpires(t *testing.T) {
	countBuffers(t)
	server := start(t)
	for _, size := range []int{1, uploadChunk + 1} {
		s := begin(t, server.Config())
		server.Inject(standin.CreateTable, cut)
		server.Inject(standin.Upload, throttled, cut, down)
		server.Inject(standin.DeleteTable, down, cut)
		staged, err := s.Stage(t.Context(), sampleRows(t, strings.Repeat("x", size)))
		check(t, err)
		if got := describe(staged.Columns); got != `struct("note" text, "price" decimal(38,9), "wide" decimal(77,38), "at" timestamp(6))` {
			t.Errorf("staged %s", got)
		}
		expectResult(t, s, "SELECT LENGTH(note), price, wide, CAST(r.`at` AS STRING) FROM "+staged.From+" r ORDER BY note",
			fmt.Sprintf("0|NULL|NULL|NULL\n%d|-0.05|0.00000000000000000001|1969-12-31 23:59:59.999999", size))
		expiries := server.Expiries(standin.Scratch)
		for name, expires := range expiries {
			if left := time.Until(expires); left <= 0 || left > stagedLifetime || len(expiries) > 1 || !stagedName.MatchString(name) {
				t.Errorf("staged %v", expiries)
			}
		}
		expectNothingStaged(t, server, s)
	}
}

func TestFailedStagingLeavesNothing(t *testing.T) {
	server := start(t)
	for says, fault := range map[string]struct {
		standin.Call
		standin.Fault
	}{
		"scratch dataset":  {standin.CreateTable, denied},
		"accessDenied":     {standin.Upload, denied},
		"backendError":     {standin.RunJob, down},
		"load all the 2 r": {standin.RunJob, short},
	} {
		s := begin(t, server.Config())
		server.Inject(fault.Call, fault.Fault)
		_, err := s.Stage(t.Context(), sampleRows(t, "a"))
		expectError(t, err, says)
		expectNothingStaged(t, server, s)
	}

	s := begin(t, server.Config())
	server.Inject(standin.RunJob, stall)
	if _, err := s.Stage(cancelAt(t, server, standin.GetJob), sampleRows(t, "a")); !errors.Is(err, context.Canceled) {
		t.Errorf("cancelling gave %v", err)
	}
	expectNothingStaged(t, server, s)

	lost := errors.New("the source was lost")
	broken := warehouses.Stream(sampleRows(t, "a").Schema(), func() (arrow.RecordBatch, error) { return nil, lost }, func() {})
	if _, err := s.Stage(t.Context(), broken); !errors.Is(err, lost) {
		t.Errorf("a broken source gave %v", err)
	}
	expectNothingStaged(t, server, s)
}

func TestStagedTablesAreNotListed(t *testing.T) {
	config := start(t, orders[0]).Config()
	config.Scratch = standin.Project + "." + standin.Dataset
	s := begin(t, config)
	_, err := s.Stage(t.Context(), sampleRows(t, "a"))
	check(t, err)
	if names, err := warehousetest.TableNames(t.Context(), s); len(names) != 1 || err != nil {
		t.Errorf("listed %q, %v", names, err)
	}
}
