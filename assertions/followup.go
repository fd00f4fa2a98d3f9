package assertions

import (
	"context"

	"github.com/parity/parity/assertions/internal/bind"
	"github.com/parity/parity/assertions/internal/partition"
	"github.com/parity/parity/assertions/internal/repair"
	"github.com/parity/parity/assertions/internal/spec"
	"github.com/parity/parity/internal/findings"
	"github.com/parity/parity/internal/value"
)

// Live is how to read a side again.
type Live = spec.Live

// followUp is what a row check does about rows that fail it, if it is asked to: read them again, and write their repair.
type followUp struct {
	repair.Repairer
	comparison *partition.Comparison
}

func (check RowsMatch) planFollowUp(comparison *partition.Comparison, stored map[*bind.Column]*bind.Column) *followUp {
	diff := &comparison.Diff
	f := &followUp{repair.Repairer{Diff: diff, Stored: stored, KeepsExtra: check.TargetMayBeAhead, KeysOnly: check.Hashes}, comparison}
	if diff.Scenario.Repair || diff.Scenario.ConfirmAfter > 0 {
		f.Follower = diff.Follow()
	}
	if diff.Scenario.Repair {
		f.Prepare()
	}
	return f
}

func (f *followUp) fails(result partition.Result) bool {
	return result.Sample != nil || f.Fails(result.Counts, result.Totals[value.Source])
}

// run gives the result that stands.
func (f *followUp) run(ctx context.Context, first partition.Result) (result partition.Result, found findings.FollowUp, err error) {
	result = first
	if f.Scenario.ConfirmAfter > 0 && f.fails(result) {
		result, found.Confirmation, err = f.comparison.Confirm(ctx, f.Follower, result)
	}
	if err == nil && f.Scenario.Repair && f.fails(result) {
		found.Repair, err = f.Repair(ctx, result.Result)
	}
	return result, found, err
}
