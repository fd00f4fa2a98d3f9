package pgwire

import (
	"cmp"
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
)

// CopyFrom feeds a COPY ... FROM STDIN in the text format, and checks that every
// row was stored. It takes the Arrow types of [warehouses.Stager].
func (c *Conn) CopyFrom(ctx context.Context, statement string, rows array.RecordReader) error {
	// The driver's reading goroutine can outlive a lost connection; a pipe keeps it away from rows.
	data, pipe := io.Pipe()
	var stored int64
	copied := make(chan error)
	go func() {
		tag, err := c.pg.CopyFrom(ctx, data, statement)
		stored = tag.RowsAffected()
		_ = data.Close()
		copied <- c.explain(ctx, err)
	}()
	sent, err := writeRows(pipe, rows)
	_ = pipe.CloseWithError(err)
	if errors.Is(err, io.ErrClosedPipe) {
		err = cmp.Or(<-copied, err)
	} else {
		err = cmp.Or(err, <-copied)
	}
	if err == nil && stored != sent {
		return fmt.Errorf("the server stored %d rows of %d", stored, sent)
	}
	return err
}

func writeRows(out io.Writer, rows array.RecordReader) (sent int64, err error) {
	var text []byte
	for rows.Next() {
		batch := rows.RecordBatch()
		text = text[:0]
		for row := range int(batch.NumRows()) {
			for _, column := range batch.Columns() {
				text = append(appendCell(text, column, row), '\t')
			}
			text[len(text)-1] = '\n'
		}
		if _, err := out.Write(text); err != nil {
			return 0, err
		}
		sent += batch.NumRows()
	}
	if err := rows.Err(); err != nil {
		return 0, fmt.Errorf("reading the rows: %w", err)
	}
	return sent, nil
}

var copyEscapes = strings.NewReplacer(`\`, `\\`, "\t", `\t`, "\n", `\n`, "\r", `\r`)

func appendCell(text []byte, column arrow.Array, row int) []byte {
	if column.IsNull(row) {
		return append(text, `\N`...)
	}
	switch a := column.(type) {
	case *array.Int64:
		return strconv.AppendInt(text, a.Value(row), 10)
	case *array.Float64:
		return strconv.AppendFloat(text, a.Value(row), 'g', -1, 64)
	case *array.Decimal128:
		text = append(a.Value(row).BigInt().Append(text, 10), 'e')
		return strconv.AppendInt(text, -int64(a.DataType().(*arrow.Decimal128Type).Scale), 10)
	case *array.Binary:
		return hex.AppendEncode(append(text, `\\x`...), a.Value(row))
	case *array.Date32:
		days := int64(a.Value(row))
		return appendInstant(text, days, math.MaxInt32, time.Unix(days*24*60*60, 0), "-01-02")
	case *array.Timestamp:
		ticks := int64(a.Value(row))
		return appendInstant(text, ticks, math.MaxInt64, time.UnixMicro(ticks), "-01-02 15:04:05.999999")
	default:
		return append(text, copyEscapes.Replace(column.ValueStr(row))...)
	}
}

func appendInstant(text []byte, ticks, infinity int64, at time.Time, afterYear string) []byte {
	switch at = at.UTC(); {
	case ticks == infinity:
		return append(text, "infinity"...)
	case ticks <= -infinity:
		return append(text, "-infinity"...)
	case at.Year() < 1:
		return fmt.Appendf(text, "%04d%s BC", 1-at.Year(), at.Format(afterYear))
	}
	return at.AppendFormat(text, "2006"+afterYear)
}
