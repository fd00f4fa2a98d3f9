// Package profile reads and writes snapshots: what is kept of a table after its
// warehouse is gone, as sorted text made for git diff.
package profile

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// The formats that this package reads and writes.
const (
	figuresFormat = 1
	// rowsFormat also fixes how rows are hashed.
	rowsFormat = 2
)

// MaxValues is the most distinct values whose counts a profile lists.
const MaxValues = 25

// Profile summarises a table.
type Profile struct {
	Filters []string
	Rows    int64
	Columns map[string]Column
	// RowHashes is set for a snapshot of rows, whose columns have no figures.
	RowHashes *RowHashes
}

// RowHashes is a table's rows, as sums of their hashes.
type RowHashes struct {
	// PartitionedBy names a column, and Period a period of it. Either may be empty.
	PartitionedBy, Period string
	Partitions            map[string]Partition
}

// Partition is a count of rows, and the sum of their hashes modulo 2^64.
type Partition struct {
	Rows int64
	Sum  uint64
}

// What a snapshot of rows holds among a column's Figures.
const (
	// Rules were applied to the values before they were hashed.
	Rules = "rules"
	// HashSum is the sum of the values' hashes. A masked column has none.
	HashSum = "hash sum"
)

// Column summarises a column. Values are in their canonical text.
type Column struct {
	Kind    string
	Figures map[string]string // by statistic; one that is NULL is left out
	Values  map[string]int64  // nil if the column is masked or has too many
}

const (
	header          = "parity profile, format "
	byValue         = "value"
	partitionFormat = "%d %016x"
)

// Text writes the profile.
func (p *Profile) Text() string {
	var out strings.Builder
	format := figuresFormat
	if p.RowHashes != nil {
		format = rowsFormat
	}
	fmt.Fprintf(&out, "%s%d\n", header, format)
	for _, filter := range p.Filters {
		fmt.Fprintf(&out, "filter: %q\n", filter)
	}
	fmt.Fprintf(&out, "rows: %d\n", p.Rows)
	if hashes := p.RowHashes; hashes != nil {
		if hashes.PartitionedBy != "" {
			fmt.Fprintf(&out, "partitioned by %q: %s\n", hashes.PartitionedBy, cmp.Or(hashes.Period, byValue))
		}
		for _, name := range slices.Sorted(maps.Keys(hashes.Partitions)) {
			fmt.Fprintf(&out, "partition %q: "+partitionFormat+"\n", name, hashes.Partitions[name].Rows, hashes.Partitions[name].Sum)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(p.Columns)) {
		column := p.Columns[name]
		fmt.Fprintf(&out, "\ncolumn %q: %s\n", name, quoteIfNeeded(column.Kind))
		for _, statistic := range slices.Sorted(maps.Keys(column.Figures)) {
			fmt.Fprintf(&out, "  %s: %s\n", statistic, quoteIfNeeded(column.Figures[statistic]))
		}
		for _, value := range slices.Sorted(maps.Keys(column.Values)) {
			fmt.Fprintf(&out, "  value %q: %d\n", value, column.Values[value])
		}
	}
	return out.String() + "\nend\n"
}

var (
	bare = regexp.MustCompile(`^[\w+-]([\w.:\[\] +-]*[\w\]])?$`)
	line = regexp.MustCompile(`^([a-z0-9. ]+?)(?: ("(?:[^"\\]|\\.)*"))?: (.+)$`)
)

func quoteIfNeeded(text string) string {
	if bare.MatchString(text) {
		return text
	}
	return strconv.Quote(text)
}

// Parse reads what [Profile.Text] wrote, whatever line endings git gave it.
func Parse(text string) (*Profile, error) {
	lines := strings.Split(strings.TrimSpace(strings.TrimPrefix(text, "\ufeff")), "\n")
	version, isProfile := strings.CutPrefix(strings.TrimSpace(lines[0]), header)
	switch {
	case !isProfile:
		return nil, errors.New("it is not a Parity snapshot")
	case version != strconv.Itoa(figuresFormat) && version != strconv.Itoa(rowsFormat):
		return nil, fmt.Errorf("it has format %.20q, and this Parity reads formats up to %d; upgrade Parity", version, rowsFormat)
	case lines[len(lines)-1] != "end":
		return nil, errors.New(`it is cut short: its last line is not "end"`)
	}
	p := &Profile{Rows: -1, Columns: map[string]Column{}}
	if version == strconv.Itoa(rowsFormat) {
		p.RowHashes = &RowHashes{Partitions: map[string]Partition{}}
	}
	var current string
	for i, text := range lines[1 : len(lines)-1] {
		if text = strings.TrimSpace(text); text != "" && !p.parseLine(text, &current) {
			return nil, fmt.Errorf("line %d cannot be read", i+2)
		}
	}
	if p.Rows < 0 {
		return nil, errors.New("it has no row count")
	}
	if p.RowHashes != nil && p.RowHashes.rows() != p.Rows {
		return nil, errors.New("its partitions do not add up to its rows")
	}
	return p, nil
}

func (p *Profile) parseLine(text string, current *string) bool {
	match := line.FindStringSubmatch(text)
	if match == nil {
		return false
	}
	word, content := match[1], match[3]
	subject, subjectErr := strconv.Unquote(match[2])
	if strings.HasPrefix(content, `"`) {
		var err error
		if content, err = strconv.Unquote(content); err != nil {
			return false
		}
	}
	count, countErr := strconv.ParseUint(content, 10, 63)
	column, inColumn := p.Columns[*current]
	_, repeatedColumn := p.Columns[subject]
	_, repeatedValue := column.Values[subject]
	_, repeatedFigure := column.Figures[word]
	switch {
	case p.RowHashes != nil && subjectErr == nil && strings.HasPrefix(word, "partition"):
		return p.RowHashes.parseLine(word, subject, content)
	case word == "filter" && !inColumn:
		p.Filters = append(p.Filters, content)
	case word == "rows" && countErr == nil && p.Rows < 0:
		p.Rows = int64(count)
	case word == "column" && subjectErr == nil && !repeatedColumn:
		*current, p.Columns[subject] = subject, Column{Kind: content, Figures: map[string]string{}}
	case word == "value" && subjectErr == nil && countErr == nil && inColumn && !repeatedValue:
		if column.Values == nil {
			column.Values = map[string]int64{}
		}
		column.Values[subject], p.Columns[*current] = int64(count), column
	case match[2] == "" && inColumn && word != "rows" && !repeatedFigure:
		column.Figures[word] = content
	default:
		return false
	}
	return true
}

func (h *RowHashes) parseLine(word, subject, content string) bool {
	if word == "partitioned by" {
		h.PartitionedBy, h.Period = subject, strings.TrimPrefix(content, byValue)
		return true
	}
	var partition Partition
	_, repeated := h.Partitions[subject]
	_, err := fmt.Sscanf(content, partitionFormat, &partition.Rows, &partition.Sum)
	h.Partitions[subject] = partition
	return word == "partition" && !repeated && err == nil && content == fmt.Sprintf(partitionFormat, partition.Rows, partition.Sum)
}

func (h *RowHashes) rows() (rows int64) {
	for _, partition := range h.Partitions {
		rows += partition.Rows
	}
	return rows
}
