// Package partition compares two tables partition by partition, so that later scans
// read only those that differ, and those that a ledger vouches for are not read at all.
package partition

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/parity/parity/assertions/internal/bind"
	"github.com/parity/parity/assertions/internal/query"
	"github.com/parity/parity/assertions/internal/rowdiff"
	"github.com/parity/parity/assertions/internal/spec"
	"github.com/parity/parity/internal/value"
	"github.com/parity/parity/warehouses"
)

// Scheme is how rows are sorted into partitions. With no column, all are in one.
type Scheme struct {
	spec.Grouping
	// Stored is the column as the tables hold it, and Column its values or their periods.
	Stored, Column *bind.Column
}

const (
	// Null names the partition of the rows whose column is NULL.
	Null = "NULL"
	// Whole names the one partition of a table that has no others.
	Whole = "all"
	// MaxValues is the most distinct values that a side may send for its partitions.
	MaxValues = 100_000
	day       = 24 * time.Hour
)

// NewScheme resolves a partitioning on these sides.
func NewScheme(b *bind.Binding, by spec.Grouping, sides ...value.Side) (Scheme, error) {
	columns, err := b.Find(by.List, sides...)
	if err != nil || columns == nil {
		return Scheme{}, by.Blame(err)
	}
	s := Scheme{Grouping: by, Stored: columns[0], Column: columns[0]}
	switch kind := s.Stored.Form.Type.Kind; {
	case len(columns) > 1:
		err = errors.New("a table is partitioned by one column")
	case s.Stored.IsMasked():
		err = fmt.Errorf("the column %q is masked, and its partitions' names would show its values", s.Stored.Name)
	case !bind.IsScalar(kind) && kind != warehouses.Null, by.Period != 0 && !kind.IsInstant() && kind != warehouses.Null:
		err = s.Stored.WrongKind("cannot partition a table so")
	case by.Period != 0:
		s.Column = b.PeriodOf(s.Stored, by.Period)
	}
	return s, by.Blame(err)
}

var periodLayouts = map[time.Duration]string{time.Hour: "2006-01-02 15", day: time.DateOnly, value.Month: "2006-01", value.Year: "2006"}

// Name names the partition of a normalised value. No two share a name.
func (s Scheme) Name(v value.Value) string {
	_, finite := v.Magnitude()
	switch {
	case s.Column == nil:
		return Whole
	case v.Class == value.Unreadable, v.Class == value.Text && (v.String() == Null || v.String() == "" || strings.HasPrefix(v.String(), `"`)):
		return strconv.Quote(v.String())
	case s.Period != 0 && finite:
		return v.Time().Format(periodLayouts[s.Period])
	}
	return v.String()
}

// valueOf is the inverse of [Scheme.Name].
func (s Scheme) valueOf(name string) value.Value {
	if start, err := time.Parse(periodLayouts[s.Period], name); s.Period != 0 && err == nil {
		return value.OfTime(start)
	}
	if text, err := strconv.Unquote(name); err == nil && strings.HasPrefix(name, `"`) {
		return value.OfText(text)
	}
	if name == Null || s.Column == nil {
		return value.Value{}
	}
	return value.Decode(name, s.Stored.Form.Type)
}

// Sort puts the names of partitions in the order of their values.
func (s Scheme) Sort(names []string) {
	keys := map[string]string{}
	for _, name := range names {
		keys[name] = s.valueOf(name).Key() + name
	}
	slices.SortFunc(names, func(a, b string) int { return strings.Compare(keys[a], keys[b]) })
}

// KeepsPairsTogether reports whether two rows that match always lie in one partition, when these columns are compared.
func (s Scheme) KeepsPairsTogether(compared []*bind.Column) bool {
	if s.Column == nil {
		return true
	}
	rules := s.Stored.Form.Rules
	isCompared := slices.ContainsFunc(compared, func(c *bind.Column) bool { return c.Name == s.Stored.Name })
	return isCompared && !rules.Tolerant() && !rules.Normalising()
}

// Sums is a partition's rows on one side, and the sum of each of some hashes.
type Sums struct {
	Rows   int64
	Hashes []uint64
	// stored are the values that the side holds for the partition.
	stored []value.Value
}

// Equal reports whether two sides' partitions have the same rows and sums.
func (s Sums) Equal(other Sums) bool {
	return s.Rows == other.Rows && slices.Equal(s.Hashes, other.Hashes)
}

// Scan sums hashes for each partition of a table, in one query.
func (s Scheme) Scan(ctx context.Context, table *bind.Table, hashes ...string) (map[string]Sums, error) {
	grouped, err := s.sumsByValue(table, hashes)
	if err != nil {
		return nil, err
	}
	partitions, values := map[string]Sums{}, 0
	var malformed error
	err = table.Link.Each(ctx, grouped, func(row []value.Value) {
		name, stored := Whole, row[len(row)-1]
		if s.Column != nil {
			name = s.Name(s.Column.Normalise(table.Side, stored))
		}
		sums := partitions[name]
		sums.Rows, sums.stored = sums.Rows+row[0].Int(), append(sums.stored, stored)
		if sums.Hashes == nil {
			sums.Hashes = make([]uint64, len(hashes))
		}
		for i := range hashes {
			tally, err := rowdiff.TallyOf(row[0], row[1+i])
			sums.Hashes[i], malformed = sums.Hashes[i]+tally.Sum, cmp.Or(malformed, err)
		}
		if values++; sums.Rows > 0 {
			partitions[name] = sums
		}
	})
	if err == nil && values > MaxValues {
		err = s.Blame(fmt.Errorf(`%s has over %s values; partition by a period, such as the day of a column of times, and give text a type with "is computed as"`,
			s.Grouping, humanize.Comma(MaxValues)))
	}
	return partitions, cmp.Or(err, malformed)
}

// sumsByValue selects the rows, the sums, and last the value that they are grouped by.
func (s Scheme) sumsByValue(table *bind.Table, hashes []string) (query.Select, error) {
	rows := table.Select()
	for _, hash := range hashes {
		rows.Items = append(rows.Items, query.Integer(hash))
	}
	if s.Column != nil {
		e := table.Operand(s.Column).Expr
		e.SQL, e.Type.Padded = table.Dialect.Exact(e), false
		if e.SQL == "" {
			return rows, s.Blame(fmt.Errorf("the %s cannot group its rows by %s", table.Side, s.Grouping))
		}
		rows.Items = append(rows.Items, e)
	}
	outputs := rows.Outputs()
	grouped := rows.Over([]query.Expr{query.RowCount})
	for _, hash := range outputs[:len(hashes)] {
		grouped.Items = append(grouped.Items, query.Sum(table.Dialect, hash))
	}
	if s.Column != nil {
		by := outputs[len(hashes)]
		grouped.Items = append(grouped.Items, query.Expr{SQL: query.Whole(table.Dialect, by).SQL, Type: table.Operand(s.Column).Holds})
		grouped.GroupBy, grouped.Limit = []string{by.SQL}, MaxValues+1
	}
	return grouped, nil
}
