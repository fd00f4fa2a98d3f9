package spec

import (
	"regexp"
	"slices"
	"strings"

	"github.com/parity/parity/internal/naming"
	"github.com/parity/parity/internal/value"
)

// Fits reports whether a column of either side is among those of a list, which
// has the source's names. It needs no binding, and so goes by the names alone.
func (s Scenario) Fits(list, column string) bool {
	for _, item := range append(naming.SplitList(list), list) {
		names := []string{strings.Trim(item, " `'\"")}
		for _, candidate := range s.ColumnNames.Candidates("", names[0]) {
			names = append(names, candidate.Name)
		}
		for _, mapping := range s.Mappings {
			if fitsAny(mapping.Names[value.Source], names[:1]) {
				names = append(names, mapping.Names[value.Target])
			}
		}
		foldedFits := func(name string) bool { return fitsAny(naming.Fold(column), []string{naming.Fold(name)}) }
		if fitsAny(column, names) || s.ColumnNames.IgnoreUnderscores && slices.ContainsFunc(names, foldedFits) {
			return true
		}
	}
	return false
}

// NullMarkersOf gives the texts that stand for NULL in one of a side's columns.
func (s Scenario) NullMarkersOf(side value.Side, column string) (texts []string) {
	for _, marker := range s.Sides[side].NullMarkers {
		if marker.List == "" || s.Fits(marker.List, column) {
			texts = append(texts, marker.Text)
		}
	}
	return texts
}

func fitsAny(name string, patterns []string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		return regexp.MustCompile("(?is)^" + Wildcard(pattern, ".*") + "$").MatchString(strings.Trim(name, " `'\""))
	})
}

// wholeRow finds SQL that reads columns without naming them.
var wholeRow = regexp.MustCompile(`(?i)parity_rows\s*(?:[^.\s]|$)|\bcolumns\s*\(|[(.,]\s*\*\s*[),]|#\d`)

// Reads reports whether SQL may read a column.
func Reads(sql, name string) bool { return wholeRow.MatchString(sql) || Mention(name).MatchString(sql) }

// Mention finds a name, which may hold *, as a whole word.
func Mention(name string) *regexp.Regexp {
	return regexp.MustCompile(`(?i)(?:^|[^\pL\pN_])` + Wildcard(name, `[\pL\pN_ ]*`) + `(?:$|[^\pL\pN_])`)
}

// Wildcard writes a name as a regular expression, with another expression for each *.
func Wildcard(name, anyText string) string {
	return strings.ReplaceAll(regexp.QuoteMeta(strings.ToValidUTF8(name, "?")), `\*`, anyText)
}
