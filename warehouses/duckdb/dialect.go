package duckdb

import (
	"fmt"
	"slices"
	"strings"

	"github.com/shopspring/decimal"

	"github.com/parity/parity/warehouses"
)

var ownTypes = map[string]warehouses.Type{
	"integer":      {Kind: warehouses.Integer, Bits: 32},
	"hugeint":      {Kind: warehouses.Integer, Bits: 128},
	"utinyint":     {Kind: warehouses.Integer, Bits: 9, Unsigned: true},
	"usmallint":    {Kind: warehouses.Integer, Bits: 17, Unsigned: true},
	"uinteger":     {Kind: warehouses.Integer, Bits: 33, Unsigned: true},
	"ubigint":      {Kind: warehouses.Integer, Bits: 65, Unsigned: true},
	"uhugeint":     {Kind: warehouses.Integer, Bits: 129, Unsigned: true},
	"bignum":       {Kind: warehouses.Integer},
	"float":        {Kind: warehouses.Float, Bits: 32},
	"timestamp_s":  {Kind: warehouses.Timestamp},
	"timestamp_ms": {Kind: warehouses.Timestamp, Scale: 3},
	"timestamp_ns": {Kind: warehouses.Timestamp, Scale: 9, In64Bits: true},
	"time_ns":      {Kind: warehouses.Time, Scale: 9},

	"timestamptz_ns": {Kind: warehouses.TimestampTZ, Scale: 9, In64Bits: true},
}

func parseType(name string) warehouses.Type {
	t, err := warehouses.ParseType(name, ownTypes)
	if err != nil {
		return warehouses.Type{Name: name}
	}
	return t
}

var dialect *warehouses.Dialect

func init() {
	d := warehouses.Standard("duckdb")
	standard := *d
	dialect = d
	d.Syntax = warehouses.Syntax{EscapePrefix: true, DollarTags: true, NestedComments: true, Amend: keepingNaN}
	d.MaxColumns = 2000
	d.Text = func(text string) string {
		if !strings.Contains(text, "\x00") {
			return standard.Text(text)
		}
		return "(" + strings.ReplaceAll(standard.Text(text), "\x00", "' || chr(0) || '") + ")"
	}
	d.TypeName = func(t warehouses.Type) string { return typeName(t, standard.TypeName) }
	d.Constant = func(text string, t warehouses.Type) string {
		if t.Kind == warehouses.Binary {
			return "unhex(" + d.Text(strings.TrimPrefix(text, `\x`)) + ")"
		}
		return standard.Constant(text, t)
	}
	d.Fetch = fetch
	d.Print = func(e warehouses.Expr) string { return canonicalText(e, standard.Print) }
	d.Exact = func(e warehouses.Expr) string {
		if e.Type.Kind == warehouses.Text {
			return d.Print(e)
		}
		return e.SQL
	}
	d.Sum = func(e warehouses.Expr) string {
		if _, bounded := e.Type.Digits(); !bounded {
			return ""
		}
		return "CAST(SUM(" + e.SQL + ") AS VARCHAR)"
	}
	d.Concat = func(texts ...string) string { return "concat(" + strings.Join(texts, ", ") + ")" }
	d.Digest = md5Name + "(CAST($1 AS VARCHAR))"
	d.DigestSHA256 = sha256Name + "(CAST($1 AS VARCHAR))"
	d.NativeHash = nativeHash
	d.Mod = "($1 % $2)"
	d.Cardinality = "len($1)"
	d.Finite = "isfinite($1)"
	d.Trim = "trim($1, ' ')"
	d.InZone = "timezone($2, CAST($1 AS TIMESTAMP))"
	d.Script = warehouses.Script{
		Begin: "BEGIN", Commit: "COMMIT", Settings: []string{"SET SESSION TimeZone = 'UTC'"}, Insert: standard.Script.Insert,
		Array: "CAST([$2] AS $1)", Struct: "CAST(ROW($2) AS $1)", Map: "CAST(MAP([$3], [$2]) AS $1)",
	}
}

func typeName(t warehouses.Type, standard func(warehouses.Type) string) string {
	switch {
	case t.Kind == warehouses.Binary:
		return "BLOB"
	case t.Kind == warehouses.JSON:
		return "JSON"
	case t.Kind == warehouses.Text && t.Padded:
		return ""
	case t.Kind == warehouses.Timestamp && t.Scale > 6:
		return "TIMESTAMP_NS"
	case t.Kind.IsNested():
		return nestedTypeName(t, dialect.TypeName)
	}
	return standard(t)
}

func nestedTypeName(t warehouses.Type, inner func(warehouses.Type) string) string {
	switch t.Kind {
	case warehouses.Array:
		return warehouses.Template("$1[]").Of(inner(*t.Element))
	case warehouses.Map:
		return warehouses.Template("MAP($1, $2)").Of(inner(*t.Key), inner(*t.Element))
	default:
		fields := make([]string, len(t.Fields))
		for i, field := range t.Fields {
			if fields[i] = warehouses.Template("$1 $2").Of(dialect.Name(field.Name), inner(field.Type)); fields[i] == "" {
				return ""
			}
		}
		return "STRUCT(" + strings.Join(fields, ", ") + ")"
	}
}

// fetch sends as text what Parquet or Arrow would narrow or wrap.
func fetch(e warehouses.Expr) string {
	switch t := e.Type; {
	case t.Kind == warehouses.Integer && t.Bits > 0 && t.Bits <= 64:
		return "CAST(" + e.SQL + " AS BIGINT)"
	case t.Kind == warehouses.Boolean, t.Kind == warehouses.Decimal, t.Kind == warehouses.Float, t.Kind == warehouses.Binary,
		t.Kind.IsInstant() && t.Scale <= 6:
		return e.SQL
	}
	return dialect.Print(e)
}

func canonicalText(e warehouses.Expr, standard func(warehouses.Expr) string) string {
	t, text := e.Type, "CAST("+e.SQL+" AS VARCHAR)"
	switch {
	case t.Kind == warehouses.Decimal && t.Scale > 0 && t.Precision == t.Scale:
		// With no room for a digit before the point, DuckDB prints none.
		return `regexp_replace(` + standard(e) + `, '^(-?)(\.|$)', '\10\2')`
	case t.Kind == warehouses.Decimal && t.Scale > 0 && t.Precision <= 18:
		// Trimming is slow, and few numbers need it.
		return warehouses.Template("CASE WHEN $1 % $2 <> 0 THEN $3 WHEN $1 % 1 = 0 THEN CAST(CAST($1 AS BIGINT) AS VARCHAR) ELSE rtrim($3, '0') END").
			Of("("+e.SQL+")", decimal.New(1, int32(1-t.Scale)).String(), text)
	case t.Kind == warehouses.Float:
		return warehouses.Template("CASE WHEN isnan($1) THEN '9221120237041090560' WHEN $1 = 0 THEN '0'" +
			" ELSE CAST(CAST(CAST(CAST($1 AS DOUBLE) AS BIT) AS BIGINT) AS VARCHAR) END").Of(e.SQL)
	case t.Kind == warehouses.Decimal:
		return standard(e)
	case t.Kind == warehouses.Text:
		return "(" + text + ` COLLATE "binary")`
	case t.Kind == warehouses.Binary:
		return `('\x' || lower(hex(` + e.SQL + ")))"
	case t.Kind == warehouses.TimestampTZ:
		return "replace(" + text + ", '+00', '')"
	case t.Kind == warehouses.JSON:
		return "CAST(CAST(" + e.SQL + " AS JSON) AS VARCHAR)"
	case strings.HasPrefix(t.Name, "UNION(") && t.Kind == warehouses.Other:
		return "(union_tag(" + e.SQL + ") || COALESCE(': ' || " + text + ", ''))"
	case t.Kind.IsNested():
		return "CAST(to_json(" + withPlainLeaves(e, 0) + ") AS VARCHAR)"
	}
	return text
}

// withPlainLeaves turns into text the leaves that to_json would round or spell as no JSON does.
func withPlainLeaves(e warehouses.Expr, depth int) string {
	t, item := e.Type, fmt.Sprintf("item%d", depth)
	inner := func(sql string, t warehouses.Type) string {
		return withPlainLeaves(warehouses.Expr{SQL: sql, Type: t}, depth+1)
	}
	switch {
	case !t.Contains(func(t warehouses.Type) bool {
		return !t.Kind.IsNested() && !slices.Contains([]warehouses.Kind{warehouses.Boolean, warehouses.Integer, warehouses.Text}, t.Kind)
	}):
		return e.SQL
	case t.Kind == warehouses.Array:
		return fmt.Sprintf("list_transform(%s, lambda %s: %s)", e.SQL, item, inner(item, *t.Element))
	case t.Kind == warehouses.Map:
		return fmt.Sprintf("map_from_entries(list_transform(map_entries(%s), lambda %s: {'key': %s, 'value': %s}))",
			e.SQL, item, inner(item+".key", *t.Key), inner(item+".value", *t.Element))
	case t.Kind == warehouses.Struct:
		fields := make([]string, len(t.Fields))
		for i, field := range t.Fields {
			fields[i] = dialect.Text(field.Name) + ": " + inner(dialect.Field(e, field.Name), field.Type)
		}
		return "CASE WHEN " + e.SQL + " IS NOT NULL THEN {" + strings.Join(fields, ", ") + "} END"
	case t.Kind == warehouses.Float:
		return "CAST(" + e.SQL + " AS VARCHAR)"
	}
	return dialect.Print(e)
}
