// Package hiveql holds what Hive, Spark and Databricks have in common: the
// spelling of names, texts and types, and a session built on plain statements.
package hiveql

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/parity/parity/warehouses"
)

// Name quotes an identifier.
var Name = warehouses.QuoteWith("`")

// A doubled quote would join two texts, and servers substitute ${...} even within quotes.
var escapes = strings.NewReplacer(`\`, `\\`, `'`, `\'`, "${", `$\{`, "\x00", `\u0000`, "\n", `\n`, "\r", `\r`)

// Text writes a text constant.
func Text(text string) string { return "'" + escapes.Replace(text) + "'" }

// WellFormed spells in hex a text that is not UTF-8, as text files can hold. On
// their way through a Java string, all such bytes would become one character.
const WellFormed warehouses.Template = "CASE WHEN encode($1, 'UTF-8') <> CAST($1 AS BINARY)" +
	` THEN concat('\uFFFD not UTF-8: ', hex($1)) ELSE $1 END`

// Dialect returns the common dialect, for an engine to amend. It has no type
// for timestamps, and prints no decimal fraction or nested value.
func Dialect(engine string) *warehouses.Dialect {
	d := warehouses.Standard(engine)
	standard := *d
	d.Script.Settings = []string{"SET TIME ZONE 'UTC'"}
	d.Syntax = warehouses.Syntax{Backslashes: true, QuotedText: true, Backticks: true, Forbidden: []string{"${"}}
	d.Name, d.Text = Name, Text
	d.TypeName = func(t warehouses.Type) string { return typeName(d, t, standard.TypeName) }
	d.Constant = func(text string, t warehouses.Type) string {
		if t.Kind == warehouses.Binary {
			return "unhex(" + Text(strings.TrimPrefix(text, `\x`)) + ")"
		}
		return standard.Constant(text, t)
	}
	d.Print = func(e warehouses.Expr) string {
		switch t := e.Type; {
		case t.Kind == warehouses.Binary:
			return `concat('\\x', lower(hex(` + e.SQL + ")))"
		case t.Padded:
			return "rtrim(CAST(" + e.SQL + " AS STRING))"
		case t.Kind.IsInstant(), t.Kind == warehouses.Time, t.Kind == warehouses.Other:
			return "CAST(" + e.SQL + " AS STRING)"
		case t.Kind == warehouses.Decimal && t.Scale > 0:
			return ""
		}
		return standard.Print(e)
	}
	d.Fetch = func(e warehouses.Expr) string {
		switch e.Type.Kind {
		case warehouses.Float:
			// A FLOAT would travel as the double nearest to its printed digits.
			return d.Cast(e.SQL, warehouses.Float64Type)
		case warehouses.Boolean, warehouses.Integer, warehouses.Decimal, warehouses.Binary:
			return e.SQL
		}
		return d.Print(e)
	}
	d.Exact = func(e warehouses.Expr) string {
		if e.Type.Kind == warehouses.Text {
			return d.Print(e)
		}
		return e.SQL
	}
	d.Concat = func(texts ...string) string { return "concat(" + strings.Join(texts, ", ") + ")" }
	d.Digest = "CAST(conv(substr(md5($1), 18), 16, 10) AS BIGINT)"
	d.DigestSHA256 = "CAST(conv(substr(sha2($1, 256), 50), 16, 10) AS BIGINT)"
	d.Mod = "($1 % $2)"
	d.Cardinality = "CASE WHEN $1 IS NOT NULL THEN size($1) END" // size(NULL) is -1
	return d
}

func typeName(d *warehouses.Dialect, t warehouses.Type, standard func(warehouses.Type) string) string {
	switch t.Kind {
	case warehouses.Boolean, warehouses.Integer, warehouses.Decimal, warehouses.Date:
		return strings.Replace(standard(t), "INTEGER", "INT", 1)
	case warehouses.Float:
		if t.Bits == 32 {
			return "FLOAT"
		}
		return "DOUBLE"
	case warehouses.Text:
		if t.Padded {
			return standard(t)
		}
		return "STRING"
	case warehouses.Binary:
		return "BINARY"
	case warehouses.Array:
		return warehouses.Template("ARRAY<$1>").Of(d.TypeName(*t.Element))
	case warehouses.Map:
		return warehouses.Template("MAP<$1, $2>").Of(d.TypeName(*t.Key), d.TypeName(*t.Element))
	case warehouses.Struct:
		fields := make([]string, len(t.Fields))
		for i, field := range t.Fields {
			if fields[i] = warehouses.Template("$1: $2").Of(Name(field.Name), d.TypeName(field.Type)); fields[i] == "" {
				return ""
			}
		}
		return fmt.Sprintf("STRUCT<%s>", strings.Join(fields, ", "))
	}
	return ""
}

// bareField matches the name of a struct's field, which these engines print unquoted.
var bareField = regexp.MustCompile(`[^<>,:]+:`)

// ParseType reads a type as the engine prints it. own is as for [warehouses.ParseType].
func ParseType(name string, own map[string]warehouses.Type) warehouses.Type {
	quoted := bareField.ReplaceAllStringFunc(name, func(field string) string { return Name(strings.TrimSuffix(field, ":")) + ":" })
	t, _ := warehouses.ParseType(quoted, own) // what cannot be read has the kind Other
	t.Name = name
	return t
}
