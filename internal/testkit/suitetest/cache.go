package suitetest

import (
	"fmt"
	"os"
	"testing"

	"github.com/parity/parity/internal/journal"
)

// Main runs a package's tests, and keeps the journals of their runs out of the user's cache folder.
func Main(m *testing.M) int {
	dir, err := os.MkdirTemp("", "parity-test-cache-")
	if err == nil {
		defer os.RemoveAll(dir)
		err = os.Setenv(journal.FolderVariable, dir)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		return 1
	}
	return m.Run()
}
