package partition

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/parity/parity/assertions/internal/bind"
	"github.com/parity/parity/assertions/internal/query"
	"github.com/parity/parity/internal/ledger"
	"github.com/parity/parity/internal/value"
	"github.com/parity/parity/warehouses"
)

// Evidence is what the engines' metadata says that each side stores. It is taken before any scan.
type Evidence struct {
	// parts is nil for a side that has no sound evidence.
	parts  [2][]part
	scheme Scheme
	// whole digests all the parts, and unbounded those that may hold any partition's rows.
	whole, unbounded string
}

// part is a stored part, with its bounds read as values.
type part struct {
	warehouses.Version
	least, greatest value.Value
}

// TakeEvidence asks each side that has rows for the versions of its parts.
func TakeEvidence(ctx context.Context, b *bind.Binding, scheme Scheme) (e Evidence, err error) {
	e.scheme = scheme
	e.parts, err = query.OnBoth(ctx, func(ctx context.Context, side value.Side) ([]part, error) {
		list := b.Scenario.Sides[side].Relation.Versions
		if !slices.Contains(b.Given(), side) {
			return []part{}, nil
		}
		if list == nil || !b.IsRepeatable(side) {
			return nil, nil
		}
		field := scheme.boundedField(b, side)
		versions, err := list(ctx, field.Name)
		if versions == nil {
			return nil, err
		}
		return partsOf(versions, field), err
	})
	e.whole = e.digest(func(part) bool { return true })
	e.unbounded = e.digest(func(p part) bool { return !p.Bounded })
	return e, err
}

// boundedField gives a side's column if its stored values are those that rows are partitioned by, and else none.
func (s Scheme) boundedField(b *bind.Binding, side value.Side) warehouses.Column {
	if s.Stored == nil || s.Stored.Form.Rules.Normalising() {
		return warehouses.Column{}
	}
	given, table, f := b.Scenario.Sides[side], b.Tables[side], s.Stored.Fields[side]
	isStored := slices.ContainsFunc(given.Relation.Columns, func(c warehouses.Column) bool { return c.Name == f.Name })
	if !isStored || table.Operand(s.Stored).SQL != table.Dialect.Name(f.Name) || !table.IsPlain(s.Stored) || len(given.NullMarkers) > 0 {
		return warehouses.Column{}
	}
	return f.Column
}

func partsOf(versions []warehouses.Version, of warehouses.Column) []part {
	parts := make([]part, len(versions))
	for i, v := range versions {
		p := part{Version: v, least: value.Decode(v.Least, of.Type), greatest: value.Decode(v.Greatest, of.Type)}
		readable := p.least.Class != value.Unreadable && p.greatest.Class != value.Unreadable
		p.Bounded = p.Bounded && of.Name != "" && (readable || p.OnlyNulls)
		parts[i] = p
	}
	slices.SortFunc(parts, func(a, b part) int { return strings.Compare(a.Mark, b.Mark) })
	return parts
}

// IsSound reports whether both sides have evidence.
func (e Evidence) IsSound() bool { return e.parts[value.Source] != nil && e.parts[value.Target] != nil }

// OfWhole digests the evidence for all of both sides.
func (e Evidence) OfWhole() string { return e.whole }

// of digests the evidence for the parts that may hold a partition's rows.
func (e Evidence) of(name string) string {
	if e.scheme.Column == nil {
		return e.whole
	}
	first := e.scheme.valueOf(name)
	last := first
	if times, ok := e.scheme.spanOf(name); ok {
		first, last = value.OfTime(times.from), value.OfTime(times.to)
	} else if e.scheme.Period != 0 && name != Null {
		return e.whole
	}
	isOpen := value.Compare(first, last) < 0
	return ledger.Digest(e.unbounded, e.digest(func(p part) bool {
		if name == Null || !p.Bounded || p.OnlyNulls {
			return name == Null && p.Bounded && (p.Nulls || p.OnlyNulls)
		}
		toLast := value.Compare(p.least, last)
		return value.Compare(p.greatest, first) >= 0 && (toLast < 0 || toLast == 0 && !isOpen)
	}))
}

func (e Evidence) digest(includes func(part) bool) string {
	var marks []string
	for _, parts := range e.parts {
		marks = append(marks, fmt.Sprint("side with evidence: ", parts != nil))
		for _, p := range parts {
			if includes(p) {
				marks = append(marks, p.Mark)
			}
		}
	}
	return ledger.Digest(marks...)
}
