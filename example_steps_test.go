package parity_test

import (
	"context"
	"fmt"
	"io"
	"log"

	"github.com/cucumber/godog"

	"github.com/parity/parity"
)

// teamSteps defines a sentence that reads both sides. A suite passes it to
// parity.Run as parity.Steps(teamSteps).
func teamSteps(scenario *godog.ScenarioContext) {
	scenario.Then(`^the best customer is the same$`, func(ctx context.Context) error {
		source, err := bestCustomer(ctx, parity.Source)
		if err != nil {
			return err
		}
		target, err := bestCustomer(ctx, parity.Target)
		if err == nil && source != target {
			return fmt.Errorf("the best customer was %s and is now %s", source, target)
		}
		return err
	})
}

func bestCustomer(ctx context.Context, open func(context.Context) (parity.Side, error)) (string, error) {
	side, err := open(ctx)
	if err != nil {
		return "", err
	}
	rows, err := side.Strings(ctx, "SELECT customer FROM "+side.Rows+" orders GROUP BY customer ORDER BY SUM(amount) DESC LIMIT 1")
	if err != nil || len(rows) == 0 {
		return "nobody", err
	}
	return rows[0][0], nil
}

const bestCustomerFeature = `
Feature: Orders
  Scenario: the ranking survived the move
    Given the source rows:
      | customer | amount |
      | Ana      | 30     |
      | Mei      | 20     |
      | Tom      | 999    |
    And the target rows:
      | customer | amount |
      | Ana      | 3      |
      | Mei      | 20     |
    And only rows where "customer <> 'Tom'"
    Then the row counts match
    And the best customer is the same
`

// A team's own step sees each side's rows after the scenario's filters.
func Example_customStep() {
	library, err := parity.NewLibrary(context.Background())
	if err != nil {
		log.Fatal(err)
	}
	defer library.Close()

	godog.TestSuite{
		ScenarioInitializer: func(scenario *godog.ScenarioContext) {
			library.Register(scenario)
			teamSteps(scenario)
			scenario.StepContext().After(func(ctx context.Context, _ *godog.Step, status godog.StepResultStatus, err error) (context.Context, error) {
				if status == godog.StepFailed {
					fmt.Println(err)
				}
				return ctx, nil
			})
		},
		Options: &godog.Options{Strict: true, Format: "progress", Output: io.Discard,
			FeatureContents: []godog.Feature{{Name: "orders.feature", Contents: []byte(bestCustomerFeature)}}},
	}.Run()
	// Output: the best customer was Ana and is now Mei
}
