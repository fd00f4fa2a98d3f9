// Package trinosql is the SQL that Trino and Athena share.
package trinosql

import (
	"fmt"
	"slices"
	"strings"

	"github.com/parity/parity/warehouses"
)

var ownTypes = map[string]warehouses.Type{
	"integer": {Kind: warehouses.Integer, Bits: 32},
	"unknown": {Kind: warehouses.Null},
	// Newer servers have these, with no bound on their digits.
	"number":  {Kind: warehouses.Other},
	"variant": {Kind: warehouses.Other},
}

// ParseType gives the kind Other to rows whose fields have no names.
func ParseType(name string) warehouses.Type {
	t, err := warehouses.ParseType(name, ownTypes)
	if err != nil {
		return warehouses.Type{Name: name}
	}
	return t
}

const maxTimeScale = 12

// Dialect is Trino's.
var Dialect *warehouses.Dialect

func init() {
	d := warehouses.Standard("trino")
	standard := *d
	Dialect = d
	d.Script.Settings = []string{"SET TIME ZONE 'UTC'"}
	d.TypeName = func(t warehouses.Type) string { return typeName(t, standard.TypeName) }
	d.Constant = func(text string, t warehouses.Type) string {
		switch {
		case t.Kind == warehouses.Binary:
			return "X" + d.Text(strings.TrimPrefix(text, `\x`))
		case t.Kind == warehouses.JSON:
			return "JSON " + d.Text(text)
		case t.Kind.IsInstant() && strings.HasSuffix(strings.ToLower(text), "infinity"):
			return ""
		}
		return standard.Constant(text, t)
	}
	d.Field = func(e warehouses.Expr, name string) string {
		if at := slices.Index(warehouses.ColumnNames(e.Type.Fields), name); at >= 0 {
			return field(e, at).SQL
		}
		return ""
	}
	d.Fetch = fetch
	d.Print = func(e warehouses.Expr) string { return canonicalText(e, standard.Print) }
	d.Exact = func(e warehouses.Expr) string {
		if e.Type.Kind == warehouses.Text {
			return d.Print(e)
		}
		return e.SQL
	}
	d.Concat = concat
	d.Digest = "bitwise_and(from_big_endian_64(substr(md5(to_utf8($1)), 9)), 1152921504606846975)"
	d.DigestSHA256 = "bitwise_and(from_big_endian_64(substr(sha256(to_utf8($1)), 25)), 1152921504606846975)"
	d.NativeHash = nativeHash
	d.Finite = "is_finite($1)"
	d.Trim = "TRIM(BOTH ' ' FROM $1)"
	d.InZone = "with_timezone($1, $2)"
}

func typeName(t warehouses.Type, standard func(warehouses.Type) string) string {
	switch t.Kind {
	case warehouses.Binary:
		return "VARBINARY"
	case warehouses.JSON:
		return "JSON"
	case warehouses.Time, warehouses.Timestamp, warehouses.TimestampTZ:
		if t.Scale > maxTimeScale {
			return ""
		}
		// A bare TIMESTAMP has milliseconds, and a cast to it rounds.
		word, zone, _ := strings.Cut(standard(warehouses.Type{Kind: t.Kind}), " ")
		return strings.TrimSpace(fmt.Sprintf("%s(%d) %s", word, max(t.Scale, 6), zone))
	case warehouses.Array:
		return warehouses.Template("ARRAY($1)").Of(Dialect.TypeName(*t.Element))
	case warehouses.Map:
		return warehouses.Template("MAP($1, $2)").Of(Dialect.TypeName(*t.Key), Dialect.TypeName(*t.Element))
	case warehouses.Struct:
		fields := make([]string, len(t.Fields))
		for i, field := range t.Fields {
			if fields[i] = warehouses.Template("$1 $2").Of(Dialect.Name(field.Name), Dialect.TypeName(field.Type)); fields[i] == "" {
				return ""
			}
		}
		return "ROW(" + strings.Join(fields, ", ") + ")"
	default:
		return standard(t)
	}
}

// field goes by position, since Trino cannot tell names apart by their case.
func field(row warehouses.Expr, at int) warehouses.Expr {
	return warehouses.Expr{SQL: fmt.Sprintf("(%s)[%d]", row.SQL, at+1), Type: row.Type.Fields[at].Type}
}

// concat keeps a wide row under the 64 KB of a compiled method: each lambda is
// compiled to a method of its own. One around others would capture too many columns.
func concat(texts ...string) string {
	const perMethod, lambda = 20, "transform(ARRAY[0], parity_unused -> "
	if len(texts) <= perMethod || slices.ContainsFunc(texts, func(text string) bool { return strings.Contains(text, lambda) }) {
		return callConcat(texts)
	}
	var groups []string
	for group := range slices.Chunk(texts, perMethod) {
		groups = append(groups, lambda+callConcat(group)+")[1]")
	}
	return callConcat(groups)
}

// callConcat keeps to the 2 to 127 arguments that the function takes.
func callConcat(texts []string) string {
	const most = 127
	if len(texts) > most {
		texts = []string{callConcat(texts[:most]), callConcat(texts[most:])}
	}
	if len(texts) == 1 {
		return texts[0]
	}
	return "concat(" + strings.Join(texts, ", ") + ")"
}

// nativeHash hashes nine bytes for each value and one for NULL, so no value can pass for its neighbour.
func nativeHash(values []warehouses.Expr) string {
	parts := make([]string, len(values))
	for i, e := range values {
		var bytes string
		switch kind := e.Type.Kind; {
		case kind == warehouses.Integer && e.Type.Bits > 0:
			bytes = "to_big_endian_64(" + e.SQL + ")"
		case kind == warehouses.Float:
			bytes = floatBytes.Of(e.SQL)
		case kind == warehouses.Date:
			bytes = "to_big_endian_64(date_diff('day', DATE '1970-01-01', " + e.SQL + "))"
		case kind == warehouses.Binary:
			bytes = "xxhash64(" + e.SQL + ")"
		default:
			bytes = "xxhash64(to_utf8(" + Dialect.Print(e) + "))"
		}
		parts[i] = "COALESCE(X'01' || " + bytes + ", X'00')"
	}
	return "bitwise_and(from_big_endian_64(xxhash64(" + concat(parts...) + ")), 9223372036854775807)"
}

// floatBytes gives every NaN the same bits, and -0 those of 0 by adding zero.
const floatBytes warehouses.Template = "to_ieee754_64(CAST($1 AS DOUBLE) + 0E0)"

// wellFormed guards a text on its way into JSON, where all the bytes that are
// not UTF-8 would become the same character. Text files can hold such bytes.
const wellFormed warehouses.Template = "IF(from_utf8(to_utf8($1)) <> $1," +
	" fail('a text is not valid UTF-8; compare it as bytes, computed with to_utf8'), $1)"

// fetch sends as text what the driver would cut or could not parse.
func fetch(e warehouses.Expr) string {
	switch e.Type.Kind {
	case warehouses.Boolean, warehouses.Integer, warehouses.Decimal, warehouses.Binary:
		return e.SQL
	case warehouses.Float:
		return "CAST(" + e.SQL + " AS DOUBLE)"
	case warehouses.Text:
		return wellFormed.Of(Dialect.Print(e))
	default:
		return Dialect.Print(e)
	}
}

func canonicalText(e warehouses.Expr, standard func(warehouses.Expr) string) string {
	// withFraction prints every digit that a time can have, so there is always a point.
	withFraction := func(sql string, kind warehouses.Kind) string {
		finest := Dialect.Cast(sql, warehouses.Type{Kind: kind, Scale: maxTimeScale})
		return warehouses.TrimFraction.Of(Dialect.Cast(finest, warehouses.TextType))
	}
	switch t := e.Type; t.Kind {
	case warehouses.Float:
		return "CAST(from_big_endian_64(" + floatBytes.Of(e.SQL) + ") AS VARCHAR)"
	case warehouses.Binary:
		return `('\x' || lower(to_hex(` + e.SQL + ")))"
	case warehouses.Time, warehouses.Timestamp:
		return withFraction(e.SQL, t.Kind)
	case warehouses.TimestampTZ:
		return withFraction("at_timezone("+e.SQL+", 'UTC')", warehouses.Timestamp)
	case warehouses.JSON:
		return "json_format(" + e.SQL + ")"
	case warehouses.Array, warehouses.Map, warehouses.Struct:
		return jsonText(e, 0)
	case warehouses.Date, warehouses.Other:
		if t.Name == "variant" || strings.Contains(t.Name, "row(") {
			return asJSON.Of(e.SQL)
		}
		return Dialect.Cast(e.SQL, warehouses.TextType)
	default:
		return standard(e)
	}
}
