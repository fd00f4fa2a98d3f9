// Package journal keeps, in a private file, what the last run of a suite has finished.
// A run adds a line as each scenario ends, so the file outlives a kill.
package journal

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"time"

	"github.com/natefinch/atomic"
)

// FolderVariable names the environment variable that moves the journals from the user's cache folder.
const FolderVariable = "PARITY_CACHE"

// keptFor is how long a journal lasts that no run has touched.
const keptFor = 30 * 24 * time.Hour

// format changes with the meaning of a journal's lines. A journal of another is ignored.
const format = 1

// Run is what a journal holds.
type Run[Entry any] struct {
	// Finished says that the run came to its end.
	Finished bool
	Entries  []Entry
}

type header struct {
	Format   int  `json:"journal"`
	Finished bool `json:"finished"`
}

// Journal is one suite's file. It is not safe for concurrent use.
type Journal[Entry any] struct {
	path string
	file *os.File
}

// Of finds the journal of the suite that a text identifies. It touches no file.
func Of[Entry any](suite string) (*Journal[Entry], error) {
	dir := os.Getenv(FolderVariable)
	if dir == "" {
		cache, err := os.UserCacheDir()
		if err != nil {
			return nil, fmt.Errorf("%w; set %s to a folder", err, FolderVariable)
		}
		dir = filepath.Join(cache, "parity")
	}
	return &Journal[Entry]{path: filepath.Join(dir, "runs", fmt.Sprintf("%.16x.jsonl", sha256.Sum256([]byte(suite))))}, nil
}

// Read gives the last run, or nil if there is none. It leaves out a line that a kill has cut short.
func (j *Journal[Entry]) Read() (*Run[Entry], error) {
	content, err := os.ReadFile(j.path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	lines := json.NewDecoder(bytes.NewReader(content))
	var first header
	if lines.Decode(&first) != nil || first.Format != format {
		return nil, nil //nolint:nilerr // whatever it holds, the scenarios can run again
	}
	run := &Run[Entry]{Finished: first.Finished}
	for {
		var entry Entry
		if lines.Decode(&entry) != nil {
			return run, nil //nolint:nilerr // as above
		}
		run.Entries = append(run.Entries, entry)
	}
}

// Write replaces the journal, whole or not at all. [Journal.Add] continues a run that is not finished.
// If it fails, it tries to leave no earlier run that could be taken for the last.
func (j *Journal[Entry]) Write(run Run[Entry]) error {
	var content bytes.Buffer
	lines := json.NewEncoder(&content)
	err := errors.Join(j.Close(), os.MkdirAll(filepath.Dir(j.path), 0o700), lines.Encode(header{format, run.Finished}))
	for _, entry := range run.Entries {
		err = errors.Join(err, lines.Encode(entry))
	}
	if err == nil {
		err = atomic.WriteFile(j.path, &content) // a new file is private
	}
	if err == nil && !run.Finished {
		j.file, err = os.OpenFile(j.path, os.O_WRONLY|os.O_APPEND, 0)
	}
	if err != nil {
		_ = os.Remove(j.path)
	}
	return err
}

// Add appends an entry.
func (j *Journal[Entry]) Add(entry Entry) error { return json.NewEncoder(j.file).Encode(entry) }

// Close ends the adding.
func (j *Journal[Entry]) Close() error {
	if j.file == nil {
		return nil
	}
	file := j.file
	j.file = nil
	return file.Close()
}

// fileName matches a journal. Digits follow while one is replaced.
var fileName = regexp.MustCompile(`^[0-9a-f]{32}\.jsonl\d*$`)

// RemoveOld removes the journals, of any suite, that are past keeping. What it cannot remove stays.
func (j *Journal[Entry]) RemoveOld(now time.Time) {
	dir := filepath.Dir(j.path)
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		info, err := entry.Info()
		if err == nil && fileName.MatchString(entry.Name()) && now.Sub(info.ModTime()) > keptFor {
			_ = os.Remove(filepath.Join(dir, entry.Name()))
		}
	}
}
