package runner

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"

	"github.com/parity/parity/internal/findings"
	"github.com/parity/parity/internal/report"
	"github.com/parity/parity/internal/report/wording"
	"github.com/parity/parity/steps"
)

// repairName matches what repairPath gives. Digits follow while the file is written.
var repairName = regexp.MustCompile(`^` + checkFileName + `\.sql\d*$`)

// repairPath names the file for the repair of what a step finds.
func (o *Options) repairPath(file string, scenario *steps.Scenario, step steps.Step) string {
	return filepath.Join(o.Repair, nameOfCheck(file, scenario, step)+".sql")
}

// writeRepair writes the repair of a step's finding, if it has one, and tells of it in the outcome.
func (e *Execution) writeRepair(step steps.Step, finding findings.Finding, outcome report.Outcome) report.Outcome {
	rows, _ := finding.Result.(findings.Rows)
	if rows.Repair == nil {
		return outcome
	}
	options := &e.pool.options
	path := options.repairPath(e.result.File, e.scenario, step)
	if rows.Repair.Obstacle == nil {
		err := os.MkdirAll(options.Repair, 0o700)
		if err == nil {
			err = report.WriteFile(path, func(out io.Writer) error {
				_, err := io.WriteString(out, wording.RepairScript(*rows.Repair, e.result.Place(step.Line)))
				return err
			})
		}
		if err != nil {
			return report.Unchecked(fmt.Errorf("--repair: %w", err))
		}
	}
	wording.AddRepair(&outcome, *rows.Repair, path)
	return outcome
}

// clearRepairs removes the files that earlier runs wrote in a folder, and no other.
func clearRepairs(dir string) error {
	return clearFolder("--repair", dir, func(name, path string) bool {
		if !repairName.MatchString(name) {
			return false
		}
		start, _ := report.StartOf(path)
		return bytes.HasPrefix(start, []byte(wording.RepairHeading))
	})
}

// repairReplaceable fails if a file is still there once the earlier repairs are cleared.
func repairReplaceable(path string) error {
	start, err := report.StartOf(path)
	if len(start) > 0 {
		return fmt.Errorf("--repair: %s is not a repair of Parity's, so it was left as it is; name another folder, or remove it", path)
	}
	return err
}
