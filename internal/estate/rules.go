// Package estate accounts for all the tables of two warehouses: which are in
// scope, which of the target's each one pairs with, and which no scenario checks.
package estate

import (
	"fmt"
	"slices"
	"time"

	"github.com/parity/parity/internal/naming"
	"github.com/parity/parity/warehouses"
)

// Name is a table's name. Schema is empty on an engine that has none.
type Name struct{ Schema, Table string }

// String writes the name as a feature does.
func (n Name) String() string {
	if n.Schema == "" {
		return naming.Quote(n.Table)
	}
	return naming.Quote(n.Schema) + "." + naming.Quote(n.Table)
}

// Parts gives the name for an engine to look up, spelt exactly.
func (n Name) Parts() warehouses.Name {
	parts := warehouses.Name{{Text: n.Schema, Quoted: true}, {Text: n.Table, Quoted: true}}
	if n.Schema == "" {
		return parts[1:]
	}
	return parts
}

// Rules is what a scenario and its conventions say about tables.
type Rules struct {
	Schemas, Tables naming.Rules
	// Scope, if set, names the source's schemas that count.
	Scope *Selection
	// Views is set by the step at ViewsLine.
	Views      bool
	ViewsLine  int
	LeftOut    []Exclusion
	MayBeEmpty []Selection
}

// Renames reports whether a table may have another name in the target.
func (r Rules) Renames() bool { return !r.Schemas.IsZero() || !r.Tables.IsZero() }

// Selection is the tables that one step names. A pattern with no schema fits every schema.
type Selection struct {
	Line     int
	Text     string
	Patterns []Pattern
}

// Pattern fits the names of tables.
type Pattern struct{ Schema, Table naming.Pattern }

// ParsePattern reads TABLE or SCHEMA.TABLE, in which * stands for any text.
func ParsePattern(text string) (Pattern, error) {
	name, err := warehouses.ParseName(text)
	switch {
	case err != nil:
		return Pattern{}, err
	case len(name) == 1:
		return Pattern{Table: naming.PatternOf(name[0])}, nil
	case len(name) == 2:
		return Pattern{Schema: naming.PatternOf(name[0]), Table: naming.PatternOf(name[1])}, nil
	}
	return Pattern{}, fmt.Errorf("%q has more parts than SCHEMA.TABLE", text)
}

// Fits reports whether a table is among those named.
func (s Selection) Fits(name Name) bool {
	return slices.ContainsFunc(s.Patterns, func(p Pattern) bool { return p.Schema.Matches(name.Schema) && p.Table.Matches(name.Table) })
}

// Exclusion leaves tables out, for a reason.
type Exclusion struct {
	Selection
	Reason string
	// Until is the last day, or zero. Expired says that it is over.
	Until   time.Time
	Expired bool
}
