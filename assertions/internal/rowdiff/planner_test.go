package rowdiff

import (
	"math"
	"testing"
)

// fingerprinted is two servers' tables after a first fingerprint, with the usual limit.
func fingerprinted(rows, unequal int64) Facts {
	suspects := rows / DefaultBuckets * unequal
	return Facts{Done: []Step{{Stage: Fingerprint}}, FirstBuckets: DefaultBuckets, Keyed: true, Hashable: true, Room: [2]int64{20e6, 20e6},
		Counted: true, Rows: rows, Suspects: [2]int64{suspects, suspects}, Buckets: DefaultBuckets, Filled: DefaultBuckets, Unequal: unequal, Heaviest: rows / DefaultBuckets}
}

func TestNext(t *testing.T) {
	type change = func(*Facts)
	after := func(stage Stage) change { return func(f *Facts) { f.Done = append(f.Done, Step{Stage: stage}) } }
	room := func(rows int64) change { return func(f *Facts) { f.Room = [2]int64{rows, rows} } }
	local := func(f *Facts) { f.Local, f.Room = true, [2]int64{math.MaxInt64, math.MaxInt64} }
	oneServer := func(f *Facts) { f.OneServer = true }
	quick := func(f *Facts) { f.Quick = true }
	previewable := func(f *Facts) { f.Previewable = true }
	unknown := Facts{FirstBuckets: DefaultBuckets, Keyed: true, Hashable: true}
	const all = DefaultBuckets

	for _, c := range []struct {
		name    string
		facts   Facts
		changes []change
		want    string
	}{
		{"at first", unknown, nil, "fingerprint in 8191 buckets"},
		{"told to run in the target", unknown, []change{func(f *Facts) { f.InTarget = true }}, "copy the source to the target"},
		{"large tables that stand still", unknown, []change{previewable}, "preview the first rows"},
		{"a preview that showed little", unknown, []change{previewable, after(Preview)}, "fingerprint in 8191 buckets"},
		{"a sample needs buckets", unknown, []change{previewable, quick}, "fingerprint in 8191 buckets"},
		{"equal tables", fingerprinted(1e9, 0), nil, "finish"},
		{"few suspects", fingerprinted(1e6, 100), nil, "fetch"},
		{"200 differences in a billion rows", fingerprinted(1e9, 198), nil, "split by key in 2875041 buckets"},
		{"a split is made once", fingerprinted(1e9, 10), []change{after(SplitByKey)}, "fetch"},
		{"a billed scan costs more than a million rows", fingerprinted(1e9, 10), []change{func(f *Facts) { f.Billed = true }}, "fetch"},
		{"local rows are cheap to copy", fingerprinted(6e6, 200), []change{local}, "fetch"},
		{"one key on most rows", fingerprinted(1e6, 5), []change{func(f *Facts) { f.Heaviest, f.Suspects = 9e5, [2]int64{9e5, 9e5} }}, "split by row in 16382 buckets"},
		{"dense, local", fingerprinted(6e6, all), []change{local}, "match keys"},
		{"dense, in one server", fingerprinted(1e9, all), []change{oneServer}, "match keys"},
		{"dense, across engines", fingerprinted(6e6, all), nil, "fetch"},
		{"dense, with a tolerance", fingerprinted(6e6, all), []change{func(f *Facts) { f.Tolerant = true }}, "match keys"},
		{"dense, with one fast hash", fingerprinted(6e6, all), []change{func(f *Facts) { f.CheapDigests = true }}, "match keys"},
		{"many fetched rows", fingerprinted(6e6, all), []change{after(Fetch)}, "match keys"},
		{"fetched keys", fingerprinted(6e6, all), []change{after(Fetch), func(f *Facts) { f.KeysMatched = true }}, "judge"},
		{"over the limit", fingerprinted(1e9, all), nil, "sample up to 20000000 rows"},
		{"a split that would not fit", fingerprinted(2e6, 4000), []change{room(90_000)}, "sample up to 90000 rows"},
		{"the same in one server", fingerprinted(2e6, 4000), []change{room(90_000), oneServer}, "match keys"},
		{"a column with no hash", fingerprinted(1e9, all), []change{oneServer, func(f *Facts) { f.Hashable = false }}, "sample up to 20000000 rows"},
		{"a sample is drawn", fingerprinted(1e6, all), []change{after(Sample), func(f *Facts) { f.Sampling = true }}, "fetch"},
		{"a sample proved nothing", fingerprinted(1e9, all), []change{after(Sample)}, "give up"},
		{"quick", fingerprinted(1e6, all), []change{quick}, "sample up to 10000 rows"},
		{"a quick sample proved nothing", fingerprinted(1e6, all), []change{quick, after(Sample)}, "fetch"},
		{"nor does the rest fit", fingerprinted(1e9, all), []change{quick, after(Sample)}, "sample up to 20000000 rows"},
	} {
		for _, apply := range c.changes {
			apply(&c.facts)
		}
		if got := Next(c.facts).String(); got != c.want {
			t.Errorf("%s: the next step is %q, want %q", c.name, got, c.want)
		}
	}
}
