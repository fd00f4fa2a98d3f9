package runner

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize/english"

	"github.com/parity/parity/assertions"
	"github.com/parity/parity/internal/estate"
	"github.com/parity/parity/internal/findings"
	"github.com/parity/parity/internal/report"
	"github.com/parity/parity/internal/report/wording"
	"github.com/parity/parity/steps"
)

// exception is what one line does in one scenario. The %s of its Subject stands for the items of all the scenarios that it applies to.
type exception struct {
	report.Exception
	items []string
}

func (e *Execution) exception(line int, kind report.ExceptionKind, what string, waiver findings.Waiver, items ...string) exception {
	conceal := e.scenario.Variables.Conceal
	x := exception{report.Exception{Kind: kind, Subject: conceal(what), Reason: conceal(waiver.Reason), Tables: []string{subject(e.scenario)}}, items}
	if !waiver.Until.IsZero() {
		x.Until = conceal(waiver.Until.Format(time.DateOnly))
	}
	x.File, x.Line = e.place(line)
	return x
}

// exceptions lists all that the scenario left out, ignored, loosened or waived.
func (e *Execution) exceptions() (all []exception) {
	for _, term := range e.observed.terms {
		if kind, what, items := excepted(term); kind != "" && !term.Expired {
			all = append(all, e.exception(term.Line, kind, what, term.Waiver, items...))
		}
	}
	if e.observed.survey != nil {
		return append(all, e.tableExceptions()...)
	}
	for _, step := range slices.Concat(e.scenario.Inherited, e.scenario.Steps) {
		rows, _ := step.Check.(assertions.RowsMatch)
		applied := step.Fit == steps.Everywhere || slices.Contains(e.observed.applied, step.Line)
		if applied && (step.Lenient || rows.TargetMayBeAhead) {
			all = append(all, e.exception(step.Line, report.Loosened, strings.TrimSuffix(step.Text, ":"), findings.Waiver{}))
		}
	}
	return all
}

// excepted says what a term keeps from being compared exactly. The kind is empty if nothing.
func excepted(term findings.Term) (kind report.ExceptionKind, what string, items []string) {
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

// tableExceptions lists what a step about every table did not count.
func (e *Execution) tableExceptions() (all []exception) {
	found, rules := e.observed.survey, e.scenario.Estate
	add := func(line int, what string, waiver findings.Waiver, entries []*estate.Entry) {
		x := e.exception(line, report.LeftOut, what, waiver)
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

// register merges what one line does in many scenarios, and puts the lines in order.
func register(exceptions []exception) (merged []report.Exception) {
	order := func(a, b exception) int {
		return cmp.Or(strings.Compare(a.File, b.File), a.Line-b.Line, strings.Compare(a.Subject, b.Subject),
			strings.Compare(a.Reason, b.Reason), strings.Compare(a.Until, b.Until))
	}
	for rest := slices.SortedFunc(slices.Values(exceptions), order); len(rest) > 0; {
		first, tables, items := rest[0], []string{}, []string(nil)
		for ; len(rest) > 0 && order(first, rest[0]) == 0; rest = rest[1:] {
			tables, items = append(tables, rest[0].Tables...), append(items, rest[0].items...)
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
