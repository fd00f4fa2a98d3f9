package findings

import (
	"strings"

	"github.com/parity/parity/internal/value"
)

// Finding is what one check found. It holds no value of a masked column.
type Finding struct {
	Status Status
	// Result is nil, and Err set, if the status is Errored.
	Result Result
	Err    error
	// Empty, if set, fails the check: it rests on this side, which has no rows.
	Empty *value.Side
	// OnlyIn lists the columns that a check of all columns found on one side alone.
	// Those of the source fail the check.
	OnlyIn [2][]string
	// Held is the verdict on the Result alone.
	Held bool
}

// Result is the figures behind a finding. Each kind of check has its own type.
type Result interface{ isResult() }

// Of makes the finding of a check that held or did not.
func Of(result Result, held bool) Finding {
	if held {
		return Finding{Status: Passed, Result: result, Held: true}
	}
	return Finding{Status: Failed, Result: result}
}

// Unchecked makes the finding of a check that could not be made.
func Unchecked(err error) Finding { return Finding{Status: Errored, Err: err} }

// Value is a cell or a figure that a report may show. A masked one holds nothing.
type Value struct {
	value.Value
	Masked bool
}

// Field is one column of a row.
type Field struct {
	Column string
	Value  Value
}

const (
	// MaxListed is the most items that a [List] keeps.
	MaxListed = 50
	// MaxExamples is the most rows of one kind that a finding shows.
	MaxExamples = 10
	// MaxCells is the most columns that one example shows.
	MaxCells = 12
)

// List keeps the first items, and counts them all.
type List[T any] struct {
	First []T
	Count int64
}

// Add counts an item, and keeps it if there is room.
func (l *List[T]) Add(item T) {
	l.Count++
	if l.Count <= MaxListed {
		l.First = append(l.First, item)
	}
}

// Tolerance is how far a figure may be off. The zero value allows nothing.
type Tolerance struct {
	value.Tolerance
	Unit Unit
}

// Unit is what a tolerance's amount counts.
type Unit string

// The units.
const (
	NoUnit    Unit = ""
	InRows    Unit = "rows"
	InSeconds Unit = "seconds"
)

// String writes the tolerance as a feature does.
func (t Tolerance) String() string {
	amount := t.Tolerance.String()
	switch {
	case t.Unit == NoUnit:
		return amount
	case amount == "1":
		return "1 " + strings.TrimSuffix(string(t.Unit), "s")
	}
	return amount + " " + string(t.Unit)
}
