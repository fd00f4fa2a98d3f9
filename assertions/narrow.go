package assertions

import (
	"context"
	"fmt"
	"math"

	"github.com/dustin/go-humanize"

	"github.com/parity/parity/internal/value"
	"github.com/parity/parity/warehouses"
)

// examine narrows the unequal buckets, fetches what is left, and gives the verdict on it.
func (r *rowCheck) examine(ctx context.Context, views [2]*view, h hashing, first *fingerprint, finding *Finding) (err error) {
	f, key := first, r.key
	if key != nil && first.isSkewed() {
		// Identical rows cancel before the rest are paired, so rows may be sorted into buckets by their own hash.
		const likelyDifferences = 400
		split := max(1, int64(math.Sqrt(likelyDifferences*float64(first.suspects())))/first.modulus)
		h, key = hashing{row: h.row, key: h.row, spread: h.row}, nil
		if f, err = r.rescan(ctx, views, h, first, split); err != nil {
			return err
		}
	}
	s := newSieve(f.narrow(views), h, r.compared, key)
	narrowed := f
	if f.isDense() && s.isWorthwhile(f) {
		narrowed, err = r.sift(ctx, s, f)
	} else if f == first {
		narrowed, err = r.refine(ctx, views, h, f)
	}
	if err != nil || narrowed.suspects() == 0 {
		return err
	}
	if err := roomFor(views, narrowed.suspect); err != nil {
		return fmt.Errorf("the source has %s and the target %s, and %s. To say which rows differ, %w",
			counted(f.total[value.Source].rows, "row"), humanize.Comma(f.total[value.Target].rows), first.describe(), err)
	}
	fetched, err := r.fetch(ctx, narrowed.narrow(views), h, narrowed.suspect)
	if err != nil {
		return err
	}
	v := &verdict{rowCheck: r, views: fetched, background: fetched}
	if local, obstacles := hashingOf(r.compared, key, fetched); obstacles == nil && !narrowed.sifted && narrowed.suspects() > sieveFrom() {
		left, err := r.sift(ctx, newSieve(fetched, local, r.compared, key), &fingerprint{suspect: narrowed.suspect})
		if err != nil {
			return err
		}
		v.views = left.narrow(fetched)
	}
	for side, original := range views {
		if original.link.isEmbedded() && (narrowed.sifted || narrowed.suspects() < backgroundRows) {
			v.background[side] = original
		}
	}
	return v.give(ctx, finding)
}

func roomFor(views [2]*view, wanted [2]tally) error {
	for side, v := range views {
		if err := v.link.roomFor(wanted[side].rows); err != nil {
			return err
		}
	}
	return nil
}

func mayFetch(views [2]*view, wanted [2]tally) bool { return roomFor(views, wanted) == nil }

// fetch copies the suspect rows, and holds them against what the fingerprints said of them.
func (r *rowCheck) fetch(ctx context.Context, views [2]*view, h hashing, expected [2]tally) (fetched [2]*view, err error) {
	err = onBoth(ctx, func(ctx context.Context, side value.Side) (err error) {
		v, hash := views[side], []expr(nil)
		if r.isWholeTable(v) && v.link.Proof == r.work.Proof {
			fetched[side] = v // a copy would be no quicker to read
			return nil
		}
		if v.mayMove() {
			hash = []expr{count(h.row[side])}
		}
		if fetched[side], hash, err = r.land(ctx, v, r.compared, hash...); err != nil {
			return err
		}
		sum := "0"
		if v.mayMove() {
			sum = fetched[side].sql.Sum(hash[0])
		}
		row, err := r.work.one(ctx, fetched[side].query("COUNT(*)", sum), []warehouses.Type{warehouses.Int64Type, warehouses.SumType})
		if err != nil {
			return err
		}
		got, err := tallyOf(row[0], row[1])
		if err == nil && (got.rows != expected[side].rows || v.mayMove() && got != expected[side]) {
			err = &movedError{}
		}
		return err
	})
	return fetched, err
}
