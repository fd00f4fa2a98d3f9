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
type Files struct{ JSON, JUnit, HTML, Markdown string }

// Write writes each report whole or not at all.
func (f Files) Write(run Run) error {
	return errors.Join(
		WriteFile(f.JSON, run.writeJSON), WriteFile(f.JUnit, run.writeJUnit),
		WriteFile(f.HTML, run.writeHTML), WriteFile(f.Markdown, run.writeMarkdown))
}

// WriteFile renders into a file atomically, unless the path is empty.
func WriteFile(path string, render func(io.Writer) error) error {
	if path == "" {
		return nil
	}
	var content bytes.Buffer
	err := errors.Join(render(&content), os.MkdirAll(filepath.Dir(path), 0o777))
	// Renaming over a device or a link, such as /dev/stdout, would replace it.
	if info, statErr := os.Lstat(path); err == nil && statErr == nil && !info.Mode().IsRegular() {
		err = os.WriteFile(path, content.Bytes(), 0o600)
	} else if err == nil {
		err = atomic.WriteFile(path, &content)
	}
	if err != nil {
		return fmt.Errorf("writing %s: %w", path, err)
	}
	return nil
}

func (r Run) writeJSON(out io.Writer) error {
	encoder := json.NewEncoder(out)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(r)
}
