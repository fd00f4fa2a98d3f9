package steps_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/parity/parity/assertions"
	"github.com/parity/parity/internal/value"
	"github.com/parity/parity/steps"
)

var tolerances = map[string]assertions.Tolerance{
	"":               {},
	".5":             amount("0.5", ""),
	"1e-9":           amount("0.000000001", ""),
	"Within  0.1 %":  amount("0.1%", ""),
	"1,000 rows":     amount("1000", assertions.Rows),
	"1 week":         amount("604800", assertions.Seconds),
	"3 microseconds": amount("0.000003", assertions.Seconds),
}

func TestParseTolerance(t *testing.T) {
	for text, want := range tolerances {
		if got, err := steps.ParseTolerance(text); err != nil || !cmp.Equal(got, want) {
			t.Errorf("%q: got %v, %v; want %v", text, got, err, want)
		}
	}
	for _, text := range []string{"-1", "1,000", "0,5%", "1,00 rows", "1.5 rows", "1s", "2 months", "1e999", "NaN", "%", "1 2"} {
		if got, err := steps.ParseTolerance(text); err == nil {
			t.Errorf("%q was read as %v", text, got)
		}
	}
}

func FuzzParseTolerance(f *testing.F) {
	for text := range tolerances {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		tolerance, err := steps.ParseTolerance(text)
		// A long exponent prints as more digits than an amount may have.
		if err != nil || len(tolerance.Amount.String()) > 40 {
			return
		}
		if again, err := steps.ParseTolerance(tolerance.String()); err != nil || tolerance.Amount.IsNegative() || !cmp.Equal(again, tolerance) {
			t.Errorf("%q was read as %v, and that as %v, %v", text, tolerance, again, err)
		}
	})
}

func rulesOf(text string) (rules value.Rules, err error) {
	apply, err := steps.ParseRules(text)
	if err == nil {
		apply(&rules)
	}
	return rules, err
}

var ruleTexts = map[string]value.Rules{
	"within 0.1%":                                {Within: new(amount("0.1%", "").Tolerance)},
	"within 1 minute and within 2":               {WithinTime: new(amount("60", "").Tolerance), Within: new(amount("2", "").Tolerance)},
	"rounded to 1 decimal place":                 {Decimals: new(int32(1))},
	"To The Hour":                                {Cut: time.Hour},
	"ignoring case, ignoring order, and as json": {IgnoreCase: true, IgnoreOrder: true, AsJSON: true},
	"ignoring surrounding spaces":                {Trim: true},
	"treating empty as NULL":                     {EmptyIsNull: true},
	`with target times in "UTC"`:                 {Zones: [2]*time.Location{value.Target: time.UTC}},
}

var sameZone = cmp.Comparer(func(a, b *time.Location) bool { return (a == nil) == (b == nil) && a.String() == b.String() })

func TestParseRules(t *testing.T) {
	for text, want := range ruleTexts {
		if got, err := rulesOf(text); err != nil || !cmp.Equal(got, want, sameZone) {
			t.Errorf("%q: got %+v, %v", text, got, err)
		}
	}
	for text, want := range map[string]string{
		"ignore case":                     `the nearest is "ignoring case"`,
		"ignoring case and spaces":        `no rule "spaces"`,
		"within 5 rows":                   "a value cannot be within 5 rows",
		"within 0,5":                      "not an amount",
		"with source times in Paris":      `no time zone "Paris"`,
		"with source times in Local":      `no time zone "Local"`,
		"with source times in ../Etc/UTC": "no time zone",
	} {
		if _, err := rulesOf(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

func FuzzParseRules(f *testing.F) {
	for text := range ruleTexts {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if rules, err := rulesOf(text); err == nil && rules == (value.Rules{}) {
			t.Errorf("%q was accepted, and does nothing", text)
		}
	})
}

func TestSubjectsOfRules(t *testing.T) {
	for subject, want := range map[string]string{
		"*":                  "all",
		"a, b":               "a, b",
		"every text column":  "text",
		"Every Number":       "integer decimal float",
		"every array":        "array",
		"every TIMESTAMP_TZ": "timestamptz",
	} {
		var got []string
		for _, rule := range given(t, "the values are compared:\n| column | rule |\n| "+subject+" | within 1 |").Comparison.Rules {
			switch {
			case rule.Kind != nil:
				got = append(got, fmt.Sprint(*rule.Kind))
			case rule.List != "":
				got = append(got, rule.List)
			default:
				got = append(got, "all")
			}
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s: got %q, want %s", subject, got, want)
		}
	}
}
