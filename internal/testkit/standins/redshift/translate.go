package redshift

import (
	"cmp"
	"regexp"
	"strings"
)

var (
	// token matches a text, a quoted name, or a word with what follows it if that opens a call or a width.
	token = regexp.MustCompile(`(?s)'(?:[^'\\]|\\.|'')*'|"(?:[^"]|"")*"|[A-Za-z_]\w*(?:\s*\((?i:max\))?)?`)
	// lacking matches the words and calls of PostgreSQL that Redshift lacks, or runs only on its leader node.
	lacking = regexp.MustCompile(`^(?:savepoint|copy|jsonb?|bytea|uuid|lateral|collate|ordinality)$` +
		`|^(?:filter|bit|concat_ws|string_agg|array_agg|unnest|cardinality|substr|trim_scale|isfinite|encode|convert_to|format|num_nulls` +
		`|to_jsonb?|\w+send|hash\w+)\($`)
	tooManyDigits = regexp.MustCompile(`(?i)\bSET extra_float_digits\s*(?:TO|=)\s*3`)
	// subnormal matches a cast of a float below the range of DOUBLE PRECISION.
	subnormal    = regexp.MustCompile(`(?i)\de-3(?:09|[12]\d)' AS (?:DOUBLE|FLOAT)`)
	caseSetting  = regexp.MustCompile(`(?i)\bSET enable_case_sensitive_identifier\s*(?:TO|=)\s*(\w+)`)
	createsTable = regexp.MustCompile(`(?i)^\s*CREATE TABLE\b`)
)

// columnTypes gives the widths that Redshift assumes.
var columnTypes = map[string]string{"text": "varchar(256)", "varchar": "varchar(256)", "decimal": "decimal(18,0)", "numeric": "decimal(18,0)"}

// session is what one connection has set.
type session struct{ caseSensitive bool }

// translate turns Redshift's SQL into the database's. What Redshift would
// refuse becomes a statement that the database refuses, naming the cause.
func (s *session) translate(sql string) string {
	refused := cmp.Or(tooManyDigits.FindString(sql), subnormal.FindString(sql))
	if setting := caseSetting.FindStringSubmatch(sql); setting != nil {
		s.caseSensitive = strings.EqualFold(setting[1], "true") || strings.EqualFold(setting[1], "on")
		sql = caseSetting.ReplaceAllLiteralString(sql, "")
	}
	definesColumns := createsTable.MatchString(sql)
	sql = token.ReplaceAllStringFunc(sql, func(text string) string {
		switch word := strings.ToLower(strings.Join(strings.Fields(text), "")); {
		case text[0] == '"' && !s.caseSensitive:
			return strings.ToLower(text)
		case word == "current_namespace":
			return "md5(current_database())"
		case word == "varchar(max)":
			return "varchar(65535)"
		case definesColumns && columnTypes[word] != "":
			return columnTypes[word]
		case lacking.MatchString(word):
			refused = word
		}
		return text
	})
	if refused != "" {
		return `SELECT "Redshift does not support ` + refused + `"`
	}
	return sql
}
