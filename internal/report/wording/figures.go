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

func countDiscrepancy(subject string, counts [2]int64) report.Discrepancy {
	source, target := counts[value.Source], counts[value.Target]
	return report.Discrepancy{Subject: subject, Source: humanize.Comma(source), Target: humanize.Comma(target), Note: change(value.OfInt(source), value.OfInt(target))}
}

func rowCounts(r findings.RowCounts) report.Outcome {
	if r.Rows[value.Source] == r.Rows[value.Target] {
		return saying("both have %s", counted(r.Rows[value.Source], "row"))
	}
	d := countDiscrepancy("", r.Rows)
	return saying("the source has %s and the target %s: %s", counted(r.Rows[value.Source], "row"), d.Target, d.Note)
}

func groupCounts(r findings.GroupCounts) report.Outcome {
	return differing(r.Differing, "count", func(g findings.GroupCount) report.Discrepancy { return countDiscrepancy(shownRow(g.Group), g.Rows) },
		fmt.Sprintf("the counts match%s in %s", within(r.Within), counted(r.Groups, "group")))
}

func sizes(r findings.Sizes) report.Outcome {
	d := countDiscrepancy("", r.Bytes)
	o := saying("the source stores %s bytes and the target %s: %s", d.Source, d.Target, d.Note)
	if r.Filtered {
		o.Notes = []string{"sizes are of the whole tables, whatever the filters"}
	}
	return o
}

func figures(f findings.Figures) report.Discrepancy {
	source, target := f.Values[value.Source], f.Values[value.Target]
	if f.Statistic == "" {
		return countDiscrepancy("the rows where "+shownRow(f.Group), [2]int64{source.Int(), target.Int()})
	}
	d := report.Discrepancy{Subject: fmt.Sprintf("the %s of %s", f.Statistic, f.Column), Note: change(source.Value, target.Value)}
	if f.Group != nil {
		d.Subject += " where " + shownRow(f.Group)
	}
	for side, v := range f.Values {
		if magnitude, ok := v.Magnitude(); ok {
			f.Values[side].Value = v.WithMagnitude(legible(magnitude))
		} else if v.Class == value.Unreadable {
			d.Note = fmt.Sprintf("the %s holds a value that cannot be read as %s", value.Side(side), f.Type.Shape())
		}
	}
	d.Source, d.Target = shownPair(f.Values)
	switch {
	case f.Absent[value.Source]:
		d.Source, d.Note = absentText, "only the target has this group"
	case f.Absent[value.Target]:
		d.Target, d.Note = absentText, "only the source has this group"
	}
	return d
}

func onEachSide(d report.Discrepancy) string {
	return fmt.Sprintf("%s is %s in the source and %s in the target", d.Subject, d.Source, d.Target)
}

func statistics(r findings.Statistics) report.Outcome {
	o := differing(r.Differing, "figure", figures, matchingStatistics(r))
	if r.Differing.Count == 1 {
		o.Message = strings.TrimSuffix(onEachSide(o.Discrepancies[0])+": "+o.Discrepancies[0].Note, ": ")
	}
	return o
}

func matchingStatistics(r findings.Statistics) string {
	switch d := figures(r.Last); {
	case r.Compared != 1:
		return counted(int64(r.Compared), "statistic") + " match"
	case r.SameValues:
		return d.Subject + " matches: the values are the same"
	case r.Groups != nil:
		return fmt.Sprintf("%s matches%s in %s", d.Subject, within(r.Within), counted(*r.Groups, "group"))
	case d.Source == d.Target:
		return d.Subject + " is " + d.Source + " on both sides"
	default:
		return onEachSide(d)
	}
}

func allStatistics(r findings.AllStatistics) report.Outcome {
	subject := "statistics"
	if r.Profiles {
		subject = "profiles"
	}
	o := differing(r.Differing, "figure", figures, fmt.Sprintf("the %s of %s match%s", subject, counted(int64(r.Columns), "column"), within(r.Within)))
	if r.Retyped != nil {
		o.Notes = []string{"only counts were compared for " + listed(r.Retyped, findings.MaxListed) + ", which the snapshot holds as another kind"}
	}
	return o
}

func distributions(r findings.Distributions, held bool) (o report.Outcome) {
	var names []string
	for _, d := range r.Moved.First {
		o.Distributions, names = append(o.Distributions, distribution(d)), append(names, d.Column)
		for _, b := range d.Differing {
			o.Discrepancies = append(o.Discrepancies, report.Discrepancy{Subject: "rows with " + d.Column + " = " + shown(b.Value),
				Source: humanize.Comma(b.Rows[value.Source]), Target: humanize.Comma(b.Rows[value.Target])})
		}
		if d.OfSurplus {
			o.Notes = append(o.Notes, "the histogram of "+d.Column+" has only the rows by which one side has a value more often")
		}
	}
	switch {
	case r.Moved.Count == 1:
		o.Message = fmt.Sprintf("the distribution of %s differs: %s", names[0], o.Distributions[0].Summary)
	case !held:
		o.Message = fmt.Sprintf("%d distributions differ: %s", r.Moved.Count, listed(names, findings.MaxListed-1))
	case r.Columns > 1:
		o.Message = fmt.Sprintf("the distributions of %d columns match%s", r.Columns, within(r.Within))
	default:
		o.Message = distance(*cmp.Or(r.Tolerated, &findings.Distribution{}))
	}
	return o
}

func distribution(d findings.Distribution) report.Distribution {
	worded := report.Distribution{Column: d.Column, Summary: distance(d), Ordered: d.Histogram, MoreValues: d.MoreValues}
	edge := func(v findings.Value) string { return strings.TrimSuffix(shown(v), " 00:00:00") }
	for _, b := range d.Bars {
		bar := report.Bar{Label: shown(b.Value), Rows: b.Rows, Shares: b.Shares}
		if b.End != nil {
			bar.From, bar.Label = edge(b.Value), edge(b.Value)+" to under "+edge(*b.End)
		}
		worded.Bars = append(worded.Bars, bar)
	}
	return worded
}

func distance(d findings.Distribution) string {
	switch {
	case d.Measure == findings.CumulativeGapBound:
		return fmt.Sprintf("the largest gap in cumulative share is under %.3g%%", 100*d.Share*1.005) // rounded up
	case d.Values == 0:
		return "every value occurs equally often"
	case d.Measure == findings.TotalVariation:
		return fmt.Sprintf("%.3g%% of the rows would have to change value", 100*d.Share)
	case d.Measure == findings.CumulativeGap:
		return fmt.Sprintf("%.3g%% is the largest gap in cumulative share", 100*d.Share)
	}
	return fmt.Sprintf("%s %s more or less often, by up to %s", counted(d.Values, "value"), agreeing(d.Values, "occurs", "occur"), counted(d.Rows, "row"))
}

func snapshot(r findings.Snapshot) report.Outcome {
	if r.Written {
		return saying("the snapshot was written")
	}
	o := differing(r.Differing, "figure", snapshotEntry, "the profile matches the snapshot")
	if r.Differing.Count > 0 {
		o.Notes = []string{fmt.Sprintf("the snapshot stands under source and the %s, as it is now, under target; to accept the change, run with --update", r.Side)}
	}
	return o
}

func snapshotEntry(e findings.SnapshotDifference) report.Discrepancy {
	cut := func(text *string) string { return fmt.Sprintf("%.*s", cellWidth, *cmp.Or(text, new(absentText))) }
	d := report.Discrepancy{Subject: "the " + e.Entry, Source: cut(e.Saved), Target: cut(e.Taken)}
	switch {
	case e.Entry == "":
		d.Subject = fmt.Sprintf("the rows where %s = %q", e.Column, e.Value)
	case e.Column != "":
		d.Subject += " of " + e.Column
	}
	return d
}
