package pgwire

import (
	"encoding/binary"
	"encoding/hex"
	"errors"
	"math"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/jackc/pgx/v5/pgtype"
)

// The protocol counts time from 2000, and Arrow from 1970.
const (
	epochDays         = 10957
	epochMicroseconds = epochDays * 24 * 60 * 60 * 1_000_000
)

// decoder turns the cells of one type into Arrow values.
type decoder struct {
	arrowType arrow.DataType
	format    int16
	width     int // in bytes; zero if it varies
	append    func(column array.Builder, cell []byte) error
}

// decoderOf asks for text wherever Arrow has no exact type. That includes every
// numeric, since even one of a declared precision can be NaN.
func (c *Conn) decoderOf(oid uint32) decoder {
	if d, ok := plainDecoders[oid]; ok {
		return d
	}
	if d, ok := timeDecoders[oid]; ok && !c.TextTimes {
		return d
	}
	if oid == c.HexBytes {
		return decoder{arrow.BinaryTypes.Binary, pgtype.TextFormatCode, 0, appendHex}
	}
	return decoder{arrow.BinaryTypes.String, pgtype.TextFormatCode, 0, func(column array.Builder, cell []byte) error {
		column.(*array.StringBuilder).BinaryBuilder.Append(cell)
		return nil
	}}
}

var plainDecoders = map[uint32]decoder{
	pgtype.BoolOID:   binaryDecoder(arrow.FixedWidthTypes.Boolean, 1, (*array.BooleanBuilder).Append, func(cell []byte) bool { return cell[0] != 0 }),
	pgtype.Int2OID:   binaryDecoder(arrow.PrimitiveTypes.Int64, 2, (*array.Int64Builder).Append, readInt16),
	pgtype.Int4OID:   binaryDecoder(arrow.PrimitiveTypes.Int64, 4, (*array.Int64Builder).Append, readInt32),
	pgtype.Int8OID:   binaryDecoder(arrow.PrimitiveTypes.Int64, 8, (*array.Int64Builder).Append, readInt64),
	pgtype.Float4OID: binaryDecoder(arrow.PrimitiveTypes.Float32, 4, (*array.Float32Builder).Append, readFloat32),
	pgtype.Float8OID: binaryDecoder(arrow.PrimitiveTypes.Float64, 8, (*array.Float64Builder).Append, readFloat64),
	pgtype.ByteaOID:  binaryDecoder(arrow.BinaryTypes.Binary, 0, (*array.BinaryBuilder).Append, func(cell []byte) []byte { return cell }),
}

var timeDecoders = map[uint32]decoder{
	pgtype.DateOID:        binaryDecoder(arrow.FixedWidthTypes.Date32, 4, (*array.Date32Builder).Append, readDate),
	pgtype.TimeOID:        binaryDecoder(arrow.FixedWidthTypes.Time64us, 8, (*array.Time64Builder).Append, readTime),
	pgtype.TimestampOID:   {&arrow.TimestampType{Unit: arrow.Microsecond}, pgtype.BinaryFormatCode, 8, appendTimestamp},
	pgtype.TimestamptzOID: {arrow.FixedWidthTypes.Timestamp_us, pgtype.BinaryFormatCode, 8, appendTimestamp},
}

func binaryDecoder[B array.Builder, V any](t arrow.DataType, width int, add func(B, V), read func([]byte) V) decoder {
	return decoder{t, pgtype.BinaryFormatCode, width, func(column array.Builder, cell []byte) error {
		add(column.(B), read(cell))
		return nil
	}}
}

func readInt16(cell []byte) int64       { return int64(int16(binary.BigEndian.Uint16(cell))) }
func readInt32(cell []byte) int64       { return int64(int32(binary.BigEndian.Uint32(cell))) }
func readInt64(cell []byte) int64       { return int64(binary.BigEndian.Uint64(cell)) }
func readFloat32(cell []byte) float32   { return math.Float32frombits(binary.BigEndian.Uint32(cell)) }
func readFloat64(cell []byte) float64   { return math.Float64frombits(binary.BigEndian.Uint64(cell)) }
func readTime(cell []byte) arrow.Time64 { return arrow.Time64(readInt64(cell)) }

func readDate(cell []byte) arrow.Date32 {
	switch days := readInt32(cell); days {
	case math.MaxInt32:
		return math.MaxInt32
	case math.MinInt32:
		return -math.MaxInt32
	default:
		return arrow.Date32(days + epochDays)
	}
}

func appendHex(column array.Builder, cell []byte) error {
	decoded, err := hex.AppendDecode([]byte{}, cell)
	column.(*array.BinaryBuilder).Append(decoded)
	return err
}

func appendTimestamp(column array.Builder, cell []byte) error {
	ticks := readInt64(cell)
	switch {
	case ticks == math.MaxInt64:
	case ticks == math.MinInt64:
		ticks = -math.MaxInt64
	case ticks >= math.MaxInt64-epochMicroseconds:
		return errors.New("a timestamp lies after the year 294246; compute the column as text to compare it")
	default:
		ticks += epochMicroseconds
	}
	column.(*array.TimestampBuilder).Append(arrow.Timestamp(ticks))
	return nil
}
