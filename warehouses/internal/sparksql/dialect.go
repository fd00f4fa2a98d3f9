// Package sparksql is the dialect and the catalog of Spark SQL, which Databricks shares.
package sparksql

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/parity/parity/warehouses"
	"github.com/parity/parity/warehouses/internal/hiveql"
)

// Dialect returns Spark SQL under an engine's name. It expects a session in UTC and in ANSI mode.
func Dialect(engine string) *warehouses.Dialect {
	d := hiveql.Dialect(engine)
	common := *d
	d.Syntax.RawPrefix, d.Syntax.NestedComments = true, true
	d.TypeName = func(t warehouses.Type) string {
		switch {
		case t.Kind == warehouses.Timestamp && t.Scale <= 6:
			return "TIMESTAMP_NTZ"
		case t.Kind == warehouses.TimestampTZ && t.Scale <= 6:
			return "TIMESTAMP"
		}
		return common.TypeName(t)
	}
	d.Print = func(e warehouses.Expr) string { return canonicalText(d, e, common.Print) }
	d.Fetch = func(e warehouses.Expr) string {
		switch {
		case e.Type.Kind == warehouses.Text:
			return hiveql.WellFormed.Of(d.Print(e))
		case e.Type.Kind == warehouses.Other && unreadNested.MatchString(e.Type.Name):
			return wholeJSON.Of(toJSON.Of(e.SQL), "CAST("+e.SQL+" AS STRING)")
		}
		return common.Fetch(e)
	}
	d.NativeHash = func(values []warehouses.Expr) string { return nativeHash(d, values) }
	// Hashes read a text's own bytes, so only the functions that decode it need the guard.
	d.Lower = "lower(" + hiveql.WellFormed + ")"
	d.Truncate = "date_trunc('$2', $1)"
	d.InZone = inZone
	return d
}

// unreadNested matches a nested type whose fields' names defeated the parser.
// A cast to STRING would lose its quotes and NULLs.
var unreadNested = regexp.MustCompile(`^(array|map|struct)<`)

const toJSON warehouses.Template = "to_json($1, map('ignoreNullFields', 'false', " +
	"'timestampFormat', 'yyyy-MM-dd HH:mm:ss.SSSSSS', 'timestampNTZFormat', 'yyyy-MM-dd HH:mm:ss.SSSSSS'))"

// wholeJSON adds to a value's JSON $1 the bytes of its cast to STRING $2, if those are
// not UTF-8. The cast keeps such bytes, while in JSON they all become one character.
const wholeJSON warehouses.Template = "CASE WHEN encode($2, 'UTF-8') <> CAST($2 AS BINARY)" +
	" THEN concat($1, ' not UTF-8: ', hex($2)) ELSE $1 END"

// inZone tries the offset of a day later first: of a time that occurs twice,
// to_utc_timestamp takes the earlier, and Parity the later.
const inZone = "CASE WHEN from_utc_timestamp(" + laterOffset + ", $2) = CAST($1 AS TIMESTAMP) THEN " + laterOffset +
	" ELSE to_utc_timestamp(CAST($1 AS TIMESTAMP), $2) END"

const laterOffset = "to_utc_timestamp(CAST($1 AS TIMESTAMP) + INTERVAL 24 HOURS, $2) - INTERVAL 24 HOURS"

func canonicalText(d *warehouses.Dialect, e warehouses.Expr, common func(warehouses.Expr) string) string {
	switch t := e.Type; {
	case t.Kind == warehouses.Text:
		// The way through bytes drops any collation, also on releases that have no COLLATE.
		e.SQL = "CAST(" + e.SQL + " AS BINARY)"
	case t.Kind == warehouses.Decimal && t.Scale > 0:
		return "TRIM(TRAILING '.' FROM TRIM(TRAILING '0' FROM CAST(" + e.SQL + " AS STRING)))"
	case t.Kind == warehouses.JSON:
		return "to_json(" + e.SQL + ")"
	case t.Kind.IsNested():
		return warehouses.Template("to_json($1, map('ignoreNullFields', 'false'))").Of(withPlainLeaves(d, e, 0))
	case t.Kind == warehouses.Other && unreadNested.MatchString(t.Name):
		return ""
	}
	return common(e)
}

// withPlainLeaves turns into text the leaves that to_json would cut, pad or spell as no JSON does.
func withPlainLeaves(d *warehouses.Dialect, e warehouses.Expr, depth int) string {
	t, key, item := e.Type, fmt.Sprintf("key%d", depth), fmt.Sprintf("item%d", depth)
	inner := func(sql string, t warehouses.Type) string {
		return withPlainLeaves(d, warehouses.Expr{SQL: sql, Type: t}, depth+1)
	}
	switch {
	case !t.Contains(needsText):
		return e.SQL
	case t.Kind == warehouses.Array:
		return fmt.Sprintf("transform(%s, %s -> %s)", e.SQL, item, inner(item, *t.Element))
	case t.Kind == warehouses.Map:
		keyText := inner(key, *t.Key)
		if t.Key.Kind.IsNested() {
			keyText = d.Print(warehouses.Expr{SQL: key, Type: *t.Key})
		}
		return fmt.Sprintf("transform_values(transform_keys(%[1]s, (%[2]s, %[3]s) -> %[4]s), (%[2]s, %[3]s) -> %[5]s)",
			e.SQL, key, item, keyText, inner(item, *t.Element))
	case t.Kind == warehouses.Struct:
		fields := make([]string, len(t.Fields))
		for i, field := range t.Fields {
			fields[i] = d.Text(field.Name) + ", " + inner(d.Field(e, field.Name), field.Type)
		}
		return "CASE WHEN " + e.SQL + " IS NOT NULL THEN named_struct(" + strings.Join(fields, ", ") + ") END"
	case t.Kind == warehouses.Float:
		return "CAST(" + e.SQL + " AS STRING)"
	case t.Kind == warehouses.Text:
		return d.Fetch(e)
	}
	return d.Print(e)
}

func needsText(t warehouses.Type) bool {
	switch t.Kind {
	case warehouses.Boolean, warehouses.Integer, warehouses.Array, warehouses.Struct:
		return false
	case warehouses.Map:
		return t.Key.Kind.IsNested()
	}
	return true
}

// nativeHash guards xxhash64, which passes over a NULL and follows a text's
// collation. Each value's hash seeds the next, so the mix is not linear.
func nativeHash(d *warehouses.Dialect, values []warehouses.Expr) string {
	arguments := make([]string, len(values))
	for i, e := range values {
		hashed := e.SQL
		switch e.Type.Kind {
		case warehouses.Text, warehouses.JSON, warehouses.Other, warehouses.Null:
			hashed = d.Print(e)
		default:
		}
		if arguments[i] = warehouses.Template("isnull($1), $2").Of(e.SQL, hashed); arguments[i] == "" {
			return ""
		}
	}
	return "shiftrightunsigned(xxhash64(" + strings.Join(arguments, ", ") + "), 1)"
}
