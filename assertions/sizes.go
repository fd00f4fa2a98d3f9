package assertions

import (
	"context"
	"errors"

	"github.com/parity/parity/assertions/internal/query"
	"github.com/parity/parity/internal/findings"
	"github.com/parity/parity/internal/value"
)

// SizesMatch compares the bytes stored.
type SizesMatch struct{ Within Tolerance }

func (check SizesMatch) plan(_ context.Context, p *plan, _ int) (task, error) {
	return func(ctx context.Context) (Finding, error) {
		bytes, err := query.OnBoth(ctx, func(ctx context.Context, side value.Side) (int64, error) {
			if size := p.Scenario.Sides[side].Relation.Size; size != nil {
				return size(ctx)
			}
			return 0, errors.New("only a table or a file has a stored size")
		})
		found := findings.Sizes{Bytes: bytes, Filtered: len(p.Filters[value.Source])+len(p.Filters[value.Target]) > 0}
		return p.restingOn(value.Source, bytes[value.Source], findings.Of(found, allowsCounts(check.Within, bytes))), err
	}, p.NeedRows(bothSides...)
}
