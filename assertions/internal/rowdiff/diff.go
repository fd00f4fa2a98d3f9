// Package rowdiff finds the rows that differ. Fingerprints and joins of hashes
// discard rows that provably match, and the verdict on the rest comes from typed values.
package rowdiff

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/parity/parity/assertions/internal/bind"
	"github.com/parity/parity/assertions/internal/query"
	"github.com/parity/parity/internal/findings"
	"github.com/parity/parity/internal/value"
)

// Diff is a comparison of two tables' rows.
type Diff struct {
	*bind.Binding
	Log *Log
	// Tables are the binding's, or some of their rows. Expected, if set, is what an earlier scan found in them.
	Tables   [2]*bind.Table
	Expected *[2]Tally
	// Columns start with the Key, which is nil if rows are their own key.
	Columns, Key []*bind.Column
	// Carried columns are not compared, and come along with the rows that differ.
	Carried []*bind.Column
	// Fails reports whether that many differing rows fail the check.
	Fails func(counts findings.Counts, sourceRows int64) bool
}

// Log is what a scenario's comparisons have done, so that they share their first scan.
type Log struct {
	Steps   []Step
	counted map[[2]string]state // by the SQL of the hashes
}

// Result is the rows that differ.
type Result struct {
	Totals [2]int64
	// Counts are estimates if Sample is set.
	Counts findings.Counts
	Sample *findings.Sample
	// Pairs holds the rows that were seen to differ. It is nil if none was fetched.
	Pairs *Pairs
	// Unhashable lists the columns that kept fingerprints from proving anything.
	Unhashable []*bind.Column
}

// state is the rows under suspicion, and what is known of them.
type state struct {
	done    []Step
	tables  [2]*bind.Table
	tallies [2]Tally
	hashing Hashing
	// key is what the buckets and keys go by; nil for whole rows.
	key []*bind.Column

	// expected says that the tallies are known, though no stage has counted the rows.
	expected, counted bool
	totals            [2]int64
	buckets           *Buckets
	keysMatched       bool
	// background is rows that mostly match.
	background [2]*bind.Table
	// sample is set while the tables are only a sample of the suspects.
	sample *sample
	// inconclusive is what the last sample held.
	inconclusive inconclusive
}

func (d *Diff) start(tables [2]*bind.Table) state {
	return state{tables: tables, key: d.Key, hashing: NewHashing(d.Columns, d.Key, tables)}
}

// Totals counts both sides' rows by the scan that [Diff.Run] starts with.
func (d *Diff) Totals(ctx context.Context) ([2]int64, error) {
	s, err := d.count(ctx)
	return s.totals, err
}

// count takes the steps up to the one that counts the rows, once for all comparisons with the same hashes.
func (d *Diff) count(ctx context.Context) (s state, err error) {
	s = d.start(d.Tables)
	if d.Expected != nil {
		s.tallies, s.expected = *d.Expected, true
	}
	var subject [2]string
	for side, table := range d.Tables {
		hashes := []query.Expr{query.Integer(s.hashing.Key[side]), query.Integer(s.hashing.Row[side])}
		subject[side] = table.Select(slices.Concat(hashes, table.Exprs(d.kept()))...).SQL()
	}
	if known, ok := d.Log.counted[subject]; ok {
		known.key, known.hashing = d.Key, NewHashing(d.Columns, d.Key, known.tables)
		return known, nil
	}
	for !s.counted {
		if s, err = d.take(ctx, s, d.next(ctx, s)); err != nil {
			return s, err
		}
	}
	if d.Log.counted == nil {
		d.Log.counted = map[[2]string]state{}
	}
	d.Log.counted[subject] = s
	return s, nil
}

// Run takes the planner's steps until there is a verdict.
func (d *Diff) Run(ctx context.Context) (Result, error) {
	s, err := d.count(ctx)
	result := Result{Totals: s.totals, Unhashable: s.hashing.Unhashable}
	for err == nil {
		switch step := d.next(ctx, s); step.Stage {
		case Finish, Judge:
			var final bool
			if s, final, err = d.conclude(ctx, s, step, &result); final {
				return result, err
			}
		case GiveUp:
			err = d.overLimit(ctx, s)
		default:
			s, err = d.take(ctx, s, step)
		}
	}
	return Result{}, err
}

// conclude gives the verdict on the rows that are left. That on a sample is final only if it proves a failure.
func (d *Diff) conclude(ctx context.Context, s state, step Step, result *Result) (next state, final bool, err error) {
	result.Pairs, result.Counts, result.Sample = nil, findings.Counts{}, nil
	if step.Stage == Judge {
		if result.Pairs, err = d.judge(ctx, s); err != nil {
			return s, true, err
		}
		result.Counts = result.Pairs.Counts
	}
	if s.sample == nil {
		return s, true, nil
	}
	result.Counts, result.Sample = s.sample.estimate(result.Counts)
	if d.Fails(result.Sample.Seen, result.Totals[value.Source]) {
		return s, true, nil
	}
	next = s.sample.of
	next.inconclusive, next.background = inconclusive{result.Sample, s.sample.fetched}, s.background
	return next, false, nil
}

func (d *Diff) next(ctx context.Context, s state) Step {
	step := Next(d.facts(ctx, s))
	d.Log.Steps = append(d.Log.Steps, step)
	return step
}

// take runs one stage.
func (d *Diff) take(ctx context.Context, s state, step Step) (state, error) {
	s.done = append(slices.Clone(s.done), step)
	switch step.Stage {
	case CopyToTarget:
		return d.copyToTarget(ctx, s)
	case Preview:
		return d.preview(ctx, s)
	case SplitByRow:
		// Identical rows cancel before the rest are paired, so rows may be sorted into buckets by their own hash.
		s.key, s.hashing = nil, s.hashing.byRow()
		return s.fingerprint(ctx, step.Buckets)
	case Fingerprint, SplitByKey:
		return s.fingerprint(ctx, step.Buckets)
	case MatchKeys:
		return d.matchKeys(ctx, s, step.Rows)
	case Sample:
		return s.sampled(step.Rows), nil
	default:
		return d.fetch(ctx, s)
	}
}

func (d *Diff) facts(ctx context.Context, s state) Facts {
	source, target := s.tables[value.Source], s.tables[value.Target]
	together, local := bind.InOneWarehouse(s.tables), bind.AreEmbedded(s.tables)
	f := Facts{
		Done: s.done, FirstBuckets: d.FirstBuckets(), Keyed: d.Key != nil, Quick: d.Scenario.Quick,
		InTarget: d.Scenario.InTarget && !s.counted && !target.Link.IsEmbedded() && !together,
		Hashable: s.hashing.Unhashable == nil, Tolerant: s.counted && len(tolerancesOf(d.Columns, s.key, s.tables)) > 0,
		Local: local, OneServer: together && !local,
		CheapDigests: source.Dialect.Engine == target.Dialect.Engine && source.Dialect.AmongMany != "",
		Previewable:  s.done == nil && d.isPreviewable(ctx, source) && d.isPreviewable(ctx, target),
		Billed:       source.Link.Billed || target.Link.Billed,
		Room:         room(s.tables),

		Counted: s.counted, Suspects: rowsOf(s.tallies), Rows: max(s.totals[value.Source], s.totals[value.Target]),
		KeysMatched: s.keysMatched, Sampling: s.sample != nil,
	}
	if b := s.buckets; b != nil {
		f.Buckets, f.Filled, f.Unequal, f.Heaviest = b.modulus, b.Filled, int64(len(b.unequal)), b.heaviest()
	}
	return f
}

// FirstBuckets is how many buckets a first fingerprint has.
func (d *Diff) FirstBuckets() int64 { return cmp.Or(d.Scenario.Tuning.Buckets, DefaultBuckets) }

func room(tables [2]*bind.Table) [2]int64 {
	source, target := tables[value.Source].Link, tables[value.Target].Link
	if source == target && source.MaxRows > 0 && !source.IsEmbedded() {
		return [2]int64{source.Room() / 2, source.Room() / 2}
	}
	return [2]int64{source.Room(), target.Room()}
}

// kept lists the columns that every copy of the rows holds.
func (d *Diff) kept() []*bind.Column { return slices.Concat(d.Columns, d.Carried) }

func (d *Diff) copyToTarget(ctx context.Context, s state) (state, error) {
	target := s.tables[value.Target]
	copied, _, err := s.tables[value.Source].CopyTo(ctx, target.Link, d.kept())
	if err != nil {
		return s, fmt.Errorf("copying the source into the target warehouse: %w", err)
	}
	next := d.start([2]*bind.Table{copied, target})
	next.done, next.expected = s.done, s.expected
	next.tallies = [2]Tally{{Rows: s.tallies[0].Rows}, {Rows: s.tallies[1].Rows}}
	return next, nil
}

// fewBackgroundRows is too few fetched rows to stand in for a whole side.
const fewBackgroundRows = 1000

// fetch copies the suspects into the embedded engine.
func (d *Diff) fetch(ctx context.Context, s state) (state, error) {
	var seen [2]Tally
	fetched, err := query.OnBoth(ctx, func(ctx context.Context, side value.Side) (table *bind.Table, err error) {
		table = s.tables[side]
		if table.IsWhole() && table.Link.Proof == d.Work.Proof {
			seen[side] = s.tallies[side]
			return table, nil // a copy would be no quicker to read
		}
		var hashes []query.Expr
		if table.MayMove() {
			hashes = append(hashes, query.Integer(s.hashing.Row[side]))
		}
		if table, hashes, err = table.CopyTo(ctx, d.Work, d.kept(), hashes...); err == nil {
			seen[side], err = tallyOfTable(ctx, table, hashes)
		}
		return table, err
	})
	if err == nil && (s.sample == nil || !s.sample.thinned) {
		err = verify(s.tallies, seen)
	}
	if err != nil {
		return s, err
	}
	for side, original := range d.Tables {
		seen[side].Summed = false // the hashes change with the engine
		s.background[side] = fetched[side]
		if original.Link.IsEmbedded() && (s.keysMatched || seen[side].Rows < fewBackgroundRows) {
			s.background[side] = original
		}
	}
	if s.sample != nil {
		s.sample.rows, s.sample.fetched = rowsOf(seen), fetched
	}
	s.tables, s.tallies, s.hashing = fetched, seen, NewHashing(d.Columns, s.key, fetched)
	return s, nil
}
