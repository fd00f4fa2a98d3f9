package partition

import (
	"context"

	"github.com/parity/parity/assertions/internal/rowdiff"
	"github.com/parity/parity/internal/findings"
)

// Confirm is [rowdiff.Diff.Confirm] for a result with rows that differ. The ledger's
// entry stays, since a partition that has caught up was never seen to match as a whole.
func (c *Comparison) Confirm(ctx context.Context, follower *rowdiff.Follower, first Result) (second Result, confirmation *findings.Confirmation, err error) {
	everywhere := *c.rest
	everywhere.Tables = c.Diff.Tables // a row may have moved to another partition since
	if second.Result, confirmation, err = everywhere.Confirm(ctx, follower, first.Result); err != nil {
		return first, nil, err
	}
	differing, err := c.differing(ctx, second.Result)
	second.Partitions, second.Entry = c.describe(differing), first.Entry
	return second, confirmation, err
}
