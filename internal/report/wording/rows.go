package wording

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/parity/parity/internal/findings"
	"github.com/parity/parity/internal/report"
	"github.com/parity/parity/internal/value"
)

func rows(r findings.Rows) report.Outcome {
	o := report.Outcome{Message: rowsMessage(r), Notes: rowsNotes(r), DifferencesFile: r.ExportedTo, Rows: &report.RowCounts{
		Source: r.Totals[value.Source], Target: r.Totals[value.Target],
		Missing: r.Missing, Extra: r.Extra, Changed: r.Changed, Waived: r.Waived, Columns: map[string]int64{},
	}}
	maps.Copy(o.Rows.Columns, r.Columns)
	if r.Partitions != nil {
		addPartitions(&o, *r.Partitions)
	}
	if s := r.Sample; s != nil {
		o.Rows.Estimated, o.Rows.Sampled = true, s.Rows
		o.Rows.Least = &report.RowBounds{Missing: s.Least.Missing, Extra: s.Least.Extra, Changed: s.Least.Changed}
		o.Rows.Most = &report.RowBounds{Missing: s.Most.Missing, Extra: s.Most.Extra, Changed: s.Most.Changed}
	}
	for _, c := range r.ChangedColumns {
		o.ChangedColumns = append(o.ChangedColumns, changedColumn(c))
	}
	o.RuleLines = ruleLines(o.ChangedColumns)
	for _, e := range r.Examples {
		o.Examples = append(o.Examples, example(e))
	}
	addConfirmation(&o, r.Confirmation)
	return o
}

func rowsMessage(r findings.Rows) string {
	sourceRows := r.Totals[value.Source]
	switch {
	case !r.Any() && sourceRows == 1:
		return "the one row matches"
	case !r.Any():
		return fmt.Sprintf("all %s match", counted(sourceRows, "row"))
	}
	var parts []string
	for _, kind := range findings.Differences {
		if r.Of(kind) == 0 {
			continue
		}
		part := humanize.Comma(r.Of(kind)) + " " + string(kind)
		if r.Sample != nil {
			part = "about " + part
		}
		parts = append(parts, part)
	}
	message := fmt.Sprintf("%s (%s in the source, %s in the target)", strings.Join(parts, ", "), counted(sourceRows, "row"), humanize.Comma(r.Totals[value.Target]))
	if r.Allowed > 0 {
		message += fmt.Sprintf("; %d may differ", r.Allowed)
	}
	return message
}

func rowsNotes(r findings.Rows) (notes []string) {
	add := func(format string, arguments ...any) { notes = append(notes, fmt.Sprintf(format, arguments...)) }
	if s := r.Sample; s != nil {
		var bounds []string
		for _, kind := range findings.Differences {
			if s.Most.Of(kind) > 0 {
				bounds = append(bounds, fmt.Sprintf("%s to %s %s", humanize.Comma(s.Least.Of(kind)), humanize.Comma(s.Most.Of(kind)), kind))
			}
		}
		add("the counts are estimated from a sample of %s of the %s that may differ; with 99%% confidence there are %s",
			humanize.Comma(s.Rows), counted(s.Suspects, "row"), strings.Join(bounds, ", "))
	}
	if r.Twins != nil {
		add("%s", twins(*r.Twins, r.Sample != nil))
	}
	for _, repeat := range r.Repeats {
		add("among the differing rows, the %s repeats %s, such as %s", repeat.Side, counted(repeat.Keys, "key"), shownRow(repeat.Example))
	}
	for _, u := range r.Unreadable {
		var texts []string
		for _, v := range u.Examples {
			texts = append(texts, shown(v))
		}
		add("%s of the %s's %s cannot be read as %s: %s", counted(u.Rows, "value"), u.Side, u.Column, u.Type.Shape(), listed(slices.Compact(texts), findings.MaxExamples))
	}
	for _, c := range r.Clusters {
		relation := "="
		if value.Compare(c.First.Value, c.Last.Value) != 0 {
			relation = "from"
		}
		add("the %s rows cluster: %d of %d have %s %s %s, against about %.0f%% of other rows", c.Kind, c.Inside, c.Rows, c.Column, relation, shownRange(c.First, c.Last), 100*c.OthersShare)
	}
	switch {
	case r.ExportedTo != "" && r.Sample != nil:
		add("the sample's differing rows are in %s", r.ExportedTo)
	case r.ExportedTo != "":
		add("every differing row is in %s", r.ExportedTo)
	}
	switch {
	case r.Unhashable != nil && r.Sample != nil:
		add("these engines cannot fingerprint %s", listed(r.Unhashable, findings.MaxCells))
	case r.Unhashable != nil:
		add("every row was fetched, since these engines cannot fingerprint %s", listed(r.Unhashable, findings.MaxCells))
	}
	if r.Any() && !r.Keyed {
		add(`with no key, a changed row shows as one missing and one extra; to pair them, add: And the key "…"`)
	}
	return notes
}

func example(e findings.Example) report.RowExample {
	worded := report.RowExample{Kind: string(e.Kind), Key: shownRow(e.Key), MoreColumns: e.MoreColumns, MoreChanged: e.MoreChanged}
	switch {
	case e.Hash != nil:
		worded.Key = fmt.Sprintf("the row with the hash %.8x", e.Hash)
	case e.Key == nil:
		worded.Key = "a row"
	}
	for _, c := range e.Cells {
		cell := report.Cell{Column: c.Column, Differs: c.Differs}
		source, target := shownPair(c.Values)
		long := longPair(c.Values)
		if e.Present[value.Source] {
			cell.Source, cell.LongSource = source, long[value.Source]
		}
		if e.Present[value.Target] {
			cell.Target, cell.LongTarget = target, long[value.Target]
		}
		worded.Cells = append(worded.Cells, cell)
	}
	return worded
}
