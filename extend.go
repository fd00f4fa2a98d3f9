package parity

import (
	"context"
	"errors"

	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/cucumber/godog"

	"github.com/parity/parity/internal/runner"
	"github.com/parity/parity/internal/value"
	"github.com/parity/parity/warehouses"
)

// Side is one side of the running scenario, for a team's own steps.
type Side struct {
	// Rows is a parenthesised query for the side's filtered rows, in its warehouse's SQL.
	Rows    string
	session warehouses.Session
}

// Source gives the source of the scenario that a step's context belongs to.
func Source(ctx context.Context) (Side, error) { return side(ctx, value.Source) }

// Target gives the target of the scenario that a step's context belongs to.
func Target(ctx context.Context) (Side, error) { return side(ctx, value.Target) }

func side(ctx context.Context, which value.Side) (Side, error) {
	execution := runner.ExecutionOf(ctx)
	if execution == nil {
		return Side{}, errors.New("the context is not that of a step in a Parity scenario")
	}
	session, rows, err := execution.Rows(ctx, which)
	return Side{Rows: "(" + rows + ")", session: session}, err
}

// Query runs SQL in the side's session. Release the reader before the step returns.
func (s Side) Query(ctx context.Context, sql string) (array.RecordReader, error) {
	return s.session.Query(ctx, sql)
}

// Strings runs a query with a small result, and gives its cells as text. NULL is "".
func (s Side) Strings(ctx context.Context, sql string) ([][]string, error) {
	return warehouses.ReadStrings(s.Query(ctx, sql))
}

// Library is Parity's steps, for a godog suite that a team already has.
type Library struct{ pool *runner.Pool }

// NewLibrary starts the embedded engine. Of the options, only [Warehouse] applies.
// Run the suite with Strict set, or godog passes a misspelt step.
func NewLibrary(ctx context.Context, options ...Option) (*Library, error) {
	chosen, err := choose(options)
	if err = errors.Join(err, keepOutOfTestCache()); err != nil {
		return nil, err
	}
	chosen.Differences, chosen.Identify = "", false
	pool, err := runner.NewPool(ctx, chosen)
	if err != nil {
		return nil, err
	}
	return &Library{pool}, nil
}

// Register adds the steps. Call it from the suite's ScenarioInitializer.
func (l *Library) Register(scenario *godog.ScenarioContext) { l.pool.Register(scenario) }

// Close closes every warehouse.
func (l *Library) Close() error { return l.pool.Close() }
