package report

import (
	"time"

	"github.com/parity/parity/internal/findings"
)

// Outcome is what one check found, worded for a person. It holds no masked value.
type Outcome struct {
	Status  findings.Status `json:"status"`
	Message string          `json:"message"`
	Notes   []string        `json:"notes,omitempty"`

	Rows           *RowCounts      `json:"rows,omitempty"`
	ChangedColumns []ChangedColumn `json:"changed_columns,omitempty"`
	Examples       []RowExample    `json:"examples,omitempty"`
	Discrepancies  []Discrepancy   `json:"discrepancies,omitempty"`
	Distributions  []Distribution  `json:"distributions,omitempty"`
	Partitions     *Partitions     `json:"partitions,omitempty"`
	// MoreDiscrepancies counts those that are not listed.
	MoreDiscrepancies int64 `json:"more_discrepancies,omitempty"`
	// RuleLines is a step, ready to paste, with the rules that ChangedColumns offers.
	RuleLines string `json:"rule_lines,omitempty"`
	// DifferencesFile has every differing row, if they were asked for.
	DifferencesFile string `json:"differences_file,omitempty"`
	// Repair is set for a row check that failed, if repairs were asked for.
	Repair *Repair `json:"repair,omitempty"`

	// Err is the cause of the status Errored.
	Err error `json:"-"`
}

// RowCounts are what a row check counted.
type RowCounts struct {
	Source  int64 `json:"source"`
	Target  int64 `json:"target"`
	Missing int64 `json:"missing"`
	Extra   int64 `json:"extra"`
	Changed int64 `json:"changed"`
	// Waived rows differ too, and are in none of the other counts.
	Waived int64 `json:"waived,omitempty"`
	// Columns counts changed rows by source column.
	Columns map[string]int64 `json:"columns"`
	// Confirmed says that the counts are of a second reading. CaughtUp rows differed only at the first.
	Confirmed bool  `json:"confirmed,omitempty"`
	CaughtUp  int64 `json:"caught_up,omitempty"`
	// Estimated says that all but Source and Target are worked out from a sample.
	Estimated bool `json:"estimated,omitempty"`
	// Sampled rows were read. Least and Most then bound the counts, with a confidence of about 99%.
	Sampled int64      `json:"sampled,omitempty"`
	Least   *RowBounds `json:"least,omitempty"`
	Most    *RowBounds `json:"most,omitempty"`
}

// Repair is the file that would make the target match, or why there is none.
type Repair struct {
	File    string `json:"file,omitempty"`
	Deletes int64  `json:"deletes,omitempty"`
	Updates int64  `json:"updates,omitempty"`
	Inserts int64  `json:"inserts,omitempty"`

	Refused string `json:"refused,omitempty"`
	// Reload names the partitions to load again instead.
	Reload []string `json:"reload,omitempty"`
}

// RowBounds is one end of the range of estimated counts.
type RowBounds struct {
	Missing int64 `json:"missing"`
	Extra   int64 `json:"extra"`
	Changed int64 `json:"changed"`
}

// Differing counts the rows that are missing, extra or changed.
func (r RowCounts) Differing() int64 { return r.Missing + r.Extra + r.Changed }

// Partitions says how much of a table a check read, and where it differs. A table
// with no partitions that a ledger vouches for counts as one reused partition.
type Partitions struct {
	// By is the partitioning as written, such as `the day of "placed_at"`.
	By string `json:"by,omitempty"`
	// Compared counts the partitions that this run read, and Reused those whose earlier pass it took over.
	Compared int64 `json:"compared"`
	Reused   int64 `json:"reused"`
	// ReusedSince is when the oldest reused pass was made.
	ReusedSince time.Time `json:"reused_since,omitzero"`
	// NotDue counts those of the reused that nothing proves unchanged: their turn has not come.
	NotDue int64 `json:"not_due,omitempty"`
	// Differing names the partitions to reload, in order: 2025-03-03, 2025-03, 2025-03-03 14, north or NULL.
	Differing []string `json:"differing"`
	// All has every partition, in order, for the calendar. Without it, only the differing are drawn.
	All []Partition `json:"-"`
}

// Partition is one partition, named as in [Partitions.Differing].
type Partition struct {
	Name   string
	Reused bool
}

// ChangedColumn says how one column differs.
type ChangedColumn struct {
	Name    string `json:"name"`
	Rows    int64  `json:"rows"`
	Largest string `json:"largest_difference,omitempty"`
	Pattern string `json:"pattern,omitempty"`
	// Rule would accept the pattern. It leaves RuleLeaves of the Rows differing.
	Rule       string `json:"rule,omitempty"`
	RuleLeaves int64  `json:"rule_leaves,omitempty"`
}

// RowExample is one row that differs.
type RowExample struct {
	Kind  string `json:"kind"` // missing, extra, changed, waived, found or repeated
	Key   string `json:"key"`
	Cells []Cell `json:"cells,omitempty"`
	// MoreColumns counts the columns that Cells leaves out, and MoreChanged those of them that differ.
	MoreColumns int `json:"more_columns,omitempty"`
	MoreChanged int `json:"more_changed,omitempty"`
}

// Cell is one column of a [RowExample]. A side that lacks the row is empty.
type Cell struct {
	Column  string `json:"column"` // with the path to a nested difference
	Source  string `json:"source,omitempty"`
	Target  string `json:"target,omitempty"`
	Differs bool   `json:"differs,omitempty"`
	// LongSource and LongTarget have more of the values, where Source or Target is cut short.
	LongSource string `json:"long_source,omitempty"`
	LongTarget string `json:"long_target,omitempty"`
}

// Discrepancy is one figure, group or column on which the sides disagree.
type Discrepancy struct {
	Subject string `json:"subject"`
	Source  string `json:"source"`
	Target  string `json:"target"`
	Note    string `json:"note,omitempty"`
}

// Distribution shows how a column's values moved.
type Distribution struct {
	Column  string `json:"column"`
	Summary string `json:"summary"`
	Bars    []Bar  `json:"bars,omitempty"`
	// Ordered says that the bars are a histogram: every value or range, in order. Otherwise they are the values that moved most.
	Ordered bool `json:"ordered,omitempty"`
	// MoreValues counts the values that have no bar.
	MoreValues int64 `json:"more_values,omitempty"`
}

// Bar is one value or range, with its rows and its share of each side.
type Bar struct {
	Label  string     `json:"label"`
	Rows   [2]int64   `json:"rows"`
	Shares [2]float64 `json:"shares"`
	// From is where a range starts.
	From string `json:"from,omitempty"`
}

// Unchecked is the outcome of a check that could not be made.
func Unchecked(err error) Outcome {
	return Outcome{Status: findings.Errored, Message: err.Error(), Err: err}
}
