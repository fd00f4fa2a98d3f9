package rowdiff

import (
	"fmt"
	"math"
	"slices"

	"github.com/parity/parity/assertions/internal/query"
)

// Stage is one part of a comparison. Each takes the rows under suspicion, and gives back no more than those.
type Stage string

// The stages, in the order in which they can follow one another.
const (
	FingerprintPartitions Stage = "fingerprint each partition"
	CopyToTarget          Stage = "copy the source to the target"
	Preview               Stage = "preview the first rows"
	Fingerprint           Stage = "fingerprint"
	SplitByRow            Stage = "split by row"
	SplitByKey            Stage = "split by key"
	MatchKeys             Stage = "match keys"
	Sample                Stage = "sample"
	Fetch                 Stage = "fetch"
	Judge                 Stage = "judge"
	// Finish is for when no row is under suspicion, and GiveUp for when nothing fits the limit.
	Finish Stage = "finish"
	GiveUp Stage = "give up"
)

// Step is the planner's choice: a stage, with its buckets or the most rows that it may fetch from a side.
type Step struct {
	Stage         Stage
	Buckets, Rows int64
}

func (s Step) String() string {
	switch {
	case s.Buckets > 0:
		return fmt.Sprintf("%s in %d buckets", s.Stage, s.Buckets)
	case s.Stage == Sample:
		return fmt.Sprintf("%s up to %d rows", s.Stage, s.Rows)
	}
	return string(s.Stage)
}

// Facts is all that the planner knows.
type Facts struct {
	Done []Step
	// FirstBuckets is how many buckets a first fingerprint has.
	FirstBuckets int64

	// What the scenario asks for.
	Keyed, Quick, InTarget bool
	// Hashable says that every column can be hashed, and Tolerant that SQL can test some tolerance.
	Hashable, Tolerant bool

	// Local says that both sides are embedded, and OneServer that one server's query can read both.
	Local, OneServer bool
	// CheapDigests says that the sides share a fast hash, and can select millions of keys by it.
	CheapDigests bool
	// Previewable says that both sides are large whole tables that stand still.
	Previewable, Billed bool
	// Room is how many more rows may be fetched from each side.
	Room [2]int64

	// Counted says that the rest is known.
	Counted  bool
	Suspects [2]int64
	// The last fingerprint's buckets: all, those with rows, and those that differ. A preview leaves them zero.
	Buckets, Filled, Unequal int64
	// Heaviest is the most rows of an unequal bucket, and Rows those of the larger side.
	Heaviest, Rows int64
	// KeysMatched says that the suspects are single keys, and Sampling that they are a sample.
	KeysMatched, Sampling bool
}

const (
	// DefaultBuckets is a prime, so that regular keys spread.
	DefaultBuckets = 8191
	// quickRows is the size of a sample that only has to explain a failure.
	quickRows = 10_000
	// A second scan pays where it spares fetching this many times the rows of the first.
	splitFrom, splitLocalFrom, splitBilledFrom = 3, 50, 400
	// maxSplitBuckets is the most buckets that a split fills.
	maxSplitBuckets = 1 << 20
)

// Next chooses the next step. docs/architecture.md has it as a table.
func Next(f Facts) Step {
	switch {
	case f.InTarget && !f.did(CopyToTarget):
		return Step{Stage: CopyToTarget}
	case !f.Counted && f.Previewable && f.Hashable && !f.Quick && !f.did(Preview):
		return Step{Stage: Preview}
	case !f.Counted:
		return Step{Stage: Fingerprint, Buckets: f.FirstBuckets}
	case f.did(Fetch):
		return f.afterFetch()
	case f.suspects() == 0:
		return Step{Stage: Finish}
	case f.Sampling:
		return Step{Stage: Fetch}
	case f.Quick && !f.did(Sample) && f.suspects() > quickRows:
		return Step{Stage: Sample, Rows: min(quickRows, f.room())}
	}
	if step, ok := f.narrowing(); ok && f.Hashable {
		return step
	}
	switch {
	case f.fits(1):
		return Step{Stage: Fetch}
	case f.samples() == 0 || f.Quick && f.samples() == 1:
		return Step{Stage: Sample, Rows: f.room()}
	}
	return Step{Stage: GiveUp}
}

func (f Facts) afterFetch() Step {
	if f.Hashable && !f.KeysMatched && f.suspects() > f.FirstBuckets {
		return Step{Stage: MatchKeys, Rows: math.MaxInt64}
	}
	return Step{Stage: Judge}
}

// narrowing chooses a stage that leaves fewer rows to fetch, if one pays.
func (f Facts) narrowing() (Step, bool) {
	split := f.did(SplitByRow) || f.did(SplitByKey)
	if f.did(MatchKeys) {
		return Step{}, false
	}
	if buckets := f.splitByRow(); buckets > 0 && !split {
		return Step{Stage: SplitByRow, Buckets: buckets}, true
	}
	if f.isDense() && !f.did(SplitByKey) && f.matchingPays() {
		return Step{Stage: MatchKeys, Rows: f.matchedKeys()}, true
	}
	if buckets := f.splitByKey(); buckets > 0 && !split {
		return Step{Stage: SplitByKey, Buckets: buckets}, true
	}
	return Step{Stage: MatchKeys, Rows: f.matchedKeys()}, f.OneServer && !f.fits(1)
}

// splitByRow gives the buckets for a key that has so many rows that no bucket of keys could narrow them.
func (f Facts) splitByRow() int64 {
	skewed := f.Keyed && f.Buckets > 0 && f.Heaviest > f.FirstBuckets && f.Heaviest > 4*f.Rows/f.Buckets
	if !skewed || f.Unequal == f.Filled && f.Filled > f.Buckets/2 && !f.fits(1) {
		return 0
	}
	const likelyDifferences = 400
	buckets := f.Buckets * max(1, int64(math.Sqrt(likelyDifferences*float64(f.suspects())))/f.Buckets)
	if buckets > f.room() {
		return 0
	}
	return buckets
}

// splitByKey gives the buckets that balance a second scan's rows against the rows fetched after it.
func (f Facts) splitByKey() int64 {
	from := int64(splitFrom)
	switch {
	case f.Local:
		from = splitLocalFrom
	case f.Billed && f.fits(1):
		from = splitBilledFrom
	}
	if f.suspects() < from*f.FirstBuckets || f.Unequal == f.Filled {
		return 0
	}
	unequal, suspects := float64(f.Unequal), float64(f.suspects())
	// Scattered differences share buckets; this many would leave that many unequal.
	differences := -float64(f.Filled) * math.Log1p(-unequal/float64(f.Filled))
	split := math.Floor(min(math.Sqrt(suspects*differences), maxSplitBuckets) / unequal)
	fetched := unequal*split + differences*suspects/(unequal*split)
	if differences > query.MaxListed/2 || split < 4 || fetched > float64(f.room()) {
		return 0
	}
	return f.Buckets * int64(split)
}

// matchingPays reports whether matching keys by their hashes is likely to cost less than fetching all the suspects.
func (f Facts) matchingPays() bool {
	if f.OneServer {
		return true
	}
	return f.suspects() > f.FirstBuckets && ((f.Local || f.CheapDigests) && f.fits(2) || f.Tolerant && f.fits(1))
}

// matchedKeys bounds the keys that a server may send, so that there is room for their rows, or else for a sample.
func (f Facts) matchedKeys() int64 {
	if f.OneServer && f.room() < math.MaxInt64 {
		return max(1, f.room()/2)
	}
	return math.MaxInt64
}

// isDense reports whether the buckets narrow the search by little.
func (f Facts) isDense() bool { return f.Filled == 0 || 2*f.Unequal > f.Filled }

func (f Facts) suspects() int64 { return max(f.Suspects[0], f.Suspects[1]) }
func (f Facts) room() int64     { return max(0, min(f.Room[0], f.Room[1])) }

// fits reports whether the suspects may be fetched that many times.
func (f Facts) fits(times int64) bool {
	return times*f.Suspects[0] <= f.Room[0] && times*f.Suspects[1] <= f.Room[1]
}

func (f Facts) did(stage Stage) bool {
	return slices.ContainsFunc(f.Done, func(step Step) bool { return step.Stage == stage })
}

func (f Facts) samples() (n int) {
	for _, step := range f.Done {
		if step.Stage == Sample {
			n++
		}
	}
	return n
}
