package value

import (
	"slices"
	"strconv"

	"github.com/shopspring/decimal"
)

// Tolerance is an inclusive bound on a difference. The zero value allows none.
type Tolerance struct {
	Amount  decimal.Decimal
	Percent bool // of the source's value
}

// Bound gives the largest difference allowed from a source value.
func (t Tolerance) Bound(source decimal.Decimal) decimal.Decimal {
	if t.Percent {
		return source.Abs().Mul(t.Amount).Shift(-2)
	}
	return t.Amount
}

// Allows reports whether the target is close enough to the source.
func (t Tolerance) Allows(source, target decimal.Decimal) bool {
	return source.Sub(target).Abs().LessThanOrEqual(t.Bound(source))
}

func (t Tolerance) String() string {
	if t.Percent {
		return t.Amount.String() + "%"
	}
	return t.Amount.String()
}

// Mismatch is the first place where two values differ.
type Mismatch struct {
	Path           string // such as [2].city, counting elements from 1; empty for the whole value
	Source, Target Value
}

// Match is the verdict on two normalised values. It returns nil if they match.
func (f Form) Match(source, target Value) *Mismatch {
	if source.Class != target.Class || len(source.items) != len(target.items) || !slices.Equal(source.names, target.names) {
		return &Mismatch{Source: source, Target: target}
	}
	for i := range source.items {
		if inner := f.Match(source.items[i], target.items[i]); inner != nil {
			if source.Class == Object {
				inner.Path = "." + source.names[i] + inner.Path
			} else {
				inner.Path = "[" + strconv.Itoa(i+1) + "]" + inner.Path
			}
			return inner
		}
	}
	if len(source.items) > 0 || Compare(source, target) == 0 || f.tolerates(source, target) {
		return nil
	}
	return &Mismatch{Source: source, Target: target}
}

func (f Form) tolerates(source, target Value) bool {
	tolerance := f.Rules.WithinTime
	if source.Class == Number {
		tolerance = f.Rules.Within
	}
	a, sourceFinite := source.Magnitude()
	b, targetFinite := target.Magnitude()
	return tolerance != nil && sourceFinite && targetFinite && tolerance.Allows(a, b)
}
