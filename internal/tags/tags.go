// Package tags evaluates Cucumber's tag expressions, such as "@daily and not (@slow or @wip)".
package tags

import (
	"fmt"
	"go/build/constraint"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Filter selects scenarios by their tags. The zero value selects all.
type Filter struct {
	names []string
	expr  constraint.Expr
}

var token = regexp.MustCompile(`[()]|[^\s()]+`)

// Parse reads an expression. It has the grammar of a Go build constraint, in other words.
func Parse(text string) (Filter, error) {
	var f Filter
	if strings.TrimSpace(text) == "" {
		return f, nil
	}
	translated := token.ReplaceAllStringFunc(text, func(word string) string {
		if operator, ok := map[string]string{"and": "&&", "or": "||", "not": "!", "(": "(", ")": ")"}[strings.ToLower(word)]; ok {
			return operator
		}
		if strings.ContainsAny(word, ",~&|!") {
			return "?"
		}
		f.names = append(f.names, "@"+strings.TrimPrefix(word, "@"))
		return " " + strconv.Itoa(len(f.names)-1) + " "
	})
	var err error
	if f.expr, err = constraint.Parse("//go:build " + strings.Join(strings.Fields(translated), " ")); err != nil {
		return f, fmt.Errorf(`%q is not a tag expression such as "@daily and not (@slow or @wip)"`, text)
	}
	return f, nil
}

// Selects reports whether a scenario with these tags runs.
func (f Filter) Selects(tags []string) bool {
	return f.expr == nil || f.expr.Eval(func(number string) bool {
		i, _ := strconv.Atoi(number)
		return slices.Contains(tags, f.names[i])
	})
}

// Legacy writes, in godog's older syntax, a filter that selects those of the tag sets that f does.
func (f Filter) Legacy(tagSets [][]string) string {
	var alternatives []string
	for _, tags := range tagSets {
		terms := slices.Clone(f.names)
		for i, name := range terms {
			if !slices.Contains(tags, name) {
				terms[i] = "~" + name
			}
		}
		if alternative := strings.Join(terms, " && "); f.Selects(tags) && !slices.Contains(alternatives, alternative) {
			alternatives = append(alternatives, alternative)
		}
	}
	return strings.Join(alternatives, ",")
}
