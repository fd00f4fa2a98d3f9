// Package bind resolves a scenario against its two relations: it pairs and types
// the columns, and writes the filters. What it makes does not change afterwards.
package bind

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/parity/parity/assertions/internal/query"
	"github.com/parity/parity/assertions/internal/spec"
	"github.com/parity/parity/internal/findings"
	"github.com/parity/parity/internal/value"
)

// Binding is a scenario whose names are resolved.
type Binding struct {
	Scenario spec.Scenario
	// Work is a link to the embedded engine that serves neither side.
	Work   *query.Link
	Tables [2]*Table
	// Columns are in the source's order, then the target's.
	Columns []*Column
	// Key is nil where rows are their own key.
	Key   []*Column
	Terms []findings.Term
	// Applied are the lines of other steps that fit, and need no term.
	Applied []int
	// Filters are each side's, as a snapshot records them.
	Filters [2][]string
	// Guards must find no row before any check counts.
	Guards []Guard

	fields [2][]*Field
	// parts are the parts of nested columns that are not compared on their own.
	parts []*Column
	// conditions are those of the user's that were evaluated while a side was copied.
	conditions [2]map[string]evaluated
	redactions []string // pairs of SQL and what a report shows for it
}

// Guard is rows that keep the scenario from being checked, and why they do.
type Guard struct {
	Rows *Table
	Err  error
}

// Bind resolves a scenario. It reads rows only to copy those of an engine that can do nothing but select.
func Bind(ctx context.Context, scenario spec.Scenario, work *query.Link) (*Binding, error) {
	b := &Binding{Scenario: scenario, Work: work}
	steps := []func(context.Context) error{
		b.fitMasks, b.openTables, b.bindFields, b.bindFilters, b.bindRowWaivers, b.copySelectOnly,
		b.pairColumns, b.bindNullMarkers, b.bindReadings, b.bindMasked, b.bindIgnored,
		b.typeColumns, b.bindRules, b.bindKey,
		b.typeColumns, // again, since "as JSON" and a key can change a column's kind
		b.bindWindows,
	}
	for _, step := range steps {
		if err := step(ctx); err != nil {
			return nil, err
		}
	}
	slices.SortStableFunc(b.Terms, func(a, b findings.Term) int { return termRank(a) - termRank(b) })
	return b, nil
}

// termRank puts what is said of columns before what is said of rows.
func termRank(term findings.Term) int {
	if term.Kind == findings.Filter || term.Kind == findings.WaivedRows {
		return int(term.Kind)
	}
	return 0
}

func (b *Binding) openTables(ctx context.Context) (err error) {
	if err := b.Work.Prove(ctx); err != nil {
		return err
	}
	b.Tables, err = query.OnBoth(ctx, func(ctx context.Context, side value.Side) (*Table, error) {
		given := b.Scenario.Sides[side]
		table := &Table{Side: side, Link: given.Link, Dialect: b.Work.Dialect(), Snapshot: given.Snapshot, from: given.Relation.From}
		if given.Link == nil {
			return table, nil
		}
		if given.Link.IsEmbedded() {
			given.Link.Proof.Adopt(b.Work.Proof)
		}
		err := given.Link.Prove(ctx)
		table.Dialect, table.size, table.width = given.Link.Dialect(), given.Relation.Size, len(given.Relation.Columns)
		return table, err
	})
	for _, side := range value.Sides {
		for _, note := range b.Scenario.Sides[side].Relation.Notes {
			b.record(findings.Term{Kind: findings.FileNote, Side: side, Text: aboutSide(note, side)})
		}
	}
	return err
}

func (b *Binding) record(term findings.Term) { b.Terms = append(b.Terms, term) }

// aboutSide turns advice on "the source file" into advice on this side's.
func aboutSide(advice string, side value.Side) string {
	return strings.ReplaceAll(advice, "the source file", "the "+side.String()+" file")
}

// Given lists the sides that have rows or a snapshot.
func (b *Binding) Given() (sides []value.Side) {
	for _, table := range b.Tables {
		if table.from != "" || table.Snapshot != nil {
			sides = append(sides, table.Side)
		}
	}
	return sides
}

// Need fails unless the scenario gives these sides.
func (b *Binding) Need(sides ...value.Side) error {
	for _, side := range sides {
		if !slices.Contains(b.Given(), side) {
			return fmt.Errorf(`this step needs a %[1]s; add a step such as: Given the %[1]s table "orders"`, side)
		}
	}
	return nil
}

// NeedRows fails unless these sides have rows to read.
func (b *Binding) NeedRows(sides ...value.Side) error {
	for _, side := range sides {
		if b.Tables[side].Snapshot != nil {
			return fmt.Errorf("the %s is a snapshot, which holds no rows, so it cannot answer this step", side)
		}
	}
	return b.Need(sides...)
}

// Compared gives the columns that a step about all columns reads on these sides.
func (b *Binding) Compared(sides ...value.Side) ([]*Column, error) {
	columns := filter(b.Columns, func(c *Column) bool {
		return !c.Ignored && !slices.ContainsFunc(sides, func(side value.Side) bool { return c.Fields[side] == nil })
	})
	if len(columns) == 0 {
		return nil, errors.New(`there is no column to compare; if the names differ, say "the columns are mapped:"` +
			cmp.Or(b.headerHint(value.Target), b.headerHint(value.Source)))
	}
	return columns, b.Usable(columns, sides...)
}

// Alone lists the columns, not ignored, that only this side has.
func (b *Binding) Alone(side value.Side) []*Column {
	return filter(b.Columns, func(c *Column) bool { return !c.Ignored && c.Fields[side] != nil && !c.IsPaired() })
}

// Coverage says what a step about all columns compares, and what every step leaves out.
func (b *Binding) Coverage() findings.Coverage {
	coverage := findings.Coverage{
		Compared: Names(filter(b.Columns, func(c *Column) bool { return !c.Ignored && c.IsPaired() })),
		Ignored:  Names(filter(b.Columns, func(c *Column) bool { return c.Ignored })),
	}
	for _, side := range value.Sides {
		coverage.OnlyIn[side], coverage.Filtered[side] = Names(b.Alone(side)), len(b.Filters[side]) > 0
	}
	return coverage
}

// Rows selects a side's own and computed columns, under their names.
func (b *Binding) Rows(side value.Side) query.Select {
	rows := b.Tables[side].Select()
	for _, f := range b.fields[side] {
		rows.Items, rows.Names = append(rows.Items, f.whole), append(rows.Names, rows.Dialect.Name(f.Name))
	}
	return rows
}

func filter[T any](items []T, keep func(T) bool) (kept []T) {
	for _, item := range items {
		if keep(item) {
			kept = append(kept, item)
		}
	}
	return kept
}
