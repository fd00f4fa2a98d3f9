package assertions

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/parity/parity/internal/value"
	"github.com/parity/parity/warehouses"
)

// Buckets is how many buckets a first scan has: a prime, so that regular keys
// spread. Tests lower it, to make rows share a bucket.
var Buckets int64 = 8191

const (
	// maxListed is the most buckets or keys that one query selects by name.
	maxListed = 40_000
	// maxRefined is the most buckets of a second scan.
	maxRefined = 1 << 20
)

// tally is a count of rows and the sum of their hashes, modulo 2^64.
type tally struct {
	rows int64
	sum  uint64
}

func (t tally) plus(other tally) tally { return tally{t.rows + other.rows, t.sum + other.sum} }

var lowBits = new(big.Int).SetUint64(math.MaxUint64)

func tallyOf(rows, sum value.Value) (tally, error) {
	exact, ok := sum.Magnitude()
	if !ok && rows.Int() > 0 || rows.Class != value.Number {
		return tally{}, errors.New("the warehouse counted rows and gave no sum of their hashes")
	}
	whole := exact.BigInt()
	return tally{rows.Int(), whole.And(whole, lowBits).Uint64()}, nil
}

// hashing is the SQL that fingerprints both sides' rows.
type hashing struct {
	row, key, spread [2]string
}

// hashingOf fails with the columns that cannot be fingerprinted. With no key, the row is its own.
func hashingOf(columns, key []*column, views [2]*view) (h hashing, obstacles []*column) {
	if h.row, obstacles = hashOf(columns, views); obstacles != nil || key == nil {
		h.key, h.spread = h.row, h.row
		return h, obstacles
	}
	h.key, obstacles = hashOf(key, views)
	h.spread = spreadOf(key, views, h.key)
	return h, obstacles
}

// fingerprint is what a scan of both sides shows.
type fingerprint struct {
	modulus int64
	// total covers every row, and suspect the rows of the unequal buckets.
	total, suspect [2]tally
	unequal        []int64
	filled         int
	// where selects the suspect rows; it is empty if it would select nearly all.
	where [2]string
}

func (f *fingerprint) suspects() int64 { return max(f.suspect[0].rows, f.suspect[1].rows) }

// isDense reports whether the buckets narrow the search by little.
func (f *fingerprint) isDense() bool { return 2*len(f.unequal) > f.filled }

// scan sums the row hashes per bucket on both sides.
func (c *Comparison) scan(ctx context.Context, views [2]*view, h hashing, modulus int64) (*fingerprint, error) {
	var queries, bucketOf [2]string
	for side, v := range views {
		bucketOf[side] = v.sql.Mod.Of(h.spread[side], strconv.FormatInt(modulus, 10))
		queries[side] = fmt.Sprintf("SELECT %[1]s, COUNT(*), %[2]s%[3]s GROUP BY %[1]s",
			alias(0), v.sql.Sum(count(alias(1))), subquery(v.query(bucketOf[side], h.row[side])))
	}
	if known := c.fingerprints[queries]; known != nil {
		return known, nil
	}
	buckets := [2]map[int64]tally{{}, {}}
	err := onBoth(ctx, func(ctx context.Context, side value.Side) (rowErr error) {
		types := []warehouses.Type{warehouses.Int64Type, warehouses.Int64Type, warehouses.SumType}
		err := views[side].link.each(ctx, queries[side], types, func(row []value.Value) {
			bucket, err := tallyOf(row[1], row[2])
			if _, repeated := buckets[side][row[0].Int()]; err != nil || repeated || row[0].Class != value.Number {
				rowErr = errors.Join(err, errors.New("a fingerprint came back malformed"))
			}
			buckets[side][row[0].Int()] = bucket
		})
		return errors.Join(err, rowErr)
	})
	if err != nil {
		return nil, err
	}
	f := compareBuckets(buckets, modulus)
	for side := range views {
		if len(f.unequal) <= maxListed && len(f.unequal) < f.filled {
			f.where[side] = among(bucketOf[side], f.unequal)
		} else {
			f.suspect[side] = f.total[side]
		}
	}
	c.fingerprints[queries] = f
	return f, nil
}

func compareBuckets(buckets [2]map[int64]tally, modulus int64) *fingerprint {
	all := maps.Clone(buckets[value.Source])
	maps.Copy(all, buckets[value.Target])
	f := &fingerprint{modulus: modulus, filled: len(all)}
	for _, bucket := range slices.Sorted(maps.Keys(all)) {
		unequal := buckets[value.Source][bucket] != buckets[value.Target][bucket]
		if unequal {
			f.unequal = append(f.unequal, bucket)
		}
		for side := range buckets {
			if f.total[side] = f.total[side].plus(buckets[side][bucket]); unequal {
				f.suspect[side] = f.suspect[side].plus(buckets[side][bucket])
			}
		}
	}
	return f
}

// among writes the condition that an integer is one of some.
func among(sql string, numbers []int64) string {
	const maxInList = 10_000
	var lists []string
	for chunk := range slices.Chunk(numbers, maxInList) {
		texts := make([]string, len(chunk))
		for i, n := range chunk {
			texts[i] = strconv.FormatInt(n, 10)
		}
		lists = append(lists, sql+" IN ("+strings.Join(texts, ", ")+")")
	}
	if lists == nil {
		return "1 = 0"
	}
	return "(" + strings.Join(lists, " OR ") + ")"
}

func (f *fingerprint) narrow(views [2]*view) [2]*view {
	return [2]*view{views[value.Source].only(f.where[value.Source]), views[value.Target].only(f.where[value.Target])}
}

// refine splits the unequal buckets in a second scan, where that saves fetching many rows.
func (c *Comparison) refine(ctx context.Context, views [2]*view, h hashing, first *fingerprint) (*fingerprint, error) {
	worthwhile := int64(20_000)
	if views[value.Source].link.isEmbedded() && views[value.Target].link.isEmbedded() {
		worthwhile = 400_000
	}
	unequal := float64(len(first.unequal))
	// Scattered differences share buckets; this many would leave this many unequal.
	differences := -float64(first.filled) * math.Log1p(-unequal/float64(first.filled))
	if first.suspects() < worthwhile || differences > maxListed/2 || len(first.unequal) == first.filled {
		return first, nil
	}
	// This split balances the second scan's rows against the rows fetched after it.
	split := int64(min(math.Sqrt(float64(first.suspects())*differences)/unequal, maxRefined/unequal))
	if split < 4 {
		return first, nil
	}
	second, err := c.scan(ctx, first.narrow(views), h, first.modulus*split)
	if err != nil {
		return nil, err
	}
	if second.total != first.suspect {
		return nil, &movedError{}
	}
	if second.where[value.Source] == "" {
		return first, nil
	}
	refined := *second
	refined.total = first.total
	return &refined, nil
}
