package value

import (
	"math"
	"strconv"

	"github.com/parity/parity/warehouses"
)

// ClassOf gives the class of a scalar kind's values, and Null for any other kind.
func ClassOf(kind warehouses.Kind) Class {
	switch {
	case kind == warehouses.Boolean:
		return Boolean
	case kind.IsNumber():
		return Number
	case kind == warehouses.Text, kind == warehouses.Other:
		return Text
	case kind == warehouses.Binary:
		return Bytes
	case kind.IsInstant():
		return Instant
	case kind == warehouses.Time:
		return Clock
	}
	return Null
}

// Print gives a normalised value's text as [warehouses.Dialect.Print] defines it.
// A value that the type cannot hold gets a text that no print has.
func (v Value) Print(t warehouses.Type) string {
	switch {
	case t.Kind == warehouses.Float && v.Class == Number:
		if bits, ok := v.floatBits(t.Bits); ok {
			return strconv.FormatInt(int64(bits), 10)
		}
	case v.isApart():
	case t.Kind == warehouses.JSON || t.Kind.IsNested():
		return v.withJSONAsText(t, true).JSON()
	case v.Class == ClassOf(t.Kind):
		return v.String()
	}
	return "\x01" + v.Key()
}

func (v Value) floatBits(width int) (bits uint64, exact bool) {
	const quietNaN = 0x7ff8 << 48
	f := v.Float()
	switch narrow := float64(float32(f)); {
	case math.IsNaN(f):
		return quietNaN, true
	case width == 32 && Compare(v, OfFloat(narrow, 32)) == 0:
		return math.Float64bits(narrow), true
	}
	return math.Float64bits(f), Compare(v, OfFloat(f, 64)) == 0
}

// isApart reports whether the value, or any within it, is marked so that it matches only its like.
func (v Value) isApart() bool {
	for _, item := range v.items {
		if item.isApart() {
			return true
		}
	}
	return v.apart != 0 || v.Class == Unreadable
}

// withJSONAsText turns each JSON leaf of a nested type into a string of JSON, so
// that the number 1 differs from the string "1", and JSON's null from NULL.
func (v Value) withJSONAsText(t warehouses.Type, whole bool) Value {
	switch {
	case v.IsNull() || t.Kind == warehouses.JSON && whole:
		return v
	case t.Kind == warehouses.JSON:
		return OfText(v.JSON())
	case !t.Kind.IsNested():
		return v
	}
	items := make([]Value, len(v.items))
	for i, item := range v.items {
		items[i] = item.withJSONAsText(v.itemType(i, t), false)
	}
	v.items = items
	return v
}
