package snowflake

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/parity/parity/internal/testkit/standins/duckstand"
	"github.com/parity/parity/warehouses"
)

// keywords may stand before a parenthesis without being functions.
var keywords = strings.Fields(`ALL AND AS BETWEEN BY CASE DISTINCT ELSE EXCEPT EXISTS FROM GROUP HAVING IN INTERSECT
	JOIN KEY LIKE NOT ON OR OVER SELECT THEN UNION USING VALUES WHEN WHERE`)

func (e *execution) fail(err error) string {
	e.err = cmp.Or(e.err, err)
	return "NULL"
}

func (e *execution) unknown(what string) string {
	return e.fail(fmt.Errorf("the stand-in does not know %s", what))
}

// translate writes Snowflake's SQL as DuckDB's. It leaves its first error in e.err.
func (e *execution) translate(tokens []duckstand.Token) string {
	var pieces []string // an operand is one piece
	start := 0          // the token at which the last piece starts
	for i := 0; i < len(tokens); i++ {
		token, last := tokens[i], len(pieces)-1
		var next duckstand.Token
		if i+1 < len(tokens) {
			next = tokens[i+1]
		}
		switch {
		case last >= 0 && (token.Is(".") || tokens[i-1].Is(".")):
			pieces[last] += e.single(token)
		case last >= 0 && token.Is("::"):
			typeName, rest := e.typeName(tokens[i+1:])
			pieces[last], i = e.cast(pieces[last], typeName), len(tokens)-len(rest)-1
		case last >= 0 && token.Is("AT") && next.Is("("):
			pieces[last], i = e.asOf(tokens[start:i], next.Inside), i+1
		case token.Is("COLLATE") && next.Text != "" && next.Kind == duckstand.Text:
			pieces, i = append(pieces, collation(unquoteText(next.Text))), i+1
		case token.Kind == duckstand.Word && next.Is("(") && isFunction(token, tokens[:i]):
			pieces, start, i = append(pieces, e.call(strings.ToUpper(token.Text), next.Inside)), i, i+1
		default:
			pieces, start = append(pieces, e.single(token)), i
		}
	}
	return strings.Join(pieces, " ")
}

// isFunction tells a call from a keyword, and from a name with a list of columns.
func isFunction(word duckstand.Token, before []duckstand.Token) bool {
	if len(before) > 0 && slices.ContainsFunc([]string{"INTO", "AS", "REFERENCES", "("}, before[len(before)-1].Is) {
		return false
	}
	return !slices.ContainsFunc(keywords, word.Is)
}

func (e *execution) single(token duckstand.Token) string {
	switch {
	case token.Kind == duckstand.Text:
		return duckText(unquoteText(token.Text))
	case token.Kind == duckstand.Name:
		return duckName(e.identifier(token))
	case token.Is("("):
		return "(" + e.translate(token.Inside) + ")"
	case token.Kind == duckstand.Group, token.Is(":"):
		return e.unknown(token.Text)
	case token.Is("CURRENT_TIMESTAMP"), token.Is("CURRENT_DATE"):
		e.volatile = true
	}
	return strings.ToUpper(token.Text)
}

func collation(specification string) string {
	if strings.Contains(specification, "-ci") {
		return "COLLATE NOCASE"
	}
	return `COLLATE "binary"`
}

var plainTypes = map[string]string{
	"BOOLEAN": "BOOLEAN", "DATE": "DATE", "BINARY": "BLOB", "VARBINARY": "BLOB",
	"FLOAT": "DOUBLE", "DOUBLE": "DOUBLE", "REAL": "DOUBLE",
	"VARCHAR": "VARCHAR", "STRING": "VARCHAR", "TEXT": "VARCHAR", "CHAR": "VARCHAR",
	"GEOGRAPHY": geographyType, "VARIANT": "JSON", "OBJECT": "JSON", "ARRAY": "JSON",
	"SMALLINT": "DECIMAL(38,0)", "INT": "DECIMAL(38,0)", "INTEGER": "DECIMAL(38,0)", "BIGINT": "DECIMAL(38,0)",
}

var timeTypes = map[string]string{"TIME": "TIME", "TIMESTAMP": "TIMESTAMP", "TIMESTAMP_NTZ": "TIMESTAMP",
	"TIMESTAMP_TZ": "TIMESTAMPTZ", "TIMESTAMP_LTZ": "TIMESTAMPTZ"}

// typeName translates the type that the tokens start with.
func (e *execution) typeName(tokens []duckstand.Token) (typeName string, rest []duckstand.Token) {
	if len(tokens) == 0 {
		return e.unknown("an empty type"), nil
	}
	name := strings.ToUpper(tokens[0].Text)
	rest, _ = duckstand.Cut(tokens[1:], "PRECISION")
	var inside []duckstand.Token
	if len(rest) > 0 && rest[0].Is("(") {
		inside, rest = rest[0].Inside, rest[1:]
	}
	switch {
	case name == "NUMBER", name == "DECIMAL", name == "NUMERIC":
		return "DECIMAL(" + cmp.Or(e.translate(inside), "38") + ")", rest
	case timeTypes[name] != "":
		if digits, err := strconv.Atoi(e.translate(inside)); err == nil && digits <= 6 {
			return timeTypes[name], rest
		}
		return timeTypes[name] + "_NS", rest
	case name == "ARRAY" && inside != nil:
		element, _ := e.typeName(inside)
		return element + "[]", rest
	case plainTypes[name] == "", name == "OBJECT" && inside != nil:
		return e.unknown("the type " + name), rest
	}
	return plainTypes[name], rest
}

func (e *execution) cast(value, typeName string) string {
	switch {
	case typeName == "VARCHAR":
		return asText.Of(value)
	case typeName == "JSON":
		return "memory.main.sf_to_variant(" + value + ")"
	case strings.HasPrefix(typeName, "DECIMAL") && e.behaves().Misprint == warehouses.Float:
		value = "memory.main.sf_to_15_digits(" + value + ")"
	}
	return "CAST(" + value + " AS " + typeName + ")"
}
