package assertions

import (
	"context"

	"github.com/parity/parity/assertions/internal/bind"
	"github.com/parity/parity/assertions/internal/stats"
	"github.com/parity/parity/internal/findings"
)

// DistributionsMatch compares how often each value occurs.
type DistributionsMatch struct {
	// Columns is empty for all of them.
	Columns string
	Within  Tolerance
}

func (check DistributionsMatch) plan(_ context.Context, p *plan, _ int) (task, error) {
	chosen, err := p.ofColumns(check.Columns)
	return func(ctx context.Context) (Finding, error) {
		found := findings.Distributions{Columns: len(chosen.columns), Within: check.Within}
		return chosen.examine(ctx, func(c *bind.Column, rows [2]int64) error {
			distribution, matches, err := stats.Distribution{Sides: p.sides, Column: c, Within: check.Within, Rows: rows}.Compare(ctx)
			if matches {
				found.Tolerated = &distribution
			} else {
				found.Moved.Add(distribution)
			}
			return err
		}, func() Finding { return findings.Of(found, found.Moved.Count == 0) })
	}, err
}
