package glue

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/parity/parity/warehouses"
	"github.com/parity/parity/warehouses/internal/objects"
)

// loadHiveText reads Hive's own text format, which is not CSV: a quote is data,
// an empty cell is empty text, every line is a row, and a short one ends in NULLs.
func (t table) loadHiveText(ctx context.Context, w warehouses.Workspace, parts []part, copies []objects.Copy) (warehouses.Relation, error) {
	names := namesOf(t.entry.StorageDescriptor.Columns)
	width := len(names)
	for at := range t.entry.PartitionKeys {
		names = append(names, keyColumn(at))
	}
	var relation warehouses.Relation
	var fields []arrow.Field
	var selected []string
	for i, name := range names {
		fields = append(fields, arrow.Field{Name: "c" + strconv.Itoa(i), Type: arrow.BinaryTypes.String, Nullable: true})
		selected = append(selected, fields[i].Name+" AS "+w.Dialect().Name(name))
		relation.Columns = append(relation.Columns, warehouses.Column{Name: name, Type: warehouses.TextType})
	}
	next, stop := iter.Pull2(t.layout.lines(copies))
	tooWide := 0
	rows := warehouses.StreamRows(arrow.NewSchema(fields, nil), func(batch *array.RecordBuilder) (int, error) {
		line, err, more := next()
		switch {
		case ctx.Err() != nil:
			return 0, context.Cause(ctx)
		case !more:
			return 0, io.EOF
		case err != nil:
			return 0, fmt.Errorf("reading %s: %w", copies[line.part].Location, err)
		}
		if t.layout.appendCells(batch.Fields()[:width], line.text) {
			tooWide++
		}
		for at, value := range parts[line.part].values {
			appendText(batch.Field(width+at), value, value == nullPartition)
		}
		return len(line.text), nil
	}, stop)
	defer rows.Release()
	loaded, err := w.Load(ctx, rows)
	relation.From = "(SELECT " + strings.Join(selected, ", ") + " FROM " + loaded + ")"
	if tooWide > 0 {
		relation.Notes = []string{fmt.Sprintf("cells beyond the catalog's %d columns were left out, as Hive does (rows with any: %d)", width, tooWide)}
	}
	return relation, err
}

func appendText(column array.Builder, text string, null bool) {
	if null {
		column.AppendNull()
	} else {
		column.(*array.StringBuilder).Append(text)
	}
}

// appendCells reports whether the line has more cells than there are columns.
func (l layout) appendCells(columns []array.Builder, line string) (more bool) {
	more = true
	for i, column := range columns {
		raw, present := line, more
		if !l.lastTakesRest || i < len(columns)-1 {
			raw, line, more = l.cutCell(line)
		} else {
			more = false
		}
		appendText(column, l.unescape(raw), !present || raw == l.nullMarker)
	}
	return more && line != ""
}

// cutCell cuts at the first separator that is not escaped.
func (l layout) cutCell(line string) (cell, rest string, found bool) {
	if l.escape == "" {
		return strings.Cut(line, l.separator)
	}
	for at := 0; at < len(line); at++ {
		if strings.HasPrefix(line[at:], l.separator) {
			return line[:at], line[at+len(l.separator):], true
		}
		if strings.HasPrefix(line[at:], l.escape) {
			at += len(l.escape)
		}
	}
	return line, "", false
}

// unescape drops each escape character but a final one. Before n or r it makes a line break.
func (l layout) unescape(cell string) string {
	if l.escape == "" || !strings.Contains(cell, l.escape) {
		return cell
	}
	var plain strings.Builder
	for {
		before, after, _ := strings.Cut(cell, l.escape)
		if after == "" {
			return plain.String() + cell
		}
		plain.WriteString(before)
		if at := strings.IndexByte("nr", after[0]); at >= 0 {
			plain.WriteByte("\n\r"[at])
		} else {
			plain.WriteByte(after[0])
		}
		cell = after[1:]
	}
}

type line struct {
	part int
	text string
}

// lines gives the lines of data in all the copies. An error is the last item.
func (l layout) lines(copies []objects.Copy) iter.Seq2[line, error] {
	return func(yield func(line, error) bool) {
		for part, copied := range copies {
			err := l.eachLine(copied.Path, func(text string) bool { return yield(line{part, text}, nil) })
			if err != nil {
				if !errors.Is(err, errStopped) {
					yield(line{part: part}, err)
				}
				return
			}
		}
	}
}

var errStopped = errors.New("no more lines are wanted")

func (l layout) eachLine(path string, use func(string) bool) error {
	const longestLine = 16 << 20
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	buffered := bufio.NewReader(file)
	var content io.Reader = buffered
	if magic, _ := buffered.Peek(2); slices.Equal(magic, []byte{0x1f, 0x8b}) {
		if content, err = gzip.NewReader(buffered); err != nil {
			return err
		}
	}
	lines := bufio.NewScanner(content)
	lines.Buffer(make([]byte, 64<<10), longestLine)
	lines.Split(scanHadoopLines)
	for number := 1; lines.Scan(); number++ {
		text := lines.Text()
		if number == 1 {
			text = strings.TrimPrefix(text, "\ufeff")
		}
		switch {
		case number <= l.headerLines:
		case !utf8.ValidString(text):
			return fmt.Errorf("line %d is not UTF-8", number)
		case !use(text):
			return errStopped
		}
	}
	return lines.Err()
}

// scanHadoopLines ends a line at \n, \r or \r\n.
func scanHadoopLines(data []byte, atEnd bool) (advance int, line []byte, err error) {
	advance, line, err = bufio.ScanLines(data, atEnd)
	if advance == 0 {
		line = data[:max(len(data)-1, 0)] // a final \r may be half of \r\n
	}
	if at := bytes.IndexByte(line, '\r'); at >= 0 {
		return at + 1, line[:at], nil
	}
	if advance == 0 {
		return 0, nil, nil
	}
	return advance, line, err
}
