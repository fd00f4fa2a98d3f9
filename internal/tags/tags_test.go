package tags_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/parity/parity/internal/tags"
)

var tagSets = [][]string{{}, {"@a"}, {"@b"}, {"@a", "@b"}, {"@c"}, {"@a", "@c"}, {"@b", "@c"}, {"@team:éu-1"}}

// selectsInGodog follows godog's filter: a comma is or, && is and, ~ is not.
func selectsInGodog(filter string, set []string) bool {
	return filter == "" || slices.ContainsFunc(strings.Split(filter, ","), func(alternative string) bool {
		return !slices.ContainsFunc(strings.Split(alternative, " && "), func(term string) bool {
			name, negated := strings.CutPrefix(term, "~")
			return slices.Contains(set, name) == negated
		})
	})
}

func TestFilterSelects(t *testing.T) {
	// Each mark stands for one of the tag sets.
	for expression, want := range map[string]string{
		" ":                    "xxxxxxxx",
		"@a":                   ".x.x.x..",
		"a":                    ".x.x.x..",
		"@team:éu-1":           ".......x",
		"not @a":               "x.x.x.xx",
		"@a AND NOT @b":        ".x...x..",
		"@a or @b and @c":      ".x.x.xx.",
		"(@a or @b)and(@c)":    ".....xx.",
		"not (@a or @b)":       "x...x..x",
		"@a and not (@b or c)": ".x......",
	} {
		filter, err := tags.Parse(expression)
		if err != nil {
			t.Fatal(err)
		}
		legacy := filter.Legacy(tagSets)
		for i, set := range tagSets {
			if selected := want[i] == 'x'; filter.Selects(set) != selected || selectsInGodog(legacy, set) != selected {
				t.Errorf("%q (for godog, %q) on %v: want %t", expression, legacy, set, selected)
			}
		}
	}
}

func TestParseRefuses(t *testing.T) {
	for _, expression := range []string{"@a @b", "@a and", "or @a", "(@a", "@a)", "()", "@a,@b", "~@a", "@a && @b", "@a||@b", "!@a"} {
		if _, err := tags.Parse(expression); err == nil || !strings.Contains(err.Error(), "not a tag expression") {
			t.Errorf("Parse(%q): %v", expression, err)
		}
	}
}
