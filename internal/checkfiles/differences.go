// Package checkfiles names the files that single checks write, and clears those of earlier runs.
package checkfiles

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	parquet "github.com/apache/arrow-go/v18/parquet/file"

	"github.com/parity/parity/internal/report"
	"github.com/parity/parity/steps"
)

// checkFileName matches what nameOfCheck gives.
const checkFileName = `[\pL\pN-]*-line-\d+-[0-9a-f]{6}`

var (
	unsafeInFileName = regexp.MustCompile(`[^\pL\pN]+`)
	// differencesName matches what DifferencesPath gives. The embedded engine adds the prefix while it writes.
	differencesName = regexp.MustCompile(`^(tmp_)?` + checkFileName + `\.(csv|parquet)$`)
)

// DifferencesPath names the file for the rows that a step finds to differ.
func DifferencesPath(dir, format, file string, scenario *steps.Scenario, step steps.Step) string {
	return filepath.Join(dir, nameOfCheck(file, scenario, step)+"."+format)
}

// nameOfCheck names a step's files, apart from those of any other.
func nameOfCheck(file string, scenario *steps.Scenario, step steps.Step) string {
	title := strings.Trim(unsafeInFileName.ReplaceAllString(scenario.Name, "-"), "-")
	place := sha256.Sum256(fmt.Append(nil, file, scenario.Line))
	return fmt.Sprintf("%.60s-line-%d-%x", title, step.Line, place[:3])
}

// ClearDifferences removes the files that earlier runs wrote in a folder, and no other.
func ClearDifferences(dir string) error {
	return clearFolder("--differences", dir, func(name, path string) bool {
		return differencesName.MatchString(name) && (strings.HasPrefix(name, "tmp_") || holdsDifferences(path))
	})
}

// clearFolder removes a folder's files that an earlier run wrote for a flag.
func clearFolder(flag, dir string, isEarlier func(name, path string) bool) error {
	entries, err := os.ReadDir(dir)
	if dir == "" || errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		if isEarlier(entry.Name(), path) {
			err = errors.Join(err, os.Remove(path))
		}
	}
	if err != nil {
		return fmt.Errorf("%s: %w", flag, err)
	}
	return nil
}

// holdsDifferences goes by the first two columns.
func holdsDifferences(path string) bool {
	if filepath.Ext(path) == ".csv" {
		start, _ := report.StartOf(path)
		return bytes.HasPrefix(start, []byte("difference,changed_columns"))
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	reader, err := parquet.NewParquetReader(file)
	if err != nil {
		return false
	}
	columns := reader.MetaData().Schema
	return columns.ColumnIndexByName("difference") == 0 && columns.ColumnIndexByName("changed_columns") == 1
}

// DifferencesReplaceable fails if a file is still there once the earlier differences are cleared.
func DifferencesReplaceable(path string) error {
	start, err := report.StartOf(path)
	if len(start) > 0 {
		return fmt.Errorf("--differences: %s does not hold Parity's differences, so it was left as it is; name another folder, or remove it", path)
	}
	return err
}
