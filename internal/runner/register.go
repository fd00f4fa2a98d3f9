package runner

import (
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize/english"

	"github.com/parity/parity/assertions"
	"github.com/parity/parity/internal/estate"
	"github.com/parity/parity/internal/findings"
	"github.com/parity/parity/internal/report"
	"github.com/parity/parity/internal/summary"
	"github.com/parity/parity/steps"
)

func (e *Execution) exceptionAt(line int, kind report.ExceptionKind, what string, waiver findings.Waiver, items ...string) summary.Exception {
	conceal := e.scenario.Variables.Conceal
	x := summary.Exception{Exception: report.Exception{Kind: kind, Subject: conceal(what), Reason: conceal(waiver.Reason), Tables: []string{subject(e.scenario)}}, Items: items}
	if !waiver.Until.IsZero() {
		x.Until = conceal(waiver.Until.Format(time.DateOnly))
	}
	x.File, x.Line = e.place(line)
	return x
}

// exceptions lists all that the scenario left out, ignored, loosened or waived.
func (e *Execution) exceptions() (all []summary.Exception) {
	for _, term := range e.observed.terms {
		if kind, what, items := summary.Excepted(term); kind != "" && !term.Expired {
			all = append(all, e.exceptionAt(term.Line, kind, what, term.Waiver, items...))
		}
	}
	if e.observed.survey != nil {
		return append(all, e.tableExceptions()...)
	}
	for _, step := range slices.Concat(e.scenario.Inherited, e.scenario.Steps) {
		rows, _ := step.Check.(assertions.RowsMatch)
		applied := step.Fit == steps.Everywhere || slices.Contains(e.observed.applied, step.Line)
		if applied && (step.Lenient || rows.TargetMayBeAhead) {
			all = append(all, e.exceptionAt(step.Line, report.Loosened, strings.TrimSuffix(step.Text, ":"), findings.Waiver{}))
		}
	}
	return all
}

// tableExceptions lists what a step about every table did not count.
func (e *Execution) tableExceptions() (all []summary.Exception) {
	found, rules := e.observed.survey, e.scenario.Estate
	add := func(line int, what string, waiver findings.Waiver, entries []*estate.Entry) {
		x := e.exceptionAt(line, report.LeftOut, what, waiver)
		x.Tables = []string{}
		for _, entry := range entries {
			x.Tables = append(x.Tables, found.short(entry))
		}
		all = append(all, x)
	}
	for _, exclusion := range rules.LeftOut {
		entries := found.Where(func(entry *estate.Entry) bool { return entry.LeftOut != nil && entry.LeftOut.Line == exclusion.Line })
		if len(entries) > 0 {
			add(exclusion.Line, "the tables "+exclusion.Text, findings.Waiver{Reason: exclusion.Reason, Until: exclusion.Until}, entries)
		}
	}
	if rules.Scope != nil {
		add(rules.Scope.Line, "every schema but "+rules.Scope.Text, findings.Waiver{}, nil)
	} else if named := found.source.Named(); len(named) > 0 && len(named) < len(found.source.All()) {
		add(e.scenario.Line, "every schema but "+strings.Join(named, ", "), findings.Waiver{Reason: "the source's URL names it"}, nil)
	}
	if found.Views > 0 {
		add(e.scenario.Line, english.Plural(found.Views, "view", ""), findings.Waiver{Reason: "views count only when asked for"}, nil)
	}
	return all
}
