package profile

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/natefinch/atomic"
)

// Save writes the profile whole or not at all. It replaces a snapshot, even a
// damaged one, but no other file: a feature may name its data by mistake.
func (p *Profile) Save(path string) error {
	old, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if len(old) > 0 && !bytes.Contains(old[:min(len(old), 100)], []byte(header)) {
		return fmt.Errorf("%s is not a Parity snapshot, so it was left as it is", path)
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	return atomic.WriteFile(path, strings.NewReader(p.Text()))
}
