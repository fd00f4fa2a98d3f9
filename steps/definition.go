package steps

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/parity/parity/assertions"
	"github.com/parity/parity/internal/suggest"
)

// Definition is one sentence of the language.
type Definition struct {
	// Examples are sentences as a feature has them, each with any table or doc string.
	Examples []string
	Meaning  string

	// syntax is a regular expression in which a space is any spacing and {name} a placeholder.
	syntax  string
	pattern *regexp.Regexp
	takes   attachment
	fit     Fit
	given   func(*sentence)
	then    func(*sentence) assertions.Check
}

type attachment string

const (
	nothing   attachment = ""
	docString attachment = "a doc string"
	dataTable attachment = "a table"
)

// Keyword is Given or Then.
func (d *Definition) Keyword() string {
	if d.then != nil {
		return "Then"
	}
	return "Given"
}

// Definitions is the one table that drives matching, suggestions and the
// reference. The first that matches a sentence wins.
var Definitions = slices.Concat(sideSteps, comparisonSteps, estateSteps, expectationSteps)

var (
	quotedPlace = regexp.MustCompile(`"\{(\w+)\}"`)
	places      = strings.NewReplacer(
		"{side}", `(?P<side>source|target)`,
		"{within}", `(?: within (?P<within>[^"“”]+?))?`,
		"{by}", `(?P<grouped> (?:by|for each) (?:the (?P<period>hour|day|month|year) of )?"{by}")?`,
		"{waiver}", `(?: until "{until}")?(?:,? because "{reason}")?(?:,? until "{until}")?`,
		"{columns}", `the columns? "{list}" (?:is|are)`,
		"{match}", `match(?:es)?`,
	)
)

// Pattern matches exactly the sentences of the language.
var Pattern = func() *regexp.Regexp {
	var all []string
	for _, d := range Definitions {
		expanded := quotedPlace.ReplaceAllString(places.Replace(d.syntax), `["“”„](?P<$1>.*?)["“”]`)
		expanded = strings.ReplaceAll(expanded, " ", `[\s\x{a0}]+`)
		d.pattern = regexp.MustCompile(`(?i)^` + expanded + `\.?$`)
		all = append(all, regexp.MustCompile(`\(\?P<\w+>`).ReplaceAllString(expanded, "(?:"))
	}
	return regexp.MustCompile(`(?i)^(?:` + strings.Join(all, "|") + `)\.?$`)
}()

// find gives the first definition that matches a sentence with no argument that swallows words, or else any that matches.
func find(text string) (found *Definition, words []string) {
	for _, d := range Definitions {
		match := d.pattern.FindStringSubmatch(text)
		if match == nil {
			continue
		}
		found, words = d, match
		if !slices.ContainsFunc(match[1:], swallowsWords) {
			break
		}
	}
	return found, words
}

var (
	innerQuotes = regexp.MustCompile("'[^']*'|`[^`]*`")
	reopened    = regexp.MustCompile(`^[^"“”]*[^\s"“”(,=<>]["”],?\s+(?:\pL.*)?["“]`)
)

// swallowsWords reports whether an argument ran on past its closing quote, as
// the reason does in: because "late" till "2027-03-01".
func swallowsWords(argument string) bool {
	return reopened.MatchString(innerQuotes.ReplaceAllString(argument, "x"))
}

var (
	quotedText = regexp.MustCompile(`["“”][^"“”]*["“”]`)
	rowsWithin = regexp.MustCompile(`(?i)^the rows? match(?:es)? within`)
)

// Undefined is the error for a sentence that no step matches. It names the nearest that does.
func Undefined(text string) error {
	if rowsWithin.MatchString(text) {
		return fmt.Errorf("there is no step `%.200s`; to let some rows differ, say `the rows match except for at most 1%% of rows`; "+
			"to let values differ, give a `within` rule under `the values are compared:`", text)
	}
	var examples, skeletons []string
	for _, d := range Definitions {
		for _, example := range d.Examples {
			example, _, _ = strings.Cut(example, "\n")
			other := strings.NewReplacer("source", "target", "target", "source").Replace(example)
			for _, sentence := range []string{example, other} {
				if Pattern.MatchString(sentence) {
					examples, skeletons = append(examples, sentence), append(skeletons, quotedText.ReplaceAllString(sentence, `""`))
				}
			}
		}
	}
	nearest := suggest.Nearest(quotedText.ReplaceAllString(text, `""`), skeletons)
	return fmt.Errorf("there is no step `%.200s`; the nearest is `%s` (parity steps lists them all)", text, examples[nearest])
}

const referenceIntroduction = `# Steps

A scenario says where its rows are and how to compare them (Given), and then what must hold (Then). Every Then runs,
whatever those before it found. "And" continues either kind.

- "source" stands for "target" too. A scenario about one side needs only that side.
- Letter case does not count, and singular and plural both read.
- "a, b" is a list of columns. Case and surrounding spaces do not count, unless two names differ only so. Put a name that
  holds a comma in backticks. "address.city" reaches into a nested column.
- ${NAME} within quotes is read from the environment, but never in a table or a doc string.
- A tolerance is inclusive. A bare number is absolute, and a percentage is of the source's figure.
- The types are integer, decimal, float, text, boolean, date, time, timestamp, timestamptz, binary and json, arrays of
  them such as text[], and their usual SQL spellings.
`

// Reference lists the vocabulary as Markdown.
func Reference() string {
	var out strings.Builder
	out.WriteString(referenceIntroduction)
	keyword := ""
	for _, d := range Definitions {
		if keyword != d.Keyword() {
			keyword = d.Keyword()
			fmt.Fprintf(&out, "\n## %s\n", keyword)
		}
		fmt.Fprintf(&out, "\n%s\n\n```gherkin\n", d.Meaning)
		for _, example := range d.Examples {
			fmt.Fprintf(&out, "%s %s\n", keyword, strings.ReplaceAll(example, "\n", "\n  "))
		}
		out.WriteString("```\n")
	}
	out.WriteString("\n## Rules\n\n| Rule | Meaning |\n|---|---|\n")
	for _, rule := range rules {
		fmt.Fprintf(&out, "| `%s` | %s |\n", rule.example, rule.meaning)
	}
	return out.String()
}
