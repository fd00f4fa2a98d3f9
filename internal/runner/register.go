package runner

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize/english"

	"github.com/parity/parity/assertions"
	"github.com/parity/parity/internal/estate"
	"github.com/parity/parity/internal/report"
	"github.com/parity/parity/steps"
)

// exceptions lists all that the scenario left out, ignored, loosened or waived.
func (e *Execution) exceptions() (all []report.Exception) {
	own := []string{subject(e.scenario)}
	add := func(line int, kind report.ExceptionKind, what string, waiver assertions.Waiver, tables []string) {
		conceal := e.scenario.Variables.Conceal
		exception := report.Exception{Kind: kind, Subject: conceal(what), Reason: conceal(waiver.Reason), Tables: tables}
		if !waiver.Until.IsZero() {
			exception.Until = conceal(waiver.Until.Format(time.DateOnly))
		}
		exception.File, exception.Line = e.place(line)
		all = append(all, exception)
	}
	for _, step := range slices.Concat(e.scenario.Inherited, e.scenario.Steps) {
		rows, _ := step.Check.(assertions.RowsMatch)
		applied := step.Fit == steps.Everywhere || slices.Contains(e.observed.applied, step.Line)
		if applied && (step.Lenient || rows.TargetMayBeAhead) && e.observed.survey == nil {
			add(step.Line, report.Loosened, strings.TrimSuffix(step.Text, ":"), assertions.Waiver{}, own)
		}
	}
	found, rules := e.observed.survey, e.scenario.Estate
	if found == nil {
		return all
	}
	for _, exclusion := range rules.LeftOut {
		var tables []string
		for _, entry := range found.Where(func(entry *estate.Entry) bool { return entry.LeftOut != nil && entry.LeftOut.Line == exclusion.Line }) {
			tables = append(tables, found.short(entry))
		}
		if tables != nil {
			add(exclusion.Line, report.LeftOut, "the tables "+exclusion.Text, assertions.Waiver{Reason: exclusion.Reason, Until: exclusion.Until}, tables)
		}
	}
	if rules.Scope != nil {
		add(rules.Scope.Line, report.LeftOut, "every schema but "+rules.Scope.Text, assertions.Waiver{}, []string{})
	} else if named := found.source.Named(); len(named) > 0 && len(named) < len(found.source.All()) {
		add(e.scenario.Line, report.LeftOut, "every schema but "+strings.Join(named, ", "), assertions.Waiver{Reason: "the source's URL names it"}, []string{})
	}
	if found.Views > 0 {
		add(e.scenario.Line, report.LeftOut, english.Plural(found.Views, "view", ""), assertions.Waiver{Reason: "views count only when asked for"}, []string{})
	}
	return all
}

// register merges what one line does in many scenarios, and puts the lines in order.
func register(exceptions []report.Exception) (merged []report.Exception) {
	order := func(a, b report.Exception) int {
		return cmp.Or(strings.Compare(a.File, b.File), a.Line-b.Line, strings.Compare(a.Subject, b.Subject),
			strings.Compare(a.Reason, b.Reason), strings.Compare(a.Until, b.Until))
	}
	for _, exception := range slices.SortedFunc(slices.Values(exceptions), order) {
		if last := len(merged) - 1; last >= 0 && order(merged[last], exception) == 0 {
			merged[last].Tables = append(merged[last].Tables, exception.Tables...)
		} else {
			exception.Tables = slices.Clone(exception.Tables)
			merged = append(merged, exception)
		}
	}
	for i := range merged {
		slices.Sort(merged[i].Tables)
		merged[i].Tables = slices.Compact(merged[i].Tables)
	}
	return merged
}
