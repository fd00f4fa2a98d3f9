package hive

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/parity/parity/warehouses"
	"github.com/parity/parity/warehouses/internal/hiveql"
	"github.com/parity/parity/warehouses/internal/hs2"
)

// isBoundedText finds CHAR and VARCHAR, in which Hive reads each byte that is not UTF-8 as U+FFFD.
func isBoundedText(t warehouses.Type) bool { return t.Kind == warehouses.Text && t.Length > 0 }

const isDamaged warehouses.Template = `instr($1, '\uFFFD') > 0`

const noSuchCharset = "'parity_no_such_charset'"

// undamaged gives the text $1, and fails the statement if that holds U+FFFD. Unlike
// assert_true, decode is deterministic, and so keeps no filter from pruning partitions.
const undamaged = "decode(CAST($1 AS BINARY), CASE WHEN " + isDamaged + " THEN " + noSuchCharset + " ELSE 'UTF-8' END)"

// connection is a session that makes up for what the server leaves out of its results and errors.
type connection struct {
	*hs2.Session
	// suspects are the relations in use, with only their CHAR and VARCHAR columns.
	suspects []warehouses.Relation
}

func (c *connection) remember(from string, columns []warehouses.Column) {
	bounded := slices.DeleteFunc(slices.Clone(columns), func(column warehouses.Column) bool { return !isBoundedText(column.Type) })
	if len(bounded) > 0 {
		c.suspects = append(c.suspects, warehouses.Relation{From: from, Columns: bounded})
	}
}

func (c *connection) Query(ctx context.Context, statement string) (array.RecordReader, error) {
	rows, err := c.queryNested(ctx, statement)
	switch {
	case !strings.Contains(statement, noSuchCharset):
		return rows, err
	case err != nil:
		return nil, c.explain(ctx, err)
	}
	return warehouses.Stream(rows.Schema(), func() (arrow.RecordBatch, error) {
		batch, err := warehouses.NextBatch(rows)
		return batch, c.explain(ctx, err)
	}, rows.Release), nil
}

// explain looks for the column that made [undamaged] fail, since Hive reports a
// failed job with no cause and no code. That takes a scan, but only after a failure.
func (c *connection) explain(ctx context.Context, err error) error {
	if refusal, refused := errors.AsType[hiveql.Refusal](err); !refused || refusal.Code != "" {
		return err
	}
	for _, relation := range c.suspects {
		var cases strings.Builder
		for _, column := range relation.Columns {
			fmt.Fprintf(&cases, " WHEN %s THEN %s", isDamaged.Of(hiveql.Name(column.Name)), hiveql.Text(column.Name))
		}
		name, _ := hiveql.ReadValue(ctx, c.Session, "SELECT min(CASE"+cases.String()+" END) FROM "+relation.From+" r")
		if name != "" {
			return fmt.Errorf("the column %q holds U+FFFD, which Hive also makes of any byte of a CHAR or VARCHAR that is not UTF-8; "+
				"declare the column as STRING, or compute it as CAST(%s AS STRING) to compare what Hive reads", name, hiveql.Name(name))
		}
	}
	return err
}
