package report

import (
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/parity/parity/internal/findings"
	"github.com/parity/parity/internal/value"
)

var markdownSyntax = regexp.MustCompile("[\\\\`*_{}\\[\\]<>()#|!~&$@:]")

// MarkdownTable writes rows under their header, the first row, with every cell as plain text.
func MarkdownTable(rows [][]string) string {
	var out strings.Builder
	for i, row := range rows {
		for _, cell := range row {
			cell = markdownSyntax.ReplaceAllString(value.Visible(cell), `\$0`)
			out.WriteString("| " + strings.ReplaceAll(cell, "www.", `www\.`) + " ") // or it would become a link
		}
		if out.WriteString("|\n"); i == 0 {
			out.WriteString(strings.Repeat("|---", len(row)) + "|\n")
		}
	}
	return out.String()
}

// The table and the details together fit the 65,536 characters of a comment on GitHub.
const markdownTableBytes, markdownDetailBytes = 35_000, 25_000

// writeMarkdown gives a table of the scenarios, the worst first, then the
// terminal's text for those that did not pass.
func (r Run) writeMarkdown(out io.Writer) error {
	rows := [][]string{{"Result", "Scenario", "Feature", "Found", "In force"}}
	var details []string
	for _, s := range r.worstFirst() {
		rows = append(rows, []string{Verdict(s.Status), s.Name, s.Place(s.Line), s.Headline(), strings.Join(s.InForce, "; ")})
		if s.Status != findings.Passed {
			// An indented block has no fence for the data to close.
			details = append(details, "\n    "+strings.ReplaceAll(strings.TrimSpace(Text{}.Scenario(s)), "\n", "\n    ")+"\n")
		}
	}
	table := slices.Collect(strings.Lines(MarkdownTable(rows)))
	_, err := fmt.Fprintf(out, "## Parity: %s\n\n%s\n\n%s%s", Verdict(r.Status), r.Summary(), within(markdownTableBytes, table), within(markdownDetailBytes, details))
	return err
}

// within joins the first parts that fit in size bytes, and counts the others.
func within(size int, parts []string) string {
	var out strings.Builder
	for i, part := range parts {
		if out.Len()+len(part) > size {
			return fmt.Sprintf("%s\n… and %d more in the HTML and JSON reports.\n", &out, len(parts)-i)
		}
		out.WriteString(part)
	}
	return out.String()
}
