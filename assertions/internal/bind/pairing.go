package bind

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/parity/parity/assertions/internal/query"
	"github.com/parity/parity/assertions/internal/spec"
	"github.com/parity/parity/internal/findings"
	"github.com/parity/parity/internal/profile"
	"github.com/parity/parity/internal/value"
	"github.com/parity/parity/warehouses"
)

// bindFields lists each side's own columns, with the computed ones.
func (b *Binding) bindFields(ctx context.Context) error {
	for side, table := range b.Tables {
		columns, err := ownColumns(b.Scenario.Sides[side])
		if err != nil {
			return err
		}
		if len(columns) > warehouses.ColumnLimit {
			return fmt.Errorf("the %s has %d columns; the limit is %d", table.Side, len(columns), warehouses.ColumnLimit)
		}
		seen := map[string]bool{}
		for i, column := range columns {
			if seen[column.Name] {
				return fmt.Errorf("the %s has two columns named %q", table.Side, column.Name)
			}
			seen[column.Name] = true
			b.fields[side] = append(b.fields[side], newField(column, table.Dialect.Name(column.Name), i))
		}
		for _, computed := range b.Scenario.Sides[side].Computed {
			if err := b.compute(ctx, table, computed); err != nil {
				return computed.Blame(err)
			}
		}
	}
	return nil
}

func newField(column warehouses.Column, sql string, position int) *Field {
	return &Field{Column: column, Position: position, whole: query.Expr{SQL: sql, Type: column.Type}, holds: column.Type}
}

func ownColumns(side spec.Side) ([]warehouses.Column, error) {
	if side.Snapshot != nil {
		return snapshotColumns(side.Snapshot)
	}
	return side.Relation.Columns, nil
}

func snapshotColumns(p *profile.Profile) (columns []warehouses.Column, err error) {
	for _, name := range slices.Sorted(maps.Keys(p.Columns)) {
		t, err := warehouses.ParseType(p.Columns[name].Kind, nil)
		if err != nil {
			return nil, fmt.Errorf("the snapshot's column %q: %w", name, err)
		}
		columns = append(columns, warehouses.Column{Name: name, Type: t})
	}
	return columns, nil
}

func (b *Binding) compute(ctx context.Context, table *Table, computed spec.Computed) error {
	enclosed, column, err := table.describe(ctx, computed.Text, "$1")
	if err != nil {
		return err
	}
	fields := b.fields[table.Side]
	made := newField(warehouses.Column{Name: computed.Column, Type: column.Type, Fault: column.Fault}, enclosed, len(fields))
	if at, path, _ := lookUp(computed.Column, fieldNames(fields)); at >= 0 && path == nil {
		made.Name, made.Position = fields[at].Name, at
		fields[at] = made
	} else {
		b.fields[table.Side] = append(fields, made)
	}
	b.record(findings.Term{Kind: findings.Computed, Line: int(computed.Line), Side: table.Side, Columns: []string{made.Name},
		Text: b.Scenario.Redact(computed.Text)})
	return nil
}

// pairColumns matches the sides' columns: as mapped, then by name.
func (b *Binding) pairColumns(context.Context) error {
	taken := map[*Field]bool{}
	b.fitMappings()
	for _, mapping := range b.Scenario.Mappings {
		if err := b.pairMapped(mapping, taken); err != nil {
			return mapping.Blame(err)
		}
	}
	if err := b.pairRenamed(taken); err != nil {
		return err
	}
	// Exact spellings pair first, so that "ID" does not take the column that "id" is.
	exactly := func(name string) string { return name }
	loosely := func(name string) string { return value.FoldCase(strings.TrimSpace(name)) }
	for _, spelling := range []func(string) string{exactly, loosely} {
		if err := b.pairByName(spelling, taken); err != nil {
			return err
		}
	}
	if err := b.pairIgnoringUnderscores(taken); err != nil {
		return err
	}
	for side, fields := range b.fields {
		for _, f := range fields {
			if !taken[f] {
				b.addUnpaired(value.Side(side), f, f, nil)
			}
		}
	}
	b.orderColumns()
	return nil
}

func (b *Binding) pairMapped(mapping spec.Mapping, taken map[*Field]bool) error {
	mapped := &Column{Mapped: true}
	for _, side := range value.Sides {
		f, err := b.Field(side, mapping.Names[side])
		if err != nil {
			return err
		}
		if side == value.Source && taken[f] {
			return fmt.Errorf("the source column %q is mapped twice", f.Name)
		}
		mapped.Fields[side], taken[f] = f, true
	}
	b.Columns = append(b.Columns, mapped)
	b.record(findings.Term{Kind: findings.Mapped, Line: int(mapping.Line), Columns: fieldNames(mapped.Fields[:])})
	return nil
}

// pairByName pairs the free fields whose names are spelt alike.
func (b *Binding) pairByName(spelling func(string) string, taken map[*Field]bool) error {
	free := [2]map[string][]*Field{{}, {}}
	for side, fields := range b.fields {
		for _, f := range filter(fields, func(f *Field) bool { return !taken[f] }) {
			free[side][spelling(f.Name)] = append(free[side][spelling(f.Name)], f)
		}
	}
	for _, f := range b.fields[value.Source] {
		sources, targets := free[value.Source][spelling(f.Name)], free[value.Target][spelling(f.Name)]
		const ambiguous = "the %s column %q could mean %q or %q; spell it exactly in a mapping"
		switch {
		case taken[f] || len(targets) == 0:
		case len(targets) > 1:
			return fmt.Errorf(ambiguous, value.Source, f.Name, targets[0].Name, targets[1].Name)
		case len(sources) > 1:
			return fmt.Errorf(ambiguous, value.Target, targets[0].Name, sources[0].Name, sources[1].Name)
		default:
			b.Columns = append(b.Columns, &Column{Fields: [2]*Field{f, targets[0]}})
			taken[f], taken[targets[0]] = true, true
		}
	}
	return nil
}

// addUnpaired lists a field with no counterpart. Of a struct with mapped parts, it lists the other parts.
func (b *Binding) addUnpaired(side value.Side, whole, f *Field, path []string) {
	isMapped, hasMappedParts := false, false
	for _, c := range b.Columns[:len(b.Scenario.Mappings)] {
		if mapped := c.Fields[side]; mapped.within == whole {
			isMapped = isMapped || strings.EqualFold(mapped.Name, f.Name)
			hasMappedParts = hasMappedParts || strings.HasPrefix(strings.ToLower(mapped.Name), strings.ToLower(f.Name)+".")
		}
	}
	switch {
	case isMapped, hasMappedParts && side == value.Target && f.Type.Kind != warehouses.Struct:
	case hasMappedParts && f.Type.Kind == warehouses.Struct:
		for _, inner := range f.Type.Fields {
			innerPath := append(slices.Clone(path), inner.Name)
			if part, err := b.partOfField(side, whole, innerPath); err == nil {
				b.addUnpaired(side, whole, part, innerPath)
			}
		}
	default:
		unpaired := &Column{}
		unpaired.Fields[side] = f
		b.Columns = append(b.Columns, unpaired)
	}
}

// orderColumns names the columns, and puts them in the source's order, then the target's.
func (b *Binding) orderColumns() {
	order := map[*Column]int{}
	for _, c := range b.Columns {
		if source := c.Fields[value.Source]; source != nil {
			c.Name, order[c] = source.Name, source.Position
		} else {
			c.Name, order[c] = c.Fields[value.Target].Name, len(b.fields[value.Source])+c.Fields[value.Target].Position
		}
	}
	slices.SortStableFunc(b.Columns, func(x, y *Column) int { return order[x] - order[y] })
}
