package bind

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/parity/parity/assertions/internal/spec"
	"github.com/parity/parity/internal/findings"
	"github.com/parity/parity/internal/naming"
	"github.com/parity/parity/internal/value"
	"github.com/parity/parity/warehouses"
)

// fitting is [Binding.declared], but a convention passes over the names that the sides lack.
func (b *Binding) fitting(list spec.Columns) ([]*Column, error) {
	if list.IsConvention() {
		return b.present(list.List)
	}
	return b.declared(list.List)
}

// present finds those columns of a list that are there.
func (b *Binding) present(list string) (columns []*Column, err error) {
	if at, _ := warehouses.Resolve(list, Names(b.Columns)); at >= 0 {
		return b.declared(list)
	}
	for _, name := range naming.SplitList(list) {
		found, err := b.declared(name)
		if err != nil && !errors.Is(err, ErrNoColumn) {
			return nil, err
		}
		columns = append(columns, filter(found, func(c *Column) bool { return !slices.Contains(columns, c) })...)
	}
	return columns, nil
}

// has reports whether every side that is given has all the columns of a list.
func (b *Binding) has(list string) bool {
	_, err := b.Find(list, b.Given()...)
	return !errors.Is(err, ErrNoColumn)
}

// spokenOf finds the compared columns that the scenario's own steps name, which no convention may then ignore.
func (b *Binding) spokenOf() (columns []*Column) {
	s := b.Scenario
	lists := []spec.Columns{s.Key}
	for _, rule := range s.Rules {
		lists = append(lists, rule.Columns)
	}
	for _, ignore := range s.Ignored {
		lists = append(lists, ignore.Columns)
	}
	for _, mapping := range s.Mappings {
		lists = append(lists, spec.Columns{Line: mapping.Line, List: mapping.Names[value.Source]})
	}
	for _, reading := range slices.Concat(s.Sides[value.Source].ReadAs, s.Sides[value.Target].ReadAs) {
		lists = append(lists, spec.Columns{Line: reading.Line, List: reading.Column})
	}
	for _, list := range lists {
		if !list.IsConvention() && list.List != "" {
			found, _ := b.present(list.List) // its own step reports a fault
			columns = append(columns, filter(found, (*Column).IsPaired)...)
		}
	}
	return columns
}

func (b *Binding) bindNullMarkers(context.Context) error {
	var unfit []spec.NullMarker
	for _, side := range b.Given() {
		for _, marker := range b.Scenario.Sides[side].NullMarkers {
			term := findings.Term{Kind: findings.NullMarker, Line: int(marker.Line), Side: side, Text: marker.Text}
			if marker.List != "" {
				term.Columns = filter(fieldNames(b.fields[side]), func(name string) bool { return b.Scenario.Fits(marker.List, name) })
			}
			if marker.List == "" || term.Columns != nil {
				b.record(term)
			} else if !marker.IsConvention() {
				unfit = append(unfit, marker)
			}
		}
	}
	for _, marker := range unfit {
		if _, err := b.list(marker.List); err != nil {
			return marker.Blame(err)
		}
	}
	return nil
}

// fitMasks drops the conventions' masks that fit no column, and notes every name that a side has
// for a masked one. It goes first, since what later steps say of the user's SQL depends on it.
func (b *Binding) fitMasks(context.Context) error {
	var columns []warehouses.Column
	for _, side := range b.Scenario.Sides {
		own, err := ownColumns(side)
		if err != nil {
			return err
		}
		columns = append(columns, own...)
		for _, computed := range side.Computed {
			columns = append(columns, warehouses.Column{Name: computed.Column})
		}
	}
	s := &b.Scenario
	s.Masked = filter(s.Masked, func(masked spec.Columns) bool {
		names := s.HoldersOf(masked, columns)
		s.MaskedAliases = append(s.MaskedAliases, names...)
		reachesInto := strings.Contains(masked.List, ".")
		return names != nil || reachesInto || !masked.IsConvention()
	})
	return nil
}

// maskedBy finds the columns that a mask fits, under either side's name.
func (b *Binding) maskedBy(masked spec.Columns) ([]*Column, error) {
	columns, err := b.fitting(masked)
	if err != nil || !masked.IsConvention() {
		return columns, err
	}
	for _, c := range b.Columns {
		var own []warehouses.Column
		for _, f := range filter(c.Fields[:], func(f *Field) bool { return f != nil }) {
			own = append(own, f.Column)
		}
		if b.Scenario.HoldersOf(masked, own) != nil && !slices.Contains(columns, c) {
			columns = append(columns, c)
		}
	}
	return columns, nil
}

// fitMappings keeps the conventions' mappings whose columns are there, and are mapped by no later step.
func (b *Binding) fitMappings() {
	all := b.Scenario.Mappings
	b.Scenario.Mappings = nil
	for i, mapping := range all {
		_, sourceErr := b.Field(value.Source, mapping.Names[value.Source])
		_, targetErr := b.Field(value.Target, mapping.Names[value.Target])
		overridden := slices.ContainsFunc(all[i+1:], func(later spec.Mapping) bool {
			return strings.EqualFold(later.Names[value.Source], mapping.Names[value.Source]) || strings.EqualFold(later.Names[value.Target], mapping.Names[value.Target])
		})
		switch fits := sourceErr == nil && targetErr == nil; {
		case !mapping.IsConvention(), fits && !overridden:
			b.Scenario.Mappings = append(b.Scenario.Mappings, mapping)
		case fits:
			b.Applied = append(b.Applied, int(mapping.Line))
		}
	}
}

// pairRenamed pairs the free fields for which a step gives the target's name.
func (b *Binding) pairRenamed(taken map[*Field]bool) error {
	rules := b.Scenario.ColumnNames
	if len(rules.Renames) == 0 {
		return nil
	}
	targets := naming.IndexOf(fieldNames(b.fields[value.Target]))
	for _, f := range b.fields[value.Source] {
		candidates := rules.Candidates("", f.Name)
		if candidates[0].Rename == nil {
			continue
		}
		match, err := rules.Find(candidates, targets)
		if err != nil {
			return spec.Line(candidates[0].Rename.Line).Blame(err)
		}
		if !match.Found {
			continue
		}
		b.Applied = append(b.Applied, match.Lines...)
		target := b.fields[value.Target][slices.Index(fieldNames(b.fields[value.Target]), match.Name)]
		if taken[f] || taken[target] {
			continue
		}
		b.Columns = append(b.Columns, &Column{Fields: [2]*Field{f, target}, Mapped: true})
		taken[f], taken[target] = true, true
		if candidates[0].Rename.From.Stars() == 0 {
			b.record(findings.Term{Kind: findings.Mapped, Line: match.Lines[0], Columns: []string{f.Name, target.Name}})
		}
	}
	return nil
}

// pairIgnoringUnderscores pairs the fields that are still free, if the scenario allows it.
func (b *Binding) pairIgnoringUnderscores(taken map[*Field]bool) error {
	if !b.Scenario.ColumnNames.IgnoreUnderscores {
		return nil
	}
	before := len(b.Columns)
	err := b.pairByName(naming.Fold, taken)
	for _, c := range b.Columns[before:] {
		c.Mapped = true
		b.Applied = append(b.Applied, b.Scenario.ColumnNames.UnderscoresLine)
	}
	return err
}
