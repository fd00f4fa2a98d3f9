// Package scratch gives a run a private temporary folder, and clears the
// folders of runs that were killed.
package scratch

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"

	"github.com/gofrs/flock"
)

const (
	pattern  = "parity-run-*"
	lockName = "lock"
)

// Dir is a folder that only the user can enter. Its run holds a lock in it,
// which the system releases however the run ends.
type Dir struct {
	Path string
	lock *flock.Flock
}

// New creates a folder under the system's temporary folder.
func New() (*Dir, error) {
	clearAbandoned()
	path, err := os.MkdirTemp("", pattern)
	if err != nil {
		return nil, fmt.Errorf("creating a scratch folder (TMPDIR says where): %w", err)
	}
	// The lock gets its name only once it is held, so no other run finds it free.
	pending := filepath.Join(path, "pending")
	dir := &Dir{Path: path, lock: flock.New(pending)}
	if err := errors.Join(dir.lock.Lock(), os.Link(pending, filepath.Join(path, lockName))); err != nil {
		return nil, errors.Join(fmt.Errorf("locking a scratch folder: %w", err), dir.Remove())
	}
	return dir, nil
}

// Remove deletes the folder and all that it holds.
func (d *Dir) Remove() error { return errors.Join(d.lock.Close(), os.RemoveAll(d.Path)) }

// diskFull goes by the text, since the embedded engine gives no error number.
// It stops spilling just short of a full disk, and then blames the setting that it derives from the free space.
var diskFull = regexp.MustCompile(`(?is)parity-run-.*(no space left on device|disk quota exceeded)|max_temp_directory_size`)

// IsFull reports whether an error says that a scratch folder has no room.
func IsFull(err error) bool { return err != nil && diskFull.MatchString(err.Error()) }

// clearAbandoned is best effort: another user's folders cannot be entered.
func clearAbandoned() {
	locks, _ := fs.Glob(os.DirFS(os.TempDir()), pattern+"/"+lockName)
	for _, path := range locks {
		path = filepath.Join(os.TempDir(), path)
		dir := Dir{Path: filepath.Dir(path), lock: flock.New(path, flock.SetFlag(os.O_RDONLY))}
		if free, _ := dir.lock.TryLock(); free {
			_ = dir.Remove()
		}
	}
}
