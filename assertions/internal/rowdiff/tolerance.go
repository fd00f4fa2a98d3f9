package rowdiff

import (
	"slices"
	"strconv"

	"github.com/parity/parity/assertions/internal/bind"
	"github.com/parity/parity/assertions/internal/query"
	"github.com/parity/parity/internal/value"
	"github.com/parity/parity/warehouses"
)

// tolerance lets SQL prove that two values of a column are close enough.
// What it does not prove is left to the verdict.
type tolerance struct {
	column *bind.Column
	// bound and unit are those of the numbers that read gives.
	bound value.Tolerance
	unit  warehouses.Type
}

// tolerancesOf lists the tolerances that these engines can prove, on columns outside the key.
func tolerancesOf(columns, key []*bind.Column, tables [2]*bind.Table) (tolerances []tolerance) {
	for _, c := range columns {
		if key == nil || !c.Form.Rules.Tolerant() || slices.Contains(key, c) {
			continue
		}
		if t, ok := toleranceOf(c, tables); ok {
			tolerances = append(tolerances, t)
		}
	}
	return tolerances
}

func toleranceOf(c *bind.Column, tables [2]*bind.Table) (tolerance, bool) {
	rules, kind := c.Form.Rules, c.Form.Type.Kind
	inMicroseconds := holdsMicroseconds(tables[value.Source].Operand(c).Type) && holdsMicroseconds(tables[value.Target].Operand(c).Type)
	switch {
	case !bind.ArePlain(tables, c):
	case rules.Within != nil && kind.IsNumber():
		return tolerance{c, *rules.Within, toleranceType(c, tables)}, true
	case rules.WithinTime != nil && !rules.WithinTime.Percent && inMicroseconds && bind.AreEmbedded(tables):
		return tolerance{c, value.Tolerance{Amount: rules.WithinTime.Amount.Shift(6).Floor()}, warehouses.SumType}, true
	}
	return tolerance{}, false
}

func holdsMicroseconds(t warehouses.Type) bool {
	return (t.Kind == warehouses.Timestamp || t.Kind == warehouses.TimestampTZ) && t.Scale <= query.TimestampType.Scale
}

// toleranceType is the type in which a tolerance is tested: exact if the engine has room, else a float.
func toleranceType(c *bind.Column, tables [2]*bind.Table) warehouses.Type {
	digits, scale := 0, max(0, -int(c.Form.Rules.Within.Amount.Exponent()))
	for _, table := range tables {
		t := table.Operand(c).Type
		own, bounded := t.Digits()
		if !t.Kind.IsExact() || !bounded || c.Form.Rules.Within.Percent {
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
func (t tolerance) read(table *bind.Table) query.Expr {
	o := table.Operand(t.column)
	if o.Type.Kind.IsInstant() {
		return query.Expr{SQL: microseconds.Of(o.SQL), Type: t.unit}
	}
	reading := table.Dialect.Cast(o.SQL, t.unit)
	if _, bounded := o.Type.Digits(); o.Type.Kind.IsExact() && !bounded {
		// A number that no float may hold reads as one that proves nothing.
		reading = warehouses.Template("CASE WHEN $1 = 0 OR ABS($1) BETWEEN 1e-30 AND 1e200 THEN $2 WHEN $1 IS NOT NULL THEN $3 END").
			Of(o.SQL, reading, table.Dialect.Constant("1e300", t.unit))
	}
	return query.Expr{SQL: reading, Type: t.unit}
}

// within is true only of two readings that are close enough. Floats leave a margin for their own rounding.
func (t tolerance) within(d *warehouses.Dialect, source, target string) string {
	if t.unit.Kind != warehouses.Float {
		return warehouses.Template("ABS($1 - $2) <= $3").Of(source, target, t.bound.Amount.String())
	}
	float := func(f float64) string { return d.Constant(strconv.FormatFloat(f, 'e', -1, 64), t.unit) }
	margin := 1e-15
	if bind.IsFloat32(t.column.Form.Type) {
		margin = 1.2e-7
	}
	bound := float(value.OfDecimal(t.bound.Amount).Float() * (1 - margin))
	if t.bound.Percent {
		bound = "ABS(" + source + ") * " + bound + " / 100"
	}
	// Some engines raise errors on overflow and underflow, and order NaN oddly.
	ordinary := warehouses.Template("($1 = 0 OR ABS($1) BETWEEN " + float(1e-30) + " AND " + float(1e200) + ")")
	return warehouses.Template("CASE WHEN NOT ($3 AND $4) THEN 0 WHEN $1 = $2 AND $1 = 0 OR ABS($1 - $2) + (ABS($1) + ABS($2)) * $5 <= $6 THEN 1 END = 1").
		Of(source, target, ordinary.Of(source), ordinary.Of(target), float(margin), bound)
}
