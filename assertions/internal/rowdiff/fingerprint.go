package rowdiff

import (
	"context"
	"errors"
	"maps"
	"math"
	"math/big"
	"slices"
	"strconv"

	"github.com/parity/parity/assertions/internal/bind"
	"github.com/parity/parity/assertions/internal/query"
	"github.com/parity/parity/internal/value"
)

// Tally is a count of rows and, if Summed, the sum of their hashes modulo 2^64.
type Tally struct {
	Rows   int64
	Sum    uint64
	Summed bool
}

// Plus adds two tallies.
func (t Tally) Plus(other Tally) Tally {
	return Tally{Rows: t.Rows + other.Rows, Sum: t.Sum + other.Sum, Summed: t.Summed || other.Summed}
}

func rowsOf(tallies [2]Tally) [2]int64 { return [2]int64{tallies[0].Rows, tallies[1].Rows} }

var lowBits = new(big.Int).SetUint64(math.MaxUint64)

// TallyOf reads a count and a sum.
func TallyOf(rows, sum value.Value) (Tally, error) {
	exact, ok := sum.Magnitude()
	if !ok && rows.Int() > 0 || rows.Class != value.Number {
		return Tally{}, errors.New("the warehouse counted rows and gave no sum of their hashes")
	}
	whole := exact.BigInt()
	return Tally{Rows: rows.Int(), Sum: whole.And(whole, lowBits).Uint64(), Summed: true}, nil
}

// tallyOfTable counts a table's rows, and sums a hash if there is one.
func tallyOfTable(ctx context.Context, table *bind.Table, hash []query.Expr) (Tally, error) {
	if len(hash) == 0 {
		rows, err := table.Count(ctx)
		return Tally{Rows: rows}, err
	}
	totals, err := table.Aggregate(ctx, query.RowCount, query.Sum(table.Dialect, hash[0]))
	if err != nil {
		return Tally{}, err
	}
	return TallyOf(totals[0], totals[1])
}

// verify holds the rows that a stage read against those that the stage before left. It is how a moving table is noticed.
func verify(expected, seen [2]Tally) error {
	for side, want := range expected {
		got := seen[side]
		if got.Rows != want.Rows || got.Summed && want.Summed && got.Sum != want.Sum {
			return query.ErrMoved
		}
	}
	return nil
}

// Buckets is what one scan of both sides shows.
type Buckets struct {
	// Filled counts the buckets with rows.
	Filled int64
	// Total covers every row that was read.
	Total [2]Tally

	tables  [2]*bind.Table
	hashing Hashing
	modulus int64
	unequal []bucket
}

type bucket struct {
	number  int64
	tallies [2]Tally
}

// bucketOf gives the SQL of a row's bucket.
func bucketOf(table *bind.Table, h Hashing, modulus int64) string {
	sql := table.Dialect.Mod.Of(h.Spread[table.Side], strconv.FormatInt(modulus, 10))
	if table.Link.IsEmbedded() && modulus <= math.MaxInt16 { // so small a type is grouped in an array
		return "CAST(" + sql + " AS SMALLINT)"
	}
	return sql
}

// Scan sums the row hashes per bucket on both sides. Where some column has no hash, no bucket counts as equal.
func Scan(ctx context.Context, tables [2]*bind.Table, h Hashing, modulus int64) (*Buckets, error) {
	sides, err := query.OnBoth(ctx, func(ctx context.Context, side value.Side) (map[int64]Tally, error) {
		return sumBuckets(ctx, tables[side], h, modulus)
	})
	if err != nil {
		return nil, err
	}
	all := maps.Clone(sides[value.Source])
	maps.Copy(all, sides[value.Target])
	b := &Buckets{Filled: int64(len(all)), tables: tables, hashing: h, modulus: modulus}
	for _, number := range slices.Sorted(maps.Keys(all)) {
		source, target := sides[value.Source][number], sides[value.Target][number]
		b.Total = [2]Tally{b.Total[value.Source].Plus(source), b.Total[value.Target].Plus(target)}
		if source != target || h.Unhashable != nil {
			b.unequal = append(b.unequal, bucket{number, [2]Tally{source, target}})
		}
	}
	return b, nil
}

func sumBuckets(ctx context.Context, table *bind.Table, h Hashing, modulus int64) (map[int64]Tally, error) {
	rows := table.Select(query.Integer(bucketOf(table, h, modulus)), query.Integer(h.Row[table.Side]))
	number, hash := rows.Outputs()[0], rows.Outputs()[1]
	sums := rows.Over([]query.Expr{number, query.RowCount, query.Sum(table.Dialect, hash)})
	sums.GroupBy = []string{number.SQL}
	tallies := map[int64]Tally{}
	var malformed error
	err := table.Link.Each(ctx, sums, func(row []value.Value) {
		tally, err := TallyOf(row[1], row[2])
		if _, repeated := tallies[row[0].Int()]; err != nil || repeated || row[0].Class != value.Number {
			malformed = errors.Join(err, errors.New("a fingerprint came back malformed"))
		}
		tallies[row[0].Int()] = tally
	})
	return tallies, errors.Join(err, malformed)
}

// IsDense reports whether the buckets narrow the search by little.
func (b *Buckets) IsDense() bool {
	return Facts{Filled: b.Filled, Unequal: int64(len(b.unequal))}.isDense()
}

func (b *Buckets) heaviest() (rows int64) {
	for _, unequal := range b.unequal {
		rows = max(rows, unequal.tallies[value.Source].Rows, unequal.tallies[value.Target].Rows)
	}
	return rows
}

// Suspects gives the rows of the unequal buckets, or all rows where those are too many to list.
func (b *Buckets) Suspects() ([2]*bind.Table, [2]Tally) {
	if n := int64(len(b.unequal)); n > b.listable() || n == b.Filled {
		return b.tables, b.Total
	}
	return b.only(b.unequal, b.modulus)
}

// listable is the most buckets that a query may name.
func (b *Buckets) listable() int64 {
	return min(query.MaxListed, query.Listable(b.tables[value.Source].Dialect), query.Listable(b.tables[value.Target].Dialect))
}

// only gives the rows of some buckets. Under a multiple of the modulus, it gives one share of each.
func (b *Buckets) only(chosen []bucket, modulus int64) (tables [2]*bind.Table, tallies [2]Tally) {
	numbers := make([]int64, len(chosen))
	for i, one := range chosen {
		numbers[i] = one.number
		tallies = [2]Tally{tallies[0].Plus(one.tallies[0]), tallies[1].Plus(one.tallies[1])}
	}
	for side, table := range b.tables {
		tables[side] = table.Where(query.Among(table.Dialect, bucketOf(table, b.hashing, modulus), numbers))
	}
	return tables, tallies
}

// fingerprint narrows the suspects to the buckets that differ.
func (s state) fingerprint(ctx context.Context, modulus int64) (state, error) {
	buckets, err := Scan(ctx, s.tables, s.hashing, modulus)
	if err == nil && (s.counted || s.expected) {
		err = verify(s.tallies, buckets.Total)
	}
	if err != nil {
		return s, err
	}
	if !s.counted {
		s.counted, s.totals = true, rowsOf(buckets.Total)
	}
	s.buckets = buckets
	s.tables, s.tallies = buckets.Suspects()
	return s, nil
}
