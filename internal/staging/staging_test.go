package staging_test

import (
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/parity/parity/internal/staging"
	"github.com/parity/parity/warehouses"
)

func TestDefinitionsKeepWidthsAndRefuseWhatWouldBeLost(t *testing.T) {
	dialect := warehouses.Standard("standard")
	define := func(t arrow.DataType) (string, error) {
		return staging.Definitions(arrow.NewSchema([]arrow.Field{{Name: "id", Type: arrow.PrimitiveTypes.Int64}, {Name: "v", Type: t}}, nil), dialect)
	}
	if got, err := define(&arrow.Decimal128Type{Precision: 20, Scale: 3}); got != `"id" BIGINT, "v" DECIMAL(20,3)` || err != nil {
		t.Errorf("got %s, %v", got, err)
	}
	// Standard SQL has no name for bytes.
	for _, lost := range []arrow.DataType{arrow.FixedWidthTypes.Timestamp_ns, arrow.PrimitiveTypes.Uint64, arrow.BinaryTypes.Binary} {
		if got, err := define(lost); err == nil || !strings.Contains(err.Error(), `"v"`) {
			t.Errorf("%s: got %s, %v", lost, got, err)
		}
	}
}
