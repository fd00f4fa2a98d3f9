package parity_test

import (
	"context"
	"fmt"
	"io"
	"log"
	"os"
	"path/filepath"

	"github.com/cucumber/godog"

	"github.com/parity/parity"
)

const exportFeature = `
Feature: The nightly export
  Scenario: it writes every customer
    Given the export has run
    And the source rows:
      | id | name |
      | 1  | Ana  |
      | 2  | Mei  |
    And the target table "customers"
    And the key "id"
    Then the rows match
`

// Parity's steps join a godog suite that has steps of its own. Parity connects
// at a scenario's first Then, so it sees what the steps before it have written.
func ExampleLibrary() {
	exports, err := os.MkdirTemp("", "exports")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(exports)

	library, err := parity.NewLibrary(context.Background(), parity.Warehouse("target", "file:"+exports))
	if err != nil {
		log.Fatal(err)
	}
	defer library.Close()

	status := godog.TestSuite{
		ScenarioInitializer: func(scenario *godog.ScenarioContext) {
			scenario.Given(`^the export has run$`, func() error {
				return os.WriteFile(filepath.Join(exports, "customers.csv"), []byte("id,name\n2,Mei\n1,Ana\n"), 0o600)
			})
			library.Register(scenario)
		},
		Options: &godog.Options{Strict: true, Format: "progress", Output: io.Discard,
			FeatureContents: []godog.Feature{{Name: "export.feature", Contents: []byte(exportFeature)}}},
	}.Run()
	fmt.Println("exit status", status)
	// Output: exit status 0
}
