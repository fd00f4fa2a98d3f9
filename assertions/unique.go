package assertions

import (
	"context"
	"fmt"

	"github.com/parity/parity/assertions/internal/bind"
	"github.com/parity/parity/assertions/internal/stats"
	"github.com/parity/parity/internal/findings"
	"github.com/parity/parity/internal/value"
)

// KeyIsUnique expects no two rows of a side to share a key.
type KeyIsUnique struct{}

func (KeyIsUnique) plan(_ context.Context, p *plan, _ int) (task, error) {
	sides := p.Given()
	if len(sides) == 0 {
		return nil, p.Need(value.Target)
	}
	key, err := p.Key, p.NeedRows(sides...)
	if err == nil && key == nil {
		key, err = p.Compared(sides...)
	}
	if err != nil {
		return nil, err
	}
	return func(ctx context.Context) (Finding, error) {
		var found findings.UniqueKey
		var rows [2]int64
		for _, side := range sides {
			err := findRepeatedKeys(ctx, p.sides[side], key, &found)
			if err == nil {
				rows[side], err = p.sides[side].Rows(ctx)
			}
			if err != nil {
				return Finding{}, fmt.Errorf("in the %s: %w", side, err)
			}
		}
		finding := findings.Of(found, found.Repeated == [2]int64{})
		for _, side := range sides {
			finding = p.restingOn(side, rows[side], finding)
		}
		return finding, nil
	}, p.Usable(key, sides...)
}

func findRepeatedKeys(ctx context.Context, side *stats.Side, key []*bind.Column, found *findings.UniqueKey) error {
	groups, err := side.Repeated(ctx, key)
	if err != nil {
		return err
	}
	for g, err := range groups {
		if err != nil {
			return err
		}
		if g.Rows == 1 {
			continue
		}
		found.Repeated[side.Side]++
		if found.Repeated[side.Side] <= findings.MaxExamples {
			found.Examples = append(found.Examples, findings.RepeatedKey{Side: side.Side, Key: bind.ShowRow(key, g.Shown), Rows: g.Rows})
		}
	}
	return nil
}
