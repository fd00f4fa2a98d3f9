package report

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/natefinch/atomic"
)

// Files names the reports to write. An empty path is left out.
type Files struct {
	JSON, JUnit, HTML, Markdown string

	cleared []clearedFile
}

// Write writes each report whole or not at all.
func (f Files) Write(run Run) error {
	err := errors.Join(
		WriteFile(f.JSON, run.writeJSON), WriteFile(f.JUnit, run.writeJUnit),
		WriteFile(f.HTML, run.writeHTML), WriteFile(f.Markdown, run.writeMarkdown))
	for _, earlier := range f.cleared {
		_ = os.Chmod(earlier.path, earlier.mode) // a new report is private, which is safe
	}
	return err
}

// WriteFile renders into a file atomically, unless the path is empty.
func WriteFile(path string, render func(io.Writer) error) error {
	if path == "" {
		return nil
	}
	var content bytes.Buffer
	err := errors.Join(render(&content), os.MkdirAll(filepath.Dir(path), 0o777))
	if err == nil {
		err = replace(path, &content)
	}
	if err != nil {
		return fmt.Errorf("writing %s: %w", path, err)
	}
	return nil
}

func replace(path string, content *bytes.Buffer) error {
	if stream := standardStream(path); stream != nil {
		_, err := content.WriteTo(stream) // opening it again would empty a log that it is redirected to
		return err
	}
	// Renaming over a device or a link would replace it.
	if info, err := os.Lstat(path); err == nil && !info.Mode().IsRegular() {
		return os.WriteFile(path, content.Bytes(), 0o600)
	}
	return atomic.WriteFile(path, content)
}

func (r Run) writeJSON(out io.Writer) error {
	encoder := json.NewEncoder(out)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(r)
}
