package settings

import (
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Variables remembers what ${NAME}s stood for, so that reports can show the names instead.
type Variables struct {
	// written maps an expanded text, in lower case, to how it was written.
	written map[string]string
	pattern *regexp.Regexp
}

// shortestBare is the length below which a value is known only between quotes.
// A shorter one would blot out ordinary words and numbers.
const shortestBare = 4

var sqlLiteral = regexp.MustCompile(`'((?:[^']|'')*)'`)

// Expand replaces each ${NAME}, as the function [Expand] does, and remembers it.
func (v *Variables) Expand(text string) (string, error) {
	expanded, err := Expand(text)
	if err != nil || expanded == text {
		return expanded, err
	}
	v.Remember(expanded, text)
	for _, reference := range variable.FindAllString(text, -1) {
		content, _ := Expand(reference)
		v.Remember(content, reference)
		// An engine's error may quote one literal of a condition.
		for _, literal := range sqlLiteral.FindAllStringSubmatch(content, -1) {
			if len(literal[1]) >= shortestBare {
				v.Remember(literal[1], reference)
			}
		}
	}
	return expanded, nil
}

// Remember notes that a text came from one written with variables, in the spellings that SQL and messages give it.
func (v *Variables) Remember(expanded, written string) {
	expanded = strings.TrimSpace(expanded)
	if expanded == "" || !variable.MatchString(written) {
		return
	}
	if v.written == nil {
		v.written = map[string]string{}
	}
	quoted := strconv.Quote(expanded)
	for _, spelling := range []string{expanded, quoted[1 : len(quoted)-1], strings.ReplaceAll(expanded, "'", "''"), strings.ReplaceAll(expanded, "''", "'")} {
		if len(spelling) >= shortestBare {
			v.written[strings.ToLower(spelling)] = written
			continue
		}
		for _, quote := range []string{`'`, `"`, "`"} {
			v.written[quote+strings.ToLower(spelling)+quote] = quote + written + quote
		}
	}
	longestFirst := slices.SortedFunc(maps.Keys(v.written), func(a, b string) int { return len(b) - len(a) })
	for i, text := range longestFirst {
		longestFirst[i] = regexp.QuoteMeta(strings.ToValidUTF8(text, "\uFFFD"))
	}
	// A name that is already shown is matched first, and so left alone.
	v.pattern = regexp.MustCompile(`(?i)` + variable.String() + "|" + strings.Join(longestFirst, "|"))
}

// Conceal puts the names back in place of the values, where those are not part of a longer word.
func (v *Variables) Conceal(text string) string {
	if v.pattern == nil {
		return text
	}
	var out strings.Builder
	done := 0
	for _, at := range v.pattern.FindAllStringIndex(text, -1) {
		written, known := v.written[strings.ToLower(text[at[0]:at[1]])]
		if known && !splitsWord(text, at[0]) && !splitsWord(text, at[1]) {
			out.WriteString(text[done:at[0]] + written)
			done = at[1]
		}
	}
	return out.String() + text[done:]
}

func splitsWord(text string, at int) bool {
	before, _ := utf8.DecodeLastRuneInString(text[:at])
	after, _ := utf8.DecodeRuneInString(text[at:])
	return unicode.IsLetter(before) && unicode.IsLetter(after) || unicode.IsDigit(before) && unicode.IsDigit(after)
}
