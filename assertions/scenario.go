// Package assertions turns checks into SQL and the answers into findings. It
// knows no Gherkin and no engine, and prints nothing.
package assertions

import (
	"strings"
	"time"

	"github.com/parity/parity/internal/profile"
	"github.com/parity/parity/internal/value"
	"github.com/parity/parity/warehouses"
)

// Scenario is two sides and how to compare them. Either side may be absent.
type Scenario struct {
	Sides [2]Side

	Key        Columns
	Mappings   []Mapping
	Ignored    []Ignore
	Masked     []Columns
	Rules      []Rule
	Windows    []Window
	RowWaivers []RowWaiver
	MayBeEmpty bool
	// InTarget copies the source into the target's warehouse and joins there.
	InTarget bool

	// Now is the one instant from which ages and expiry dates are measured.
	Now time.Time
	// UpdateSnapshots writes snapshots instead of comparing with them.
	UpdateSnapshots bool
	// DifferencesPath, if set, names the file for every row that the nth check finds to differ.
	DifferencesPath func(check int) (string, error)
}

// Side is where one side's rows are, and how they are read.
type Side struct {
	// Link is nil for a side that is absent or is a snapshot.
	Link *Link
	// Relation has no From where the scenario names a warehouse and no table.
	Relation warehouses.Relation
	// Pinnable says that the relation is a table that is not yet read at a set time.
	Pinnable bool
	Snapshot *profile.Profile

	Filters     []SQL
	NullMarkers []string
	Computed    []Computed
	ReadAs      []ReadAs
}

// Line is a line of the feature. The errors that a line causes carry it.
type Line int

// LineError is an error that one line of the feature causes.
type LineError struct {
	Line Line
	Err  error
}

func (e *LineError) Error() string { return e.Err.Error() }
func (e *LineError) Unwrap() error { return e.Err }

// Blame attaches the line to an error, if there is one.
func (l Line) Blame(err error) error {
	if err == nil {
		return nil
	}
	return &LineError{Line: l, Err: err}
}

// SQL is a user's condition or expression.
type SQL struct {
	Line
	Text string
}

// Columns is a list of names as a user wrote it, separated by commas.
type Columns struct {
	Line
	List string
}

// Mapping pairs columns whose names differ.
type Mapping struct {
	Line
	Names [2]string
}

// Waiver is a reason to look away, up to the end of a day in UTC.
type Waiver struct {
	Until  time.Time // zero: for good
	Reason string
}

func (w Waiver) expired(now time.Time) bool {
	return !w.Until.IsZero() && !now.Before(w.Until.AddDate(0, 0, 1))
}

// Ignore leaves columns out. A name may hold * for any text.
type Ignore struct {
	Columns
	Waiver
	WherePresent bool
}

// RowWaiver lets the rows that meet a condition differ.
type RowWaiver struct {
	SQL
	Waiver
}

// Computed replaces or adds a column.
type Computed struct {
	SQL
	Column string
}

// ReadAs declares the kind that a column's text stands for.
type ReadAs struct {
	Line
	Column string
	Type   warehouses.Type
}

// Rule loosens the comparison of the columns named, of a kind, or else of all.
type Rule struct {
	Columns
	Kind *warehouses.Kind
	// Text is the rule as written; Apply sets it.
	Text  string
	Apply func(*value.Rules)
}

// Window keeps the rows where a column lies between two bounds.
type Window struct {
	Line
	Column string
	// From and To are inclusive, and NULL where there is no bound.
	From, To value.Value
	// Open leaves out To itself.
	Open bool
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
	NoUnit  Unit = ""
	Rows    Unit = "rows"
	Seconds Unit = "seconds"
)

func (t Tolerance) String() string {
	if t.Unit == NoUnit {
		return t.Tolerance.String()
	}
	if t.Tolerance.String() == "1" {
		return "1 " + strings.TrimSuffix(string(t.Unit), "s")
	}
	return t.Tolerance.String() + " " + string(t.Unit)
}

// clause words the tolerance for the end of a sentence.
func (t Tolerance) clause() string {
	if t.Amount.IsZero() {
		return ""
	}
	return " within " + t.String()
}
