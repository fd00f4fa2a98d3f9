package estate

import (
	"context"
	"fmt"
	"slices"

	"github.com/parity/parity/internal/naming"
	"github.com/parity/parity/warehouses"
)

// Counterpart is the target's table for one of the source's.
type Counterpart struct {
	// Table is nil if the target lacks it. Name is then what it would be called.
	Table *warehouses.Table
	Name  Name
	// Lines are those of the steps that led to the name.
	Lines []int
}

// Pair is two warehouses' catalogs.
type Pair struct {
	// Source may be nil for [Pair.Counterpart], where the source is no warehouse.
	Source, Target *Catalog
	// SameDatabase says that the two list the same tables.
	SameDatabase bool
}

// targetSchemas lists where the target may keep a schema's tables. If none exists, it gives where they are expected.
func (p Pair) targetSchemas(rules Rules, schema string) ([]naming.Match, error) {
	candidates := rules.Schemas.Candidates("", schema)
	isDefault := schema == "" || p.Source != nil && slices.Contains(p.Source.Defaults(), schema)
	if isDefault && candidates[0].Rename == nil {
		var defaults []naming.Candidate
		for _, name := range p.Target.Defaults() {
			defaults = append(defaults, naming.Candidate{Name: name})
		}
		if len(p.Target.Named()) > 0 && defaults != nil {
			candidates = nil
		}
		candidates = append(defaults, candidates...)
	}
	var found, absent []naming.Match
	for _, candidate := range candidates {
		match, err := rules.Schemas.Find([]naming.Candidate{candidate}, p.Target.listing.index)
		switch {
		case err != nil:
			return nil, fmt.Errorf("the schema %w", err)
		case match.Found:
			found = append(found, match)
		default:
			absent = append(absent, match)
		}
	}
	if found == nil {
		return absent[:1], nil
	}
	return found, nil
}

// Counterpart finds what the target calls a table of the source.
func (p Pair) Counterpart(ctx context.Context, rules Rules, name Name) (Counterpart, error) {
	schemas, err := p.targetSchemas(rules, name.Schema)
	if err != nil {
		return Counterpart{}, err
	}
	candidates := rules.Tables.Candidates(name.Schema, name.Table)
	var expected []Counterpart
	for _, schema := range schemas {
		content := &schemaContent{}
		if schema.Found {
			contents, err := p.Target.read(ctx, schema.Name)
			if err != nil {
				return Counterpart{}, err
			}
			content = contents[0]
		}
		match, err := rules.Tables.Find(candidates, content.index)
		if err != nil {
			return Counterpart{}, fmt.Errorf("the table %w", err)
		}
		counterpart := Counterpart{Name: Name{schema.Name, match.Name}, Lines: slices.Concat(schema.Lines, match.Lines)}
		if match.Found {
			counterpart.Table = content.tables[match.Name]
			return counterpart, nil
		}
		expected = append(expected, counterpart)
	}
	return expected[0], nil
}

// SourceName completes a feature's name for a table with the source's default schema, if it is bare.
func (p Pair) SourceName(name warehouses.Name) Name {
	full := Name{Table: name[len(name)-1].Text}
	switch {
	case len(name) > 1 && p.Source != nil:
		full.Schema, _ = p.Source.listing.index.Exactly(name[len(name)-2].Text)
	case len(name) > 1:
		full.Schema = name[len(name)-2].Text
	case p.Source != nil && len(p.Source.Defaults()) > 0:
		full.Schema = p.Source.Defaults()[0]
	}
	return full
}
