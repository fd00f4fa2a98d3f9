package sqlserver

import (
	"context"
	"database/sql/driver"
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"
	"unicode/utf16"

	"github.com/duckdb/duckdb-go/v2"
	"github.com/shopspring/decimal"
)

// HalfPair stands in a text for half of a surrogate pair, which DuckDB cannot hold.
const HalfPair = '\ue000'

// The tokens, and the flags of DONE.
const (
	metadataToken, errorToken, rowToken, doneToken = 0x81, 0xaa, 0xd1, 0xfd
	doneError, doneAttention                       = 0x02, 0x20
)

// little gives the lowest bytes of a number, the lowest first.
func little[N int | int32 | int64 | uint32 | uint64](n N, size int) []byte {
	return binary.LittleEndian.AppendUint64(nil, uint64(n))[:size:size]
}

func toUTF16(text string) (data []byte) {
	for _, unit := range utf16.Encode([]rune(text)) {
		if unit == HalfPair {
			unit = 0xd83d
		}
		data = binary.LittleEndian.AppendUint16(data, unit)
	}
	return data
}

// counted writes a text after its number of characters.
func counted(text string, size int) []byte {
	data := toUTF16(text)
	return append(little(len(data)/2, size), data...)
}

func done(flags int) []byte {
	return slices.Concat([]byte{doneToken}, little(flags, 2), make([]byte, 10))
}

func failure(number uint32, message string) []byte {
	const state, class = 1, 16
	body := slices.Concat(little(number, 4), []byte{state, class}, counted(message, 2), counted("", 1), counted("", 1), little(1, 4))
	return slices.Concat([]byte{errorToken}, little(len(body), 2), body, done(doneError))
}

// wireType is a type's TYPE_INFO, and how its values are written.
type wireType struct {
	info   []byte
	encode func(driver.Value) []byte
	// long marks the types of size MAX, whose values come in chunks.
	long bool
}

func (t wireType) cell(v driver.Value) []byte {
	switch {
	case v == nil && t.long:
		return little(-1, 8)
	case v == nil:
		return []byte{0}
	}
	data := t.encode(v)
	switch {
	case !t.long:
		return append(little(len(data), 1), data...)
	case len(data) == 0:
		return make([]byte, 12)
	}
	return slices.Concat(little(len(data), 8), little(len(data), 4), data, make([]byte, 4))
}

// tagged makes the type of a struct of one text.
func tagged(encode func(text string) []byte, info ...byte) wireType {
	return wireType{info: info, encode: func(v driver.Value) (data []byte) {
		for _, text := range v.(map[string]any) {
			data = encode(text.(string))
		}
		return data
	}}
}

var wireTypes = map[string]wireType{
	"BOOLEAN": {info: []byte{0x68, 1}, encode: func(v driver.Value) []byte {
		data, _ := binary.Append(nil, binary.LittleEndian, v.(bool))
		return data
	}},
	"INTEGER": {info: []byte{0x26, 4}, encode: func(v driver.Value) []byte { return little(v.(int32), 4) }},
	"BIGINT":  {info: []byte{0x26, 8}, encode: func(v driver.Value) []byte { return little(v.(int64), 8) }},
	"FLOAT":   {info: []byte{0x6d, 4}, encode: func(v driver.Value) []byte { return little(math.Float32bits(v.(float32)), 4) }},
	"DOUBLE":  {info: []byte{0x6d, 8}, encode: func(v driver.Value) []byte { return little(math.Float64bits(v.(float64)), 8) }},
	"DATE":    {info: []byte{0x28}, encode: func(v driver.Value) []byte { return little(daysSince(1, v.(time.Time)), 3) }},
	"UUID":    {info: []byte{0x24, 16}, encode: guid},
	"BLOB":    {info: []byte{0xa5, 0xff, 0xff}, long: true, encode: func(v driver.Value) []byte { return v.([]byte) }},
	// These two are in Latin1_General, the second with the flag of UTF-8.
	"VARCHAR": {info: []byte{0xe7, 0xff, 0xff, 0x09, 0x04, 0, 0x00, 0}, long: true, encode: func(v driver.Value) []byte { return toUTF16(v.(string)) }},
	"ENUM":    {info: []byte{0xa7, 0xff, 0xff, 0x09, 0x04, 0, 0x24, 0}, long: true, encode: func(v driver.Value) []byte { return []byte(v.(string)) }},

	"SMALLMONEY": tagged(func(text string) []byte { return little(tenThousandths(text), 4) }, 0x6e, 4),
	"MONEY": tagged(func(text string) []byte { // the high half comes first
		return append(little(tenThousandths(text)>>32, 4), little(tenThousandths(text), 4)...)
	}, 0x6e, 8),
	"SMALLDATETIME": tagged(func(text string) []byte {
		at := instant(text)
		return append(little(daysSince(1900, at), 2), little(int(sinceMidnight(at).Minutes()), 2)...)
	}, 0x6f, 4),
	"DATETIME": tagged(func(text string) []byte {
		at := instant(text)
		return append(little(daysSince(1900, at), 4), little(int(math.Round(sinceMidnight(at).Seconds()*300)), 4)...)
	}, 0x6f, 8),
	"TIME":      tagged(func(text string) []byte { return dateTime2(instant("2000-01-01T" + text))[:5] }, 0x29, 7),
	"DATETIME2": tagged(func(text string) []byte { return dateTime2(instant(text)) }, 0x2a, 7),
	"DATETIMEOFFSET": tagged(func(text string) []byte { // the time is in UTC
		_, offset := instant(text).Zone()
		return append(dateTime2(instant(text)), little(offset/60, 2)...)
	}, 0x2b, 7),
	// Only its description can be sent.
	"SQL_VARIANT": tagged(func(string) []byte { return nil }, 0x62, 0x49, 0x1f, 0, 0),
}

// guid turns each of the first three groups.
func guid(v driver.Value) []byte {
	data := slices.Clone(v.([]byte))
	slices.Reverse(data[:4])
	slices.Reverse(data[4:6])
	slices.Reverse(data[6:8])
	return data
}

func tenThousandths(text string) int64 { return decimal.RequireFromString(text).Shift(4).IntPart() }

func instant(text string) time.Time {
	at, err := time.Parse(time.RFC3339, text)
	if err != nil {
		at, _ = time.Parse(time.RFC3339, text+"Z") // a wrong text shows as the year 1
	}
	return at
}

func sinceMidnight(at time.Time) time.Duration { return at.Sub(at.Truncate(24 * time.Hour)) }

func daysSince(year int, at time.Time) int64 {
	return (at.Truncate(24*time.Hour).Unix() - time.Date(year, 1, 1, 0, 0, 0, 0, time.UTC).Unix()) / (24 * 60 * 60)
}

func dateTime2(at time.Time) []byte {
	return append(little(sinceMidnight(at).Nanoseconds()/100, 5), little(daysSince(1, at), 3)...)
}

func decimalType(precision, scale byte) wireType {
	return wireType{info: []byte{0x6a, 17, precision, scale}, encode: func(v driver.Value) []byte {
		number := v.(duckdb.Decimal).Value
		data := number.FillBytes(make([]byte, 17))
		slices.Reverse(data[1:])
		if number.Sign() >= 0 {
			data[0] = 1
		}
		return data
	}}
}

func wireTypeOf(name string) (wireType, error) {
	var precision, scale byte
	if _, err := fmt.Sscanf(name, "DECIMAL(%d,%d)", &precision, &scale); err == nil {
		return decimalType(precision, scale), nil
	}
	if field, isStruct := strings.CutPrefix(name, `STRUCT("`); isStruct {
		name, _, _ = strings.Cut(field, `"`)
	}
	t, known := wireTypes[name]
	if !known {
		return t, fmt.Errorf("the stand-in cannot send the type %s", name)
	}
	return t, nil
}

// query gives the tokens of a whole result.
func (s *Server) query(ctx context.Context, statement string) ([]byte, error) {
	rows, err := s.db.QueryContext(ctx, statement)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	columns, err := rows.ColumnTypes()
	if err != nil {
		return nil, err
	}
	tokens := append([]byte{metadataToken}, little(len(columns), 2)...)
	types, values, targets := make([]wireType, len(columns)), make([]any, len(columns)), make([]any, len(columns))
	for i, column := range columns {
		if types[i], err = wireTypeOf(column.DatabaseTypeName()); err != nil {
			return nil, err
		}
		const userType, nullable = 0, 1
		tokens, targets[i] = slices.Concat(tokens, little(userType, 4), little(nullable, 2), types[i].info, counted(fmt.Sprintf("%.100s", column.Name()), 1)), &values[i]
	}
	for rows.Next() {
		if err := rows.Scan(targets...); err != nil {
			return nil, err
		}
		tokens = append(tokens, rowToken)
		for i, v := range values {
			tokens = append(tokens, types[i].cell(v)...)
		}
	}
	return append(tokens, done(0)...), rows.Err()
}
