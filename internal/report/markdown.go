package report

import (
	"fmt"
	"io"
	"regexp"
	"strings"

	"github.com/parity/parity/assertions"
	"github.com/parity/parity/internal/value"
)

var markdownSyntax = regexp.MustCompile("[\\\\`*_{}\\[\\]<>()#|!~&$@:]")

// MarkdownTable writes rows under their header, the first row, with every cell as plain text.
func MarkdownTable(rows [][]string) string {
	var out strings.Builder
	for i, row := range rows {
		for _, cell := range row {
			out.WriteString("| " + markdownSyntax.ReplaceAllString(value.Visible(cell), `\$0`) + " ")
		}
		if out.WriteString("|\n"); i == 0 {
			out.WriteString(strings.Repeat("|---", len(row)) + "|\n")
		}
	}
	return out.String()
}

// writeMarkdown gives a table of all scenarios, then the terminal's text for those that did not pass.
func (r Run) writeMarkdown(out io.Writer) error {
	rows := [][]string{{"Result", "Scenario", "Feature", "Found", "In force"}}
	var details strings.Builder
	for _, s := range r.Scenarios {
		rows = append(rows, []string{Verdict(s.Status), s.Name, s.Place(s.Line), s.Headline(), strings.Join(s.InForce, "; ")})
		if s.Status != assertions.Passed {
			// An indented block has no fence for the data to close.
			details.WriteString("\n    " + strings.ReplaceAll(strings.TrimSpace(Text{}.Scenario(s)), "\n", "\n    ") + "\n")
		}
	}
	_, err := fmt.Fprintf(out, "## Parity: %s\n\n%s\n\n%s%s", Verdict(r.Status), r.Summary(), MarkdownTable(rows), details.String())
	return err
}

// Headline gives the first thing that went wrong, or else counts the checks.
func (s Scenario) Headline() string {
	for _, check := range s.Checks {
		if check.Status == s.Status && s.Status != assertions.Passed {
			return fmt.Sprintf("%.200s", check.Message)
		}
	}
	if s.Message != "" {
		return fmt.Sprintf("%.200s", s.Message)
	}
	return fmt.Sprintf("%d of %[1]d checks held", len(s.Checks))
}
