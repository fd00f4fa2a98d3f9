package rowdiff

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/parity/parity/assertions/internal/bind"
	"github.com/parity/parity/assertions/internal/query"
	"github.com/parity/parity/internal/findings"
	"github.com/parity/parity/internal/value"
)

// sample is some of the unequal buckets. A key's bucket says nothing of its row, so they are a uniform sample by key.
type sample struct {
	// of is the state that was sampled.
	of state
	// rows were taken of the population, which is the rows of all unequal buckets.
	rows, population [2]int64
	// thinned says that only a share of each bucket was taken, whose rows no fingerprint has counted.
	thinned bool
	// fetched are the rows taken, once they are copied.
	fetched [2]*bind.Table
}

// inconclusive is a sample that proved no failure.
type inconclusive struct {
	found   *findings.Sample
	fetched [2]*bind.Table
}

// fewestBuckets is the fewest from which a sample is drawn, where there are that many.
const fewestBuckets = 32

// sampled narrows the suspects to as many buckets as hold that many rows a side.
func (s state) sampled(rows int64) state {
	b := s.buckets
	_, population := b.only(b.unequal, b.modulus)
	drawn := &sample{of: s, population: rowsOf(population)}
	share, typical := int64(1), b.typicalRows()
	if typical*fewestBuckets > rows && rows > 0 {
		share, drawn.thinned = typical*fewestBuckets/rows+1, true
		rows -= rows / 4 // a share of a bucket has only about that share of its rows
	}
	var chosen []bucket
	var taken [2]int64
	for _, candidate := range b.unequal {
		more := [2]int64{taken[0] + ceilDiv(candidate.tallies[0].Rows, share), taken[1] + ceilDiv(candidate.tallies[1].Rows, share)}
		// The rows of one key stay together, so a share of a crowded bucket may be all of it.
		crowded := drawn.thinned && max(candidate.tallies[0].Rows, candidate.tallies[1].Rows) > 2*typical
		if max(more[0], more[1]) <= rows && !crowded && int64(len(chosen)) < b.listable() {
			chosen, taken = append(chosen, candidate), more
		}
	}
	s.tables, s.tallies = b.only(chosen, b.modulus*share)
	s.sample, s.keysMatched = drawn, false
	return s
}

func ceilDiv(n, divisor int64) int64 { return (n + divisor - 1) / divisor }

// typicalRows is the median size of an unequal bucket.
func (b *Buckets) typicalRows() int64 {
	sizes := make([]int64, len(b.unequal))
	for i, unequal := range b.unequal {
		sizes[i] = max(unequal.tallies[0].Rows, unequal.tallies[1].Rows)
	}
	slices.Sort(sizes)
	return sizes[len(sizes)/2]
}

// estimate scales a sample's counts to all the suspects.
func (s *sample) estimate(counts findings.Counts) (findings.Counts, *findings.Sample) {
	described := &findings.Sample{Rows: max(s.rows[0], s.rows[1]), Suspects: max(s.population[0], s.population[1]), Seen: s.certain(counts)}
	share := float64(s.rows[0]+s.rows[1]) / float64(s.population[0]+s.population[1])
	scale := func(deviations float64) findings.Counts {
		// The square root of a count has a standard deviation of one half.
		of := func(seen, most int64) int64 {
			root := max(0, math.Sqrt(float64(seen)+max(0, min(1, deviations)))+deviations/2*math.Sqrt(max(0, 1-share)))
			if share == 0 && root > 0 {
				return most
			}
			return max(seen, min(most, int64(math.Round(root*root/max(share, math.SmallestNonzeroFloat64)))))
		}
		pairs := min(s.population[0], s.population[1])
		scaled := findings.Counts{Missing: of(counts.Missing, s.population[value.Source]), Extra: of(counts.Extra, s.population[value.Target]),
			Changed: of(counts.Changed, pairs), Columns: map[string]int64{}}
		if s.of.hasWaivers() {
			scaled.Waived = of(counts.Waived, s.population[0]+s.population[1])
		}
		for name, seen := range counts.Columns {
			scaled.Columns[name] = of(seen, pairs)
		}
		return s.agreeingWithTotals(scaled)
	}
	const confidence = 2.58 // standard deviations, for 99%
	described.Least, described.Most = scale(-confidence), scale(confidence)
	if !s.holdsCounterparts() {
		described.Least = described.Seen
	}
	return scale(0), described
}

// holdsCounterparts reports whether the sample has, with each row, any row of the other side that shares its key.
func (s *sample) holdsCounterparts() bool { return s.of.hashing.KeysAgree }

// certain gives the differences that the sample and the exact totals prove.
func (s *sample) certain(counts findings.Counts) findings.Counts {
	if !s.holdsCounterparts() {
		counts.Missing, counts.Extra = 0, 0
	}
	if s.of.hashing.pairsApart {
		counts = findings.Counts{}
	}
	return s.agreeingWithTotals(counts)
}

// agreeingWithTotals derives the larger of missing and extra from the smaller, since they differ as the sides' rows do.
func (s *sample) agreeingWithTotals(counts findings.Counts) findings.Counts {
	surplus := s.of.totals[value.Source] - s.of.totals[value.Target]
	switch {
	case s.of.hasWaivers(): // which may cover any of those rows
	case surplus > 0:
		counts.Missing = counts.Extra + surplus
	case surplus < 0:
		counts.Extra = counts.Missing - surplus
	}
	return counts
}

func (s state) hasWaivers() bool {
	return s.tables[value.Source].Waiver != "" || s.tables[value.Target].Waiver != ""
}

// OverLimitError says that a sample proved no failure, and that the rest may not be fetched.
type OverLimitError struct {
	totals            [2]int64
	suspects, sampled int64
	// The columns that cannot be fingerprinted, and those whose stored values differ within the rules.
	unhashable, noisy []*bind.Column
}

// Error names the cause, and the ways out from the cheapest.
func (e *OverLimitError) Error() string {
	cause, remedy := "", `Narrow the comparison with a filter, say "the comparison runs in the target warehouse"`
	if e.unhashable != nil {
		cause = ", since these engines cannot fingerprint " + nameList(e.unhashable)
		remedy = `Give that column a plain type with "is computed as", ignore it`
	} else if e.noisy != nil {
		cause = ", since the sides store " + nameList(e.noisy) + " differently, though within the rules"
		remedy = `Say "the comparison runs in the target warehouse", use a rule that fingerprints can follow, such as "rounded to 2 decimals"`
	}
	return fmt.Sprintf("the source has %s rows and the target %s, and %s may differ%s. That is more than may be fetched. "+
		"A sample of %s proved no failure, and a pass never rests on one. %s, or raise max_rows_fetched for the warehouse in parity.yaml to %s",
		humanize.Comma(e.totals[value.Source]), humanize.Comma(e.totals[value.Target]), humanize.Comma(e.suspects), cause,
		humanize.Comma(e.sampled), remedy, humanize.Comma(e.suspects+e.suspects/10+2*DefaultBuckets))
}

func (d *Diff) overLimit(ctx context.Context, s state) error {
	noisy, err := d.noisyColumns(ctx, s)
	if err != nil {
		return err
	}
	sample := s.inconclusive.found
	return &OverLimitError{totals: s.totals, suspects: sample.Suspects, sampled: sample.Rows, unhashable: s.hashing.Unhashable, noisy: noisy}
}

// noisyColumns finds the columns that the last sample's sides store differently, and that did not differ in it.
func (d *Diff) noisyColumns(ctx context.Context, s state) (noisy []*bind.Column, err error) {
	tables := s.inconclusive.fetched
	if tables[value.Source] == nil {
		return nil, nil
	}
	sums, err := query.OnBoth(ctx, func(ctx context.Context, side value.Side) ([]value.Value, error) {
		var sums []query.Expr
		for _, c := range d.Columns {
			sums = append(sums, query.Sum(d.Work.Dialect(), query.Integer(d.Work.Dialect().NativeHash([]query.Expr{query.Text(tables[side].AsText(c))}))))
		}
		return tables[side].Aggregate(ctx, sums...)
	})
	for i := 0; err == nil && i < len(d.Columns); i++ {
		if c := d.Columns[i]; value.Compare(sums[0][i], sums[1][i]) != 0 && (c.Form.Rules.Tolerant() || !encode(c, d.Tables).complete) {
			noisy = append(noisy, c)
		}
	}
	return noisy, err
}

func nameList(columns []*bind.Column) string {
	return strings.Join(bind.Names(columns[:min(len(columns), findings.MaxCells)]), ", ")
}
