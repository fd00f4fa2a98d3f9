package runner

import (
	"context"

	"github.com/parity/parity/internal/connect"
	"github.com/parity/parity/internal/featureset"
	"github.com/parity/parity/internal/ledger"
	"github.com/parity/parity/internal/reminder"
)

// Pool is what the scenarios of a run share: its options, warehouses and ledger.
type Pool struct {
	*connect.Pool
	options Options
	ledger  *ledger.Ledger
	// features are all that a run has found.
	features []featureset.File
}

// NewPool opens the ledger, and starts the embedded engine.
func NewPool(ctx context.Context, options Options) (*Pool, error) {
	book, err := openLedger(options)
	if err != nil {
		return nil, err
	}
	opened, err := connect.NewPool(ctx, connect.Options{Config: options.Config, URLs: options.URLs, Warehouses: options.Warehouses, Memory: options.Memory})
	if err != nil {
		return nil, err
	}
	return &Pool{Pool: opened, options: options, ledger: book}, nil
}

// Remind starts reminding of the work with this name. The caller stops it.
func (p *Pool) Remind(work string) *reminder.Reminder {
	return reminder.Start(work, p.options.RemindEvery, p.options.Waiting)
}
