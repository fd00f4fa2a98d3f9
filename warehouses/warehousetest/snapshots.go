package warehousetest

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/parity/parity/internal/conformance"
	"github.com/parity/parity/internal/runner"
	"github.com/parity/parity/internal/testkit/featuretest"
	"github.com/parity/parity/warehouses"
)

// rowSnapshots saves hard values' hashes on the engine and on the embedded one, and expects each to hold on the other.
func (s *suite) rowSnapshots(t *testing.T) {
	here, there := filepath.Join(t.TempDir(), "here.txt"), filepath.Join(t.TempDir(), "there.txt")
	tested, embedded := stored("target", s.hard), s.made("target", conformance.HardValues(s.held, 0))
	// An engine with no 32-bit floats saves one as a 64-bit float, which has one hash and not both of its readings.
	const withoutReal = "And the columns \"c_real\" are ignored where present\n"
	save := func(side, path string) string {
		return fmt.Sprintf("Scenario: s\n%s# expect: passed\nThen the target rows match the snapshot %q\n", side, path)
	}
	featuretest.Run(t, "Feature: saving\n"+save(tested+withoutReal, there)+save(embedded, here), map[string]warehouses.Config{"tested": s.Config},
		func(o *runner.Options) { o.Update = true })
	against := func(path, side, expectation string) string {
		return fmt.Sprintf("Given the source snapshot %q\n%s# expect: %s\nThen the rows match", path, side, expectation)
	}
	s.run(t, against(here, tested, "passed"), against(there, embedded+withoutReal, "passed"), against(here, stored("target", s.shifted), "failed"))
}

func (s *suite) partitions(t *testing.T) {
	sides := s.made("source", conformance.Orders(conformance.Original)) + stored("target", s.planted) + byID
	for _, scenario := range s.run(t,
		sides+"And the table is partitioned by the month of \"placed\"\n"+plantedCounts,
		sides+"And the table is partitioned by \"region\"\n"+plantedCounts,
	).Scenarios {
		if found := scenario.Checks[0].Partitions; found == nil || len(found.Differing) == 0 {
			t.Errorf("no partition is named: %+v", found)
		}
	}
}
