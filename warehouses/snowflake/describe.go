package snowflake

import (
	"context"
	"fmt"
	"strings"

	"github.com/snowflakedb/gosnowflake/v2"

	"github.com/parity/parity/warehouses"
)

func (s *session) Describe(ctx context.Context, query string) ([]warehouses.Column, error) {
	enclosed, err := dialect.Syntax.Enclose(query)
	if err != nil {
		return nil, err
	}
	answer, err := s.run(gosnowflake.WithDescribeOnly(ctx), query)
	if err != nil {
		return nil, err
	}
	columns := columnsOf(announced(answer))
	return columns, s.findSpatial(ctx, enclosed, columns)
}

// findSpatial corrects the types of GEOGRAPHY and GEOMETRY columns. An answer
// announces them by the session's output format, as BINARY. No row is read.
func (s *session) findSpatial(ctx context.Context, enclosed string, columns []warehouses.Column) error {
	var aliases, asked, selected []string
	var suspects []*warehouses.Column
	for i := range columns {
		alias := fmt.Sprintf("C%d", i)
		aliases = append(aliases, alias)
		if columns[i].Type.Kind == warehouses.Binary {
			suspects, asked = append(suspects, &columns[i]), append(asked, alias)
			selected = append(selected, "SYSTEM$TYPEOF(q."+alias+") AS "+alias)
		}
	}
	if len(suspects) == 0 {
		return nil
	}
	types, err := s.one(ctx, fmt.Sprintf("SELECT %s FROM (SELECT 1 AS n) one LEFT JOIN (SELECT * FROM %s LIMIT 0) AS q (%s) ON TRUE",
		strings.Join(selected, ", "), enclosed, strings.Join(aliases, ", ")), asked...)
	for i, described := range types {
		name, _, _ := strings.Cut(described, "[") // the storage class follows
		if spatial := (warehouses.Type{Name: name}); isSpatial(spatial) {
			suspects[i].Type = spatial
		}
	}
	return err
}
