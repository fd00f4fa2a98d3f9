package bind

import (
	"slices"

	"github.com/parity/parity/assertions/internal/query"
	"github.com/parity/parity/assertions/internal/spec"
	"github.com/parity/parity/internal/findings"
	"github.com/parity/parity/internal/value"
	"github.com/parity/parity/warehouses"
)

// IsComputed reports whether either side of a column is the user's SQL.
func (b *Binding) IsComputed(c *Column) bool {
	return slices.ContainsFunc(b.Terms, func(term findings.Term) bool {
		f := c.Fields[term.Side]
		if term.Kind != findings.Computed || f == nil {
			return false
		}
		return slices.Contains(term.Columns, f.Name) || f.within != nil && slices.Contains(term.Columns, f.within.Name)
	})
}

// IsWhole reports whether a column is all of one field on each side, and the only one that is compared with the target's.
func (b *Binding) IsWhole(c *Column) bool {
	isPart := slices.ContainsFunc(c.Fields[:], func(f *Field) bool { return f.within != nil })
	isShared := slices.ContainsFunc(b.Columns, func(other *Column) bool {
		return other != c.original() && other.Fields[value.Target] == c.Fields[value.Target]
	})
	return !isPart && !isShared && c.Apart == nil
}

// FiltersTellOfMasked reports whether a side's filters hold constants that a report must blot out.
func (b *Binding) FiltersTellOfMasked(side value.Side) bool {
	return slices.ContainsFunc(b.Tables[side].where, func(sql string) bool { return b.RedactStatement(sql) != sql })
}

// Conditions gives the SQL of the table's filters.
func (t *Table) Conditions() []string { return slices.Clone(t.where) }

// IsFilteredBy reports whether the table's filters may read a column.
func (t *Table) IsFilteredBy(name string) bool {
	return slices.ContainsFunc(t.where, func(sql string) bool { return spec.Reads(sql, name) })
}

// Unfiltered gives all the rows of a side's relation, or nil if only a filtered copy is at hand.
func (b *Binding) Unfiltered(side value.Side) *Table {
	all := *b.Tables[side]
	if all.Link != b.Scenario.Sides[side].Link {
		return nil
	}
	all.where = nil
	return &all
}

// Through gives the table as another session of its warehouse sees it, under the name given.
func (t *Table) Through(link *query.Link, from string) *Table {
	again := *t
	again.Link, again.from = link, from
	return &again
}

// Holds gives the type of the values that are fetched from a side.
func (c *Column) Holds(side value.Side) warehouses.Type { return c.operands[side].Holds }
