package steps_test

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"github.com/parity/parity/assertions"
	"github.com/parity/parity/steps"
)

var now = time.Date(2027, 3, 10, 15, 30, 0, 0, time.UTC)

// read gives a feature's scenarios and its first fault, with the fault's line in front.
func read(text string) ([]*steps.Scenario, error) {
	var scenarios []*steps.Scenario
	feature, err := steps.Reader{Now: now}.ReadFeature(strings.NewReader(text), "suite")
	if err == nil {
		scenarios = feature.Scenarios
	}
	for _, scenario := range scenarios {
		err = cmp.Or(err, scenario.Err)
	}
	if placed, ok := errors.AsType[*assertions.LineError](err); ok {
		err = fmt.Errorf("%d: %w", placed.Line, err)
	}
	return scenarios, err
}

const ordinary = `Feature: Orders
  The rows match when the job has run.

  Background:
    Given the table "orders"

  Rule: by region
    @daily
    Scenario Outline: <region>
      Given only rows where "region = '<region>'"
      And the values are compared:
        | column | rule          |
        | status | ignoring case |
      Then the rows match

      Examples:
        | region |
        | Zürich |
`

func TestFeatureHoweverItIsSaved(t *testing.T) {
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(ordinary)
	if err != nil {
		t.Fatal(err)
	}
	replace := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(ordinary) }
	for name, text := range map[string]string{
		"plain":           ordinary,
		"byte-order mark": "\ufeff" + ordinary,
		"UTF-16":          utf16,
		"CRLF":            replace("\n", "\r\n"),
		"CR":              replace("\n", "\r"),
		"tabs":            replace("  ", "\t"),
		"trailing spaces": replace("\n", "  \n"),
		"no-break spaces": replace("  ", "\u00a0\u00a0", "Then the rows match", "Then\u00a0the\u00a0rows\u00a0match", "Scenario ", "Scenario\u00a0"),
		"curly quotes":    replace(`"region = '<region>'"`, "“region = ‘<region>’”", `"orders"`, "„orders“"),
		"as a sentence":   replace("Then the rows match", "Then The Rows match."),
		"French": replace("Feature:", "# language: fr\nFonctionnalité:", "run.\n\n", "run.\n", "Background:", "Contexte:", "Rule:", "Règle:",
			"Scenario Outline:", "Plan du scénario:", "Examples:", "Exemples:", "Given", "Soit", "And", "Et", "Then", "Alors"),
	} {
		t.Run(name, func(t *testing.T) {
			scenarios, err := read(text)
			if err != nil || len(scenarios) != 1 {
				t.Fatal(len(scenarios), err)
			}
			s := scenarios[0]
			got := fmt.Sprintf("%s %d %s %s; %s; %s; %T at %d", s.Name, s.Line, s.Tags, s.Inputs[1].Text,
				s.Comparison.Sides[1].Filters[0].Text, s.Comparison.Rules[0].Text, s.Steps[3].Check, s.Steps[3].Line)
			if want := "Zürich 18 [@daily] orders; region = 'Zürich'; ignoring case; assertions.RowsMatch at 14"; got != want {
				t.Errorf("got  %s\nwant %s", got, want)
			}
		})
	}
}

func TestValuesKeepTheirNoBreakSpaces(t *testing.T) {
	s := scenario(t, "Given the source rows:\n| name |\n| a\u00a0b |\nAnd only rows where \"name = 'a\u00a0b'\"\nThen the rows match")
	if cell, sql := s.Inputs[0].Rows[1][0], s.Comparison.Sides[0].Filters[0].Text; cell != "a\u00a0b" || sql != "name = 'a\u00a0b'" {
		t.Errorf("got %q and %q", cell, sql)
	}
}

func wantFault(t *testing.T, text, want string) {
	t.Helper()
	if _, err := read(text); err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("%.200q\ngot  %v\nwant %s", text, err, want)
	}
}

// Gherkin or godog would take most of these, and check less than the feature says.
func TestFeatureThatWouldCheckLessIsRefused(t *testing.T) {
	const start, sound = "Feature: f\nScenario: s\n", "Scenario: t\nThen the rows match\n"
	for _, c := range []struct{ text, want string }{
		{"", "the file has no Feature"},
		{"Feature: f\n", "the feature has no Scenario"},
		{"Feature: caf\xe9\n" + sound, "not UTF-8"},
		{start + sound, "2: the scenario has no steps"},
		{start + `Given the table "a"`, "2: the scenario expects nothing"},
		{start + "then the row counts match\nAnd the rows match", "3: this step would be taken for prose"},
		{start + "the row counts match\nThen the rows match", "3: this step would be taken for prose"},
		{start + "Then the rows match\nThan the key is unique", `4: "Than the key is unique" cannot stand here`},
		{"Feature: f\nScenaro: s\nThen the rows match\n" + sound, `2: "Scenaro:" is not a keyword`},
		{"Feature: f\nThen the rows match\n" + sound, "2: this step would be taken for prose"},
		{"Feature: f\nScenario Outline: s\nThen the rows match\nExamples:\n| a |\n" + sound, "4: the examples have no rows"},
		{start + "Given the source rows:\n| a |\n| 1 | 2\nThen the rows match", "5: the row does not end with |"},
		{start + "Then the rows match\n| a |", "3: this step takes nothing below it, and has a table"},
		{start + "Then the rows match\nAnd the key \"id\"", "4: this step sets the scenario up"},
	} {
		wantFault(t, c.text, c.want)
	}
}

func TestLimitsOfAFeature(t *testing.T) {
	const sound = "Feature: f\nScenario: s\nThen the rows match\n"
	comment := func(bytes int) string { return strings.Repeat("#", bytes) + "\n" }
	sized := func(bytes int) string { return (sound + strings.Repeat(comment(60_000), 140))[:bytes] }
	for _, text := range []string{sized(8 << 20), sound + comment(steps.MaxLineBytes)} {
		if _, err := read(text); err != nil {
			t.Errorf("at the limit: %v", err)
		}
	}
	wantFault(t, sized(8<<20+1), "larger than the limit of 8 MB")
	wantFault(t, sound+comment(steps.MaxLineBytes+1), "4: the line is longer than 64 KB")
	wantFault(t, sound+strings.Repeat("And the rows match\n", 500)+"Examples:\n"+strings.Repeat("| a |\n", 401), "2: the feature runs more than 200000 steps")
}

func FuzzReadFeature(f *testing.F) {
	f.Add(ordinary)
	for _, d := range steps.Definitions {
		f.Add("Feature: f\nScenario: s\nGiven " + d.Examples[0] + "\nThen the rows match")
	}
	f.Fuzz(func(t *testing.T, text string) {
		scenarios, err := read(text)
		if err != nil {
			return
		}
		for _, s := range scenarios {
			if len(s.Steps) == 0 || s.Steps[len(s.Steps)-1].Check == nil {
				t.Errorf("the scenario %q was accepted, and ends in no check", s.Name)
			}
		}
	})
}
