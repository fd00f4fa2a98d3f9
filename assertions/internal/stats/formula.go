package stats

import (
	"math"
	"slices"

	"github.com/shopspring/decimal"

	"github.com/parity/parity/assertions/internal/bind"
	"github.com/parity/parity/assertions/internal/query"
	"github.com/parity/parity/internal/value"
	"github.com/parity/parity/warehouses"
)

// formula computes a figure from aggregates that an engine evaluates in one pass.
type formula struct {
	aggregates []query.Expr
	// finish returns false where the engine's arithmetic cannot be relied on.
	finish func([]value.Value) (figure Figure, reliable bool)
}

// formulaFor returns nil where the engine cannot compute the statistic as it is defined.
func formulaFor(t *bind.Table, of Subject, s Statistic) *formula {
	if t.Snapshot != nil || s.IsPercentile() || s.isMoment() && of.normalisedSum {
		return nil
	}
	c, o := of.Column, t.Operand(of.Column)
	var f *formula
	switch {
	case s == Count || s == NullCount:
		f = countFormula(t, c, s)
	case s.IsLength():
		f = lengthFormula(t, c, s)
	case !t.IsPlain(c) || o.Type.Kind == warehouses.Boolean && s != DistinctCount:
	case s == DistinctCount:
		f = single(query.Integer("COUNT(DISTINCT " + t.Dialect.Exact(o.Expr) + ")"))
	case o.Type.Kind == warehouses.Float:
		f = floatFormula(t, c, s)
	case s == Minimum || s == Maximum:
		f = extremeFormula(t, c, s, t.Dialect.Exact(o.Expr))
	case s == Deviation:
		f = deviationFormula(t.Dialect, t.Dialect.Cast(o.SQL, warehouses.Float64Type))
	default:
		f = exactSumFormula(t.Dialect, o.Expr, s)
	}
	if f == nil || slices.Contains(query.SQLOf(f.aggregates), "") {
		return nil
	}
	return f
}

func single(aggregate query.Expr) *formula {
	return &formula{[]query.Expr{aggregate}, func(a []value.Value) (Figure, bool) { return Figure{Value: a[0]}, true }}
}

func countOf(sql string) query.Expr { return query.Integer(warehouses.Template("COUNT($1)").Of(sql)) }

func floatOf(d *warehouses.Dialect, aggregate warehouses.Template, sql string) query.Expr {
	if aggregate.Of(sql) == "" {
		return query.Expr{}
	}
	return query.Whole(d, query.Expr{SQL: aggregate.Of(sql), Type: warehouses.Float64Type})
}

func countFormula(t *bind.Table, c *bind.Column, s Statistic) *formula {
	switch {
	case t.Operand(c).NeedsReading(c) || c.Form.Rules.EmptyIsNull && !t.IsPlain(c):
		return nil
	case s == Count:
		return single(query.CountWhere("NOT " + t.IsNull(c)))
	}
	return single(query.CountWhere(t.IsNull(c)))
}

var extremes = map[Statistic]warehouses.Template{Minimum: "MIN($1)", Maximum: "MAX($1)", MinimumLength: "MIN($1)", MaximumLength: "MAX($1)"}

func extremeFormula(t *bind.Table, c *bind.Column, s Statistic, sql string) *formula {
	extreme := query.Whole(t.Dialect, query.Expr{SQL: extremes[s].Of(sql), Type: t.Operand(c).Type})
	extreme.Type = t.Operand(c).Holds
	return &formula{[]query.Expr{extreme}, func(a []value.Value) (Figure, bool) { return Figure{Value: c.Normalise(t.Side, a[0])}, true }}
}

func lengthFormula(t *bind.Table, c *bind.Column, s Statistic) *formula {
	d, o := t.Dialect, t.Operand(c)
	var length string
	switch {
	case o.Type.Kind == warehouses.Text && t.IsPlain(c):
		length = d.Length.Of(d.Print(o.Expr))
	case o.Type.Kind == warehouses.Array && !o.NeedsReading(c) && !c.Form.Rules.EmptyIsNull:
		length = d.Cardinality.Of(o.SQL)
	}
	length = d.Cast(length, warehouses.Int64Type)
	if s == TotalLength && length != "" {
		return single(query.Sum(d, query.Integer(length)))
	}
	return single(query.Integer(extremes[s].Of(length)))
}

func exactSumFormula(d *warehouses.Dialect, e query.Expr, s Statistic) *formula {
	sum := query.Expr{SQL: d.Sum(e), Type: warehouses.Type{Kind: warehouses.Decimal}}
	return &formula{[]query.Expr{countOf(e.SQL), sum}, func(a []value.Value) (Figure, bool) {
		_, finite := a[1].Magnitude()
		return sumOrAverage(s, a[1], 0, a[0].Int()), finite || a[0].Int() == 0
	}}
}

// floatFormula leaves NaN and the infinities to the one definition, since engines order and add them differently.
func floatFormula(t *bind.Table, c *bind.Column, s Statistic) *formula {
	d, float := t.Dialect, t.Operand(c).SQL
	finite := warehouses.Template("CASE WHEN $1 THEN $2 END").Of(d.Finite.Of(float), float)
	var f *formula
	switch s {
	case Minimum, Maximum:
		f = extremeFormula(t, c, s, finite)
	case Deviation:
		f = deviationFormula(d, d.Cast(finite, warehouses.Float64Type))
	default:
		return floatSumFormula(d, d.Cast(float, warehouses.Float64Type), s)
	}
	others := query.Integer(warehouses.Template("COUNT($1) - COUNT($2)").Of(float, finite))
	return &formula{append([]query.Expr{others}, f.aggregates...), func(a []value.Value) (Figure, bool) {
		figure, reliable := f.finish(a[1:])
		return figure, reliable && a[0].Int() == 0
	}}
}

// floatSumFormula adds floats with no rounding, and so alike in any order. It cuts each into
// its whole part and two fractions of 52 bits, which the engine adds up as integers.
// Floats from 2^53, or so small that those bits lose them, are left to the definition.
func floatSumFormula(d *warehouses.Dialect, float string, s Statistic) *formula {
	const bits = 52
	constant := func(f float64) string { return d.Constant(value.OfFloat(f, 64).String(), warehouses.Float64Type) }
	shifted := func(sql string) string { return warehouses.Template("($1 * $2)").Of(sql, constant(1<<bits)) }
	fraction := func(sql string) string {
		return warehouses.Template("($1 - $2)").Of(sql, d.Cast(warehouses.Template("FLOOR($1)").Of(sql), warehouses.Float64Type))
	}
	size := warehouses.Template("ABS($1)").Of(float)
	inRange := warehouses.Template("$1 < $2").Of(size, constant(2<<bits))
	if inRange == "" {
		return nil
	}
	sumOf := func(condition, part string) query.Expr {
		whole := d.Cast(warehouses.Template("FLOOR($1)").Of(part), warehouses.Int64Type)
		return query.Sum(d, query.Integer(warehouses.Template("CASE WHEN $1 THEN CASE WHEN $2 < 0 THEN -1 ELSE 1 END * $3 ELSE 0 END").Of(condition, float, whole)))
	}
	aggregates := []query.Expr{
		countOf(float), query.CountWhere(inRange),
		floatOf(d, "SUM($1)", warehouses.Template("CASE WHEN $1 THEN CASE WHEN $2 > 0 THEN $3 END END").Of(inRange, fraction(size), size)),
		sumOf(inRange, size), sumOf(inRange, shifted(fraction(size))), sumOf(size+" < 1", shifted(fraction(shifted(size)))),
		query.CountWhere(size + " > 0 AND " + size + " < " + constant(0x1p-50)),
	}
	return &formula{aggregates, func(a []value.Value) (Figure, bool) {
		n, unit, sum := a[0].Int(), decimal.New(5, -1).Pow(decimal.NewFromInt(bits)), decimal.Zero
		for _, part := range slices.Backward(a[3:6]) {
			integer, _ := part.Magnitude()
			sum = sum.Mul(unit).Add(integer)
		}
		// A float with a fraction is only the nearest to the decimal that it stands for.
		slack, cut := roundoff*a[2].Float(), float64(a[6].Int())*0x1p-104
		return sumOrAverage(s, value.OfDecimal(sum), slack+cut, n), n == a[1].Int() && cut <= slack
	}}
}

// deviationFormula trusts the engine's floats unless the values are so close together that their digits cancel.
func deviationFormula(d *warehouses.Dialect, sql string) *formula {
	aggregates := []query.Expr{floatOf(d, d.Deviation, sql), countOf(sql), floatOf(d, "MIN($1)", sql), floatOf(d, "MAX($1)", sql)}
	return &formula{aggregates, func(a []value.Value) (Figure, bool) {
		deviation, n, largest := a[0].Float(), float64(a[1].Int()), max(math.Abs(a[2].Float()), math.Abs(a[3].Float()))
		if n < 2 {
			return Figure{}, true
		}
		if value.Compare(a[2], a[3]) == 0 && largest < 1e6 {
			return Figure{Value: value.OfInt(0)}, true
		}
		slack := 4 * roundoff * (n*deviation + math.Sqrt(n)*largest)
		return Figure{a[0], slack}, slack < 1e-6*deviation
	}}
}

func sumOrAverage(s Statistic, sum value.Value, slack float64, n int64) Figure {
	exact, finite := sum.Magnitude()
	switch {
	case n == 0:
		return Figure{}
	case s == Sum || !finite:
		return Figure{sum, slack}
	}
	// Two averages of 64-bit counts that differ do so within 40 more digits.
	places := max(0, -exact.Exponent()) + 45
	return Figure{value.OfDecimal(exact.DivRound(decimal.NewFromInt(n), places)), slack/float64(n) + math.Pow10(-int(places)+1)}
}
