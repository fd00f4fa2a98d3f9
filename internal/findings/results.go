package findings

import (
	"time"

	"github.com/parity/parity/internal/value"
	"github.com/parity/parity/warehouses"
)

// RowCounts is both sides' rows.
type RowCounts struct{ Rows [2]int64 }

// GroupCounts is the groups whose rows are too far apart in number.
type GroupCounts struct {
	Groups    int64
	Within    Tolerance
	Differing List[GroupCount]
}

// GroupCount is both sides' rows with some values.
type GroupCount struct {
	Group []Field
	Rows  [2]int64
}

// Sizes is both sides' stored bytes.
type Sizes struct {
	Bytes [2]int64
	// Filtered says that the scenario has filters, which sizes do not heed.
	Filtered bool
}

// Schemas is how two sides' columns differ.
type Schemas struct {
	Paired    int
	Differing List[SchemaDifference]
}

// SchemaDifference is one aspect in which a column, or a part of one, differs.
type SchemaDifference struct {
	Path   string
	Aspect Aspect
	// Sides holds each side's type, name, order or position. It is empty for a side that lacks the column.
	Sides [2]string
	// Candidates are the other side's unpaired columns, one of which may be this one renamed.
	Candidates []string
}

// Aspect is a way in which two columns can differ.
type Aspect int

// The aspects.
const (
	Presence Aspect = iota
	Kind
	Room
	Width
	Spelling
	Nullability
	Position
	FieldOrder
)

// ExpectedColumns is the columns that a side lacks, or has with another type.
type ExpectedColumns struct {
	Side     value.Side
	Expected int
	Wrong    []WrongColumn
}

// WrongColumn is a column that is absent, or else of another type.
type WrongColumn struct {
	Absent         error
	Name           string
	Type, Expected warehouses.Type
}

// Statistics is the chosen statistics that differ.
type Statistics struct {
	Compared int
	// Last is the last comparison, which says what matched if it was the only one.
	Last Figures
	// SameValues says that it needed no figures, and Groups counts its groups if it had any.
	SameValues bool
	Groups     *int64
	Within     Tolerance
	Differing  List[Figures]
}

// AllStatistics is the figures that differ among those of every column.
type AllStatistics struct {
	// Profiles says that only the figures of a profile were compared.
	Profiles  bool
	Columns   int
	Within    Tolerance
	Differing List[Figures]
	// Retyped lists the columns that a snapshot holds as another kind, and so in another order.
	Retyped []string
}

// Figures is one statistic on both sides. With no Statistic, it counts the rows of the Group.
type Figures struct {
	Statistic, Column string
	Type              warehouses.Type
	Group             []Field
	Values            [2]Value
	// Absent marks a side that lacks the group.
	Absent [2]bool
}

// Distributions is the columns whose values occur too differently.
type Distributions struct {
	Columns int
	Within  Tolerance
	Moved   List[Distribution]
	// Tolerated is the last column that was measured and matched, if any was.
	Tolerated *Distribution
}

// Distribution is how one column's values moved.
type Distribution struct {
	Column string
	// Values counts those that occur more or less often, by up to Rows.
	Values, Rows int64
	// Measure says what Share is a share of.
	Measure Distance
	Share   float64
	// Bars are the values that moved most, and MoreValues have none. A Histogram has bars for all, in order.
	Bars       []Bar
	MoreValues int64
	Histogram  bool
	// OfSurplus says that the histogram counts only the rows by which a side has a value more often than the other.
	OfSurplus bool
	// Differing has the values that occur more or less often, if they are few and have no bar of their own.
	Differing []Bar
}

// Distance is a measure of how far two distributions are apart.
type Distance int

// The distances.
const (
	ByCounts Distance = iota // Values and Rows alone
	TotalVariation
	CumulativeGap
	CumulativeGapBound // the cumulative gap is under the share
)

// Bar is a value, or the range from it to just below End, with its rows and its share of each side.
type Bar struct {
	Value  Value
	End    *Value
	Rows   [2]int64
	Shares [2]float64
}

// Snapshot is how a side's profile differs from a saved one.
type Snapshot struct {
	Side      value.Side
	Written   bool
	Differing List[SnapshotDifference]
}

// SnapshotDifference is one entry of a profile. Saved or Taken is nil where that profile lacks it.
type SnapshotDifference struct {
	// Column is empty for the table's own entries. Entry is empty for the count of a Value.
	Column, Entry, Value string
	Saved, Taken         *string
}

// RowBounds is one side's rows.
type RowBounds struct {
	Side value.Side
	Rows int64
}

// Nulls is the columns of a side that are NULL in some rows.
type Nulls struct {
	Side     value.Side
	Rows     int64
	Columns  []ColumnNulls
	Examples [][]Field
}

// ColumnNulls counts a column's NULLs, or gives a value that keeps them from being counted.
type ColumnNulls struct {
	Column     string
	Type       warehouses.Type
	Nulls      int64
	Unreadable *Value
}

// Invariant is the rows of a side that meet a condition.
type Invariant struct {
	Side          value.Side
	Condition     string
	Rows, Meeting int64
	Examples      [][]Field
}

// Freshness is the newest value of a column that is not in the future.
type Freshness struct {
	Side   value.Side
	Column string
	Now    time.Time
	// NoRows says that the side is empty, and Dated that Newest is a time.
	NoRows, Dated bool
	Newest        Value
	// Future is the greatest value, if that lies in the future.
	Future *Value
}

// UniqueKey is the keys that repeat.
type UniqueKey struct {
	Repeated [2]int64
	Examples []RepeatedKey
}

// RepeatedKey is a key, and how often a side has it.
type RepeatedKey struct {
	Side value.Side
	Key  []Field
	Rows int64
}

func (RowCounts) isResult()       {}
func (GroupCounts) isResult()     {}
func (Sizes) isResult()           {}
func (Schemas) isResult()         {}
func (ExpectedColumns) isResult() {}
func (Statistics) isResult()      {}
func (AllStatistics) isResult()   {}
func (Distributions) isResult()   {}
func (Snapshot) isResult()        {}
func (RowBounds) isResult()       {}
func (Nulls) isResult()           {}
func (Invariant) isResult()       {}
func (Freshness) isResult()       {}
func (UniqueKey) isResult()       {}
func (RowSnapshot) isResult()     {}
func (Reused) isResult()          {}
func (Rows) isResult()            {}
