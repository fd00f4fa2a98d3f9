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
	"regexp"
	"strconv"
	"time"

	"github.com/gofrs/flock"

	"github.com/parity/parity/internal/findings"
	"github.com/parity/parity/internal/report"
)

// Version is the format that this package writes: one line of JSON per run.
const Version = 2

// Run is one line of a history. It holds counts, and no values. Its paths start at the history's folder.
type Run struct {
	Version int       `json:"version"`
	Started time.Time `json:"started"`
	// Searched lists the folders whose every feature is in this line, so that one not among them is gone.
	Searched []string `json:"searched,omitempty"`
	// Whole lists the features whose every scenario is in this line, so that one not among them is gone.
	Whole     []string  `json:"whole,omitempty"`
	Scenarios []Outcome `json:"scenarios"`
}

// Outcome is one scenario of a run.
type Outcome struct {
	File        string   `json:"file"`
	Name        string   `json:"name"`
	Tags        []string `json:"tags,omitempty"`
	SourceTable string   `json:"source_table,omitempty"`
	TargetTable string   `json:"target_table,omitempty"`
	// Definition digests the steps. It is empty for a feature that could not be read.
	Definition   string `json:"definition"`
	ComparesRows bool   `json:"compares_rows,omitempty"`

	// Status is empty for a scenario that the run was not asked for.
	Status findings.Status `json:"status,omitempty"`
	NotRun bool            `json:"not_run,omitempty"`
	// Step is the first that did not hold.
	Step string `json:"step,omitempty"`
	// Warehouses tells each warehouse, by its name, from any other that has had the name.
	Warehouses map[string]string `json:"warehouses,omitempty"`
	// AsOf is set where the result rests on an earlier run's, and says when that was.
	AsOf time.Time `json:"as_of,omitzero"`
	// Differing is the most rows that a row check found to differ, if there was one.
	Differing     *int64   `json:"differing_rows,omitempty"`
	Estimated     bool     `json:"estimated,omitempty"`
	AllowanceUsed bool     `json:"allowance_used,omitempty"`
	Waivers       []string `json:"waivers,omitempty"`
	NotCompared   []string `json:"not_compared,omitempty"`
}

var lineStart = regexp.MustCompile(`^\{"version":(\d{1,9}),"started"`)

// Append adds a run, under a lock that concurrent runs share.
func Append(path string, run report.Run, scope Scope) (err error) {
	line, err := json.Marshal(recordOf(filepath.Dir(path), run, scope))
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
	if _, err := Read(io.LimitReader(file, 1024), func(Run) {}); err != nil {
		return fmt.Errorf("%s was left as it is: %w", path, err)
	}
	if !endsLine(file) { // a killed run left half of one
		line = append([]byte("\n"), line...)
	}
	_, err = file.Write(append(line, '\n'))
	return errors.Join(err, file.Sync())
}

func endsLine(file io.ReadSeeker) bool {
	last := []byte("\n") // as an empty file does
	if _, err := file.Seek(-1, io.SeekEnd); err == nil {
		_, _ = file.Read(last)
	}
	return last[0] == '\n'
}

// versionOf reads how a line starts. One cut short before its version counts as ours.
func versionOf(line []byte) (version int, ours bool) {
	if match := lineStart.FindSubmatch(line); match != nil {
		version, _ = strconv.Atoi(string(match[1])) // it has at most nine digits
		return version, true
	}
	for version := 1; version <= Version; version++ {
		if bytes.HasPrefix(fmt.Appendf(nil, `{"version":%d,"started"`, version), line) {
			return version, true
		}
	}
	return 0, false
}

// Read visits a history's runs in order, and counts those that were cut short.
func Read(file io.Reader, visit func(Run)) (cutShort int, err error) {
	lines := bufio.NewScanner(file)
	lines.Buffer(nil, 256<<20)
	for number := 1; lines.Scan(); number++ {
		line := bytes.TrimSpace(lines.Bytes())
		version, ours := versionOf(line)
		switch {
		case len(line) == 0:
			continue
		case !ours:
			return cutShort, fmt.Errorf("line %d is not part of a Parity history", number)
		case version > Version:
			return cutShort, fmt.Errorf("line %d has format %d, and this Parity reads up to format %d; upgrade Parity", number, version, Version)
		}
		run, err := decode(line, version)
		if err != nil {
			cutShort++
			continue
		}
		visit(run)
	}
	return cutShort, lines.Err()
}

func decode(line []byte, version int) (run Run, err error) {
	if version == 1 {
		return decodeFormat1(line)
	}
	err = json.Unmarshal(line, &run)
	return run, err
}
