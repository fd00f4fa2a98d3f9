package snowflake

import (
	"context"
	"strings"

	"github.com/parity/parity/warehouses"
)

// versions gives one mark for a table that Snowflake itself stores and changes
// by DML, and none for anything else.
//
// The commit token rises with each DML. LAST_ALTERED alone would not do, since it
// moves when a statement starts; it is in the mark for DDL, such as a swap of two tables.
func (s *session) versions(ctx context.Context, table path) ([]warehouses.Version, error) {
	instant := func(column string) string {
		return dialect.Print(warehouses.Expr{SQL: column, Type: warehouses.Type{Kind: warehouses.TimestampTZ, Scale: 9}})
	}
	rows, err := s.selectAll(ctx, instant("CREATED")+", "+instant("LAST_ALTERED")+", ROW_COUNT, BYTES",
		dialect.Name(table[0])+".INFORMATION_SCHEMA.TABLES WHERE TABLE_SCHEMA = "+dialect.Text(table[1])+" AND TABLE_NAME = "+dialect.Text(table[2])+
			" AND TABLE_TYPE = 'BASE TABLE' AND IS_ICEBERG = 'NO' AND IS_HYBRID = 'NO' AND IS_DYNAMIC = 'NO'")
	if err != nil || len(rows) != 1 {
		return nil, err
	}
	token, err := s.one(ctx, "SELECT SYSTEM$LAST_CHANGE_COMMIT_TIME("+dialect.Text(table.String())+") AS TOKEN", "TOKEN")
	if err != nil || token[0] == "" {
		return nil, err
	}
	return []warehouses.Version{{Mark: table.String() + "|" + token[0] + "|" + strings.Join(rows[0], "|")}}, nil
}
