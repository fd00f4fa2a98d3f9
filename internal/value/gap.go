package value

import "github.com/shopspring/decimal"

// Gap is the difference of two numbers, or of two times in seconds.
type Gap struct {
	Amount decimal.Decimal
	OfTime bool
}

// GapBetween gives the target less the source, if they are finite and of one class.
func GapBetween(source, target Value) (Gap, bool) {
	from, sourceOK := source.Magnitude()
	to, targetOK := target.Magnitude()
	if !sourceOK || !targetOK || source.Class != target.Class {
		return Gap{}, false
	}
	return Gap{Amount: to.Sub(from), OfTime: source.Class != Number}, true
}

// Abs gives the gap without its sign.
func (g Gap) Abs() Gap { return Gap{Amount: g.Amount.Abs(), OfTime: g.OfTime} }
