package snowflake

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/shopspring/decimal"

	"github.com/parity/parity/warehouses"
)

// jsonDecoder reads the answers that Snowflake sends as JSON, such as those to SHOW. Every column becomes text.
type jsonDecoder []field

func (d jsonDecoder) schema() *arrow.Schema {
	fields := make([]arrow.Field, len(d))
	for i, f := range d {
		fields[i] = arrow.Field{Name: f.Name, Type: arrow.BinaryTypes.String, Nullable: true}
	}
	return arrow.NewSchema(fields, nil)
}

// decode reads rows that have commas between them but no brackets around them.
func (d jsonDecoder) decode(chunk io.Reader) ([]arrow.RecordBatch, error) {
	var rows [][]*string
	if err := json.NewDecoder(io.MultiReader(strings.NewReader("["), chunk, strings.NewReader("]"))).Decode(&rows); err != nil {
		return nil, err
	}
	batch, err := d.batch(rows)
	if err != nil {
		return nil, err
	}
	return []arrow.RecordBatch{batch}, nil
}

func (d jsonDecoder) batch(rows [][]*string) (arrow.RecordBatch, error) {
	builder := array.NewRecordBuilder(warehouses.Allocator, d.schema())
	defer builder.Release()
	columns := columnsOf(d)
	for _, row := range rows {
		if len(row) != len(d) {
			return nil, fmt.Errorf("a row has %d columns, not %d", len(row), len(d))
		}
		for i, cell := range row {
			if cell == nil {
				builder.Field(i).AppendNull()
				continue
			}
			text, ok := readCell(*cell, columns[i].Type.Kind)
			if !ok {
				return nil, undecodable{d[i], "JSON text that may lack digits"}
			}
			builder.Field(i).(*array.StringBuilder).Append(text)
		}
	}
	return builder.NewRecordBatch(), nil
}

// readCell refuses floats, which these answers round.
func readCell(cell string, kind warehouses.Kind) (text string, ok bool) {
	switch {
	case kind == warehouses.Boolean:
		text, ok = map[string]string{"1": "true", "true": "true", "0": "false", "false": "false"}[strings.ToLower(cell)]
		return text, ok
	case kind == warehouses.Binary:
		return `\x` + strings.ToLower(cell), true
	case kind.IsInstant(), kind == warehouses.Time:
		number, _, _ := strings.Cut(cell, " ") // an offset may follow
		seconds, err := decimal.NewFromString(number)
		if kind == warehouses.Date {
			seconds = seconds.Mul(decimal.NewFromInt(24 * 60 * 60))
		}
		at := time.Unix(seconds.IntPart(), seconds.Sub(seconds.Truncate(0)).Shift(9).IntPart())
		return string(appendTime(nil, at, kind)), err == nil
	}
	return cell, kind != warehouses.Float
}
