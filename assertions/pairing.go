package assertions

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/parity/parity/internal/value"
	"github.com/parity/parity/warehouses"
)

// bindFields lists a side's own columns, with the computed ones.
func (c *Comparison) bindFields(ctx context.Context, side value.Side) error {
	given, v := c.scenario.Sides[side], c.views[side]
	columns := given.Relation.Columns
	if v.snapshot != nil {
		var err error
		if columns, err = snapshotColumns(v.snapshot); err != nil {
			return err
		}
	}
	if len(columns) > warehouses.ColumnLimit {
		return fmt.Errorf("the %s has %d columns; the limit is %d", side, len(columns), warehouses.ColumnLimit)
	}
	seen := map[string]bool{}
	for i, column := range columns {
		if seen[column.Name] {
			return fmt.Errorf("the %s has two columns named %q", side, column.Name)
		}
		seen[column.Name] = true
		c.fields[side] = append(c.fields[side], &field{Column: column, sql: v.sql.Name(column.Name), whole: column.Type, position: i})
	}
	for _, computed := range given.Computed {
		if err := c.compute(ctx, side, computed); err != nil {
			return computed.Blame(err)
		}
	}
	return nil
}

func (c *Comparison) compute(ctx context.Context, side value.Side, computed Computed) error {
	e, err := c.views[side].userExpr(ctx, computed.Text)
	if err != nil {
		return err
	}
	made := &field{Column: warehouses.Column{Name: computed.Column, Type: e.Type}, sql: e.SQL, whole: e.Type, position: len(c.fields[side])}
	if at, path, _ := lookUp(computed.Column, fieldNames(c.fields[side])); at >= 0 && path == nil {
		made.Name, made.position = c.fields[side][at].Name, at
		c.fields[side][at] = made
	} else {
		c.fields[side] = append(c.fields[side], made)
	}
	c.state("the %s column %s is computed as %s", side, made.Name, computed.Text)
	return nil
}

// pair matches the sides' columns: as mapped, then by name.
func (c *Comparison) pair() error {
	taken := map[*field]bool{}
	for _, mapping := range c.scenario.Mappings {
		mapped := &column{mapped: true}
		for _, side := range value.Sides {
			f, err := c.field(side, mapping.Names[side])
			if err == nil && side == value.Source && taken[f] {
				err = fmt.Errorf("the source column %q is mapped twice", f.Name)
			}
			if err != nil {
				return mapping.Blame(err)
			}
			mapped.fields[side], taken[f] = f, true
		}
		c.columns = append(c.columns, mapped)
		c.state("%s is mapped to %s", mapped.fields[value.Source].Name, mapped.fields[value.Target].Name)
	}
	var free [2][]*field
	for _, side := range value.Sides {
		free[side] = slices.DeleteFunc(slices.Clone(c.fields[side]), func(f *field) bool { return taken[f] })
	}
	// Exact spellings pair first, so that "ID" does not take the column that "id" is.
	for _, exact := range []bool{true, false} {
		for _, source := range slices.Clone(free[value.Source]) {
			at, err := warehouses.Resolve(source.Name, fieldNames(free[value.Target]))
			if err != nil && !exact {
				return fmt.Errorf("the source column %w in a mapping", err)
			}
			if at < 0 || exact && free[value.Target][at].Name != source.Name {
				continue
			}
			if _, err := warehouses.Resolve(free[value.Target][at].Name, fieldNames(free[value.Source])); err != nil {
				return fmt.Errorf("the target column %w in a mapping", err)
			}
			c.columns = append(c.columns, &column{fields: [2]*field{source, free[value.Target][at]}})
			free[value.Source] = slices.DeleteFunc(free[value.Source], func(f *field) bool { return f == source })
			free[value.Target] = slices.Delete(free[value.Target], at, at+1)
		}
	}
	for _, side := range value.Sides {
		for _, f := range free[side] {
			c.addUnpaired(side, f, f, nil)
		}
	}
	c.nameColumns()
	return nil
}

// addUnpaired lists a field with no counterpart. Of a struct with mapped parts, it lists the other parts.
func (c *Comparison) addUnpaired(side value.Side, whole, f *field, path []string) {
	mappedPart := func(test func(name string) bool) bool {
		return slices.ContainsFunc(c.columns, func(column *column) bool {
			return column.mapped && column.fields[side].within == whole && test(strings.ToLower(column.fields[side].Name))
		})
	}
	own := strings.ToLower(f.Name)
	hasMappedParts := mappedPart(func(name string) bool { return strings.HasPrefix(name, own+".") })
	switch {
	case mappedPart(func(name string) bool { return name == own }), hasMappedParts && side == value.Target && f.Type.Kind != warehouses.Struct:
	case hasMappedParts && f.Type.Kind == warehouses.Struct:
		for _, inner := range f.Type.Fields {
			innerPath := append(slices.Clone(path), inner.Name)
			if part, err := c.part(side, whole, innerPath); err == nil {
				c.addUnpaired(side, whole, part, innerPath)
			}
		}
	default:
		unpaired := &column{}
		unpaired.fields[side] = f
		c.columns = append(c.columns, unpaired)
	}
}

// nameColumns puts the columns in the source's order, then the target's.
func (c *Comparison) nameColumns() {
	order := map[*column]int{}
	for _, column := range c.columns {
		if source := column.fields[value.Source]; source != nil {
			column.name, order[column] = source.Name, source.position
		} else {
			column.name, order[column] = column.fields[value.Target].Name, warehouses.ColumnLimit*2+column.fields[value.Target].position
		}
	}
	slices.SortStableFunc(c.columns, func(a, b *column) int { return order[a] - order[b] })
}
