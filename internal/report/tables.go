package report

import (
	"fmt"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"github.com/parity/parity/internal/findings"
)

// Tables is what a step about every table of the source found.
type Tables struct {
	// NeedScenarios says that each table must have a scenario, and not only a counterpart.
	NeedScenarios bool
	// InScope counts the tables that are not LeftOut. Views counts those that nothing asks for.
	InScope, LeftOut, Views int
	Absent                  []AbsentTable
	Unchecked, OnlyInTarget []string
}

// AbsentTable is a table that the target lacks under the Expected name.
type AbsentTable struct {
	Name, Expected string
	// Taken says that the target's table of that name stands for another.
	Taken bool
}

func countOf(n int, thing string) string {
	return humanize.Comma(int64(n)) + " " + english.PluralWord(n, thing, "")
}

// listOf joins the first names, and counts the others.
func listOf(names []string, most int) string {
	if len(names) > most {
		return fmt.Sprintf("%s and %s more", strings.Join(names[:most], ", "), humanize.Comma(int64(len(names)-most)))
	}
	return strings.Join(names, ", ")
}

// AbsentNames lists the tables that the target lacks.
func (t Tables) AbsentNames() (names []string) {
	for _, table := range t.Absent {
		names = append(names, table.Name)
	}
	return names
}

// Outcome words the finding.
func (t Tables) Outcome() Outcome {
	const named = 10
	o := Outcome{Status: findings.Failed, Notes: t.notes()}
	var faults []string
	if len(t.Absent) > 0 {
		faults = append(faults, fmt.Sprintf("the target lacks %d of the source's %s: %s", len(t.Absent), countOf(t.InScope, "table"), listOf(t.AbsentNames(), named)))
	}
	if len(t.Unchecked) > 0 {
		faults = append(faults, fmt.Sprintf("no scenario compares the rows of %s: %s", countOf(len(t.Unchecked), "table"), listOf(t.Unchecked, named)))
	}
	for _, table := range t.Absent {
		d := Discrepancy{Subject: table.Name, Source: "present", Target: "(none)", Note: "looked for as " + table.Expected}
		if table.Taken {
			d.Note = table.Expected + " stands for another table"
		}
		o.Discrepancies = append(o.Discrepancies, d)
	}
	for _, name := range t.Unchecked {
		o.Discrepancies = append(o.Discrepancies, Discrepancy{Subject: name, Source: "present", Target: "present", Note: "no scenario; parity init writes one"})
	}
	switch {
	case faults != nil:
		o.Message = strings.Join(faults, "; ")
	case t.InScope == 0:
		o.Message = "the source has no tables in scope, which proves nothing"
	case t.NeedScenarios:
		o.Status, o.Message = findings.Passed, "the source's "+countOf(t.InScope, "table")+": each is in the target, and has a scenario"
	default:
		o.Status, o.Message = findings.Passed, "the target has the source's "+countOf(t.InScope, "table")
	}
	return o
}

func (t Tables) notes() (notes []string) {
	if t.LeftOut > 0 {
		notes = append(notes, "left out: "+countOf(t.LeftOut, "table"))
	}
	if t.Views > 0 {
		notes = append(notes, fmt.Sprintf(`not counted: %s; "views count as tables" would count views`, countOf(t.Views, "view")))
	}
	if len(t.OnlyInTarget) > 0 {
		notes = append(notes, "only in the target: "+listOf(t.OnlyInTarget, 50))
	}
	return notes
}
