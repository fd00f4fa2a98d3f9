package pgwire

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"sync"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/parity/parity/warehouses"
)

// Query implements [warehouses.Session]. It uses no cursor, which would rule
// out a parallel plan: the server sends rows only as fast as they are read.
func (c *Conn) Query(ctx context.Context, query string) (array.RecordReader, error) {
	fields, err := c.Fields(ctx, query)
	if err != nil {
		return nil, err
	}
	decoders, formats, schema := make([]decoder, len(fields)), make([]int16, len(fields)), make([]arrow.Field, len(fields))
	for i, field := range fields {
		decoders[i] = c.decoderOf(field.DataTypeOID)
		formats[i] = decoders[i].format
		schema[i] = arrow.Field{Name: field.Name, Type: decoders[i].arrowType, Nullable: true}
	}

	ctx, cancel := context.WithCancel(ctx)
	result := c.pg.ExecPrepared(ctx, "", nil, nil, formats)
	end := sync.OnceValue(func() error {
		defer cancel()
		_, err := result.Close()
		return c.explain(ctx, cmp.Or(err, ctx.Err()))
	})
	c.abandon = func() {
		cancel()
		_ = end()
	}
	// Reading a row ahead makes a query that fails at once fail here.
	ahead := result.NextRow()
	if !ahead && end() != nil {
		return nil, end()
	}
	return warehouses.StreamRows(arrow.NewSchema(schema, nil), func(batch *array.RecordBuilder) (int, error) {
		if !ahead && !result.NextRow() {
			return 0, cmp.Or(end(), io.EOF)
		}
		ahead = false
		return appendRow(batch, decoders, result.Values())
	}, c.abandon), nil
}

func appendRow(batch *array.RecordBuilder, decoders []decoder, cells [][]byte) (size int, err error) {
	if len(cells) != len(decoders) {
		return 0, fmt.Errorf("the server sent a row of %d values for %d columns", len(cells), len(decoders))
	}
	for i, cell := range cells {
		switch d := &decoders[i]; {
		case cell == nil:
			batch.Field(i).AppendNull()
		case d.width > 0 && len(cell) != d.width:
			err = fmt.Errorf("the server sent %d bytes for a value of %d", len(cell), d.width)
		default:
			err = d.append(batch.Field(i), cell)
		}
		if err != nil {
			return 0, fmt.Errorf("reading column %d of the result: %w", i+1, err)
		}
		size += 8 + len(cell)
	}
	return size, nil
}

// Strings runs a small query, such as one on the catalog. NULL reads as "".
func (c *Conn) Strings(ctx context.Context, query string) ([][]string, error) {
	return warehouses.ReadStrings(c.Query(ctx, query))
}

var planCost = regexp.MustCompile(`\(cost=[\d.]+\.\.(\d+)`)

// PlannerCost gives the total cost of a query's plan, in the planner's own units.
func (c *Conn) PlannerCost(ctx context.Context, query string) (float64, error) {
	plan, err := c.Strings(ctx, "EXPLAIN "+query)
	for _, line := range plan {
		if cost := planCost.FindStringSubmatch(line[0]); cost != nil {
			return strconv.ParseFloat(cost[1], 64)
		}
	}
	return 0, cmp.Or(err, errors.New("the server's plan shows no cost"))
}
