package hive

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/parity/parity/warehouses"
	"github.com/parity/parity/warehouses/internal/hiveql"
	"github.com/parity/parity/warehouses/internal/hs2"
)

var ownTypes = map[string]warehouses.Type{
	"int":                            {Kind: warehouses.Integer, Bits: 32},
	"float":                          {Kind: warehouses.Float, Bits: 32},
	"timestamp":                      {Kind: warehouses.Timestamp, Scale: 9},
	"timestamplocaltz":               {Kind: warehouses.TimestampTZ, Scale: 9},
	"timestamp with local time zone": {Kind: warehouses.TimestampTZ, Scale: 9},
}

func parseType(name string) warehouses.Type { return hiveql.ParseType(name, ownTypes) }

func isNested(field arrow.Field) bool {
	return slices.Contains([]string{"array", "map", "struct"}, hs2.TypeName(field))
}

type catalog struct{ session *hs2.Session }

func (c catalog) TableColumns(ctx context.Context, from string) ([]warehouses.Column, []string, error) {
	columns, partitionedBy, err := hiveql.ReadColumns(ctx, c.session, "DESCRIBE "+from, parseType)
	if err != nil {
		return nil, nil, err
	}
	return columns, partitionedBy, c.checkZone(ctx, columns)
}

// checkZone fails if a column holds instants, which are printed in the session's zone, and that cannot be UTC.
func (c catalog) checkZone(ctx context.Context, columns []warehouses.Column) error {
	at := slices.IndexFunc(columns, func(column warehouses.Column) bool {
		return column.Type.Contains(func(t warehouses.Type) bool { return t.Kind == warehouses.TimestampTZ })
	})
	if at < 0 {
		return nil
	}
	if err := c.session.Exec(ctx, setUTC); err != nil {
		return fmt.Errorf("the column %q can be read only if the server lets users set hive.local.time.zone: %w", columns[at].Name, err)
	}
	return nil
}

func (c catalog) Describe(ctx context.Context, query string) ([]warehouses.Column, error) {
	empty, err := c.session.Query(ctx, "SELECT * FROM ("+query+") q LIMIT 0")
	if err != nil {
		return nil, err
	}
	fields := empty.Schema().Fields()
	empty.Release()
	columns := make([]warehouses.Column, len(fields))
	for i, field := range fields {
		name := hs2.TypeName(field)
		if isNested(field) {
			if name, err = c.nestedType(ctx, query, field.Name); err != nil {
				return nil, err
			}
		}
		columns[i] = warehouses.Column{Name: field.Name, Type: parseType(name)}
	}
	return columns, c.checkZone(ctx, columns)
}

var markedType = regexp.MustCompile(`struct<parity_start:(.+?),parity_end:int>`)

// nestedType finds what the protocol leaves out. Hive has no typeof, but its
// plans print the type of each expression, so it marks one and reads the plan.
func (c catalog) nestedType(ctx context.Context, query, column string) (string, error) {
	plan, err := warehouses.ReadStrings(c.session.Query(ctx,
		"EXPLAIN SELECT named_struct('parity_start', q."+hiveql.Name(column)+", 'parity_end', 0) FROM ("+query+") q"))
	if err != nil {
		return "", err
	}
	if match := markedType.FindStringSubmatch(strings.Join(slices.Concat(plan...), "\n")); match != nil {
		return match[1], nil
	}
	return "", fmt.Errorf("the plan does not give the type of the column %q; compare a table or a view instead", column)
}

// Size lists the table's files, since stored statistics may be stale.
func (c catalog) Size(ctx context.Context, table warehouses.Name) (int64, error) {
	schema, name := table[:len(table)-1], table[len(table)-1].Text
	statement := "SHOW TABLE EXTENDED"
	if len(schema) > 0 {
		statement += " IN " + hiveql.From(schema)
	}
	lines, err := warehouses.ReadStrings(c.session.Query(ctx, statement+" LIKE "+hiveql.Text(name)))
	if err != nil {
		return 0, err
	}
	for _, line := range slices.Concat(lines...) {
		if text, found := strings.CutPrefix(line, "totalFileSize:"); found {
			if bytes, err := strconv.ParseInt(text, 10, 64); err == nil {
				return bytes, nil
			}
		}
	}
	return 0, fmt.Errorf("the server cannot measure the files of %s", table)
}
