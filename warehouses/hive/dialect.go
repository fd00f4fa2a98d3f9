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
		// Hive 2's calendar lacks the ten days that the Gregorian reform skipped.
		if t.Kind.IsInstant() && "1582-10-05" <= text && text < "1582-10-15" {
			return ""
		}
		return common.Constant(text, t)
	}
	d.Print = func(e warehouses.Expr) string { return canonicalText(e, common.Print) }
	d.Fetch = func(e warehouses.Expr) string {
		switch {
		case !e.Type.Kind.IsNested():
			return common.Fetch(e)
		case e.Type.Contains(func(t warehouses.Type) bool { return t.Kind == warehouses.Binary }):
			return "" // the server would write the bytes into its JSON raw
		}
		return e.SQL
	}
	d.Sum = func(e warehouses.Expr) string { return sum(e, common.Sum(e)) }
	d.Truncate = truncate
	return d
}()

func canonicalText(e warehouses.Expr, common func(warehouses.Expr) string) string {
	text := "CAST(" + e.SQL + " AS STRING)"
	switch t := e.Type; {
	case t.Kind == warehouses.Decimal && t.Scale > 0:
		// Hive 2 prints no trailing zeros, and Hive 3 prints them all.
		return warehouses.Template(`CASE WHEN instr($1, '.') > 0 THEN regexp_replace($1, '[.]?0*$', '') ELSE $1 END`).Of(text)
	case t.Kind == warehouses.TimestampTZ:
		return `regexp_replace(` + text + `, '([.]0)? UTC$', '')`
	}
	return common(e)
}

// sum guards against a partial sum that overflows, which Hive makes NULL and
// then leaves out of the total. Below 26 digits that takes a trillion rows.
func sum(e warehouses.Expr, total string) string {
	if digits, bounded := e.Type.Digits(); bounded && digits+e.Type.Scale <= 26 {
		return total
	}
	return warehouses.Template(fmt.Sprintf("CASE WHEN SUM(ABS(CAST($1 AS DOUBLE))) < 9.99E%d THEN $2 END", 37-e.Type.Scale)).Of(e.SQL, total)
}

// truncate keeps the start of the printed timestamp, and fills the rest with zeros.
var truncate = warehouses.Template(strings.ReplaceAll(
	"CAST(concat(substr(CAST(CAST($1 AS TIMESTAMP) AS STRING), 1, KEPT), substr('0000-00-00 00:00:00', KEPT + 1)) AS TIMESTAMP)",
	"KEPT", "CASE '$2' WHEN 'day' THEN 10 WHEN 'hour' THEN 13 WHEN 'minute' THEN 16 WHEN 'second' THEN 19 ELSE 23 END"))
