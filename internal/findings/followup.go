package findings

import (
	"time"

	"github.com/parity/parity/internal/value"
)

// FollowUp is what was done about the rows that failed a check. Each part is nil unless it was asked for.
type FollowUp struct {
	Confirmation *Confirmation
	Repair       *Repair
}

// Confirmation is a second reading of the keys that differed, or why there was none.
type Confirmation struct {
	Obstacle *Obstacle
	After    time.Duration
	// CaughtUp counts the rows that differed at first and no longer do. They are in none of the [Counts].
	CaughtUp int64
	// Still lists the sides that were read as they were when the scenario began.
	Still []value.Side
}

// Repair is the statements that would make the target match, or why there are none.
type Repair struct {
	Obstacle *Obstacle

	// Table is the target, as the Statements name it. They have no closing semicolon.
	Table      string
	Statements []string
	// InTransaction says that the statements take effect together or not at all.
	InTransaction             bool
	Deletes, Updates, Inserts int64
	// Defaulted lists the target's columns to which the inserts give no value.
	Defaulted []string
}

// Obstacle is what keeps Parity from acting on single rows.
type Obstacle struct {
	Kind   ObstacleKind
	Side   value.Side
	Column string
	// Limit is the most rows, for TooManyRows.
	Limit int64
}

// ObstacleKind is a kind of [Obstacle].
type ObstacleKind int

// The kinds of obstacle.
const (
	NoKey ObstacleKind = iota
	Estimated
	TooManyRows
	KeysNotFindable // in the Side
	SidesStandStill

	KeysRepeat        // in the Side
	KeysOutsideFilter // of the Side
	NotATable
	ValuesHidden
	SourceEmpty
	ColumnAbsent
	ColumnComputed
	ColumnMasked
	ColumnInParts
	ColumnFiltered // and an insert gives it no value
	FilterMasked
	ValueUnfit
	ValueUnguarded
)
