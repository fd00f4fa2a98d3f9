package assertions

import (
	"context"

	"github.com/parity/parity/assertions/internal/partition"
	"github.com/parity/parity/internal/findings"
	"github.com/parity/parity/internal/ledger"
)

// earlier gives what the ledger holds of a check, or nil if there is no ledger.
func (p *plan) earlier(number int) *ledger.Entry {
	if p.Scenario.Ledger == nil {
		return nil
	}
	return new(p.Scenario.Ledger.Entry(number, ledger.Digest(p.Basis()...)))
}

// record writes to the ledger what a check has proved, if anything.
func (p *plan) record(number int) error {
	entry, ok := p.proved[number]
	if !ok || p.Scenario.Ledger == nil {
		return nil
	}
	entry.Basis = ledger.Digest(p.Basis()...)
	return p.Scenario.Ledger.Record(number, entry, p.Scenario.Now)
}

// unlessProved lets a check that reads nothing but the sides' rows take over an earlier pass, while
// neither side has changed. The row checks do so themselves, partition by partition.
func (p *plan) unlessProved(check Check, number int, run task) task {
	switch check.(type) {
	case RowCountsMatch, StatisticsMatch, AllStatisticsMatch, ProfilesMatch, DistributionsMatch, KeyIsUnique, HasNoNulls, HasRows, NoRowHas:
	default:
		return run
	}
	return func(ctx context.Context) (Finding, error) {
		earlier := p.earlier(number)
		if earlier == nil || !p.evidence.IsSound() {
			return run(ctx)
		}
		if earlier.Whole == p.evidence.OfWhole() {
			p.proved[number] = *earlier
			return findings.Of(findings.Reused{Passed: earlier.Passes[partition.Whole].Time}, true), nil
		}
		finding, err := run(ctx)
		if err == nil && finding.Status == findings.Passed {
			p.proved[number] = ledger.Entry{Whole: p.evidence.OfWhole(), Passes: map[string]ledger.Pass{partition.Whole: {Time: p.Scenario.Now}}}
		}
		return finding, err
	}
}
