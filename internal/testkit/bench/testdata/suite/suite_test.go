// Package suite is the Go test that the benchmark compiles and runs in each job's folder.
package suite

import (
	"testing"

	"github.com/parity/parity"
	_ "github.com/parity/parity/warehouses/mysql"
	_ "github.com/parity/parity/warehouses/postgres"
)

func TestMigration(t *testing.T) { parity.Run(t) }
