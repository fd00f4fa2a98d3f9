package checkfiles

import (
	"bytes"
	"fmt"
	"path/filepath"
	"regexp"

	"github.com/parity/parity/internal/report"
	"github.com/parity/parity/internal/report/wording"
	"github.com/parity/parity/steps"
)

// repairName matches what RepairPath gives. Digits follow while the file is written.
var repairName = regexp.MustCompile(`^` + checkFileName + `\.sql\d*$`)

// RepairPath names the file for the repair of what a step finds.
func RepairPath(dir, file string, scenario *steps.Scenario, step steps.Step) string {
	return filepath.Join(dir, nameOfCheck(file, scenario, step)+".sql")
}

// ClearRepairs removes the files that earlier runs wrote in a folder, and no other.
func ClearRepairs(dir string) error {
	return clearFolder("--repair", dir, func(name, path string) bool {
		if !repairName.MatchString(name) {
			return false
		}
		start, _ := report.StartOf(path)
		return bytes.HasPrefix(start, []byte(wording.RepairHeading))
	})
}

// RepairReplaceable fails if a file is still there once the earlier repairs are cleared.
func RepairReplaceable(path string) error {
	start, err := report.StartOf(path)
	if len(start) > 0 {
		return fmt.Errorf("--repair: %s is not a repair of Parity's, so it was left as it is; name another folder, or remove it", path)
	}
	return err
}
