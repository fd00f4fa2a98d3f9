package wording

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/dustin/go-humanize"
	"github.com/parity/parity/internal/findings"
	"github.com/parity/parity/internal/report"
	"github.com/parity/parity/internal/value"
)

func changedColumn(c findings.ChangedColumn) report.ChangedColumn {
	worded := report.ChangedColumn{Name: c.Name, Rows: c.Rows}
	if c.Largest != nil {
		worded.Largest = shownGap(*c.Largest)
	}
	switch {
	case c.Rule != nil:
		worded.Pattern, worded.Rule = pattern(*c.Pattern)
		worded.RuleLeaves = c.Rule.Leaves
	case c.Pattern != nil:
		worded.Pattern = patternAndShare(*c.Pattern)
	}
	return worded
}

func patternAndShare(p findings.Pattern) string {
	name, _ := pattern(p)
	if p.Explained < p.Examined {
		name += fmt.Sprintf(" (in about %d%%)", 100*p.Explained/p.Examined)
	}
	return name
}

// ruleLines writes the step that gives each column the rule that is offered for it.
func ruleLines(columns []report.ChangedColumn) string {
	cell := strings.NewReplacer(`\`, `\\`, `|`, `\|`, "\n", `\n`).Replace
	rows := [][2]string{{"column", "rule"}}
	for _, c := range columns {
		if c.Rule != "" {
			rows = append(rows, [2]string{cell(c.Name), c.Rule})
		}
	}
	if len(rows) == 1 {
		return ""
	}
	var widths [2]int
	for _, row := range rows {
		widths = [2]int{max(widths[0], utf8.RuneCountInString(row[0])), max(widths[1], len(row[1]))}
	}
	lines := "And the values are compared:"
	for _, row := range rows {
		lines += fmt.Sprintf("\n  | %-*s | %-*s |", widths[0], row[0], widths[1], row[1])
	}
	return lines
}

// twins words that missing and extra rows are alike but for their key.
func twins(t findings.Twins, sampled bool) string {
	text := fmt.Sprintf("%s of %s %s an extra row that is alike but for %s", humanize.Comma(t.Rows), counted(t.Missing, "missing row"), agreeing(t.Rows, "has", "have"), t.Column)
	if sampled {
		text = "in the sample, " + text
	}
	if t.Pattern != nil {
		text += ": " + patternAndShare(*t.Pattern)
	}
	if t.Largest != nil && t.Pattern.Cause == findings.LocalTime {
		text += ", by up to " + shownGap(*t.Largest)
	}
	return text
}

// fixedPatterns gives the name of each cause that has no figures, and the rule that would accept it.
var fixedPatterns = map[findings.Cause]struct{ name, rule string }{
	findings.LetterCase:        {"the letter case differs", "ignoring case"},
	findings.Padding:           {"the padding differs", "ignoring surrounding spaces"},
	findings.EmptyForNull:      {"empty on one side, NULL on the other", "treating empty as null"},
	findings.ElementOrder:      {"the elements are in another order", "ignoring order"},
	findings.JSONSpelling:      {"the same JSON, written differently", "as JSON"},
	findings.BecameNull:        {name: "values became NULL"},
	findings.WereNull:          {name: "NULLs became values"},
	findings.GarbledAccents:    {name: "accents were garbled"},
	findings.TruncatedText:     {name: "the text was truncated"},
	findings.TruncatedDecimals: {name: "decimals were truncated"},
}

func pattern(p findings.Pattern) (name, rule string) {
	switch p.Cause {
	case findings.LostDecimals:
		digits := counted(int64(p.Decimals), "decimal")
		return "precision was lost beyond " + digits, "rounded to " + digits
	case findings.LostTime:
		return "precision was lost below the " + timeUnits[p.Unit], "to the " + timeUnits[p.Unit]
	case findings.FloatNoise:
		return "precision was lost in the last digits, as in a float", "within " + p.Within.String()
	case findings.Offset:
		return "a constant offset: " + offset(p.Offset), ""
	case findings.ZoneOffset:
		return "a time-zone shift: " + offset(p.Offset), ""
	case findings.Factor:
		return fmt.Sprintf("a constant factor: the target is the source times %.6g", p.Factor), ""
	case findings.MarkerForNull:
		return fmt.Sprintf(`the %s has %s for NULL; say: "%[2]s" means null in the %[1]s, or: the %[1]s file was exported by …`, p.Side, p.Marker), ""
	case findings.EncodedBytes:
		return fmt.Sprintf("the %s has the bytes in hex or base64; for a file, say: the %[1]s file was exported by …", p.Side), ""
	case findings.Backslashes:
		return fmt.Sprintf("the %s has backslash escapes; for a file, say: the %[1]s file was exported by …", p.Side), ""
	case findings.LocalTime:
		return fmt.Sprintf("a time-zone shift: the %s looks like local time in a zone such as %s", p.Side, p.Zone), fmt.Sprintf("with %s times in %s", p.Side, p.Zone)
	default:
		return fixedPatterns[p.Cause].name, fixedPatterns[p.Cause].rule
	}
}

func offset(gap value.Gap) string {
	direction := "less"
	switch {
	case gap.OfTime && gap.Amount.IsPositive():
		direction = "later"
	case gap.OfTime:
		direction = "earlier"
	case gap.Amount.IsPositive():
		direction = "more"
	}
	return "the target is " + shownGap(gap.Abs()) + " " + direction
}
