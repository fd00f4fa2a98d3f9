package wording

import (
	"fmt"

	"github.com/parity/parity/internal/findings"
	"github.com/parity/parity/internal/report"
	"github.com/parity/parity/internal/value"
)

func changedColumn(c findings.ChangedColumn) report.ChangedColumn {
	worded := report.ChangedColumn{Name: c.Name, Rows: c.Rows}
	if c.Largest != nil {
		worded.Largest = shownGap(*c.Largest)
	}
	if p := c.Pattern; p != nil {
		worded.Pattern, worded.Rule = pattern(*p)
		if p.Explained < p.Examined {
			worded.Pattern += fmt.Sprintf(" (in about %d%%)", 100*p.Explained/p.Examined)
		}
	}
	return worded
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
	findings.FloatNoise:        {"precision was lost in the last digits, as in a float", "within 0.0001%"},
}

func pattern(p findings.Pattern) (name, rule string) {
	switch p.Cause {
	case findings.LostDecimals:
		digits := counted(int64(p.Decimals), "decimal")
		return "precision was lost beyond " + digits, "rounded to " + digits
	case findings.LostTime:
		return "precision was lost below the " + timeUnits[p.Unit], "to the " + timeUnits[p.Unit]
	case findings.Offset:
		return "a constant offset: " + offset(p.Offset), "within " + shownGap(p.Offset.Abs())
	case findings.ZoneOffset:
		return "a time-zone shift: " + offset(p.Offset), ""
	case findings.Factor:
		return fmt.Sprintf("a constant factor: the target is the source times %.6g", p.Factor), ""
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
