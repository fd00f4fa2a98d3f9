// Package naming matches the names of schemas, tables and columns by pattern,
// and finds what the target calls them.
package naming

import (
	"regexp"
	"strings"

	"github.com/parity/parity/warehouses"
)

// Pattern is a name in which * stands for any text. Letter case does not count.
type Pattern struct {
	// pieces are the texts around the stars.
	pieces  []string
	matcher *regexp.Regexp
}

// PatternOf reads one part of a name. In a quoted one, * is itself.
func PatternOf(part warehouses.NamePart) Pattern {
	if part.Quoted {
		return Around(part.Text)
	}
	return Around(strings.Split(part.Text, "*")...)
}

// Around makes the pattern that has a star between each two of these texts.
func Around(pieces ...string) Pattern {
	quoted := make([]string, len(pieces))
	for i, piece := range pieces {
		quoted[i] = regexp.QuoteMeta(strings.ToValidUTF8(piece, "\uFFFD"))
	}
	return Pattern{pieces: pieces, matcher: regexp.MustCompile(`(?is)^` + strings.Join(quoted, "(.*)") + `$`)}
}

// Matches reports whether a name fits. The zero Pattern fits every name.
func (p Pattern) Matches(name string) bool { return p.matcher == nil || p.matcher.MatchString(name) }

// IsZero reports whether there is no pattern.
func (p Pattern) IsZero() bool { return p.matcher == nil }

// Stars counts the stars.
func (p Pattern) Stars() int { return max(0, len(p.pieces)-1) }

// String writes the pattern as a feature does.
func (p Pattern) String() string {
	if len(p.pieces) == 1 {
		return Quote(p.pieces[0])
	}
	return strings.Join(p.pieces, "*")
}

var plainName = regexp.MustCompile(`^[\pL\pN_]+$`)

// Quote writes a name so that a feature reads it back as it is.
func Quote(name string) string {
	if plainName.MatchString(name) {
		return name
	}
	return warehouses.QuoteWith("`")(name)
}

// SplitList splits a list at the commas that are outside quotes.
func SplitList(list string) []string {
	var items []string
	var quote rune
	start := 0
	for i, c := range list {
		switch {
		case c == quote:
			quote = 0
		case quote == 0 && (c == '`' || c == '"'):
			quote = c
		case quote == 0 && c == ',':
			items, start = append(items, strings.TrimSpace(list[start:i])), i+1
		}
	}
	return append(items, strings.TrimSpace(list[start:]))
}
