// Package spec is a scenario as its steps state it, and what follows from that before any table is seen.
package spec

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/parity/parity/assertions/internal/query"
	"github.com/parity/parity/internal/findings"
	"github.com/parity/parity/internal/ledger"
	"github.com/parity/parity/internal/naming"
	"github.com/parity/parity/internal/profile"
	"github.com/parity/parity/internal/value"
	"github.com/parity/parity/warehouses"
)

// Scenario is two sides and how to compare them. Either side may be absent.
type Scenario struct {
	Sides [2]Side

	Key      Columns
	Mappings []Mapping
	// ColumnNames pairs the columns that are neither mapped nor named alike.
	ColumnNames naming.Rules
	Ignored     []Ignore
	Masked      []Columns
	Rules       []Rule
	Windows     []Window
	RowWaivers  []RowWaiver
	MayBeEmpty  bool
	// InTarget copies the source into the target's warehouse and joins there.
	InTarget bool
	// Partitioning has no columns if the table is compared as one.
	Partitioning Grouping
	// CheckEveryDays, if set, lets a partition that nothing proves unchanged go unread for that long.
	CheckEveryDays int
	// Ledger, if set, holds what earlier runs proved.
	Ledger *ledger.Page
	// Quick lets a small sample explain a failure.
	Quick bool
	// ConfirmAfter, unless zero, is how long a row check waits before it reads the keys that differ again.
	ConfirmAfter time.Duration

	// Now is the one instant from which ages and expiry dates are measured.
	Now time.Time
	// UpdateSnapshots writes snapshots instead of comparing with them.
	UpdateSnapshots bool
	// Repair has each row check that fails work out the statements that would mend it.
	Repair bool
	// DifferencesPath, if set, names the file for every row that the nth check finds to differ.
	DifferencesPath func(check int) (string, error)
	// OtherTable finds a table in a side's warehouse.
	OtherTable func(ctx context.Context, side value.Side, name string) (warehouses.Relation, error)
	Tuning     Tuning

	// MaskedAliases are the sides' own names for masked columns.
	MaskedAliases []string
}

// Tuning lets a test reach with a small table what only large ones do. Zero is the usual value.
type Tuning struct {
	// Buckets is how many buckets a first fingerprint has.
	Buckets int64
	// PreviewFrom is the stored bytes per column from which a table's first rows are previewed.
	PreviewFrom int64
}

// Side is where one side's rows are, and how they are read.
type Side struct {
	// Link is nil for a side that is absent or is a snapshot.
	Link *query.Link
	// Relation has no From where the scenario names a warehouse and no table.
	Relation warehouses.Relation
	// Pinnable says that the relation is a table that is not yet read at a set time.
	Pinnable bool
	// Live is nil for a side that is read at a set time.
	Live     *Live
	Snapshot *profile.Profile

	Filters     []SQL
	NullMarkers []NullMarker
	Computed    []Computed
	ReadAs      []ReadAs
	// Invariants are the conditions that checks will ask about.
	Invariants []string
}

// Line is a line of the feature, or below zero one of its conventions'. The errors that a line causes carry it.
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

// Ignore leaves columns out. A name may hold * for any text.
type Ignore struct {
	Columns
	findings.Waiver
	WherePresent bool
	// TargetOnly spares the columns that the source has too.
	TargetOnly bool
}

// NullMarker is a text that stands for NULL in the columns of a list, or with no list in all.
type NullMarker struct {
	Columns
	Text string
}

// RowWaiver lets the rows that meet a condition differ.
type RowWaiver struct {
	SQL
	findings.Waiver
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
	// Precedence is lower for a convention than for a scenario's own rule, and the higher wins.
	Precedence int
}

// IsConvention reports whether the line is one of the conventions', whose steps apply only where they fit.
func (l Line) IsConvention() bool { return l < 0 }

// Grouping is columns to group rows by, or one column of times and a period of it.
type Grouping struct {
	Columns
	// Period is an hour, a day, [value.Month], [value.Year], or zero.
	Period time.Duration
}

// String writes the grouping as a feature does.
func (g Grouping) String() string {
	if g.Period == 0 {
		return strconv.Quote(g.List)
	}
	return fmt.Sprintf("the %s of %q", value.PeriodNames[g.Period], g.List)
}

// UserSQL lists the conditions and expressions that the scenario has a side evaluate.
func (s Scenario) UserSQL(side value.Side) []string {
	texts := slices.Clone(s.Sides[side].Invariants)
	for _, waiver := range s.RowWaivers {
		texts = append(texts, waiver.Text)
	}
	for _, filter := range s.Sides[side].Filters {
		texts = append(texts, filter.Text)
	}
	for _, computed := range s.Sides[side].Computed {
		texts = append(texts, computed.Text)
	}
	return texts
}

// Live is how to read a side as it is at some later time.
type Live struct {
	// From is the relation, before any pinning.
	From  string
	Begin func(context.Context) (warehouses.Session, error)
}
