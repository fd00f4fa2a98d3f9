// Package wording turns findings into the sentences and tables of a report.
package wording

import (
	"fmt"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"
	"github.com/shopspring/decimal"

	"github.com/parity/parity/internal/findings"
	"github.com/parity/parity/internal/report"
	"github.com/parity/parity/internal/value"
)

// Outcome words a finding.
func Outcome(f findings.Finding) report.Outcome {
	if f.Status == findings.Errored {
		return report.Unchecked(f.Err)
	}
	o := ofResult(f.Result, f.Held)
	o.Status = f.Status
	if f.Empty != nil {
		o.Message = fmt.Sprintf(`the %s has no rows, which proves nothing; if that is expected, say "the tables may be empty"`, *f.Empty)
	}
	if extra := f.OnlyIn[value.Target]; len(extra) > 0 {
		o.Notes = append(o.Notes, "only in the target, so not compared: "+listed(extra, findings.MaxListed))
	}
	if missing := f.OnlyIn[value.Source]; len(missing) > 0 {
		if f.Held && f.Empty == nil {
			o.Message = "in the other columns, " + o.Message
		}
		o.Message = fmt.Sprintf("the target lacks the %s %s; %s", english.PluralWord(len(missing), "column", ""), listed(missing, findings.MaxListed), o.Message)
		o.Notes = append(o.Notes, `a column that was renamed is paired by "the columns are mapped:"`)
	}
	return o
}

func ofResult(result findings.Result, held bool) report.Outcome {
	switch r := result.(type) {
	case findings.Rows:
		return rows(r)
	case findings.RowSnapshot:
		return rowSnapshot(r)
	case findings.Reused:
		return reused(r)
	case findings.RowCounts:
		return rowCounts(r)
	case findings.GroupCounts:
		return groupCounts(r)
	case findings.Sizes:
		return sizes(r)
	case findings.Tables:
		return tables(r)
	case findings.Relationship:
		return relationship(r)
	case findings.Schemas:
		return schemas(r)
	case findings.ExpectedColumns:
		return expectedColumns(r)
	case findings.Statistics:
		return statistics(r)
	case findings.AllStatistics:
		return allStatistics(r)
	case findings.Distributions:
		return distributions(r, held)
	case findings.Snapshot:
		return snapshot(r)
	case findings.RowBounds:
		return saying("the %s has %s", r.Side, counted(r.Rows, "row"))
	case findings.Nulls:
		return nulls(r)
	case findings.Invariant:
		return invariant(r)
	case findings.Freshness:
		return freshness(r)
	case findings.UniqueKey:
		return uniqueKey(r)
	}
	panic(fmt.Sprintf("no wording for %T", result))
}

const (
	cellWidth  = 60
	longWidth  = 2000
	maskedText = "(masked)"
	absentText = "(none)"
)

func saying(format string, arguments ...any) report.Outcome {
	return report.Outcome{Message: fmt.Sprintf(format, arguments...)}
}

// differing words a list of things that differ, or else gives the message for none.
func differing[T any](list findings.List[T], thing string, word func(T) report.Discrepancy, none string) report.Outcome {
	if list.Count == 0 {
		return report.Outcome{Message: none}
	}
	o := report.Outcome{MoreDiscrepancies: list.Count - int64(len(list.First))}
	var subjects []string
	for _, item := range list.First {
		d := word(item)
		o.Discrepancies, subjects = append(o.Discrepancies, d), append(subjects, d.Subject)
	}
	o.Message = fmt.Sprintf("%s %s: %s", counted(list.Count, thing), agreeing(list.Count, "differs", "differ"), listed(subjects, 3))
	return o
}

func counted(n int64, thing string) string { return humanize.Comma(n) + " " + agreeing(n, thing, "") }

func agreeing(n int64, singular, plural string) string {
	return english.PluralWord(int(n), singular, plural)
}

// listed joins the first items, and marks that there are more.
func listed(items []string, most int) string {
	if len(items) > most {
		return strings.Join(items[:most], ", ") + ", …"
	}
	return strings.Join(items, ", ")
}

// within words a tolerance for the end of a sentence.
func within(t findings.Tolerance) string {
	if t.Amount.IsZero() {
		return ""
	}
	return " within " + t.String()
}

func shown(v findings.Value) string {
	text, _ := shownPair([2]findings.Value{v, {}})
	return text
}

func shownPair(values [2]findings.Value) (source, target string) {
	source, target = value.ShowPair(values[value.Source].Value, values[value.Target].Value, cellWidth)
	if values[value.Source].Masked {
		source = maskedText
	}
	if values[value.Target].Masked {
		target = maskedText
	}
	return source, target
}

// longPair gives more of each value that shownPair cuts short.
func longPair(values [2]findings.Value) (long [2]string) {
	var short [2]string
	short[value.Source], short[value.Target] = shownPair(values)
	long[value.Source], long[value.Target] = value.ShowPair(values[value.Source].Value, values[value.Target].Value, longWidth)
	for side, v := range values {
		switch length := utf8.RuneCountInString(v.Show()); {
		case v.Masked || long[side] == short[side]:
			long[side] = ""
		case length > longWidth:
			long[side] += fmt.Sprintf(" (%s of %s characters)", humanize.Comma(longWidth), humanize.Comma(int64(length)))
		}
	}
	return long
}

// shownRow writes some columns of a row, such as: id = 7, region = "north".
func shownRow(fields []findings.Field) string {
	parts := make([]string, len(fields))
	for i, field := range fields {
		parts[i] = field.Column + " = " + shown(field.Value)
	}
	return listed(parts, findings.MaxCells)
}

func shownRange(first, last findings.Value) string {
	if value.Compare(first.Value, last.Value) == 0 {
		return shown(first)
	}
	return shown(first) + " to " + shown(last)
}

var timeUnits = map[time.Duration]string{24 * time.Hour: "day", time.Hour: "hour", time.Minute: "minute",
	time.Second: "second", time.Millisecond: "millisecond", time.Microsecond: "microsecond"}

// shownGap writes a number, or a time in its largest whole unit.
func shownGap(gap value.Gap) string {
	if !gap.OfTime {
		return value.OfDecimal(gap.Amount).String()
	}
	for _, unit := range []time.Duration{24 * time.Hour, time.Hour, time.Minute} {
		if whole, rest := gap.Amount.QuoRem(decimal.NewFromFloat(unit.Seconds()), 0); rest.IsZero() {
			return counted(whole.IntPart(), timeUnits[unit])
		}
	}
	if gap.Amount.Equal(decimal.NewFromInt(1)) {
		return "1 second"
	}
	return gap.Amount.String() + " seconds"
}

// change words how far a target is from its source, such as "+3 (+0.5%)".
func change(source, target value.Value) string {
	gap, ok := value.GapBetween(source, target)
	if !ok {
		return ""
	}
	sign := "+"
	if gap.Amount.IsNegative() {
		sign = "-"
	}
	size := gap.Abs()
	size.Amount = legible(size.Amount)
	base, _ := source.Magnitude()
	if gap.OfTime || base.IsZero() {
		return sign + shownGap(size)
	}
	percent := 100 * value.OfDecimal(gap.Amount.Abs()).Float() / value.OfDecimal(base.Abs()).Float()
	if percent < 100 {
		return fmt.Sprintf("%s%s (%[1]s%.3[3]g%%)", sign, shownGap(size), percent)
	}
	return fmt.Sprintf("%s%s (%[1]s%.0[3]f%%)", sign, shownGap(size), percent)
}

// legible cuts the endless digits of a quotient or a root.
func legible(d decimal.Decimal) decimal.Decimal {
	const digits = 12
	if d.IsZero() || d.Exponent() > -40 {
		return d
	}
	return d.Round(max(digits, digits-int32(d.NumDigits())-d.Exponent()))
}
