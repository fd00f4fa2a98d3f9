package snowflake

import (
	"bytes"
	"math"
	"strings"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/parity/parity/warehouses"
)

func convertTimes(sent arrow.Array, t warehouses.Type, to arrow.DataType) arrow.Array {
	at := timeReader(sent, t)
	switch {
	case at == nil:
		return nil
	case to.ID() == arrow.STRING:
		return texts(sent, func(text []byte, row int) []byte { return appendTime(text, at(row), t.Kind) })
	}
	return fixedWidth(sent, to, func(values []int64) {
		for row := range values {
			values[row] = at(row).UnixMicro()
		}
	})
}

// timeReader knows the layouts of times: ticks of the type's scale, or seconds and
// nanoseconds. A TIMESTAMP_TZ ends in its offset, which does not move the instant.
func timeReader(sent arrow.Array, t warehouses.Type) func(row int) time.Time {
	parts := []arrow.Array{sent}
	if layout, ok := sent.(*array.Struct); ok {
		parts = parts[:0]
		for i := range layout.NumField() {
			parts = append(parts, layout.Field(i))
		}
	}
	if len(parts) > 1 && strings.HasPrefix(t.Name, "TIMESTAMP_TZ") {
		parts = parts[:len(parts)-1]
	}
	if len(parts) == 0 || len(parts) > 2 || t.Scale > 9 {
		return nil
	}
	first, last := integers(parts[0]), integers(parts[len(parts)-1])
	switch {
	case first == nil, last == nil:
		return nil
	case len(parts) == 2:
		return func(row int) time.Time { return time.Unix(first[row], last[row]) }
	}
	perSecond, nanoseconds := int64(math.Pow10(t.Scale)), int64(math.Pow10(9-t.Scale))
	return func(row int) time.Time { return time.Unix(first[row]/perSecond, first[row]%perSecond*nanoseconds) }
}

// appendTime writes canonical text. It starts from RFC 3339, the one layout that Go writes quickly.
func appendTime(text []byte, at time.Time, kind warehouses.Kind) []byte {
	switch kind {
	case warehouses.Date:
		return at.UTC().AppendFormat(text, time.DateOnly)
	case warehouses.Time:
		return at.UTC().AppendFormat(text, "15:04:05.999999999")
	default:
		text = at.UTC().AppendFormat(text, time.RFC3339Nano)
		text[bytes.LastIndexByte(text, 'T')] = ' '
		return text[:len(text)-len("Z")]
	}
}
