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

// markdownText keeps a line plain text, in which nothing is a link.
func markdownText(text string) string {
	return strings.ReplaceAll(markdownSyntax.ReplaceAllString(value.Visible(text), `\$0`), "www.", `www\.`)
}

// markdownTable writes rows under their header, the first row, with every cell as plain text.
func markdownTable(rows [][]string) string {
	var out strings.Builder
	for i, row := range rows {
		for _, cell := range row {
			out.WriteString("| " + markdownText(cell) + " ")
		}
		out.WriteString("|\n")
		if i == 0 {
			out.WriteString(strings.Repeat("|---", len(row)) + "|\n")
		}
	}
	return out.String()
}

// These parts together fit the 65,536 characters of a comment on GitHub.
const (
	markdownFactBytes     = 2_000
	markdownCauseBytes    = 5_000
	markdownTableBytes    = 28_000
	markdownRegisterBytes = 8_000
	markdownDetailBytes   = 20_000
)

// writeMarkdown gives the evidence, the causes, a table of the scenarios with the worst
// first, the register, and then the terminal's text for those that did not pass.
func (r Run) writeMarkdown(out io.Writer) error {
	var facts, causes, details []string
	for _, fact := range r.Evidence.Facts() {
		facts = append(facts, "- **"+markdownText(fact.Name)+"**: "+markdownText(fact.Value)+"\n")
	}
	for _, cause := range r.SharedCauses() {
		causes = append(causes, markdownBlock(causeText(cause)))
	}
	rows := [][]string{{"Result", "Scenario", "Feature", "Found", "In force"}}
	for _, s := range r.worstFirst() {
		rows = append(rows, []string{s.Verdict(), s.Name, s.Place(s.Line), s.Headline(), strings.Join(s.InForce, "; ")})
		if s.Status != findings.Passed && !s.NotRun {
			details = append(details, markdownBlock(Text{}.Scenario(s)))
		}
	}
	text := fmt.Sprintf("## Parity: %s\n\n%s\n\n%s", r.Heading(), r.Summary(), within(markdownFactBytes, facts))
	section := func(title string, size int, parts []string) {
		if len(parts) > 0 {
			text += "\n### " + title + "\n\n" + within(size, parts)
		}
	}
	section("Causes", markdownCauseBytes, causes)
	section("Scenarios", markdownTableBytes, slices.Collect(strings.Lines(markdownTable(rows))))
	if len(r.Evidence.Register) > 0 {
		section("Register of exceptions", markdownRegisterBytes, slices.Collect(strings.Lines(markdownTable(r.Evidence.registerRows()))))
	}
	section("Details", markdownDetailBytes, details)
	_, err := io.WriteString(out, text)
	return err
}

// markdownBlock indents lines. Such a block has no fence for the data to close.
func markdownBlock(lines string) string {
	return "    " + strings.ReplaceAll(strings.TrimSpace(lines), "\n", "\n    ") + "\n\n"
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
