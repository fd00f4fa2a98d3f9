package snowflake

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/parity/parity/internal/testkit/standins/duckstand"
	"github.com/parity/parity/warehouses"
)

var lexer = duckstand.NewLexer(`(?:--|//)[^\n]*`, `'(?:[^'\\]|\\.|'')*'|\$\$.*?\$\$`, `"(?:[^"]|"")+"`)

var (
	textEscape  = regexp.MustCompile(`(?s)''|\\(?:x[[:xdigit:]]{2}|u[[:xdigit:]]{4}|[0-7]{3}|.)`)
	needsMark   = regexp.MustCompile(`[a-z^]`)
	markOrLower = regexp.MustCompile(`\^.|[a-z]`)
)

// unquoteText reads a text constant. An unknown escape loses its backslash.
func unquoteText(constant string) string {
	if strings.HasPrefix(constant, "$$") {
		return constant[2 : len(constant)-2]
	}
	return textEscape.ReplaceAllStringFunc(constant[1:len(constant)-1], func(escape string) string {
		if escape == `\0` {
			return "\x00"
		}
		if char, _, _, err := strconv.UnquoteChar(escape, '"'); err == nil && !strings.Contains(`\a\v''`, escape) {
			return string(char)
		}
		return escape[1:]
	})
}

func duckText(text string) string {
	constant := warehouses.QuoteWith("'")(text)
	if !strings.Contains(text, "\x00") {
		return constant
	}
	return "(" + strings.ReplaceAll(constant, "\x00", "' || chr(0) || '") + ")"
}

// duckName puts ^ before each lower-case letter, since DuckDB ignores the case of names.
func duckName(name string) string {
	return warehouses.QuoteWith(`"`)(needsMark.ReplaceAllString(name, "^$0"))
}

// snowflakeName undoes duckName.
func snowflakeName(name string) string {
	return markOrLower.ReplaceAllStringFunc(name, func(match string) string {
		if letter, marked := strings.CutPrefix(match, "^"); marked {
			return letter
		}
		return strings.ToUpper(match)
	})
}

// identifier gives the name that a word or a quoted name stands for.
func (e *execution) identifier(token duckstand.Token) string {
	name := token.Text
	if token.Kind == duckstand.Name {
		name = strings.ReplaceAll(name[1:len(name)-1], `""`, `"`)
	}
	if token.Kind != duckstand.Name || strings.EqualFold(e.user.parameters["QUOTED_IDENTIFIERS_IGNORE_CASE"], "true") {
		return strings.ToUpper(name)
	}
	return name
}
