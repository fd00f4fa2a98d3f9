package runner

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/parity/parity/internal/ledger"
	"github.com/parity/parity/internal/settings"
)

// openLedger gives nil where the run has no use for one.
func openLedger(options Options) (*ledger.Ledger, error) {
	if options.Ledger == "" || options.DryRun {
		return nil, nil
	}
	return ledger.Open(options.Ledger, time.Now())
}

// ledgerPage gives the scenario's entries. They are another's once its steps, conventions, variables or warehouses change, or Parity does.
func (c *connection) ledgerPage() *ledger.Page {
	if c.pool.ledger == nil {
		return nil
	}
	identity := []string{definitionOf(c.scenario), c.scenario.Dir, fmt.Sprint(c.warehouseIDs()), cmp.Or(c.pool.options.Version, Version())}
	for _, step := range slices.Concat(c.scenario.Inherited, c.scenario.Steps) {
		expanded, _ := settings.Expand(step.Text) // a variable that is not set has refused the scenario
		identity = append(identity, expanded)
	}
	return c.pool.ledger.Page(identity...)
}
