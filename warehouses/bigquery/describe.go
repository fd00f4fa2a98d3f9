package bigquery

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	api "google.golang.org/api/bigquery/v2"

	"github.com/parity/parity/warehouses"
)

// Describe puts a row of NULLs in place of each relation that may demand a
// partition filter, since a dry run enforces that too.
func (s *session) Describe(ctx context.Context, query string) ([]warehouses.Column, error) {
	var replacements []string
	// A table as of some time is longer than the table's name within it.
	for _, from := range slices.SortedFunc(maps.Keys(s.nullRows), func(a, b string) int { return len(b) - len(a) }) {
		replacements = append(replacements, from, s.nullRows[from])
	}
	plan, err := s.dryRun(ctx, strings.NewReplacer(replacements...).Replace(query))
	return columnsOf(plan.columns), err
}

// nullRow is a subquery with these columns that reads no table.
func nullRow(columns []warehouses.Column) string {
	items := make([]string, len(columns))
	for i, column := range columns {
		items[i] = "CAST(NULL AS " + castName(column.Type) + ") AS " + dialect.Name(column.Name)
	}
	return "(SELECT " + strings.Join(items, ", ") + ")"
}

// castName spells any of BigQuery's own types, without the parameters that CAST refuses.
func castName(t warehouses.Type) string {
	switch t.Kind {
	case warehouses.Array:
		return "ARRAY<" + castName(*t.Element) + ">"
	case warehouses.Struct:
		return structName(t, castName)
	default:
		name, _, _ := strings.Cut(t.Name, "(")
		return name
	}
}

func demandsFilter(table *api.Table) bool {
	return table.RequirePartitionFilter || table.TimePartitioning != nil && table.TimePartitioning.RequirePartitionFilter
}

// describeView asks by a dry run, since a view's stored schema does not follow its tables. One of
// those may demand a filter, which a condition on each column that may be a partition's then meets.
func (s *session) describeView(ctx context.Context, relation *warehouses.Relation, table *api.Table) error {
	plan, err := s.dryRun(ctx, "SELECT * FROM "+relation.From+" WHERE FALSE LIMIT 0")
	if refused, ok := errors.AsType[*refusal](err); ok && refused.reason == "invalidQuery" && table.Schema != nil {
		conditions := []string{"TRUE"}
		for _, column := range columnsOf(table.Schema.Fields) {
			if column.Type.Kind.IsInstant() || column.Type.Kind == warehouses.Integer {
				conditions = append(conditions, dialect.Name(column.Name)+" IS NULL")
			}
		}
		plan, err = s.dryRun(ctx, "SELECT * FROM "+relation.From+" WHERE "+strings.Join(conditions, " AND "))
	}
	relation.Columns = columnsOf(plan.columns)
	return err
}
