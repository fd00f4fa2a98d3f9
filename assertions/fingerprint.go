package assertions

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"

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
	if h.spread = h.key; !areEmbedded(views) { // whose hash is cheaper than arithmetic
		h.spread = spreadOf(key, views, h.key)
	}
	return h, obstacles
}

// fingerprint is what a scan of both sides shows.
type fingerprint struct {
	modulus int64
	// total covers every row, and suspect the rows of the unequal buckets.
	total, suspect [2]tally
	unequal        []int64
	// filled counts the buckets with rows. It is zero after a glance, which also leaves out the sums.
	filled int
	// heaviest is the most rows of an unequal bucket.
	heaviest int64
	// sifted says that the suspects are single keys rather than buckets.
	sifted bool
	// where selects the suspect rows; it is empty if it would select nearly all.
	where [2]string
}

func (f *fingerprint) suspects() int64 { return max(f.suspect[0].rows, f.suspect[1].rows) }

// isDense reports whether the buckets narrow the search by little.
func (f *fingerprint) isDense() bool { return f.filled == 0 || 2*len(f.unequal) > f.filled }

// isSkewed reports whether some key has so many rows that no bucket of keys could narrow them.
func (f *fingerprint) isSkewed() bool {
	return f.heaviest > sieveFrom() && f.heaviest > 4*max(f.total[0].rows, f.total[1].rows)/f.modulus
}

func (f *fingerprint) describe() string {
	if f.filled == 0 {
		return "many of the first rows differ"
	}
	return humanize.Comma(int64(len(f.unequal))) + " of " + humanize.Comma(int64(f.filled)) + " fingerprints are unequal"
}

// scan sums the row hashes per bucket on both sides.
func (c *Comparison) scan(ctx context.Context, views [2]*view, h hashing, modulus int64) (*fingerprint, error) {
	var queries, bucketOf [2]string
	for side, v := range views {
		bucketOf[side] = v.sql.Mod.Of(h.spread[side], strconv.FormatInt(modulus, 10))
		if v.link.isEmbedded() && modulus <= math.MaxInt16 { // so small a type is grouped in an array
			bucketOf[side] = "CAST(" + bucketOf[side] + " AS SMALLINT)"
		}
		queries[side] = fmt.Sprintf("SELECT %[1]s, COUNT(*), %[2]s%[3]s GROUP BY %[1]s",
			alias(0), v.sql.Sum(count(alias(1))), subquery(v.query(bucketOf[side], h.row[side])))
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
			f.where[side] = views[side].among(bucketOf[side], f.unequal)
		} else {
			f.suspect[side] = f.total[side]
		}
	}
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
				f.suspect[side], f.heaviest = f.suspect[side].plus(buckets[side][bucket]), max(f.heaviest, buckets[side][bucket].rows)
			}
		}
	}
	return f
}

// listable is the most numbers that [view.among] takes.
func (v *view) listable() int64 {
	if v.sql.AmongMany != "" {
		return 2_000_000
	}
	return maxListed
}

// among writes the condition that an integer is one of some.
func (v *view) among(sql string, numbers []int64) string {
	list := func(numbers []int64) string {
		return each(len(numbers), func(i int) string { return strconv.FormatInt(numbers[i], 10) })
	}
	if len(numbers) > maxListed {
		return v.sql.AmongMany.Of(sql, list(numbers))
	}
	const maxInList = 10_000
	var lists []string
	for chunk := range slices.Chunk(numbers, maxInList) {
		lists = append(lists, sql+" IN ("+list(chunk)+")")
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
	if areEmbedded(views) {
		worthwhile = 400_000
	}
	unequal := float64(len(first.unequal))
	// Scattered differences share buckets; this many would leave this many unequal.
	differences := -float64(first.filled) * math.Log1p(-unequal/float64(first.filled))
	if first.suspects() < worthwhile || len(first.unequal) == first.filled || differences > maxListed/2 {
		return first, nil
	}
	// This split balances the second scan's rows against the rows fetched after it.
	split := int64(min(math.Sqrt(float64(first.suspects())*differences)/unequal, maxRefined/unequal))
	if split < 4 {
		return first, nil
	}
	return c.rescan(ctx, views, h, first, split)
}

// rescan fingerprints the suspect rows again, in split times as many buckets.
func (c *Comparison) rescan(ctx context.Context, views [2]*view, h hashing, first *fingerprint, split int64) (*fingerprint, error) {
	second, err := c.scan(ctx, first.narrow(views), h, first.modulus*split)
	if err != nil {
		return nil, err
	}
	if second.total != first.suspect {
		return nil, &movedError{}
	}
	second.total = first.total
	second.restrictTo(first)
	return second, nil
}

// restrictTo joins the conditions of the fingerprint whose suspects this one narrows.
func (f *fingerprint) restrictTo(wider *fingerprint) {
	for side, condition := range wider.where {
		f.where[side] = cmp.Or(warehouses.Template("$1 AND $2").Of(condition, f.where[side]), condition, f.where[side])
	}
}
