package wording

import (
	"fmt"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/parity/parity/internal/findings"
	"github.com/parity/parity/internal/report"
	"github.com/parity/parity/internal/value"
)

func addPartitions(o *report.Outcome, p findings.Partitions) {
	worded := &report.Partitions{By: p.By, Differing: []string{}}
	for _, one := range p.All {
		isReused := !one.Passed.IsZero()
		worded.All = append(worded.All, report.Partition{Name: one.Name, Reused: isReused})
		if one.Differs && p.By != "" {
			worded.Differing = append(worded.Differing, one.Name)
		}
		if !isReused {
			worded.Compared++
			continue
		}
		worded.Reused++
		if worded.ReusedSince.IsZero() || one.Passed.Before(worded.ReusedSince) {
			worded.ReusedSince = one.Passed
		}
	}
	if p.Unproved {
		worded.NotDue = worded.Reused
	}
	if p.Unproved && worded.Reused == 0 {
		o.Notes = append(o.Notes, "the ledger saved no scan: an engine gives no sound evidence of change for these rows, or the scenario's SQL may read more than them")
	}
	o.Partitions = worded
}

func reused(r findings.Reused) report.Outcome {
	o := saying("it passed at %s UTC, and the tables have not changed since", r.Passed.UTC().Format(time.DateTime))
	addPartitions(&o, findings.Partitions{All: []findings.Partition{{Passed: r.Passed}}})
	return o
}

func rowSnapshot(r findings.RowSnapshot) report.Outcome {
	o := saying("the hashes of %s match the snapshot", counted(r.Totals[value.Source], "row"))
	if r.Partitions.By != "" {
		addPartitions(&o, r.Partitions)
	}
	if r.Streamed {
		o.Notes = append(o.Notes, "every row was fetched, since the engine cannot compute the snapshot's hashes of these columns")
	}
	if !r.Partitions.Differ() {
		return o
	}
	o.Message = "the rows differ from the snapshot"
	if o.Partitions != nil {
		o.Message += " in " + counted(int64(len(o.Partitions.Differing)), "partition") + " (" + listed(o.Partitions.Differing, 3) + ")"
	}
	switch {
	case r.Totals[value.Source] != r.Totals[value.Target]:
		o.Message += fmt.Sprintf(": %s became %s", counted(r.Totals[value.Source], "row"), humanize.Comma(r.Totals[value.Target]))
	case r.Columns != nil:
		o.Message += fmt.Sprintf(", in the %s %s", agreeing(int64(len(r.Columns)), "column", ""), listed(r.Columns, findings.MaxListed))
	default:
		o.Message += ": values have moved between rows, or a masked column has changed"
	}
	return o
}
