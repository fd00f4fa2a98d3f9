package partition

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/parity/parity/assertions/internal/bind"
	"github.com/parity/parity/assertions/internal/query"
	"github.com/parity/parity/assertions/internal/rowdiff"
	"github.com/parity/parity/internal/findings"
	"github.com/parity/parity/internal/ledger"
	"github.com/parity/parity/internal/value"
)

// Comparison compares rows partition by partition.
type Comparison struct {
	Diff   rowdiff.Diff
	Scheme Scheme
	// Earlier is what a ledger holds of this comparison. It is nil if there is no ledger.
	Earlier  *ledger.Entry
	Evidence *Evidence

	// reused holds the earlier passes that stand, and scanned each side's other partitions.
	reused  map[string]ledger.Pass
	scanned [2]map[string]Sums
	// unequal lists the scanned partitions that fingerprints do not prove equal. rest compares their rows.
	unequal []string
	rest    *rowdiff.Diff
	// outside counts the rows that rest leaves out.
	outside [2]int64
}

// Result is the rows that differ, and what became of each partition.
type Result struct {
	rowdiff.Result
	Partitions findings.Partitions
	// Entry is what the ledger should hold now.
	Entry ledger.Entry
}

// Totals counts both sides' rows by the scan that [Comparison.Run] starts with.
func (c *Comparison) Totals(ctx context.Context) (totals [2]int64, err error) {
	if err = c.narrow(ctx); err == nil && c.rest != nil {
		totals, err = c.rest.Totals(ctx)
	}
	return [2]int64{totals[0] + c.outside[0], totals[1] + c.outside[1]}, err
}

// narrow sets aside, once, the partitions that are reused or equal.
func (c *Comparison) narrow(ctx context.Context) (err error) {
	if c.reused != nil {
		return nil
	}
	narrowed := *c
	narrowed.reused = map[string]ledger.Pass{}
	rest := c.Diff
	switch {
	case c.Earlier != nil && narrowed.reuse(&rest):
	case c.Scheme.Column == nil:
		narrowed.rest = &rest
	default:
		err = narrowed.scan(ctx, rest)
	}
	if err != nil {
		return err
	}
	for _, pass := range narrowed.reused {
		narrowed.outside = [2]int64{narrowed.outside[0] + pass.Rows, narrowed.outside[1] + pass.Rows}
	}
	*c = narrowed
	return nil
}

// reuse takes over the passes that stand, leaves their rows out of the rest, and reports whether that is all of them.
func (c *Comparison) reuse(rest *rowdiff.Diff) (all bool) {
	standing := c.standing()
	if c.Evidence.IsSound() && c.Earlier.Whole == c.Evidence.whole && len(standing) == len(c.Earlier.Passes) {
		maps.Copy(c.reused, c.Earlier.Passes)
		return true
	}
	if len(standing) == 0 || c.Scheme.Column == nil {
		return false
	}
	conditions := [2]string{c.Scheme.allBut(rest.Tables[value.Source], standing), c.Scheme.allBut(rest.Tables[value.Target], standing)}
	if !slices.Contains(conditions[:], "") {
		rest.Tables = bind.Where(rest.Tables, conditions)
		for _, name := range standing {
			c.reused[name] = c.Earlier.Passes[name]
		}
	}
	return false
}

// alwaysChecked is how many of the newest partitions never wait for their turn.
const alwaysChecked = 2

// standing lists, in order, the partitions whose earlier pass need not be made again.
func (c *Comparison) standing() []string {
	passes, days := c.Earlier.Passes, c.Diff.Scenario.CheckEveryDays
	if !c.Evidence.IsSound() && days == 0 {
		return nil
	}
	names := slices.Collect(maps.Keys(passes))
	c.Scheme.Sort(names)
	due := map[string]bool{}
	if !c.Evidence.IsSound() {
		oldestFirst := slices.SortedStableFunc(slices.Values(names), func(a, b string) int { return passes[a].Time.Compare(passes[b].Time) })
		for _, name := range slices.Concat(oldestFirst[:(len(names)+days-1)/days], names[max(0, len(names)-alwaysChecked):]) {
			due[name] = true
		}
	}
	return slices.DeleteFunc(names, func(name string) bool {
		// Half a day early, so that a nightly run which starts sooner than the last still keeps the promise.
		overdue := days > 0 && c.Diff.Scenario.Now.Sub(passes[name].Time) >= time.Duration(days)*day-day/2
		return due[name] || overdue || passes[name].Evidence != c.Evidence.of(name)
	})
}

// scan fingerprints each partition, and leaves the rows of those that differ for the rest of the comparison.
func (c *Comparison) scan(ctx context.Context, rest rowdiff.Diff) (err error) {
	hashing := rowdiff.NewHashing(rest.Columns, rest.Key, rest.Tables)
	rest.Log.Steps = append(rest.Log.Steps, rowdiff.Step{Stage: rowdiff.FingerprintPartitions})
	c.scanned, err = query.OnBoth(ctx, func(ctx context.Context, side value.Side) (map[string]Sums, error) {
		return c.Scheme.Scan(ctx, rest.Tables[side], hashing.Row[side])
	})
	if err != nil {
		return err
	}
	var all, suspect [2]rowdiff.Tally
	for _, name := range c.scannedNames() {
		differs := hashing.Unhashable != nil || !c.scanned[value.Source][name].Equal(c.scanned[value.Target][name])
		if differs {
			c.unequal = append(c.unequal, name)
		}
		for side, partitions := range c.scanned {
			all[side] = all[side].Plus(partitions[name].tally())
			if differs {
				suspect[side] = suspect[side].Plus(partitions[name].tally())
			}
		}
	}
	var conditions [2]string
	for side, table := range rest.Tables {
		conditions[side] = c.Scheme.only(table, c.unequal, c.scanned[side])
	}
	if slices.Contains(conditions[:], "") || suspect == all {
		conditions, suspect = [2]string{}, all
	}
	c.outside = [2]int64{all[0].Rows - suspect[0].Rows, all[1].Rows - suspect[1].Rows}
	if c.unequal != nil {
		rest.Tables, rest.Expected = bind.Where(rest.Tables, conditions), &suspect
		rest.Carried = append(slices.Clone(rest.Carried), c.Scheme.Column)
		c.rest = &rest
	}
	return nil
}

func (s Sums) tally() rowdiff.Tally {
	if s.Hashes == nil {
		return rowdiff.Tally{}
	}
	return rowdiff.Tally{Rows: s.Rows, Sum: s.Hashes[0], Summed: true}
}

func (c *Comparison) scannedNames() []string {
	either := map[string]Sums{}
	maps.Copy(either, c.scanned[value.Source])
	maps.Copy(either, c.scanned[value.Target])
	names := slices.Collect(maps.Keys(either))
	c.Scheme.Sort(names)
	return names
}

// Run compares the rows of the partitions that are neither reused nor equal.
func (c *Comparison) Run(ctx context.Context) (result Result, err error) {
	if err := c.narrow(ctx); err != nil {
		return result, err
	}
	if c.rest != nil {
		rest := *c.rest
		rest.Fails = func(counts findings.Counts, rows int64) bool {
			return c.Diff.Fails(counts, rows+c.outside[value.Source])
		}
		if result.Result, err = rest.Run(ctx); err != nil {
			return result, err
		}
	}
	result.Totals = [2]int64{result.Totals[0] + c.outside[0], result.Totals[1] + c.outside[1]}
	differing, err := c.differing(ctx, result.Result)
	if err != nil {
		return result, err
	}
	result.Partitions, result.Entry = c.describe(differing), c.entry(result.Result, differing)
	return result, nil
}

// differing finds the partitions with rows that differ: true if they count, and false if all are waived.
// A sample cannot tell, so then each one with an unequal fingerprint counts.
func (c *Comparison) differing(ctx context.Context, result rowdiff.Result) (map[string]bool, error) {
	differing := map[string]bool{}
	switch {
	case !result.Counts.Any():
	case c.Scheme.Column == nil:
		differing[Whole] = true
	case result.Sample != nil:
		for _, name := range c.unequal {
			differing[name] = true
		}
	default:
		for _, table := range result.Pairs.Tables {
			counts := query.Flag("NOT " + rowdiff.IsOfKind(findings.Waived)).SQL
			partitions, err := c.Scheme.Scan(ctx, table.Where(rowdiff.IsPresent(table.Side)), counts)
			if err != nil {
				return nil, err
			}
			for name, sums := range partitions {
				differing[name] = differing[name] || sums.Hashes[0] > 0
			}
		}
	}
	return differing, nil
}

func (c *Comparison) describe(differing map[string]bool) findings.Partitions {
	var described findings.Partitions
	compared := c.scannedNames()
	if c.Scheme.Column != nil {
		described.By = c.Scheme.String()
	} else if c.rest != nil {
		compared = []string{Whole}
	}
	names := slices.Concat(compared, slices.Collect(maps.Keys(c.reused)))
	c.Scheme.Sort(names)
	for _, name := range names {
		described.All = append(described.All, findings.Partition{Name: name, Differs: differing[name], Passed: c.reused[name].Time})
	}
	described.Unproved = c.Earlier != nil && !c.Evidence.IsSound()
	return described
}

// entry records each partition that matches on its own, whatever the others hold.
func (c *Comparison) entry(result rowdiff.Result, differing map[string]bool) ledger.Entry {
	entry := ledger.Entry{Passes: maps.Clone(c.reused)}
	if c.Earlier == nil {
		return entry
	}
	rows := map[string]int64{}
	for name, sums := range c.scanned[value.Source] {
		rows[name] = sums.Rows
	}
	if c.Scheme.Column == nil && c.rest != nil {
		rows[Whole] = result.Totals[value.Source]
	}
	judgedAlone, passed := c.Scheme.KeepsPairsTogether(c.Diff.Columns), 0
	for name, n := range rows {
		if _, differs := differing[name]; !differs && (judgedAlone || !slices.Contains(c.unequal, name)) {
			entry.Passes[name] = ledger.Pass{Evidence: c.Evidence.of(name), Rows: n, Time: c.Diff.Scenario.Now}
			passed++
		}
	}
	if len(differing) == 0 && passed == len(rows) && (judgedAlone || c.unequal == nil) {
		entry.Whole = c.Evidence.whole
	}
	return entry
}
