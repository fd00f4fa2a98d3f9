package value

import (
	"cmp"
	"math"
	"math/big"
	"testing"

	"github.com/shopspring/decimal"
)

// Streams are sorted by key in the embedded engine and merged by Compare, so the two must agree.
func FuzzNumbersSortAsTheirKeys(f *testing.F) {
	f.Add(int64(10), int8(-1), int64(1), int8(0))
	f.Add(int64(-12), int8(0), int64(-123), int8(-1))
	f.Add(int64(0), int8(90), int64(0), int8(-90))
	f.Add(int64(math.MinInt64), int8(-100), int64(-1), int8(100))
	f.Fuzz(func(t *testing.T, digits int64, exponent int8, otherDigits int64, otherExponent int8) {
		a, b := decimal.New(digits, int32(exponent)), decimal.New(otherDigits, int32(otherExponent))
		want := new(big.Rat).Sub(a.Rat(), b.Rat()).Sign()
		if got, byKey := Compare(OfDecimal(a), OfDecimal(b)), cmp.Compare(OfDecimal(a).Key(), OfDecimal(b).Key()); got != want || byKey != want {
			t.Errorf("%s against %s: Compare gives %d and the keys %d, want %d", a, b, got, byKey, want)
		}
	})
}

func TestValuesWithoutDigitsSortAroundTheNumbers(t *testing.T) {
	sorted := []Value{{}, OfFloat(math.Inf(-1), 64), OfFloat(-math.MaxFloat64, 64), OfInt(0), OfFloat(5e-324, 64),
		OfFloat(1<<53, 64), OfInt(1<<53 + 1), OfFloat(math.Inf(1), 64), OfFloat(math.NaN(), 64), OfText("")}
	for i, a := range sorted {
		for j, b := range sorted {
			if got := Compare(a, b); got != cmp.Compare(i, j) {
				t.Errorf("%s against %s gives %d", a, b, got)
			}
		}
	}
}
