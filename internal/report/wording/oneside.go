package wording

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/parity/parity/internal/findings"
	"github.com/parity/parity/internal/report"
	"github.com/parity/parity/internal/value"
)

func foundRows(rows [][]findings.Field) (examples []report.RowExample) {
	for _, row := range rows {
		examples = append(examples, report.RowExample{Kind: "found", Key: shownRow(row)})
	}
	return examples
}

func nulls(r findings.Nulls) report.Outcome {
	if r.Columns == nil {
		return saying("no NULL in %s", counted(r.Rows, "row"))
	}
	var wrong []string
	for _, c := range r.Columns {
		if c.Unreadable != nil {
			wrong = append(wrong, fmt.Sprintf("%s holds %s, which cannot be read as %s", c.Column, shown(*c.Unreadable), c.Type.Shape()))
		} else {
			wrong = append(wrong, fmt.Sprintf("%s is NULL in %s", c.Column, counted(c.Nulls, "row")))
		}
	}
	return report.Outcome{Message: fmt.Sprintf("in the %s, %s", r.Side, strings.Join(wrong, "; ")), Examples: foundRows(r.Examples)}
}

func invariant(r findings.Invariant) report.Outcome {
	if r.Meeting == 0 {
		return saying("none of %s has it", counted(r.Rows, "row"))
	}
	o := saying("%s holds for %s of the %s's %s", r.Condition, humanize.Comma(r.Meeting), r.Side, counted(r.Rows, "row"))
	o.Examples = foundRows(r.Examples)
	return o
}

func freshness(r findings.Freshness) report.Outcome {
	o := saying("the newest %s is %s", r.Column, shown(r.Newest))
	switch {
	case r.NoRows:
		return saying("the %s has no rows", r.Side)
	case !r.Dated && r.Future != nil:
		return saying("every %s lies in the future, up to %s", r.Column, shown(*r.Future))
	case !r.Dated:
		o.Message += ", which has no age"
	case !r.Newest.Masked:
		o.Message += ", " + humanize.RelTime(r.Newest.Time(), r.Now, "old", "after the run began")
	}
	if r.Future != nil {
		o.Notes = []string{fmt.Sprintf("values in the future, up to %s, do not count", shown(*r.Future))}
	}
	return o
}

func uniqueKey(r findings.UniqueKey) (o report.Outcome) {
	var wrong []string
	for side, keys := range r.Repeated {
		if keys > 0 {
			wrong = append(wrong, fmt.Sprintf("the %s repeats %s", value.Side(side), counted(keys, "key")))
		}
	}
	o.Message = cmp.Or(strings.Join(wrong, "; "), "no key repeats")
	for _, e := range r.Examples {
		o.Examples = append(o.Examples, report.RowExample{Kind: "repeated", Key: fmt.Sprintf("%s (%d times in the %s)", shownRow(e.Key), e.Rows, e.Side)})
	}
	return o
}
