// Package history keeps the outcome of every run in a file, and tracks a migration from it.
package history

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"github.com/parity/parity/assertions"
	"github.com/parity/parity/internal/report"
)

// Version is the format that this package writes: one line of JSON per run.
const Version = 1

// Run is one line of a history. It holds counts, and no values.
type Run struct {
	Version   int       `json:"version"`
	Started   time.Time `json:"started"`
	Scenarios []Outcome `json:"scenarios"`
}

// Outcome is one scenario of a run.
type Outcome struct {
	File       string            `json:"file"`
	Name       string            `json:"name"`
	Source     string            `json:"source,omitempty"`
	Target     string            `json:"target,omitempty"`
	Tags       []string          `json:"tags,omitempty"`
	Status     assertions.Status `json:"status"`
	Definition string            `json:"definition"`
	// Differing is the most rows that a row check found to differ, if there was one.
	Differing *int64   `json:"differing_rows,omitempty"`
	Waivers   []string `json:"waivers,omitempty"`
}

const linePrefix = `{"version":`

// Append adds a run. Its line starts with a line break, so that it does not
// join what a killed run left half written.
func Append(path string, run report.Run) (err error) {
	record := Run{Version: Version, Started: run.Started.UTC()}
	for _, s := range run.Scenarios {
		outcome := Outcome{File: relativeTo(path, s.File), Name: s.Name, Source: s.Source, Target: s.Target, Tags: s.Tags, Status: s.Status, Definition: s.Definition, Waivers: s.Waivers}
		for _, check := range s.Checks {
			if rows := check.Rows; rows != nil && (outcome.Differing == nil || *outcome.Differing < rows.Missing+rows.Extra+rows.Changed) {
				outcome.Differing = new(rows.Missing + rows.Extra + rows.Changed)
			}
		}
		record.Scenarios = append(record.Scenarios, outcome)
	}
	line, err := json.Marshal(record)
	if err = errors.Join(err, os.MkdirAll(filepath.Dir(path), 0o777)); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_RDWR|os.O_APPEND|os.O_CREATE, 0o666)
	if err != nil {
		return err
	}
	lock := flock.New(path)
	defer func() { err = errors.Join(err, file.Close(), lock.Close()) }()
	if err := lock.Lock(); err != nil {
		return err
	}
	if start, _ := io.ReadAll(io.LimitReader(file, 64)); !startsAsRun(bytes.TrimSpace(start)) {
		return fmt.Errorf("%s is not a Parity history, so it was left as it is", path)
	}
	_, err = file.Write(append([]byte("\n"), line...))
	return errors.Join(err, file.Sync())
}

// relativeTo names a feature the same way from whichever folder a run starts in.
func relativeTo(history, feature string) string {
	base, baseErr := filepath.Abs(filepath.Dir(history))
	path, pathErr := filepath.Abs(feature)
	relative, err := filepath.Rel(base, path)
	if feature == "" || errors.Join(baseErr, pathErr, err) != nil {
		return feature
	}
	return filepath.ToSlash(relative)
}

func startsAsRun(text []byte) bool {
	line, _, _ := bytes.Cut(text, []byte("\n"))
	return bytes.HasPrefix(line, []byte(linePrefix)) && !bytes.HasPrefix(line, []byte(linePrefix+" ")) || bytes.HasPrefix([]byte(linePrefix), line)
}

// Read visits a history's runs in order, and counts those that were cut short.
func Read(file io.Reader, visit func(Run)) (cutShort int, err error) {
	lines := bufio.NewScanner(file)
	lines.Buffer(nil, 256<<20)
	for number := 1; lines.Scan(); number++ {
		line := bytes.TrimSpace(lines.Bytes())
		var run Run
		switch err := json.Unmarshal(line, &run); {
		case len(line) == 0:
		case !startsAsRun(line):
			return cutShort, fmt.Errorf("line %d is not part of a Parity history", number)
		case run.Version > Version:
			return cutShort, fmt.Errorf("line %d has format %d, and this Parity reads format %d; upgrade Parity", number, run.Version, Version)
		case err != nil:
			cutShort++
		default:
			visit(run)
		}
	}
	return cutShort, lines.Err()
}
