package scratch

import (
	"os"
	"path/filepath"
	"testing"
)

func TestOnlyAbandonedFoldersAreCleared(t *testing.T) {
	temporary := filepath.Join(t.TempDir(), "odd [name]")
	unrelated := filepath.Join(temporary, "parity-run-notes")
	if err := os.MkdirAll(unrelated, 0o700); err != nil {
		t.Fatal(err)
	}
	t.Setenv("TMPDIR", temporary)
	create := func() *Dir {
		dir, err := New()
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = dir.Remove() })
		return dir
	}
	living, killed := create(), create()
	if err := killed.lock.Close(); err != nil { // as the system does for a process that ends
		t.Fatal(err)
	}
	create()
	for path, want := range map[string]bool{living.Path: true, unrelated: true, killed.Path: false} {
		if _, err := os.Stat(path); (err == nil) != want {
			t.Errorf("%s: want it to exist: %t, got %v", path, want, err)
		}
	}
}
