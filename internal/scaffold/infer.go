package scaffold

import (
	"maps"
	"slices"
	"strings"

	"github.com/parity/parity/internal/estate"
	"github.com/parity/parity/internal/naming"
	"github.com/parity/parity/internal/value"
	"github.com/parity/parity/warehouses"
)

// layout is the names in one warehouse.
type layout struct {
	tables map[string][]string // by schema
	// preferred is the default schema, and named says that the URL chose it.
	preferred string
	named     bool
}

func layoutOf(catalog *estate.Catalog, tables []*warehouses.Table) layout {
	l := layout{tables: map[string][]string{}, named: len(catalog.Named()) > 0}
	if defaults := catalog.Defaults(); len(defaults) > 0 {
		l.preferred = defaults[0]
	}
	for _, table := range tables {
		l.tables[table.Schema] = append(l.tables[table.Schema], table.Name)
	}
	return l
}

func (l layout) schemas() []string { return slices.Sorted(maps.Keys(l.tables)) }

// inference works out how the target names the source's schemas and tables.
type inference struct {
	source, target layout
	sameDatabase   bool

	paired  map[string]string // the target's schema for each of the source's
	claimed map[estate.Name]bool
	rules   estate.Rules
}

func inferRules(source, target layout, sameDatabase bool) estate.Rules {
	n := &inference{source: source, target: target, sameDatabase: sameDatabase, paired: map[string]string{}, claimed: map[estate.Name]bool{}}
	if target.named && (source.named || n.overlap(source.preferred, target.preferred) > 0) {
		n.pair(source.preferred, target.preferred)
	}
	general := n.pairByName()
	if !sameDatabase || source.named { // in one database, only a name tells which schema is the copy
		n.pairByContent()
	}
	n.nameSchemas(general)
	n.nameTables()
	return n.rules
}

// tableVotes compares a source schema's tables with some of a target schema's.
func (n *inference) tableVotes(source, target string, targets []string) votes {
	found := vote(n.source.tables[source], targets)
	if n.sameDatabase && source == target {
		maps.DeleteFunc(found, func(c change, _ [][2]string) bool { return c.from == c.to })
	}
	return found
}

func (n *inference) unclaimed(schema string) []string {
	return slices.DeleteFunc(slices.Clone(n.target.tables[schema]), func(table string) bool { return n.claimed[estate.Name{Schema: schema, Table: table}] })
}

// overlap counts the tables that two schemas would pair.
func (n *inference) overlap(source, target string) int {
	_, count := best(n.tableVotes(source, target, n.unclaimed(target)).counts())
	return count
}

func (n *inference) pair(source, target string) {
	n.paired[source] = target
	found := n.tableVotes(source, target, n.unclaimed(target))
	chosen, _ := best(found.counts())
	for _, pair := range found[chosen] {
		n.claimed[estate.Name{Schema: target, Table: pair[value.Target]}] = true
	}
}

func (n *inference) unpaired() []string {
	return slices.DeleteFunc(n.source.schemas(), func(schema string) bool {
		_, done := n.paired[schema]
		return done
	})
}

// pairByName pairs schemas by the change of name under which the most tables pair.
func (n *inference) pairByName() change {
	found := vote(n.unpaired(), n.target.schemas())
	weights := map[change]int{}
	for c, pairs := range found {
		if n.sameDatabase && c.from == c.to {
			continue
		}
		for _, pair := range pairs {
			weights[c] += n.overlap(pair[value.Source], pair[value.Target])
		}
	}
	chosen, weight := best(weights)
	if weight == 0 {
		return change{}
	}
	for _, pair := range found[chosen] {
		if n.overlap(pair[value.Source], pair[value.Target]) > 0 {
			n.pair(pair[value.Source], pair[value.Target])
		}
	}
	n.rules.Schemas.IgnoreUnderscores = chosen.needsUnderscores(found[chosen])
	return chosen
}

// pairByContent pairs each other schema with the one that has the most of its tables: half of them, unless it is the only one.
func (n *inference) pairByContent() {
	sources, targets := withFirst(n.unpaired(), n.source.preferred), withFirst(n.target.schemas(), n.target.preferred)
	for _, source := range sources {
		chosen, most := "", 0
		for _, target := range targets {
			if count := n.overlap(source, target); count > most {
				chosen, most = target, count
			}
		}
		if most > 0 && (2*most >= len(n.source.tables[source]) || len(n.source.tables) == 1) {
			n.pair(source, chosen)
		}
	}
}

func withFirst(names []string, first string) []string {
	if at := slices.Index(names, first); at > 0 {
		return slices.Concat(names[at:at+1], names[:at], names[at+1:])
	}
	return names
}

// nameSchemas writes the general change, and the pairs that neither it nor the default schemas explain.
func (n *inference) nameSchemas(general change) {
	rules := &n.rules.Schemas
	if general != (change{}) {
		rules.Renames = append(rules.Renames, general.rename())
	}
	for _, source := range slices.Sorted(maps.Keys(n.paired)) {
		target, expected := n.paired[source], rules.Candidates("", source)[0]
		explained := naming.Fold(expected.Name) == naming.Fold(target) && (rules.IgnoreUnderscores || strings.EqualFold(expected.Name, target))
		if source == n.source.preferred && expected.Rename == nil {
			explained = target == n.target.preferred || explained && !n.target.named
		}
		if !explained && target != "" {
			rules.Renames = append(rules.Renames, naming.Rename{From: naming.Around(source), To: naming.Around(target)})
		}
	}
}

// nameTables writes the change that suits the most tables, and another for each schema that differs.
func (n *inference) nameTables() {
	bySchema, total, tables := map[string]votes{}, map[change]int{}, 0
	for source, target := range n.paired {
		bySchema[source] = n.tableVotes(source, target, n.target.tables[target])
		for c, pairs := range bySchema[source] {
			total[c] += len(pairs)
		}
		tables += len(n.source.tables[source])
	}
	// One table that looks like another is no rule, unless there is but one.
	general, count := best(total)
	if count < min(2, tables) {
		general = change{}
	}
	var own []naming.Rename
	generalIsUsed := false
	for _, source := range slices.Sorted(maps.Keys(bySchema)) {
		found := bySchema[source]
		chosen, count := best(found.counts())
		namesSchema := source != "" && strings.Contains(naming.Fold(chosen.to.prefix), naming.Fold(source))
		if count > len(found[general]) && (count >= 2 || namesSchema || chosen == change{}) {
			rename := chosen.rename()
			rename.Within = naming.Around(source)
			own = append(own, rename)
		} else {
			chosen, generalIsUsed = general, true
		}
		n.rules.Tables.IgnoreUnderscores = n.rules.Tables.IgnoreUnderscores || chosen.needsUnderscores(found[chosen])
	}
	if generalIsUsed && general != (change{}) {
		n.rules.Tables.Renames = []naming.Rename{general.rename()}
	}
	n.rules.Tables.Renames = append(n.rules.Tables.Renames, own...)
}

// inferColumnNames works out how the target names columns, from each pair of tables' columns.
func inferColumnNames(tables [][2][]string) (rules naming.Rules) {
	all, columns := votes{}, 0
	for _, names := range tables {
		targets := naming.IndexOf(names[value.Target])
		for _, name := range names[value.Source] {
			if alike := targets[naming.Fold(name)]; len(alike) == 1 {
				all[change{}] = append(all[change{}], [2]string{name, alike[0]})
			}
		}
		columns += len(names[value.Source])
	}
	rules.IgnoreUnderscores = change{}.needsUnderscores(all[change{}])
	if 2*len(all[change{}]) >= columns {
		return rules
	}
	clear(all)
	for _, names := range tables {
		for c, pairs := range vote(names[value.Source], names[value.Target]) {
			all[c] = append(all[c], pairs...)
		}
	}
	if chosen, count := best(all.counts()); chosen != (change{}) && count >= 2 && 2*count >= columns {
		rules.Renames = []naming.Rename{chosen.rename()}
		rules.IgnoreUnderscores = rules.IgnoreUnderscores || chosen.needsUnderscores(all[chosen])
	}
	return rules
}
