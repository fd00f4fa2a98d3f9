package profile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/natefinch/atomic"
)

// Replaceable fails unless the path is free or holds a snapshot, even a damaged
// one. A feature may name its data by mistake.
func Replaceable(path string) error {
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	defer file.Close()
	start, err := io.ReadAll(io.LimitReader(file, 100))
	if len(start) > 0 && !bytes.Contains(start, []byte(header)) {
		return fmt.Errorf("%s is not a Parity snapshot, so it was left as it is", path)
	}
	return err
}

// Save writes the profile whole or not at all, where it is [Replaceable].
func (p *Profile) Save(path string) error {
	if err := Replaceable(path); err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	return atomic.WriteFile(path, strings.NewReader(p.Text()))
}

// Read reads a saved profile.
func Read(path string) (*Profile, error) {
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("there is no snapshot %s; write it with parity run --update, or PARITY_UPDATE=1 go test", path)
	}
	var saved *Profile
	if err == nil {
		saved, err = Parse(string(text))
	}
	if err != nil {
		return nil, fmt.Errorf("the snapshot %s: %w", path, err)
	}
	return saved, nil
}
