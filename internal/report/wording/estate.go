package wording

import (
	"fmt"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/parity/parity/internal/findings"
	"github.com/parity/parity/internal/report"
)

func relationship(r findings.Relationship) report.Outcome {
	if r.Orphans == 0 {
		return saying("none of %s has a value that %s lacks", counted(r.Rows, "row"), r.Table)
	}
	o := saying("%s of the %s's %s %s a value that %s lacks (%s)", humanize.Comma(r.Orphans), r.Side, counted(r.Rows, "row"),
		agreeing(r.Orphans, "has", "have"), r.Table, counted(r.Values, "distinct value"))
	for _, e := range r.Examples {
		o.Examples = append(o.Examples, report.RowExample{Kind: "found", Key: fmt.Sprintf("%s (%s)", shownRow(e.Key), counted(e.Rows, "row"))})
	}
	return o
}

func tables(r findings.Tables) report.Outcome {
	const named = 10
	o := report.Outcome{Notes: tableNotes(r)}
	var absent, faults []string
	for _, table := range r.Absent {
		d := report.Discrepancy{Subject: table.Name, Source: "present", Target: absentText, Note: "looked for as " + table.Expected}
		if table.Taken {
			d.Note = table.Expected + " stands for another table"
		}
		absent, o.Discrepancies = append(absent, table.Name), append(o.Discrepancies, d)
	}
	for _, name := range r.Unchecked {
		o.Discrepancies = append(o.Discrepancies, report.Discrepancy{Subject: name, Source: "present", Target: "present", Note: "no scenario; parity init writes one"})
	}
	inScope := counted(int64(r.InScope), "table")
	if absent != nil {
		faults = append(faults, fmt.Sprintf("the target lacks %d of the source's %s: %s", len(absent), inScope, listed(absent, named)))
	}
	if r.Unchecked != nil {
		faults = append(faults, fmt.Sprintf("no scenario compares the rows of %s: %s", counted(int64(len(r.Unchecked)), "table"), listed(r.Unchecked, named)))
	}
	switch {
	case faults != nil:
		o.Message = strings.Join(faults, "; ")
	case r.InScope == 0:
		o.Message = "the source has no tables in scope, which proves nothing"
	case r.NeedScenarios:
		o.Message = "the target has the source's " + inScope + ", and each has a scenario"
	default:
		o.Message = "the target has the source's " + inScope
	}
	return o
}

func tableNotes(r findings.Tables) (notes []string) {
	if r.LeftOut > 0 {
		notes = append(notes, "left out: "+counted(int64(r.LeftOut), "table"))
	}
	if r.Views > 0 {
		notes = append(notes, fmt.Sprintf(`not counted: %s; "views count as tables" would count views`, counted(int64(r.Views), "view")))
	}
	if r.OnlyInTarget != nil {
		notes = append(notes, "only in the target: "+listed(r.OnlyInTarget, findings.MaxListed))
	}
	return notes
}
