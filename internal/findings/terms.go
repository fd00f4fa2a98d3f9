package findings

import (
	"time"

	"github.com/parity/parity/internal/value"
	"github.com/parity/parity/warehouses"
)

// Term is one thing that a comparison was told, or worked out, and that a reader must know to trust it.
type Term struct {
	Kind TermKind
	// Line is the feature's line that set it, or zero.
	Line    int
	Side    value.Side
	Columns []string
	// Text is the SQL, rule, name, note or time that the kind speaks of.
	Text   string
	Type   warehouses.Type
	Waiver Waiver
	// Expired says that the waiver has ended, so the term is no longer in force.
	Expired bool
}

// TermKind is a kind of [Term].
type TermKind int

// The kinds of term.
const (
	GivenKey TermKind = iota
	DeclaredKey
	KeyKeptAsText
	Mapped
	Computed
	ReadAs
	Masked
	MaskedToo // since they may hold the values of a masked column
	Ignored
	Rule            // for the Columns, or with none for all
	RuleForKind     // for every column of the Type's kind
	RuleNeedsKind   // it does nothing on a column of text
	RuleNeedsUnit   // it does nothing on a column of times
	RuleNeedsNoUnit // it does nothing on a column of numbers
	Filter
	SnapshotFilter
	NullMarker // in the Columns, or with none in all
	WaivedRows
	FileNote
	Pinned
)

// Waiver is a reason to look away, up to the end of a day in UTC.
type Waiver struct {
	Until  time.Time // zero: for good
	Reason string
}

// Expired reports whether the waiver's last day is over.
func (w Waiver) Expired(now time.Time) bool {
	return !w.Until.IsZero() && !now.Before(w.Until.AddDate(0, 0, 1))
}

// Coverage is what a check of all columns compares, and what every check leaves out.
type Coverage struct {
	Compared, Ignored []string
	OnlyIn            [2][]string
	Filtered          [2]bool
}
