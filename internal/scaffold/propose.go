package scaffold

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/parity/parity/internal/estate"
	"github.com/parity/parity/internal/naming"
	"github.com/parity/parity/internal/value"
	"github.com/parity/parity/warehouses"
)

// proposal is the content of one table's feature.
type proposal struct {
	Title, Table string
	// TargetTable is empty where Table and the conventions lead to it.
	TargetTable string
	// Key is empty if none was found. Basis says where it comes from.
	Key, Basis string
	// Partitioning follows "partitioned by" in a step. It is empty if the table has none that suits.
	Partitioning  string
	MayBeEmpty    bool
	Relationships []string

	name estate.Name
}

func list(columns []string) string {
	quoted := make([]string, len(columns))
	for i, name := range columns {
		quoted[i] = naming.Quote(name)
	}
	return strings.Join(quoted, ", ")
}

// propose never fails: a table that cannot be read gets a feature that says so when it runs.
func (s *suite) propose(ctx context.Context, entry *estate.Entry) proposal {
	table, name := entry.Table, s.catalogs.Source.Short(entry.Name())
	p := proposal{name: entry.Name(), Title: name.Parts().String(), Table: name.String()}
	shared := warehouses.ColumnNames(table.Columns)
	keys, partitionedBy := [2][]string{table.PrimaryKey}, table.PartitionedBy
	if target := entry.Target.Table; !entry.Absent {
		counterparts := s.conventions.counterparts(shared, warehouses.ColumnNames(target.Columns))
		shared = slices.DeleteFunc(shared, func(name string) bool { return counterparts[name] == "" })
		keys[value.Target] = inSourceNames(target.PrimaryKey, shared, counterparts)
		if len(partitionedBy) == 0 {
			partitionedBy = inSourceNames(target.PartitionedBy, shared, counterparts)
		}
		// With no renames the engine looks the name up, and ignores its case only if it has no quotes.
		other := s.catalogs.Target.Short(entry.Target.Name).String()
		alike := other == p.Table || strings.EqualFold(other, p.Table) && !strings.Contains(other, "`")
		if !alike && !s.conventions.Renames() {
			p.TargetTable = other
		}
	}
	shared = slices.DeleteFunc(shared, func(name string) bool { return !writable(name) })
	for side, key := range keys {
		if p.Key == "" && !slices.ContainsFunc(key, func(name string) bool { return !slices.Contains(shared, name) }) {
			p.Key, p.Basis = list(key), fmt.Sprintf("The key is the %s's primary key.", value.Side(side))
		}
	}
	s.sample(ctx, &p, table, shared)
	p.Partitioning = partitioning(table.Columns, partitionedBy, shared)
	for _, key := range table.ForeignKeys {
		parent := s.catalogs.Source.Short(estate.Name{Schema: key.Schema, Table: key.Table})
		if step := fmt.Sprintf(`every target "%s" is in the "%s" of the table "%s"`, list(key.Columns), list(key.References), parent); writable(step) {
			p.Relationships = append(p.Relationships, step)
		}
	}
	return p
}

var identifier = regexp.MustCompile(`(?i)(id|key)$`)

// partitioning words how a table is partitioned: by the day of its first time, or else by its columns. It
// leaves out identifiers, which engines partition by hash or by range and not by each of their many values.
func partitioning(columns []warehouses.Column, by, shared []string) string {
	var names []string
	for _, name := range by {
		at := slices.Index(warehouses.ColumnNames(columns), name)
		if at < 0 || !slices.Contains(shared, name) {
			continue
		}
		if columns[at].Type.Kind.IsInstant() {
			return fmt.Sprintf(`the day of "%s"`, naming.Quote(name))
		}
		if !identifier.MatchString(name) {
			names = append(names, name)
		}
	}
	if names == nil {
		return ""
	}
	return `"` + list(names) + `"`
}

// inSourceNames gives the source's names for some of the target's columns, with "" for one that it lacks.
func inSourceNames(columns, sources []string, counterparts map[string]string) []string {
	names := make([]string, len(columns))
	for _, source := range sources {
		if at := slices.Index(columns, counterparts[source]); at >= 0 {
			names[at] = source
		}
	}
	return names
}

const (
	sampleRows       = 10_000
	maxKeyCandidates = 4
)

var keyLike = regexp.MustCompile(`(?i)(id|key|code|number|no|uuid|sku)$`)

// sample reads the source's first rows, where the catalog leaves open the key or whether it has any.
func (s *suite) sample(ctx context.Context, p *proposal, table *warehouses.Table, shared []string) {
	var candidates []warehouses.Column
	for _, column := range table.Columns {
		if p.Key == "" && len(candidates) < maxKeyCandidates && slices.Contains(shared, column.Name) && keyLike.MatchString(strings.TrimSpace(column.Name)) {
			candidates = append(candidates, column)
		}
	}
	if len(candidates) == 0 && !table.MayBeEmpty {
		return
	}
	rows, err := s.firstRows(ctx, table, candidates)
	if err != nil {
		s.unreadable(value.Source, table, err)
		return
	}
	p.MayBeEmpty = len(rows) == 0
	if key := uniqueColumns(warehouses.ColumnNames(candidates), rows); key != nil {
		p.Key, p.Basis = list(key), fmt.Sprintf("The key is a guess: it is unique in the source's first %d rows.", sampleRows)
	}
}

func (s *suite) firstRows(ctx context.Context, table *warehouses.Table, columns []warehouses.Column) ([][]string, error) {
	d, session := s.homes[value.Source].Dialect(), s.sessions[value.Source]
	items, limit := []string{"1 AS parity_0"}, 1
	if len(columns) > 0 {
		items, limit = nil, sampleRows
	}
	for i, column := range columns {
		items = append(items, fmt.Sprintf("%s AS parity_%d", d.Fetch(warehouses.Expr{SQL: d.Name(column.Name), Type: column.Type}), i))
	}
	read := func(from string) ([][]string, error) {
		return warehouses.ReadStrings(session.Query(ctx, d.Limit.Of("SELECT "+strings.Join(items, ", ")+" FROM "+from+" parity_rows", strconv.Itoa(limit))))
	}
	// Most engines take the name as it is, which saves a look-up for each table.
	name := estate.NameOf(table).Parts()
	if rows, err := read(name.Join(func(part warehouses.NamePart) string { return d.Name(part.Text) })); err == nil {
		return rows, nil
	}
	relation, err := session.Table(ctx, name)
	if err != nil {
		return nil, err
	}
	return read(relation.From)
}

// uniqueColumns finds one column, or else the fewest neighbours, in which no two rows are alike.
func uniqueColumns(columns []string, rows [][]string) []string {
	for width := 1; len(rows) > 0 && width <= len(columns); width++ {
		for start := 0; start+width <= len(columns); start++ {
			seen := map[string]bool{}
			for _, row := range rows {
				seen[fmt.Sprintf("%q", row[start:start+width])] = true
			}
			if len(seen) == len(rows) {
				return columns[start : start+width]
			}
		}
	}
	return nil
}
