package assertions

import (
	"strconv"

	"github.com/parity/parity/internal/value"
	"github.com/parity/parity/warehouses"
)

// gauge lets SQL prove that two values of a column are within its tolerance.
// What it does not prove is left to the verdict.
type gauge struct {
	column *column
	// tolerance and unit are those of the numbers that read gives.
	tolerance value.Tolerance
	unit      warehouses.Type
}

// gaugeOf returns false for a column with no tolerance that these engines can prove.
func gaugeOf(c *column, views [2]*view) (gauge, bool) {
	rules, kind := c.form.Rules, c.form.Type.Kind
	switch {
	case !views[value.Source].isPlain(c) || !views[value.Target].isPlain(c):
	case rules.Within != nil && kind.IsNumber():
		return gauge{c, *rules.Within, toleranceType(c, views)}, true
	case rules.WithinTime != nil && !rules.WithinTime.Percent && kind != warehouses.Date && areEmbedded(views) &&
		holdsMicroseconds(views[value.Source].operands[c].Type) && holdsMicroseconds(views[value.Target].operands[c].Type):
		return gauge{c, value.Tolerance{Amount: rules.WithinTime.Amount.Shift(6).Floor()}, warehouses.SumType}, true
	}
	return gauge{}, false
}

func holdsMicroseconds(t warehouses.Type) bool {
	return (t.Kind == warehouses.Timestamp || t.Kind == warehouses.TimestampTZ) && t.Scale <= timestampType.Scale
}

// toleranceType is the type in which a tolerance is tested: exact if the engine has room, else a float.
func toleranceType(c *column, views [2]*view) warehouses.Type {
	digits, scale := 0, max(0, -int(c.form.Rules.Within.Amount.Exponent()))
	for _, v := range views {
		t := v.operands[c].Type
		own, bounded := t.Digits()
		if !t.Kind.IsExact() || !bounded || c.form.Rules.Within.Percent {
			return warehouses.Float64Type
		}
		digits, scale = max(digits, own), max(scale, t.Scale)
	}
	if digits+scale > 36 {
		return warehouses.Float64Type
	}
	return warehouses.Type{Kind: warehouses.Decimal, Precision: digits + scale + 1, Scale: scale}
}

// microseconds is embedded SQL that keeps the infinities far from every instant, and from each other.
const microseconds warehouses.Template = "CASE WHEN isfinite($1) THEN CAST(epoch_us($1) AS HUGEINT)" +
	" WHEN $1 = 'infinity' THEN 1::HUGEINT << 120 WHEN $1 = '-infinity' THEN -(1::HUGEINT << 120) END"

// read gives a side's value as a number, which is NULL only for NULL. Values that differ may read alike.
func (g gauge) read(v *view) expr {
	o := v.operands[g.column]
	if o.Type.Kind.IsInstant() {
		return expr{SQL: microseconds.Of(o.SQL), Type: g.unit}
	}
	reading := v.sql.Cast(o.SQL, g.unit)
	if _, bounded := o.Type.Digits(); o.Type.Kind.IsExact() && !bounded {
		// A number that no float may hold reads as one that proves nothing.
		reading = warehouses.Template("CASE WHEN $1 = 0 OR ABS($1) BETWEEN 1e-30 AND 1e200 THEN $2 WHEN $1 IS NOT NULL THEN $3 END").
			Of(o.SQL, reading, v.sql.Constant("1e300", g.unit))
	}
	return expr{SQL: reading, Type: g.unit}
}

// within is true only of two readings that are within the tolerance. Floats leave a margin for their own rounding.
func (g gauge) within(d *warehouses.Dialect, source, target string) string {
	if g.unit.Kind != warehouses.Float {
		return warehouses.Template("ABS($1 - $2) <= $3").Of(source, target, g.tolerance.Amount.String())
	}
	float := func(f float64) string { return d.Constant(strconv.FormatFloat(f, 'e', -1, 64), g.unit) }
	margin := 1e-15
	if t := g.column.form.Type; t.Kind == warehouses.Float && t.Bits == 32 {
		margin = 1.2e-7
	}
	bound := float(value.OfDecimal(g.tolerance.Amount).Float() * (1 - margin))
	if g.tolerance.Percent {
		bound = "ABS(" + source + ") * " + bound + " / 100"
	}
	// Some engines raise errors on overflow and underflow, and order NaN oddly.
	ordinary := warehouses.Template("($1 = 0 OR ABS($1) BETWEEN " + float(1e-30) + " AND " + float(1e200) + ")")
	return warehouses.Template("CASE WHEN $3 AND $4 THEN $1 = $2 AND $1 = 0 OR ABS($1 - $2) + (ABS($1) + ABS($2)) * $5 <= $6 ELSE 1 = 0 END").
		Of(source, target, ordinary.Of(source), ordinary.Of(target), float(margin), bound)
}
