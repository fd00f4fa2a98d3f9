// Package assertions holds the checks, and runs a scenario's checks against its two sides.
// It knows no Gherkin and no engine, and words nothing but its errors.
package assertions

import (
	"context"

	"github.com/parity/parity/assertions/internal/query"
	"github.com/parity/parity/assertions/internal/rowdiff"
	"github.com/parity/parity/assertions/internal/spec"
	"github.com/parity/parity/assertions/internal/stats"
	"github.com/parity/parity/internal/findings"
	"github.com/parity/parity/internal/proof"
	"github.com/parity/parity/internal/value"
	"github.com/parity/parity/warehouses"
)

// What a scenario says. Each is described where it is defined.
//
//revive:disable:exported
type (
	Scenario   = spec.Scenario
	Side       = spec.Side
	Tuning     = spec.Tuning
	Line       = spec.Line
	LineError  = spec.LineError
	SQL        = spec.SQL
	Columns    = spec.Columns
	Mapping    = spec.Mapping
	Ignore     = spec.Ignore
	RowWaiver  = spec.RowWaiver
	Computed   = spec.Computed
	NullMarker = spec.NullMarker
	ReadAs     = spec.ReadAs
	Rule       = spec.Rule
	Grouping   = spec.Grouping
	Window     = spec.Window
	Waiver     = findings.Waiver
	Tolerance  = findings.Tolerance
	Unit       = findings.Unit
	Statistic  = stats.Statistic
	// SideName is the source or the target.
	SideName = value.Side
)

// What runs it, and what comes of it.
type (
	Link     = query.Link
	Proof    = proof.Proof
	Ability  = proof.Ability
	Finding  = findings.Finding
	Term     = findings.Term
	Coverage = findings.Coverage
)

//revive:enable:exported

// The units of a tolerance.
const (
	NoUnit  = findings.NoUnit
	Rows    = findings.InRows
	Seconds = findings.InSeconds
)

// Buckets is how many buckets a first fingerprint has.
const Buckets = rowdiff.DefaultBuckets

// ErrDryRun stops a check at its first query.
var ErrDryRun = query.ErrDryRun

// Statistics lists the statistics that a step about all of them compares.
func Statistics() []Statistic { return append([]Statistic(nil), stats.Statistics...) }

// ParseStatistic reads a statistic's name.
func ParseStatistic(name string) (Statistic, bool) { return stats.ParseStatistic(name) }

// NewProof makes a warehouse's proof, which runs when it is first needed.
func NewProof(dialect *warehouses.Dialect) *Proof { return proof.New(dialect) }

// Abilities runs the proof over a link, and reports it.
func Abilities(ctx context.Context, link *Link) ([]Ability, error) {
	if err := link.Prove(ctx); err != nil {
		return nil, err
	}
	return link.Proof.Abilities(), nil
}

// Guard turns a panic, such as a driver's, into an error.
func Guard(work func() error) error { return query.Guard(work) }
