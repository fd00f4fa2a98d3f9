package report

import (
	"fmt"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/parity/parity/internal/findings"
)

const (
	// LongRun is the most scenarios that the terminal shows one by one.
	LongRun = 30
	// shownCauses, shownEntries and shownTables bound the lists at the end of a run.
	shownCauses, shownEntries, shownTables = 15, 15, 5
)

// Ending renders the end of a run: what it ran against, what it left out, the causes of what did not pass, and the summary.
func (t Text) Ending(r Run) string {
	p := &printer{colour: t.Colour}
	shown := shownEntries
	if t.Verbose {
		shown = len(r.Evidence.Conventions) + len(r.Evidence.Register)
	}
	if len(r.Evidence.Warehouses)+len(r.Evidence.Conventions) > 0 || len(r.Scenarios) > 1 {
		p.evidence(r.Evidence, shown)
	}
	isLong := len(r.Scenarios) > LongRun
	if isLong {
		p.causes(r.Causes)
	} else {
		p.causes(r.SharedCauses())
	}
	if r.Evidence.Tables.Total > 0 {
		p.line(0, r.Evidence.Tables.String()+".")
	}
	if isLong && len(r.Scenarios)-r.Count(findings.Passed) > shownCauses {
		p.line(0, r.Summary())
		return p.String()
	}
	return p.String() + t.Closing(r)
}

func (p *printer) evidence(e Evidence, shown int) {
	p.line(0, fmt.Sprintf("Parity %s, features %.12s", e.Parity, e.Features))
	for _, warehouse := range e.Warehouses {
		p.line(1, warehouse.Name+": "+warehouse.String())
	}
	if len(e.Conventions) > 0 {
		p.line(0, "Conventions in force")
	}
	for _, convention := range e.Conventions[:min(len(e.Conventions), shown)] {
		p.line(1, convention.Place()+"  "+convention.Step)
	}
	p.more(1, len(e.Conventions)-shown)
	if len(e.Register) > 0 {
		p.line(0, "Left out, ignored, loosened or waived")
	}
	for _, exception := range e.Register[:min(len(e.Register), shown)] {
		text := string(exception.Kind) + ": " + exception.Subject
		if exception.Until != "" {
			text += " until " + exception.Until
		}
		if exception.Reason != "" {
			text += " (" + exception.Reason + ")"
		}
		if len(exception.Tables) == 1 {
			text += "; " + exception.Tables[0]
		} else if len(exception.Tables) > 1 {
			text += "; " + english.Plural(len(exception.Tables), "table", "")
		}
		p.line(1, text+"  "+exception.Place())
	}
	p.more(1, len(e.Register)-shown)
	p.line(0, "")
}

func (p *printer) causes(causes []Cause) {
	for _, cause := range causes[:min(len(causes), shownCauses)] {
		p.line(0, cause.String())
		if len(cause.Tables) > 1 {
			p.line(1, listOf(cause.Tables, shownTables))
		}
		if cause.Convention != "" {
			p.line(1, "if that is meant, add to the Background of conventions.feature:")
			p.line(2, cause.Convention)
		}
	}
	p.more(0, len(causes)-shownCauses)
	if len(causes) > 0 {
		p.line(0, "")
	}
}

// listOf joins the first names, and counts the others.
func listOf(names []string, most int) string {
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}
