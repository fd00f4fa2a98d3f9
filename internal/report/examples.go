package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"github.com/parity/parity/internal/value"
)

const ruleLinesLead = "If that is harmless, add:"

func counted(n int64, thing string) string {
	return humanize.Comma(n) + " " + english.PluralWord(int(n), thing, "")
}

// amount writes a count, and marks one that is an estimate.
func amount(n int64, estimated bool) string {
	if estimated {
		return "about " + humanize.Comma(n)
	}
	return humanize.Comma(n)
}

// Amount writes a count of the outcome's differing rows.
func (o Outcome) Amount(n int64) string { return amount(n, o.isEstimated()) }

func (o Outcome) isEstimated() bool { return o.Rows != nil && o.Rows.Estimated }

// Effect says what a column's rule would do.
func (o Outcome) Effect(c ChangedColumn) string {
	switch {
	case c.RuleLeaves > 0:
		return fmt.Sprintf("would accept %s and leave %s", o.Amount(c.Rows-c.RuleLeaves), o.Amount(c.RuleLeaves))
	case o.isEstimated():
		return "would accept all in the sample"
	case c.Rows == 1:
		return "would accept it"
	}
	return "would accept all " + humanize.Comma(c.Rows)
}

// Tabled gives the discrepancies, unless the message gives the only one in full.
func (o Outcome) Tabled() []Discrepancy {
	if len(o.Discrepancies) == 1 && strings.Contains(o.Message, " is "+o.Discrepancies[0].Source+" in the source") {
		return nil
	}
	return o.Discrepancies
}

// ExampleGroup is the examples of one kind.
type ExampleGroup struct {
	Kind     string
	Examples []RowExample
	of       Outcome
}

// ExamplesByKind groups the examples, in their order.
func (o Outcome) ExamplesByKind() (groups []ExampleGroup) {
	for _, example := range o.Examples {
		at := slices.IndexFunc(groups, func(g ExampleGroup) bool { return g.Kind == example.Kind })
		if at < 0 {
			at, groups = len(groups), append(groups, ExampleGroup{Kind: example.Kind, of: o})
		}
		groups[at].Examples = append(groups[at].Examples, example)
	}
	return groups
}

// Paired reports whether any example has a cell that differs.
func (g ExampleGroup) Paired() bool {
	return slices.ContainsFunc(g.Examples, func(e RowExample) bool { return e.Changed() != nil })
}

// total counts the rows of the kind, where the check did.
func (g ExampleGroup) total() int64 {
	if rows := g.of.Rows; rows != nil {
		return map[string]int64{"missing": rows.Missing, "extra": rows.Extra, "changed": rows.Changed, "waived": rows.Waived}[g.Kind]
	}
	return 0
}

// Extent says how many of the kind's rows are shown, and where the rest can be had. It is empty if all are shown.
func (g ExampleGroup) Extent() string {
	if int64(len(g.Examples)) >= g.total() {
		return ""
	}
	rest := "--differences DIR writes them all"
	switch {
	case g.of.Rows.Estimated:
		rest = "only a sample was read"
	case g.of.DifferencesFile != "":
		rest = "all are in " + g.of.DifferencesFile
	}
	return fmt.Sprintf("%d of %s shown; %s", len(g.Examples), g.of.Amount(g.total()), rest)
}

// shortened keeps the first n examples, and any later one that is the first to show a column's change.
func (g ExampleGroup) shortened(n int) ExampleGroup {
	all, shown := g.Examples, map[string]bool{}
	g.Examples = nil
	for i, example := range all {
		keep := i < n
		for _, cell := range example.Changed() {
			keep = keep || !shown[cell.Column]
			shown[cell.Column] = true
		}
		if keep {
			g.Examples = append(g.Examples, example)
		}
	}
	return g
}

// Changed gives the cells that differ.
func (e RowExample) Changed() []Cell { return e.cellsThatDiffer(true) }

// Unchanged gives the other cells.
func (e RowExample) Unchanged() []Cell { return e.cellsThatDiffer(false) }

func (e RowExample) cellsThatDiffer(differ bool) (cells []Cell) {
	for _, cell := range e.Cells {
		if cell.Differs == differ {
			cells = append(cells, cell)
		}
	}
	return cells
}

// Omitted says how many columns have no cell, if any.
func (e RowExample) Omitted() string {
	switch {
	case e.MoreChanged > 0:
		return fmt.Sprintf("and %s, %d of them changed", counted(int64(e.MoreColumns), "more column"), e.MoreChanged)
	case e.MoreColumns > 0:
		return "and " + counted(int64(e.MoreColumns), "more column")
	}
	return ""
}

// CellSide is one side's value in a [Cell], with what differs marked.
type CellSide struct {
	Side        value.Side
	Short, Long []Piece
	// Hint names a character that is easily taken for the other side's.
	Hint string
}

// Sides gives the source's value, then the target's.
func (c Cell) Sides() (sides [2]CellSide) {
	short := marked(c.Source, c.Target)
	hints := hintsOf(short)
	var long [2][]Piece
	if c.LongSource != "" || c.LongTarget != "" {
		long = marked(cmp.Or(c.LongSource, c.Source), cmp.Or(c.LongTarget, c.Target))
	}
	for side, hasLong := range [2]bool{c.LongSource != "", c.LongTarget != ""} {
		sides[side] = CellSide{Side: value.Side(side), Short: short[side], Hint: hints[side]}
		if hasLong {
			sides[side].Long = long[side]
		}
	}
	return sides
}

// Either gives the value of a cell that does not differ.
func (c Cell) Either() CellSide {
	side := CellSide{Short: []Piece{{Text: cmp.Or(c.Source, c.Target)}}}
	if long := cmp.Or(c.LongSource, c.LongTarget); long != "" {
		side.Long = []Piece{{Text: long}}
	}
	return side
}
