package rowdiff

import (
	"fmt"
	"time"

	"github.com/parity/parity/assertions/internal/bind"
	"github.com/parity/parity/assertions/internal/query"
	"github.com/parity/parity/internal/value"
	"github.com/parity/parity/warehouses"
)

// normalised applies in SQL what it can of the rules to a scalar of the column's kind.
func normalised(table *bind.Table, c *bind.Column) query.Expr {
	d, o := table.Dialect, table.Operand(c)
	switch bind.Family(o.Type.Kind) {
	case warehouses.Text:
		return normalisedText(d, o.Expr, c.Form.Rules)
	case warehouses.Decimal:
		return normalisedNumber(d, o.Expr, c.Form)
	case warehouses.Timestamp:
		zone := c.Form.Rules.Zones[table.Side]
		if o.Holds.Kind == warehouses.TimestampTZ { // a copy may store an instant without its zone
			zone = nil
		}
		return normalisedInstant(d, o.Expr, c.Form, zone)
	default:
		return o.Expr
	}
}

// applied applies a template, if the engine has it.
func applied(template warehouses.Template, e query.Expr, arguments ...string) query.Expr {
	if sql := template.Of(append([]string{e.SQL}, arguments...)...); sql != "" {
		e.SQL, e.Type.Name = sql, ""
	}
	return e
}

func normalisedText(d *warehouses.Dialect, e query.Expr, rules value.Rules) query.Expr {
	if rules.Trim || rules.IgnoreCase || rules.EmptyIsNull {
		e = query.Text(d.Print(e))
	}
	if rules.Trim {
		e = applied(d.Trim, e)
	}
	if rules.IgnoreCase {
		e = applied(d.Lower, e)
	}
	if rules.EmptyIsNull {
		e = applied("CASE WHEN $2 > 0 THEN $1 END", e, d.Length.Of(e.SQL))
	}
	return e
}

func normalisedNumber(d *warehouses.Dialect, e query.Expr, form value.Form) query.Expr {
	if decimals := form.Rules.Decimals; decimals != nil && !bind.IsFloat32(form.Type) {
		e = rounded(d, e, int(*decimals))
	}
	if form.Type.Kind != warehouses.Float || e.Type.Kind == warehouses.Float {
		return e
	}
	// Up to 15 digits, a decimal is the shortest print of the float nearest to it.
	digits := d.Print(e)
	asFloat := d.Print(query.Expr{SQL: d.Cast(digits, warehouses.Float64Type), Type: warehouses.Float64Type})
	return query.Text(warehouses.Template("CASE WHEN $1 <= 15 THEN $2 WHEN $1 > 15 THEN $3 END").Of(d.Length.Of(digits), asFloat, d.Concat("'x'", digits)))
}

func rounded(d *warehouses.Dialect, e query.Expr, decimals int) query.Expr {
	if e.Type.Kind == warehouses.Float {
		return roundedFloat(d, e, decimals)
	}
	if e.Type.Kind != warehouses.Decimal || d.Round == "" || e.Type.Precision > 0 && e.Type.Scale <= decimals {
		return e
	}
	e = applied(d.Round, e, fmt.Sprint(decimals))
	if e.Type.Precision > 0 {
		// Engines disagree on the type of a rounded number, so it is named.
		e.Type = warehouses.Type{Kind: warehouses.Decimal, Precision: min(query.MaxPrecision, e.Type.Precision-e.Type.Scale+decimals+1), Scale: decimals}
		e.SQL = d.Cast(e.SQL, e.Type)
	}
	return e
}

// roundedFloat rounds a float's shortest decimal. That decimal reaches a
// halfway point exactly when the float reaches the float nearest to that point.
func roundedFloat(d *warehouses.Dialect, e query.Expr, decimals int) query.Expr {
	const floatDigits = 14
	if decimals > floatDigits {
		return e
	}
	power := func(exponent int) string { return d.Constant(fmt.Sprintf("1e%d", exponent), warehouses.Float64Type) }
	below := d.Cast(warehouses.Template("FLOOR(ABS($1) * $2)").Of(e.SQL, power(decimals)), warehouses.Float64Type)
	size := warehouses.Template("(CASE WHEN ABS($1) >= (2 * $2 + 1) / (2 * $3) THEN $2 + 1 ELSE $2 END / $3)").Of(e.SQL, below, power(decimals))
	return applied("CASE WHEN ABS($1) < $3 THEN CASE WHEN $1 < 0 THEN -$2 ELSE $2 END ELSE $1 END", e, size, power(floatDigits-decimals))
}

var cutUnits = map[time.Duration]string{24 * time.Hour: "day", time.Hour: "hour", time.Minute: "minute", time.Second: "second", time.Millisecond: "millisecond"}

func normalisedInstant(d *warehouses.Dialect, e query.Expr, form value.Form, zone *time.Location) query.Expr {
	if form.Type.Kind == warehouses.Date && e.Type.Kind == warehouses.Date {
		return e
	}
	if e.Type.Kind == warehouses.Date {
		e = query.Expr{SQL: d.Cast(e.SQL, query.TimestampType), Type: query.TimestampType}
	}
	hasNanoseconds := e.Type.Scale > query.TimestampType.Scale
	if zone != nil && e.Type.Kind == warehouses.Timestamp {
		if hasNanoseconds || form.Type.Kind == warehouses.Date {
			return query.Expr{}
		}
		e = query.Expr{SQL: d.InZone.Of(e.SQL, d.Text(zone.String())), Type: warehouses.Type{Kind: warehouses.TimestampTZ, Scale: e.Type.Scale}}
	}
	if hasNanoseconds && !d.CutsNanoseconds {
		return e
	}
	return applied(d.Truncate, e, cutUnits[form.Rules.Cut])
}
