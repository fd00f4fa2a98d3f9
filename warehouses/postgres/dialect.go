package postgres

import (
	"fmt"
	"strings"

	"github.com/parity/parity/warehouses"
	"github.com/parity/parity/warehouses/internal/pgwire"
)

// money is the one exact number that has to become a numeric before any use.
const money = "money"

// asUTF8 gives the bytes of a text in the client's encoding, whatever the database's.
const asUTF8 warehouses.Template = "textsend(CAST($1 AS TEXT))"

var dialect *warehouses.Dialect

func init() {
	d := warehouses.Standard("postgres")
	standard := *d
	dialect = d
	d.Syntax = warehouses.Syntax{EscapePrefix: true, DollarTags: true, NestedComments: true}
	d.Snapshot = true
	d.MaxColumns = 1600
	d.Text = func(text string) string {
		if !strings.Contains(text, `\`) {
			return standard.Text(text)
		}
		// This reads the same whatever standard_conforming_strings says.
		return "E" + standard.Text(strings.ReplaceAll(text, `\`, `\\`))
	}
	d.TypeName = func(t warehouses.Type) string { return typeName(t, standard.TypeName) }
	d.Constant = func(text string, t warehouses.Type) string {
		if t.Kind.IsInstant() && pgwire.IsBeforeYearOne(text) || strings.Contains(text, "\x00") {
			return ""
		}
		return standard.Constant(text, t)
	}
	d.Fetch = fetch
	d.Print = canonicalText
	d.Exact = exact
	d.Sum = func(e warehouses.Expr) string {
		// A sum of bigints is a numeric; one of narrower integers would wrap.
		if e.Type.Kind == warehouses.Integer && e.Type.Bits > 0 && e.Type.Bits <= 64 {
			return "SUM(CAST(" + e.SQL + " AS BIGINT))"
		}
		return "SUM(CAST(" + e.SQL + " AS NUMERIC))"
	}
	d.Digest = "CAST(CAST('x' || substr(md5(" + asUTF8 + "), 18) AS BIT(60)) AS BIGINT)"
	d.DigestSHA256 = "CAST(CAST('x' || substr(encode(sha256(" + asUTF8 + "), 'hex'), 50) AS BIT(60)) AS BIGINT)"
	d.NativeHash = nativeHash
	d.Mod = "($1 % $2)"
	d.AmongMany = "$1 IN (SELECT unnest(CAST('{$2}' AS BIGINT[])))"
	d.Length = "length(CAST($1 AS TEXT))"
	d.Cardinality = "COALESCE(array_length($1, 1), cardinality($1))" // the outer dimension, which an empty array lacks
	d.Lower = `(lower(CAST($1 AS TEXT) COLLATE "default") COLLATE "C")`
	d.Trim = "btrim(CAST($1 AS TEXT), ' ')"
	d.Round = "round(CAST($1 AS NUMERIC), $2)"
	d.InZone = "timezone(':' || $2, CAST($1 AS TIMESTAMP))" // without the colon, CET is an abbreviation with no summer time
	d.Script = warehouses.Script{
		Begin: "BEGIN", Commit: "COMMIT", Settings: []string{"SET LOCAL client_encoding = 'UTF8'", pinned},
		Insert: "INSERT INTO $1 ($2) OVERRIDING SYSTEM VALUE $3", // an identity column takes the source's number
		Array:  "CAST(ARRAY[$2] AS $1)", Struct: "CAST(ROW($2) AS $1)",
	}
}

func typeName(t warehouses.Type, standard func(warehouses.Type) string) string {
	const maxPrecision = 1000
	switch {
	case t.Kind.IsExact() && t.Precision > 38 && t.Precision <= maxPrecision:
		return fmt.Sprintf("DECIMAL(%d,%d)", t.Precision, t.Scale)
	case t.Kind.IsExact() && standard(t) == "":
		return "NUMERIC"
	case t.Kind == warehouses.Text && !t.Padded:
		return "TEXT"
	case t.Kind == warehouses.Text && t.Length == 0:
		return "BPCHAR"
	case t.Kind == warehouses.Binary:
		return "BYTEA"
	case t.Kind == warehouses.JSON:
		return "JSON"
	case t.Kind == warehouses.Array:
		return warehouses.Template("$1[]").Of(typeName(*t.Element, standard))
	}
	return standard(t)
}

func exact(e warehouses.Expr) string {
	switch t := e.Type; {
	case t.Name == money:
		return "CAST(" + e.SQL + " AS NUMERIC)"
	case t.Kind == warehouses.Text, t.Kind == warehouses.Other:
		return canonicalText(e)
	case t.Kind == warehouses.JSON, t.Kind.IsNested():
		return ""
	}
	return e.SQL
}

func fetch(e warehouses.Expr) string {
	switch t := e.Type; {
	case t.Kind == warehouses.Text, t.Kind == warehouses.JSON, t.Kind == warehouses.Other:
		return asText(e.SQL)
	case t.Kind.IsNested():
		return canonicalText(e)
	}
	return exact(e)
}
