package parity_test

import (
	"testing"

	"github.com/parity/parity/internal/testkit/suitetest"
)

// Each script builds a suite in a module of its own, and runs it with go test.
func TestScripts(t *testing.T) { suitetest.Run(t) }
