package runner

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

var (
	unsafeInFileName = regexp.MustCompile(`[^\pL\pN]+`)
	// differencesName matches what differencesPath gives. The embedded engine adds the prefix while it writes.
	differencesName = regexp.MustCompile(`^(tmp_)?[\pL\pN-]*-line-\d+-[0-9a-f]{6}\.(csv|parquet)$`)
)

// differencesPath names the file for the rows that a step finds to differ.
func (o *Options) differencesPath(file string, scenario *steps.Scenario, step steps.Step) string {
	title := strings.Trim(unsafeInFileName.ReplaceAllString(scenario.Name, "-"), "-")
	place := sha256.Sum256(fmt.Append(nil, file, scenario.Line))
	return filepath.Join(o.Differences, fmt.Sprintf("%.60s-line-%d-%x.%s", title, step.Line, place[:3], o.DifferencesFormat))
}

// clearDifferences removes the files that earlier runs wrote in a folder, and no other.
func clearDifferences(dir string) error {
	entries, err := os.ReadDir(dir)
	if dir == "" || errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		if differencesName.MatchString(entry.Name()) && (strings.HasPrefix(entry.Name(), "tmp_") || holdsDifferences(path)) {
			err = errors.Join(err, os.Remove(path))
		}
	}
	if err != nil {
		return fmt.Errorf("--differences: %w", err)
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

// differencesReplaceable fails if a file is still there once the earlier differences are cleared.
func differencesReplaceable(path string) error {
	start, err := report.StartOf(path)
	if len(start) > 0 {
		return fmt.Errorf("--differences: %s does not hold Parity's differences, so it was left as it is; name another folder, or remove it", path)
	}
	return err
}
