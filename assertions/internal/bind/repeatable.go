package bind

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/parity/parity/internal/findings"
	"github.com/parity/parity/internal/value"
	"github.com/parity/parity/warehouses"
)

// timeless lists the words of SQL whose meaning depends on nothing but the row.
var timeless = strings.Fields(`and or not in is null true false between like ilike escape case when then else end distinct from as
	cast try_cast coalesce nullif lower upper trim ltrim rtrim length substr substring replace concat left right abs round floor ceil mod
	year month day hour minute second extract date_trunc interval date time timestamp timestamptz
	text varchar string char integer int bigint smallint decimal numeric double float real precision boolean`)

var (
	quotedText = regexp.MustCompile(`(?s)'(?:[^']|'')*'`)
	sqlWord    = regexp.MustCompile("[\\pL_@$][\\pL\\pN_$]*|\"[^\"]*\"|`[^`]*`")
	// relativeTime finds the constants that some engines read as the present.
	relativeTime = regexp.MustCompile(`(?i)'[^']*\b(now|today|yesterday|tomorrow)\b[^']*'`)
)

// IsRepeatable reports whether all the user's SQL about a side is sure to give the same for the same rows on any
// day. SQL that names anything but the side's columns and plain functions may read the clock, or another table.
func (b *Binding) IsRepeatable(side value.Side) bool {
	known := slices.Concat(timeless, warehouses.ColumnNames(b.Scenario.Sides[side].Relation.Columns))
	if len(b.Scenario.RowWaivers) > 0 { // which may read either side
		known = append(known, warehouses.ColumnNames(b.Scenario.Sides[side.Other()].Relation.Columns)...)
	}
	return !slices.ContainsFunc(b.Scenario.UserSQL(side), func(sql string) bool {
		return relativeTime.MatchString(sql) || slices.ContainsFunc(wordsOf(sql), func(word string) bool {
			name, isCall := strings.CutSuffix(word, "(")
			if isCall {
				return !slices.Contains(timeless, strings.ToLower(name))
			}
			return !slices.ContainsFunc(known, func(other string) bool { return strings.EqualFold(other, name) })
		})
	})
}

// wordsOf lists the names in SQL. One that is called ends in its parenthesis.
func wordsOf(sql string) (words []string) {
	code := quotedText.ReplaceAllString(sql, "''")
	for _, place := range sqlWord.FindAllStringIndex(code, -1) {
		word := strings.Trim(code[place[0]:place[1]], "\"`")
		if strings.HasPrefix(strings.TrimSpace(code[place[1]:]), "(") {
			word += "("
		}
		words = append(words, word)
	}
	return words
}

// Basis describes all that the same steps can mean differently on another day:
// the sides' columns, the windows, and which waivers are in force.
func (b *Binding) Basis() (basis []string) {
	for _, c := range b.Columns {
		basis = append(basis, fmt.Sprint(c.Name, c.Form.Type, c.Form.Rules.String(), c.Ignored))
		for _, f := range c.Fields {
			if f != nil {
				basis = append(basis, fmt.Sprint(f.Name, f.Type.Name, f.Kind(), f.Position))
			}
		}
	}
	for _, w := range b.Scenario.Windows {
		basis = append(basis, w.String())
	}
	for _, term := range b.Terms {
		if term.Kind != findings.FileNote {
			basis = append(basis, fmt.Sprintf("%d %s %q %q %t", term.Kind, term.Side, term.Columns, term.Text, term.Expired))
		}
	}
	return slices.Concat(basis, b.Scenario.UserSQL(value.Source), b.Scenario.UserSQL(value.Target))
}
