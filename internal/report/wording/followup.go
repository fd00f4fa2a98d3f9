package wording

import (
	"fmt"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/shopspring/decimal"

	"github.com/parity/parity/internal/findings"
	"github.com/parity/parity/internal/report"
	"github.com/parity/parity/internal/value"
)

// addConfirmation says what a second reading found, or why there was none.
func addConfirmation(o *report.Outcome, c *findings.Confirmation) {
	if c == nil {
		return
	}
	if c.Obstacle != nil {
		o.Notes = append(o.Notes, "the differences were not read a second time, since "+obstacle(*c.Obstacle))
		return
	}
	after := shownGap(value.Gap{Amount: decimal.NewFromFloat(c.After.Seconds()), OfTime: true})
	o.Rows.Confirmed, o.Rows.CaughtUp = true, c.CaughtUp
	if c.CaughtUp > 0 {
		o.Message += fmt.Sprintf("; %s caught up within %s", counted(c.CaughtUp, "row"), after)
	}
	if o.Rows.Differing() > 0 {
		o.Notes = append(o.Notes, "these rows still differed when they were read again after "+after)
	}
	for _, side := range c.Still {
		o.Notes = append(o.Notes, fmt.Sprintf("the second reading took the %s as it was when the scenario began", side))
	}
}

// AddRepair says where a repair was written, or why there is none and what to reload instead.
func AddRepair(o *report.Outcome, r findings.Repair, path string) {
	if r.Obstacle == nil {
		o.Repair = &report.Repair{File: path, Deletes: r.Deletes, Updates: r.Updates, Inserts: r.Inserts}
		o.Notes = append(o.Notes, fmt.Sprintf("the repair is in %s: %s", path, changes(r)))
		if r.Defaulted != nil {
			o.Notes = append(o.Notes, "the rows that it inserts take the target's defaults for "+listed(r.Defaulted, findings.MaxCells))
		}
		return
	}
	o.Repair = &report.Repair{Refused: obstacle(*r.Obstacle)}
	note := "no repair was written, since " + o.Repair.Refused
	if p := o.Partitions; p != nil && len(p.Differing) > 0 {
		o.Repair.Reload = p.Differing
		note += fmt.Sprintf("; reload the %s %s", agreeing(int64(len(p.Differing)), "partition", ""), listed(p.Differing, findings.MaxListed))
	}
	o.Notes = append(o.Notes, note)
}

func changes(r findings.Repair) string {
	return counted(r.Deletes, "delete") + ", " + counted(r.Updates, "update") + ", " + counted(r.Inserts, "insert")
}

// RepairHeading starts every repair file.
const RepairHeading = "-- A repair written by Parity, which has not run it."

// RepairScript gives the text of a repair's file. The place is that of the check which it mends.
func RepairScript(r findings.Repair, place string) string {
	var script strings.Builder
	// Names are quoted so that none can end a comment.
	comment := func(format string, arguments ...any) { fmt.Fprintf(&script, "-- "+format+"\n", arguments...) }
	script.WriteString(RepairHeading + "\n")
	comment("For the check at %q: %s.", place, changes(r))
	comment("A statement does nothing if its row has changed since it was read, so run the check again afterwards.")
	if !r.InTransaction {
		comment("This engine commits each statement on its own. If one fails, those before it stay.")
	}
	for _, name := range r.Defaulted {
		comment("Inserted rows take the target's default for %q.", name)
	}
	for _, statement := range r.Statements {
		script.WriteString(statement + ";\n")
	}
	return script.String()
}

var obstacles = map[findings.ObstacleKind]string{
	findings.NoKey:             "the rows have no key",
	findings.Estimated:         "the counts are an estimate, and only a sample's rows are known",
	findings.TooManyRows:       "more than {limit} rows differ",
	findings.KeysNotFindable:   "these keys cannot be looked up in the {side}",
	findings.SidesStandStill:   "neither side can change during a run",
	findings.KeysRepeat:        "the {side} repeats keys, so a statement could not tell their rows apart",
	findings.KeysOutsideFilter: "the {side} has some of the keys that it seems to lack, in rows that its filter leaves out",
	findings.NotATable:         "the target is not a table that statements can change",
	findings.ValuesHidden:      `a check of hashes shows no values, as "the rows match" does`,
	findings.SourceEmpty:       "the source has no rows, and a repair would empty the target",
	findings.ColumnAbsent:      "the target lacks the column {column}",
	findings.ColumnComputed:    "the column {column} is computed",
	findings.ColumnMasked:      "it would show values of the masked column {column}",
	findings.ColumnInParts:     "the column {column} is not compared whole with one column of the target",
	findings.ColumnFiltered:    "the target is filtered by {column}, for which the source has no value to insert",
	findings.FilterMasked:      "it would show the target's filter, which tells of masked values",
	findings.ValueUnfit:        "a value of {column} cannot be written to the target so that it matches",
	findings.ValueUnguarded:    "a value of {column} cannot be written as a guard",
}

func obstacle(o findings.Obstacle) string {
	return strings.NewReplacer("{side}", o.Side.String(), "{column}", o.Column, "{limit}", humanize.Comma(o.Limit)).Replace(obstacles[o.Kind])
}
