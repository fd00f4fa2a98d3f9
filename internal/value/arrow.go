package value

import (
	"math"
	"math/big"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/shopspring/decimal"

	"github.com/parity/parity/warehouses"
)

// FromArrow reads one cell of a result, given the type that the engine declared for it.
func FromArrow(column arrow.Array, row int, t warehouses.Type) Value {
	if column.IsNull(row) || column.DataType().ID() == arrow.NULL {
		return Value{}
	}
	switch a := column.(type) {
	case *array.Boolean:
		return OfBool(a.Value(row))
	case *array.Int64:
		return OfInt(a.Value(row))
	case *array.Float32:
		return OfFloat(float64(a.Value(row)), 32)
	case *array.Float64:
		if t.Bits == 32 {
			return OfFloat(a.Value(row), 64).narrowed()
		}
		return OfFloat(a.Value(row), 64)
	case *array.Decimal128:
		return scaled(a.Value(row).BigInt(), a.DataType())
	case *array.Decimal256:
		return scaled(a.Value(row).BigInt(), a.DataType())
	case *array.Date32:
		days := int64(a.Value(row))
		return Value{Class: Instant, number: decimal.NewFromInt(days * secondsPerDay), date: true}.orInfinite(days, math.MaxInt32)
	case *array.Timestamp:
		ticks := int64(a.Value(row))
		return Value{Class: Instant, number: seconds(ticks, a.DataType()), zoned: t.Kind == warehouses.TimestampTZ}.orInfinite(ticks, math.MaxInt64)
	case *array.Time32:
		return Value{Class: Clock, number: seconds(int64(a.Value(row)), a.DataType())}
	case *array.Time64:
		return Value{Class: Clock, number: seconds(int64(a.Value(row)), a.DataType())}
	case interface{ Value(row int) []byte }:
		return Value{Class: Bytes, text: string(a.Value(row))}
	}
	if arrow.IsInteger(column.DataType().ID()) {
		t = warehouses.Int64Type
	}
	return Decode(strings.Clone(column.ValueStr(row)), t)
}

func scaled(unscaled *big.Int, t arrow.DataType) Value {
	return OfDecimal(decimal.NewFromBigInt(unscaled, -t.(arrow.DecimalType).GetScale()))
}

func seconds(ticks int64, t arrow.DataType) decimal.Decimal {
	return decimal.New(ticks, -3*int32(t.(arrow.TemporalWithUnit).TimeUnit()))
}

func (v Value) orInfinite(ticks, largest int64) Value {
	if ticks == largest || ticks <= -largest {
		return Value{Class: Instant, extreme: extreme(v.number.Sign())}
	}
	return v
}
