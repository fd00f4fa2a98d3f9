package estate

import (
	"context"
	"fmt"
	"slices"

	"github.com/parity/parity/internal/suggest"
	"github.com/parity/parity/warehouses"
)

// Claim is a scenario that compares the rows of one of the source's tables.
type Claim struct {
	Source warehouses.Name
	// Rules find the target's table, unless Target names it or it is Elsewhere: in another warehouse, a file or a query.
	Rules     Rules
	Target    warehouses.Name
	Elsewhere bool
}

// Survey accounts for every table in scope.
type Survey struct {
	Entries []*Entry
	// OnlyInTarget lists the other tables of the schemas that the source's pair with.
	OnlyInTarget []Name
	// Views counts those that are left out because nothing asks for them.
	Views int
	// Lines are those of the steps that applied.
	Lines []int
}

// Entry is one table of the source.
type Entry struct {
	Table  *warehouses.Table
	Target Counterpart
	// Absent says that the target lacks it.
	Absent  bool
	LeftOut *Exclusion
	// Claims are the indexes of the claims on it.
	Claims []int

	// byName says that a step gives its target's very name, which it may then share with others.
	byName bool
}

// Name gives the table's name.
func (e *Entry) Name() Name { return NameOf(e.Table) }

// Where lists the entries for which something holds.
func (s *Survey) Where(holds func(*Entry) bool) []*Entry {
	return slices.DeleteFunc(slices.Clone(s.Entries), func(e *Entry) bool { return !holds(e) })
}

func (s *Survey) applied(lines ...int) {
	for _, line := range lines {
		if !slices.Contains(s.Lines, line) {
			s.Lines = append(s.Lines, line)
		}
	}
}

// Survey pairs the source's tables with the target's, and with the scenarios that compare them.
func (p Pair) Survey(ctx context.Context, rules Rules, claims []Claim) (*Survey, error) {
	s := &Survey{}
	sources, targets, err := p.scope(rules)
	if err != nil {
		return nil, err
	}
	tables, err := p.Source.Tables(ctx, sources)
	if err != nil {
		return nil, fmt.Errorf("listing the source's tables: %w", err)
	}
	others, err := p.Target.Tables(ctx, targets)
	if err != nil {
		return nil, fmt.Errorf("listing the target's tables: %w", err)
	}
	for _, table := range tables {
		entry := &Entry{Table: table}
		if err := p.pair(ctx, entry, Claim{Rules: rules}); err != nil {
			return nil, err
		}
		s.Entries = append(s.Entries, entry)
		s.applied(entry.Target.Lines...)
	}
	if err := p.addClaims(ctx, s, claims); err != nil {
		return nil, err
	}
	s.settle(rules, others, p.SameDatabase)
	return s, nil
}

// scope lists the source's schemas that count, and the target's that they pair with.
func (p Pair) scope(rules Rules) (sources, targets []string, err error) {
	sources = p.Source.InScope()
	if rules.Scope != nil {
		sources = nil
		for _, pattern := range rules.Scope.Patterns {
			fitting := p.Source.schemasWhere(func(s warehouses.Schema) bool { return pattern.Schema.Matches(s.Name) })
			if len(fitting) == 0 {
				name := pattern.Schema.String()
				return nil, nil, fmt.Errorf("the source has no schema %q%s", name, suggest.Hint(name, p.Source.All()))
			}
			sources = append(sources, fitting...)
		}
	}
	var copies []string
	for _, schema := range sources {
		matches, err := p.targetSchemas(rules, schema)
		if err != nil {
			return nil, nil, err
		}
		for _, match := range matches {
			if match.Found {
				targets = append(targets, match.Name)
			}
			if match.Found && match.Name != schema && p.SameDatabase {
				copies = append(copies, match.Name)
			}
		}
	}
	// Where one database holds both sides, the target's schemas are no part of the source.
	return slices.DeleteFunc(sources, func(schema string) bool { return slices.Contains(copies, schema) }), targets, nil
}

// pair finds an entry's target as a claim has it.
func (p Pair) pair(ctx context.Context, entry *Entry, claim Claim) (err error) {
	switch {
	case claim.Elsewhere:
		entry.Target, entry.byName = Counterpart{}, true
	case claim.Target != nil:
		entry.Target, entry.byName = Counterpart{Name: Pair{Source: p.Target}.SourceName(claim.Target)}, true
		entry.Target.Table, err = p.Target.Lookup(ctx, claim.Target)
	default:
		rename := claim.Rules.Tables.Candidates(entry.Table.Schema, entry.Table.Name)[0].Rename
		entry.byName = rename != nil && rename.To.Stars() == 0
		entry.Target, err = p.Counterpart(ctx, claim.Rules, entry.Name())
	}
	entry.Absent = entry.Target.Table == nil && !claim.Elsewhere
	return err
}

// addClaims lets each table's scenarios say where its target is. The first that finds one decides.
func (p Pair) addClaims(ctx context.Context, s *Survey, claims []Claim) error {
	entries := map[*warehouses.Table]*Entry{}
	for _, entry := range s.Entries {
		entries[entry.Table] = entry
	}
	for i, claim := range claims {
		table, err := p.Source.Lookup(ctx, claim.Source)
		if err != nil {
			return err
		}
		entry := entries[table]
		if entry == nil {
			continue
		}
		if len(entry.Claims) == 0 || entry.Absent {
			if err := p.pair(ctx, entry, claim); err != nil {
				return err
			}
		}
		entry.Claims = append(entry.Claims, i)
	}
	return nil
}

// settle drops what does not count, and gives each of the target's tables to one of the source's.
func (s *Survey) settle(rules Rules, targetTables []*warehouses.Table, sameDatabase bool) {
	if rules.Scope != nil {
		s.applied(rules.Scope.Line)
	}
	accounted := map[Name]bool{}
	for _, entry := range s.Entries {
		if entry.Target.Table != nil && (!sameDatabase || NameOf(entry.Target.Table) != entry.Name()) {
			accounted[NameOf(entry.Target.Table)] = true
		}
	}
	s.Entries = s.Where(func(e *Entry) bool { return !sameDatabase || !accounted[e.Name()] })
	for _, entry := range s.Entries {
		s.exclude(rules, entry)
		if sameDatabase {
			accounted[entry.Name()] = true
		}
	}
	for _, table := range targetTables {
		if !accounted[NameOf(table)] && (!table.View || rules.Views) {
			s.OnlyInTarget = append(s.OnlyInTarget, NameOf(table))
		}
	}
	tables := s.Where(func(e *Entry) bool { return !e.Table.View })
	if views := len(s.Entries) - len(tables); !rules.Views {
		s.Entries, s.Views = tables, views
	} else if views > 0 {
		s.applied(rules.ViewsLine)
	}
	s.unshare(sameDatabase)
}

func (s *Survey) exclude(rules Rules, entry *Entry) {
	for i, exclusion := range rules.LeftOut {
		if exclusion.Fits(entry.Name()) {
			s.applied(exclusion.Line)
			entry.LeftOut = &rules.LeftOut[i]
		}
	}
	if entry.LeftOut != nil && entry.LeftOut.Expired {
		entry.LeftOut = nil
	}
}

// unshare keeps one table of the target from standing for two of the source's, or for itself, by a pattern.
func (s *Survey) unshare(sameDatabase bool) {
	owners := map[*warehouses.Table]*Entry{}
	for _, entry := range s.Entries {
		target := entry.Target.Table
		if target != nil && sameDatabase && NameOf(target) == entry.Name() {
			entry.Absent = true
		}
		if target == nil || entry.Absent || entry.byName || entry.LeftOut != nil {
			continue
		}
		switch owner := owners[target]; {
		case owner == nil:
			owners[target] = entry
		case entry.Table.Name == target.Name && owner.Table.Name != target.Name:
			owners[target], owner.Absent = entry, true
		default:
			entry.Absent = true
		}
	}
}
