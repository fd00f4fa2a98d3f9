// Package features_test runs the example suites, which are Parity's tutorial.
package features_test

import (
	"testing"

	"github.com/parity/parity"
)

// The scenarios tagged @caught show a fault, and so fail: make demo runs one.
func TestMigration(t *testing.T) {
	parity.Run(t, parity.Paths("shop", "rewritten_job", "web_sessions"), parity.Tags("not @caught"))
}
