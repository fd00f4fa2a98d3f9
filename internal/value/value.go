// Package value holds one cell at full precision, and defines what it means
// for two cells to match.
package value

import (
	"cmp"
	"encoding/hex"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/shopspring/decimal"
)

// Class tells apart the values that can never equal one another.
type Class uint8

// The classes, in sorting order.
const (
	Null     Class = iota
	JSONNull       // a whole JSON document that is null
	Boolean
	Number
	Instant // a date or a timestamp
	Clock   // a time of day
	Text
	Bytes
	List
	Object
	Unreadable // text that could not be read as the column's kind
)

// extreme places a number or an instant that has no digits.
type extreme int8

const (
	minusInfinity extreme = iota - 1
	finite
	plusInfinity
	notANumber
)

// Value is one cell. The zero value is NULL.
type Value struct {
	Class   Class
	number  decimal.Decimal // a number; seconds for an instant or a clock
	extreme extreme
	text    string
	items   []Value
	names   []string // of an object's items

	float  bool // the number is a float's shortest decimal
	zoned  bool // the instant's zone was given
	date   bool // the instant was given as a date
	inJSON bool // JSON has numbers and booleans, so this text is not one of them
	stored bool // the unreadable text is an engine's own value of its type
	apart  byte // values with different marks never match
}

// OfText makes a text.
func OfText(text string) Value { return Value{Class: Text, text: text} }

// OfInt makes an exact number.
func OfInt(n int64) Value { return OfDecimal(decimal.NewFromInt(n)) }

// OfDecimal makes an exact number.
func OfDecimal(d decimal.Decimal) Value { return Value{Class: Number, number: d} }

// OfBool makes a boolean.
func OfBool(b bool) Value { return Value{Class: Boolean, text: strconv.FormatBool(b)} }

// OfFloat makes the shortest decimal that reads back as a float of that many bits.
func OfFloat(f float64, bits int) Value {
	v := Value{Class: Number, float: true}
	switch {
	case math.IsNaN(f):
		v.extreme = notANumber
	case math.IsInf(f, 0):
		v.extreme = extreme(math.Copysign(1, f))
	default:
		v.number = decimal.RequireFromString(strconv.FormatFloat(f, 'e', -1, bits))
	}
	return v
}

// IsNull reports whether the value is SQL's NULL.
func (v Value) IsNull() bool { return v.Class == Null }

// Magnitude gives a finite number, or the seconds of an instant or a clock.
func (v Value) Magnitude() (decimal.Decimal, bool) {
	return v.number, v.hasMagnitude() && v.extreme == finite
}

// WithMagnitude makes a value like v at another magnitude.
func (v Value) WithMagnitude(d decimal.Decimal) Value {
	return Value{Class: v.Class, number: d, date: v.date, zoned: v.zoned}
}

func (v Value) hasMagnitude() bool {
	return v.Class == Number || v.Class == Instant || v.Class == Clock
}

// Float gives the float nearest to the magnitude.
func (v Value) Float() float64 {
	switch v.extreme {
	case finite:
		f, _ := strconv.ParseFloat(v.number.Coefficient().String()+"e"+strconv.Itoa(int(v.number.Exponent())), 64)
		return f
	case notANumber:
		return math.NaN()
	default:
		return math.Inf(int(v.extreme))
	}
}

// Int gives the whole part of a count; zero for NULL.
func (v Value) Int() int64 { return v.number.IntPart() }

// Length counts the characters of a text, the bytes of binary or the elements of a list.
func (v Value) Length() int {
	switch v.Class {
	case Bytes:
		return len(v.text)
	case List, Object:
		return len(v.items)
	default:
		return len([]rune(v.text))
	}
}

// String gives the canonical text, as warehouses.Dialect.Print defines it, but
// with a float as its shortest decimal.
func (v Value) String() string {
	switch {
	case v.extreme != finite:
		return [...]string{"-Infinity", "", "Infinity", "NaN"}[v.extreme-minusInfinity]
	case v.Class == Null:
		return "NULL"
	case v.Class == Number:
		return numberText(v.number)
	case v.Class == Instant, v.Class == Clock:
		return v.timeText()
	case v.Class == Bytes:
		return `\x` + hex.EncodeToString([]byte(v.text))
	case v.Class == List, v.Class == Object, v.Class == JSONNull:
		return v.JSON()
	}
	return v.text
}

// significant splits a number that is not zero into 0.digits times 10^exponent.
func significant(d decimal.Decimal) (digits string, exponent int) {
	digits = strings.TrimPrefix(d.Coefficient().String(), "-")
	return strings.TrimRight(digits, "0"), len(digits) + int(d.Exponent())
}

func numberText(d decimal.Decimal) string {
	if d.IsZero() {
		return "0"
	}
	digits, exponent := significant(d)
	if -40 <= exponent && exponent <= 80 {
		return d.String()
	}
	text := fmt.Sprintf("%se%d", strings.TrimSuffix(digits[:1]+"."+digits[1:], "."), exponent-1)
	if d.IsNegative() {
		return "-" + text
	}
	return text
}

// Key gives a text that two values share exactly when they are identical.
// Scalars sort as their keys do: NULL first, text by code point, NaN last.
func (v Value) Key() string { return string(v.appendKey(nil, false)) }

// Compare orders two values by their keys.
func Compare(a, b Value) int {
	if a.Class == Text && b.Class == Text && a.apart == b.apart {
		return cmp.Compare(a.text, b.text)
	}
	const near = 40 // exponents that are quick to align
	if gap := int64(a.number.Exponent()) - int64(b.number.Exponent()); a.Class == b.Class && a.hasMagnitude() &&
		a.extreme == finite && b.extreme == finite && a.apart == b.apart && -near < gap && gap < near {
		return a.number.Cmp(b.number)
	}
	return cmp.Compare(a.Key(), b.Key())
}

// appendKey ends each item with a terminator that sorts first, so that a list sorts before a
// longer one that starts like it. An item's text has that terminator escaped.
func (v Value) appendKey(key []byte, isItem bool) []byte {
	if v.apart != 0 { // first, where no text can imitate it
		key = append(key, '~', v.apart)
	}
	key = append(key, 'A'+byte(v.Class))
	switch {
	case v.hasMagnitude():
		key = v.appendMagnitudeKey(key)
	case v.Class == Bytes:
		key = hex.AppendEncode(key, []byte(v.text))
	case isItem:
		key = append(key, strings.ReplaceAll(v.text, "\x01", "\x01\x02")...)
	default:
		key = append(key, v.text...)
	}
	for i, item := range v.items {
		if v.Class == Object {
			key = strconv.AppendQuote(key, v.names[i])
		}
		key = append(item.appendKey(key, true), 1, 1)
	}
	return key
}

func (v Value) appendMagnitudeKey(key []byte) []byte {
	const exponentBias = 5_000_000
	sign := v.number.Sign()
	key = append(key, byte('3'+sign+2*int(v.extreme)))
	if sign == 0 {
		return key
	}
	digits, exponent := significant(v.number)
	key = strconv.AppendInt(key, int64(exponentBias+sign*exponent), 10)
	if sign > 0 {
		return append(key, digits...)
	}
	for _, digit := range []byte(digits) {
		key = append(key, '9'-digit+'0')
	}
	return append(key, '~')
}

// sortMembers puts an object's members in canonical order: shorter names first.
// Members that share a name keep their order.
func (v Value) sortMembers() Value {
	order := make([]int, len(v.names))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return compareNames(v.names[a], v.names[b]) })
	sorted := Value{Class: Object, names: make([]string, len(order)), items: make([]Value, len(order))}
	for to, from := range order {
		sorted.names[to], sorted.items[to] = v.names[from], v.items[from]
	}
	return sorted
}

func compareNames(a, b string) int { return cmp.Or(cmp.Compare(len(a), len(b)), cmp.Compare(a, b)) }

// OfUnreadable makes a value that matches nothing on the other side.
func OfUnreadable(text string) Value { return Value{Class: Unreadable, text: text} }
