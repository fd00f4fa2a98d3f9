package scaffold

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/parity/parity/internal/estate"
	"github.com/parity/parity/internal/naming"
	"github.com/parity/parity/internal/value"
	"github.com/parity/parity/warehouses"
)

// conventions is how the target names things.
type conventions struct {
	estate.Rules
	columns naming.Rules
}

// section is some steps of the conventions, under a comment.
type section struct {
	Comment string
	Steps   []string
}

// columnNames lists the columns of each table that is on both sides, and of its counterpart.
func columnNames(entries []*estate.Entry) (tables [][2][]string) {
	for _, entry := range entries {
		if !entry.Absent {
			tables = append(tables, [2][]string{warehouses.ColumnNames(entry.Table.Columns), warehouses.ColumnNames(entry.Target.Table.Columns)})
		}
	}
	return tables
}

// counterparts gives the target's name for each of the source's columns that it has.
func (c conventions) counterparts(sources, targets []string) map[string]string {
	index, found := naming.IndexOf(targets), map[string]string{}
	for _, name := range sources {
		if match, _ := c.columns.FindColumn(name, index); match.Found {
			found[name] = match.Name
		}
	}
	return found
}

// addedColumns finds the columns that a loader added: those that only the target has, in half
// of some schema's tables. One table is too few to tell, unless the name starts with _.
func (c conventions) addedColumns(entries []*estate.Entry) (added []string) {
	bySchema := map[string][]*estate.Entry{}
	for _, entry := range entries {
		bySchema[entry.Table.Schema] = append(bySchema[entry.Table.Schema], entry)
	}
	for _, entries := range bySchema {
		tables, counts := columnNames(entries), map[string]int{}
		for _, names := range tables {
			paired := slices.Collect(maps.Values(c.counterparts(names[value.Source], names[value.Target])))
			for _, name := range names[value.Target] {
				if !slices.Contains(paired, name) && writable(name) {
					counts[strings.ToLower(name)]++
				}
			}
		}
		for name, count := range counts {
			if 2*count >= len(tables) && (count >= 2 || strings.HasPrefix(name, "_")) {
				added = append(added, naming.Quote(name))
			}
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(added)))
}

// sections words the conventions.
func (c conventions) sections(added []string, empty []estate.Name) []section {
	names := slices.Concat(renameSteps("schema", c.Schemas), renameSteps("table", c.Tables), renameSteps("column", c.columns))
	if c.Schemas.IgnoreUnderscores || c.Tables.IgnoreUnderscores || c.columns.IgnoreUnderscores {
		names = append(names, "names are matched ignoring underscores")
	}
	sections := []section{{"What the target calls things. The features use the source's names.", names}}
	if c.Views {
		sections = append(sections, section{"The source has only views.", []string{"views count as tables"}})
	}
	loader := section{Comment: "Columns that the loader seems to add."}
	for _, name := range added {
		loader.Steps = append(loader.Steps, fmt.Sprintf(`the column "%s" is ignored where only the target has it`, name))
	}
	unfilled := section{Comment: "These have no rows in the source."}
	for _, name := range empty {
		unfilled.Steps = append(unfilled.Steps, fmt.Sprintf(`the table "%s" may be empty`, name))
	}
	return slices.DeleteFunc(append(sections, loader, unfilled), func(s section) bool { return len(s.Steps) == 0 })
}

func renameSteps(thing string, rules naming.Rules) (steps []string) {
	for _, rename := range rules.Renames {
		from := rename.From.String()
		if !rename.Within.IsZero() {
			from = rename.Within.String() + "." + from
		}
		format := `the source %s "%s" is named "%s" in the target`
		if rename.From.Stars() > 0 {
			format = `the source %ss "%s" are named "%s" in the target`
		}
		steps = append(steps, fmt.Sprintf(format, thing, from, rename.To))
	}
	return steps
}

// writable reports whether a name can stand in a feature.
func writable(name string) bool {
	return !strings.ContainsAny(name, "\r\n") && !strings.Contains(name, "${")
}
