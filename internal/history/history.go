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
const Version = 1

// Run is one line of a history. It holds counts, and no values.
type Run struct {
	Version int       `json:"version"`
	Started time.Time `json:"started"`
	// Whole lists the features whose every scenario ran, so that one not among them is gone.
	Whole     []string  `json:"whole,omitempty"`
	Scenarios []Outcome `json:"scenarios"`
}

// Outcome is one scenario of a run.
type Outcome struct {
	File       string          `json:"file"`
	Name       string          `json:"name"`
	Source     string          `json:"source,omitempty"`
	Target     string          `json:"target,omitempty"`
	Tags       []string        `json:"tags,omitempty"`
	Status     findings.Status `json:"status"`
	Definition string          `json:"definition"`
	// Differing is the most rows that a row check found to differ, if there was one.
	Differing *int64   `json:"differing_rows,omitempty"`
	Waivers   []string `json:"waivers,omitempty"`
}

var lineStart = regexp.MustCompile(`^\{"version":(\d{1,9}),"started"`)

// Append adds a run, under a lock that concurrent runs share.
func Append(path string, run report.Run, whole []string) (err error) {
	record := Run{Version: Version, Started: run.Started.UTC()}
	for _, feature := range whole {
		record.Whole = append(record.Whole, relativeTo(path, feature))
	}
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

// versionOf reads how a line starts. One cut short before its version counts as ours.
func versionOf(line []byte) (version string, ours bool) {
	if match := lineStart.FindSubmatch(line); match != nil {
		return string(match[1]), true
	}
	current := strconv.Itoa(Version)
	return current, bytes.HasPrefix([]byte(`{"version":`+current+`,"started"`), line)
}

// Read visits a history's runs in order, and counts those that were cut short.
func Read(file io.Reader, visit func(Run)) (cutShort int, err error) {
	lines := bufio.NewScanner(file)
	lines.Buffer(nil, 256<<20)
	for number := 1; lines.Scan(); number++ {
		line := bytes.TrimSpace(lines.Bytes())
		var run Run
		switch version, ours := versionOf(line); {
		case len(line) == 0:
		case !ours:
			return cutShort, fmt.Errorf("line %d is not part of a Parity history", number)
		case version != strconv.Itoa(Version):
			return cutShort, fmt.Errorf("line %d has format %s, and this Parity reads format %d; upgrade Parity", number, version, Version)
		case json.Unmarshal(line, &run) != nil:
			cutShort++
		default:
			visit(run)
		}
	}
	return cutShort, lines.Err()
}
