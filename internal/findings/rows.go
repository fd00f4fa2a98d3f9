package findings

import (
	"slices"
	"time"

	"github.com/parity/parity/internal/value"
	"github.com/parity/parity/warehouses"
)

// Rows is a comparison of rows.
type Rows struct {
	// Totals are exact.
	Totals [2]int64
	// Counts are estimates if Sample is set.
	Counts
	Sample *Sample
	// Allowed is how many rows may differ.
	Allowed int64
	Keyed   bool

	ChangedColumns []ChangedColumn
	Examples       []Example
	Repeats        []Repeat
	Unreadable     []Unreadable
	Clusters       []Cluster
	Twins          *Twins
	// Unhashable lists the columns for whose sake every row was fetched.
	Unhashable []string
	// Partitions is set where the table is partitioned, or there is a ledger.
	Partitions *Partitions
	// ExportedTo is the file that holds the differing rows.
	ExportedTo string
	FollowUp
}

// Partitions is what became of each partition. A table with none counts as one.
type Partitions struct {
	// By is the partitioning as a feature writes it.
	By  string
	All []Partition
	// Unproved says that a ledger was given, and that no evidence shows whether the tables have changed.
	Unproved bool
}

// Differ reports whether any partition does.
func (p Partitions) Differ() bool {
	return slices.ContainsFunc(p.All, func(one Partition) bool { return one.Differs })
}

// Partition is one partition.
type Partition struct {
	Name    string
	Differs bool
	// Passed is when it last did, if it was not read again.
	Passed time.Time
}

// RowSnapshot is a comparison of rows with their saved hashes.
type RowSnapshot struct {
	// Totals are the rows of the saved side and of the other, or of the source and the target.
	Totals     [2]int64
	Partitions Partitions
	// Columns differ in which values they hold, or how often.
	Columns []string
	// Streamed says that a side's rows were fetched, since its engine cannot compute the hashes.
	Streamed bool
}

// Reused is an earlier pass, taken over since the tables have not changed.
type Reused struct{ Passed time.Time }

// Counts is how many rows differ in each way.
type Counts struct {
	Missing, Extra, Changed int64
	// Waived rows differ too, and are in none of the other counts.
	Waived int64
	// Columns counts the changed rows by column.
	Columns map[string]int64
}

// Of gives the count of one kind.
func (c Counts) Of(kind Difference) int64 {
	switch kind {
	case Missing:
		return c.Missing
	case Extra:
		return c.Extra
	case Changed:
		return c.Changed
	default:
		return c.Waived
	}
}

// Any reports whether any row differs.
func (c Counts) Any() bool { return c.Missing+c.Extra+c.Changed+c.Waived > 0 }

// Difference is a way in which a row differs.
type Difference string

// The differences.
const (
	Missing Difference = "missing"
	Extra   Difference = "extra"
	Changed Difference = "changed"
	Waived  Difference = "waived"
)

// Differences lists them in the order in which they are counted.
var Differences = []Difference{Missing, Extra, Changed, Waived}

// Sample describes the rows from which counts were estimated.
type Sample struct {
	// Rows were read of the Suspects, which are all that may differ.
	Rows, Suspects int64
	// Seen is what those rows held for certain.
	Seen Counts
	// Least and Most bound the true counts, with a confidence of about 99%.
	Least, Most Counts
}

// ChangedColumn is how one column differs.
type ChangedColumn struct {
	Name    string
	Rows    int64
	Largest *value.Gap
	Pattern *Pattern
	// Rule is set if the pattern is systematic and harmless.
	Rule *RuleEffect
}

// RuleEffect is what the rule for a column's pattern would do.
type RuleEffect struct {
	// Leaves counts the column's changes that it would not accept.
	Leaves int64
}

// Twins says that Rows of the Missing rows each have an extra row that differs only in one column of the key.
type Twins struct {
	Column        string
	Rows, Missing int64
	Pattern       *Pattern
	Largest       *value.Gap
}

// Pattern is a cause that explains most of a column's changes.
type Pattern struct {
	Cause Cause
	// Explained of the Examined changes fit it.
	Explained, Examined int

	Decimals int32           // of LostDecimals
	Unit     time.Duration   // of LostTime
	Offset   value.Gap       // of Offset and ZoneOffset
	Factor   float64         // of Factor
	Side     value.Side      // of LocalTime, LostDecimals, LostTime, MarkerForNull, EncodedBytes and Backslashes
	Within   value.Tolerance // of FloatNoise
	Zone     string          // of LocalTime
	Marker   string          // of MarkerForNull
}

// Cause is a kind of pattern.
type Cause int

// The causes.
const (
	LetterCase Cause = iota
	Padding
	EmptyForNull
	ElementOrder
	JSONSpelling
	LostDecimals
	LostTime
	Offset
	ZoneOffset
	Factor
	LocalTime
	BecameNull
	WereNull
	GarbledAccents
	TruncatedText
	TruncatedDecimals
	FloatNoise
	MarkerForNull
	EncodedBytes
	Backslashes
)

// Example is one row that differs.
type Example struct {
	Kind Difference
	// Key is nil where values may not be shown and there is no key. Hash may then stand for the row.
	Key  []Field
	Hash []byte
	// Present says which sides have the row.
	Present [2]bool
	// Cells starts with those that differ. MoreColumns have no cell, and MoreChanged of them differ.
	Cells                    []Cell
	MoreColumns, MoreChanged int
}

// Cell is one column of an [Example].
type Cell struct {
	Column  string // with the path to a nested difference
	Values  [2]Value
	Differs bool
}

// Repeat counts the keys that a side repeats among the differing rows.
type Repeat struct {
	Side    value.Side
	Keys    int64
	Example []Field
}

// Unreadable is the texts of a column that could not be read as its type.
type Unreadable struct {
	Side     value.Side
	Column   string
	Type     warehouses.Type
	Rows     int64
	Examples []Value
}

// Cluster says that Inside of the Rows of one kind lie in a range that few other rows do.
type Cluster struct {
	Kind         Difference
	Column       string
	First, Last  Value
	Inside, Rows int64
	OthersShare  float64
}
