package rowdiff

import (
	"context"
	"time"

	"github.com/parity/parity/assertions/internal/bind"
	"github.com/parity/parity/assertions/internal/query"
	"github.com/parity/parity/internal/findings"
	"github.com/parity/parity/internal/value"
)

// Confirm waits, reads the keys that differ again, and gives what differs then. Where it
// cannot, the result stands. The follower is the comparison's, and may be nil.
func (d *Diff) Confirm(ctx context.Context, follower *Follower, first Result) (Result, *findings.Confirmation, error) {
	confirmation := &findings.Confirmation{After: d.Scenario.ConfirmAfter}
	for _, side := range value.Sides {
		if d.Scenario.Sides[side].Live == nil || d.Tables[side].Link.IsEmbedded() {
			confirmation.Still = append(confirmation.Still, side)
		}
	}
	if confirmation.Obstacle = d.obstacleToConfirming(follower, first, confirmation.Still); confirmation.Obstacle != nil {
		return first, confirmation, nil
	}
	suspects, err := follower.Keys(ctx, first.Pairs, "")
	if err != nil {
		return first, nil, err
	}
	select {
	case <-time.After(confirmation.After):
	case <-ctx.Done():
		return first, nil, context.Cause(ctx)
	}
	second := first
	if second.Pairs, err = d.judgeAfresh(ctx, suspects, first.Pairs.Background); err != nil {
		return first, nil, err
	}
	second.Counts = second.Pairs.Counts
	counted, err := follower.Keys(ctx, first.Pairs, "NOT "+IsOfKind(findings.Waived))
	if err != nil {
		return first, nil, err
	}
	remaining, err := follower.Keys(ctx, second.Pairs, "")
	confirmation.CaughtUp = counted.Without(remaining)
	return second, confirmation, err
}

func (d *Diff) obstacleToConfirming(follower *Follower, first Result, still []value.Side) *findings.Obstacle {
	counts := first.Counts
	rows := counts.Missing + counts.Extra + counts.Changed + counts.Waived
	if len(still) == len(value.Sides) {
		return &findings.Obstacle{Kind: findings.SidesStandStill}
	}
	if obstacle := first.Obstacle(d.Key != nil, rows); obstacle != nil {
		return obstacle
	}
	if follower == nil {
		return &findings.Obstacle{Kind: findings.KeysNotFindable, Side: value.Target}
	}
	if left := room(d.Tables); rows > min(left[0], left[1]) {
		return &findings.Obstacle{Kind: findings.TooManyRows, Limit: min(left[0], left[1])}
	}
	return nil
}

// judgeAfresh reads each side's rows of some keys as they are now. That takes one query a side, so no side can move under it.
func (d *Diff) judgeAfresh(ctx context.Context, keys Keys, background [2]*bind.Table) (*Pairs, error) {
	fetched, err := query.OnBoth(ctx, func(ctx context.Context, side value.Side) (copied *bind.Table, err error) {
		table := d.Tables[side]
		read := func(table *bind.Table) (err error) {
			copied, _, err = keys.In(table).CopyTo(ctx, d.Work, d.kept())
			return err
		}
		live := d.Scenario.Sides[side].Live
		if live == nil || table.Link.IsEmbedded() {
			err = read(table)
		} else {
			err = table.Link.Afresh(ctx, live.Begin, func(link *query.Link) error { return read(table.Through(link, live.From)) })
		}
		return copied, err
	})
	if err != nil {
		return nil, err
	}
	return d.judge(ctx, state{tables: fetched, background: background})
}
