package value

import (
	"math/big"
	"strings"

	"github.com/parity/parity/warehouses"
)

// Width counts the digits of a finite number before its point and after it, or
// the decimals of a time's seconds. Leading and trailing zeros do not count.
func (v Value) Width() (whole, decimals int) {
	if v.number.IsZero() {
		return 0, 0
	}
	digits, exponent := significant(v.number)
	return max(exponent, 0), max(len(digits)-exponent, 0)
}

// IsZoned reports whether an instant was given with its zone.
func (v Value) IsZoned() bool { return v.zoned }

// Fits reports whether a column of the type holds the value that was read as
// that type. A time's seconds are bounded only where the type's name says so.
func (v Value) Fits(t warehouses.Type) bool {
	whole, decimals := v.Width()
	switch {
	case v.Class == Null, t.Kind == warehouses.JSON && v.Class != Unreadable:
		return true
	case v.Class == Unreadable, t.Kind == warehouses.Null:
		return false
	case t.Kind.IsNested():
		return v.itemsFit(t)
	case t.Kind == warehouses.Integer && t.Bits > 0:
		n := v.number.BigInt()
		if n.Sign() < 0 {
			n = new(big.Int).Not(n)
		}
		return n.BitLen() < t.Bits
	case t.Kind == warehouses.Decimal && t.Precision > 0:
		return whole <= t.Precision-t.Scale && decimals <= t.Scale
	case t.Kind == warehouses.Date:
		return v.extreme != finite || decimals == 0 && v.number.IntPart()%secondsPerDay == 0
	case v.Class == Instant, v.Class == Clock:
		return decimals <= t.Scale || !strings.Contains(t.Name, "(")
	}
	return t.Length == 0 || v.Length() <= t.Length
}

func (v Value) itemsFit(t warehouses.Type) bool {
	if v.Class != JSONNull && v.Class != map[bool]Class{true: List, false: Object}[t.Kind == warehouses.Array] {
		return false
	}
	for i, item := range v.items {
		inner := v.itemType(i, t)
		if inner.Kind == warehouses.Other {
			return false
		}
		if !item.IsNull() && inner.Kind != warehouses.JSON && !(Reading{Declared: true}).Read(item.String(), inner).Fits(inner) {
			return false
		}
	}
	return true
}
