package hive

import (
	"fmt"
	"strings"

	"github.com/parity/parity/warehouses"
	"github.com/parity/parity/warehouses/internal/hiveql"
)

var dialect = func() *warehouses.Dialect {
	d := hiveql.Dialect("hive")
	common := *d
	d.TypeName = func(t warehouses.Type) string {
		if t.Kind == warehouses.Timestamp {
			return "TIMESTAMP"
		}
		return common.TypeName(t)
	}
	d.Constant = func(text string, t warehouses.Type) string {
		switch {
		case t.Kind == warehouses.Boolean:
			return text // Hive 2 casts any text but '' to true
		case t.Kind == warehouses.Float:
			return "CAST(" + d.Text(text) + " AS " + d.TypeName(t) + ")"
		case t.Kind.IsInstant() && "1582-10-05" <= text && text < "1582-10-15":
			return "" // Hive 2's calendar lacks the days that the Gregorian reform skipped
		}
		return common.Constant(text, t)
	}
	d.Print = func(e warehouses.Expr) string { return canonicalText(e, common.Print) }
	d.Fetch = func(e warehouses.Expr) string {
		switch {
		case !e.Type.Kind.IsNested():
			return common.Fetch(e)
		case e.Type.Contains(func(t warehouses.Type) bool { return t.Kind == warehouses.Binary }):
			return unsendable
		}
		return e.SQL
	}
	d.Sum = func(e warehouses.Expr) string { return sum(e, d.Cast(e.SQL, warehouses.Float64Type), common.Sum(e)) }
	d.Truncate, d.CutsNanoseconds = truncate, true
	// Hive 2 casts a decimal to a float or a text by way of DECIMAL(38,18), which
	// rounds it or makes it NULL. Operators and concat convert it whole.
	d.ToFloat = "(($1) * CAST(1 AS DOUBLE))"
	return d
}()

func canonicalText(e warehouses.Expr, common func(warehouses.Expr) string) string {
	text := "concat(" + e.SQL + ", '')"
	switch t := e.Type; {
	case t.Kind == warehouses.Decimal && t.Scale > 0:
		// Hive 2 prints no trailing zeros, and Hive 3 prints them all.
		return warehouses.Template(`CASE WHEN instr($1, '.') > 0 THEN regexp_replace($1, '[.]?0*$', '') ELSE $1 END`).Of(text)
	case t.Kind.IsExact():
		return text
	case isBoundedText(t):
		return undamaged.Of(common(e))
	case t.Kind == warehouses.Text:
		return hiveql.WellFormed.Of(common(e))
	case t.Kind == warehouses.TimestampTZ:
		return `regexp_replace(` + common(e) + `, '([.]0)? UTC$', '')`
	}
	return common(e)
}

// sum guards against a partial sum that overflows, which Hive makes NULL and
// then leaves out of the total. Below 26 digits that takes a trillion rows.
func sum(e warehouses.Expr, asFloat, total string) string {
	if digits, bounded := e.Type.Digits(); bounded && digits+e.Type.Scale <= 26 {
		return total
	}
	return warehouses.Template(fmt.Sprintf("CASE WHEN SUM(ABS($1)) < 9.99E%d THEN $2 END", 37-e.Type.Scale)).Of(asFloat, total)
}

// truncate keeps the start of the printed timestamp, and fills the rest with zeros.
var truncate = warehouses.Template(strings.ReplaceAll(
	"CAST(concat(substr(CAST(CAST($1 AS TIMESTAMP) AS STRING), 1, KEPT), substr('0000-00-00 00:00:00', KEPT + 1)) AS TIMESTAMP)",
	"KEPT", "CASE '$2' WHEN 'day' THEN 10 WHEN 'hour' THEN 13 WHEN 'minute' THEN 16 WHEN 'second' THEN 19 ELSE 23 END"))
