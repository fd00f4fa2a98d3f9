package summary

import (
	"cmp"
	"slices"
	"strings"

	"github.com/parity/parity/internal/findings"
	"github.com/parity/parity/internal/report"
	"github.com/parity/parity/internal/report/wording"
)

// Exception is what one line does in one scenario. The %s of its Subject stands for the items of all the scenarios that it applies to.
type Exception struct {
	report.Exception
	Items []string `json:"items"`
}

// Excepted says what a term keeps from being compared exactly. The kind is empty if nothing.
func Excepted(term findings.Term) (kind report.ExceptionKind, what string, items []string) {
	switch term.Kind {
	case findings.Ignored:
		return report.Ignored, "the columns %s", term.Columns
	case findings.WaivedRows:
		return report.Waived, "the rows where " + term.Text, nil
	case findings.Filter:
		return report.LeftOut, "in the %s, all rows but those where " + term.Text, []string{term.Side.String()}
	case findings.Rule, findings.RuleForKind:
		if strings.EqualFold(term.Text, "exactly") {
			return "", "", nil
		}
		if term.Columns != nil {
			return report.Loosened, "%s: " + term.Text, term.Columns
		}
		return report.Loosened, wording.Term(term), nil
	case findings.NullMarker, findings.Computed, findings.ReadAs:
		return report.Loosened, wording.Term(term), nil
	}
	return "", "", nil
}

// Register merges what one line does in many scenarios, and puts the lines in order.
func Register(exceptions []Exception) (merged []report.Exception) {
	order := func(a, b Exception) int {
		return cmp.Or(strings.Compare(a.File, b.File), a.Line-b.Line, strings.Compare(a.Subject, b.Subject),
			strings.Compare(a.Reason, b.Reason), strings.Compare(a.Until, b.Until))
	}
	for rest := slices.SortedFunc(slices.Values(exceptions), order); len(rest) > 0; {
		first, tables, items := rest[0], []string{}, []string(nil)
		for ; len(rest) > 0 && order(first, rest[0]) == 0; rest = rest[1:] {
			tables, items = append(tables, rest[0].Tables...), append(items, rest[0].Items...)
		}
		first.Tables = distinct(tables)
		if items != nil {
			first.Subject = strings.Replace(first.Subject, "%s", strings.Join(distinct(items), ", "), 1)
		}
		merged = append(merged, first.Exception)
	}
	return merged
}

// distinct sorts texts, and drops those that repeat.
func distinct(texts []string) []string {
	slices.Sort(texts)
	return slices.Compact(texts)
}
