// Package summary says once what is true of many scenarios: the causes of their failures, and their exceptions.
package summary

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/parity/parity/internal/findings"
	"github.com/parity/parity/internal/naming"
	"github.com/parity/parity/internal/report"
	"github.com/parity/parity/internal/value"
)

// Cause is one reason that one table did not pass. Those with the same text are said once.
type Cause struct {
	Text, Table string
	// Remedy, if set, is the convention that would accept it. Its %s stands for the items of all the causes with this text.
	Remedy, Item string
}

// ColumnCauses explains the columns that only one side has. Those of the target fail only a step about the columns themselves.
func ColumnCauses(onlyIn [2][]string, targetCounts bool) (causes []Cause) {
	sources, targets := naming.IndexOf(onlyIn[value.Source]), naming.IndexOf(onlyIn[value.Target])
	for _, name := range onlyIn[value.Source] {
		if targets[naming.Fold(name)] != nil {
			causes = append(causes, Cause{Text: "some columns' names differ only in underscores", Remedy: "Given names are matched ignoring underscores"})
		} else {
			causes = append(causes, Cause{Text: fmt.Sprintf("the column `%s` is only in the source", name),
				Remedy: `Given the source column "%s" is named "…" in the target`, Item: naming.Quote(name)})
		}
	}
	for _, name := range onlyIn[value.Target] {
		if targetCounts && sources[naming.Fold(name)] == nil {
			causes = append(causes, Cause{Text: fmt.Sprintf("the column `%s` is only in the target", name),
				Remedy: `Given the column "%s" is ignored where only the target has it`, Item: naming.Quote(name)})
		}
	}
	return causes
}

// TypeCauses explains schemas that differ.
func TypeCauses(schemas findings.Schemas) (causes []Cause) {
	for _, difference := range schemas.Differing.First {
		switch difference.Aspect {
		case findings.Presence:
		case findings.Kind, findings.Room, findings.Width, findings.Nullability:
			causes = append(causes, Cause{Text: fmt.Sprintf("a column that is %s in the source is %s in the target", difference.Sides[value.Source], difference.Sides[value.Target])})
		default:
			causes = append(causes, Cause{Text: "the columns differ in order or in letter case"})
		}
	}
	return causes
}

// TableCauses explains the tables that are absent or unchecked.
func TableCauses(found findings.Tables) (causes []Cause) {
	const leaveOut = `Given the tables "%s" are left out because "…"`
	for _, table := range found.Absent {
		causes = append(causes, Cause{Text: "the table is not in the target", Table: table.Name, Remedy: leaveOut, Item: table.Name})
	}
	for _, name := range found.Unchecked {
		causes = append(causes, Cause{Text: "no scenario compares the rows; parity init writes one", Table: name, Remedy: leaveOut, Item: name})
	}
	return causes
}

// RowCauses explains the rows that differ.
func RowCauses(outcome report.Outcome) (causes []Cause) {
	if outcome.Rows.Missing > 0 {
		causes = append(causes, Cause{Text: "rows are missing from the target"})
	}
	if outcome.Rows.Extra > 0 {
		causes = append(causes, Cause{Text: "the target has extra rows"})
	}
	for _, column := range outcome.ChangedColumns {
		if column.Rule == "" || column.RuleLeaves > 0 {
			causes = append(causes, Cause{Text: fmt.Sprintf("values of the column `%s` differ", column.Name)})
		}
		if column.Rule == "" {
			continue
		}
		causes = append(causes, Cause{Text: fmt.Sprintf("values differ in a way that the rule `%s` would accept", column.Rule),
			Remedy: "Given the values are compared:\n  | column | rule |\n  | %s | " + column.Rule + " |", Item: naming.Quote(column.Name)})
	}
	return causes
}

// Group merges the causes that have one text, the most widespread first.
func Group(all []Cause) (grouped []report.Cause) {
	byText := map[string][]Cause{}
	for _, c := range all {
		byText[c.Text] = append(byText[c.Text], c)
	}
	for text, causes := range byText {
		var tables, items []string
		for _, c := range causes {
			tables, items = append(tables, c.Table), append(items, c.Item)
		}
		// A list too long to read is better written as a pattern.
		const longestList = 25
		if items = distinct(items); len(items) > longestList {
			items = []string{"…"}
		}
		grouped = append(grouped, report.Cause{Text: text, Tables: distinct(tables), Convention: strings.Replace(causes[0].Remedy, "%s", strings.Join(items, ", "), 1)})
	}
	slices.SortFunc(grouped, func(a, b report.Cause) int {
		return cmp.Or(len(b.Tables)-len(a.Tables), strings.Compare(a.Text, b.Text))
	})
	return grouped
}
