package report

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"regexp"
)

// fileKind is a kind of file that Parity writes, known by how every version has started it.
type fileKind struct {
	flag, name string
	start      *regexp.Regexp
}

const (
	htmlStart    = `^<!doctype html>\n(?s:.*)<title>`
	runTitle     = `Parity: (\d+ )?(PASSED|FAILED|COULD NOT CHECK)`
	trackerTitle = `[\d,]+ of [\d,]+ .*ready to retire`
)

var (
	jsonReport = fileKind{"--json", "JSON report", regexp.MustCompile(`^\{\s*"version": *\d+,\s*"status": *"(passed|failed|error)",\s*"started"`)}
	// Other tools write JUnit too, with other attributes or in another order.
	junitReport = fileKind{"--junit", "JUnit report", regexp.MustCompile(
		`^<\?xml .*\?>\n<testsuites tests="\d+" failures="\d+" errors="\d+" (skipped="\d+" )?time="[^"]*">\n  <testsuite name="`)}
	htmlReport      = fileKind{"--html", "HTML report", regexp.MustCompile(htmlStart + runTitle)}
	markdownReport  = fileKind{"--markdown", "Markdown report", regexp.MustCompile(`^## ` + runTitle)}
	htmlTracker     = fileKind{"--html", "tracker page", regexp.MustCompile(htmlStart + trackerTitle)}
	markdownTracker = fileKind{"--markdown", "tracker page", regexp.MustCompile(`^## ` + trackerTitle)}
)

// replaceable fails if writing to the path would destroy anything but an earlier file of this kind.
func (k fileKind) replaceable(path string) error {
	start, err := StartOf(path)
	if err != nil {
		return fmt.Errorf("%s: %w", k.flag, err)
	}
	if len(start) > 0 && !k.start.Match(start) {
		return fmt.Errorf("%s: %s is not a Parity %s, so it was left as it is; name another file, or remove it", k.flag, path, k.name)
	}
	return nil
}

// StartOf reads the first bytes that an output would replace. A stream and an absent file have none.
func StartOf(path string) ([]byte, error) {
	if path == "" || IsStream(path) {
		return nil, nil
	}
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, 4096))
}

// IsStream reports whether a path is a device, a pipe, or where this process's own output goes.
func IsStream(path string) bool {
	info, err := os.Stat(path)
	return err == nil && (!info.Mode().IsRegular() && !info.IsDir() || standardStream(path) != nil)
}

// standardStream gives the stream behind a link such as /dev/stdout, or else nil.
func standardStream(path string) *os.File {
	link, linkErr := os.Lstat(path)
	info, err := os.Stat(path)
	if linkErr != nil || err != nil || link.Mode().IsRegular() {
		return nil
	}
	for _, stream := range []*os.File{os.Stdout, os.Stderr} {
		if own, err := stream.Stat(); err == nil && os.SameFile(info, own) {
			return stream
		}
	}
	return nil
}

// CheckTrackerPages fails if either path holds anything but an earlier page of the tracker.
func CheckTrackerPages(html, markdown string) error {
	return errors.Join(htmlTracker.replaceable(html), markdownTracker.replaceable(markdown))
}

// Clear removes the reports of an earlier run. It refuses a path that holds
// anything else, and drops it, so that the refusal can be written to the others.
func (f *Files) Clear() error {
	return errors.Join(f.clear(&f.JSON, jsonReport), f.clear(&f.JUnit, junitReport),
		f.clear(&f.HTML, htmlReport), f.clear(&f.Markdown, markdownReport))
}

func (f *Files) clear(path *string, kind fileKind) error {
	if err := kind.replaceable(*path); err != nil {
		*path = ""
		return err
	}
	if info, err := os.Stat(*path); err != nil || info.Size() == 0 || IsStream(*path) {
		return nil //nolint:nilerr // there is no earlier report
	}
	info, err := os.Lstat(*path)
	if err != nil {
		return err
	}
	if !info.Mode().IsRegular() {
		return os.Truncate(*path, 0) // a link stays
	}
	f.cleared = append(f.cleared, clearedFile{*path, info.Mode().Perm()})
	return os.Remove(*path)
}

// clearedFile is an earlier report, whose permissions the new one takes.
type clearedFile struct {
	path string
	mode fs.FileMode
}
