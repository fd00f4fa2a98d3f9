package runner

import (
	"fmt"
	"io"
	"os"

	"github.com/parity/parity/internal/checkfiles"
	"github.com/parity/parity/internal/findings"
	"github.com/parity/parity/internal/report"
	"github.com/parity/parity/internal/report/wording"
	"github.com/parity/parity/steps"
)

// writeRepair writes the repair of a step's finding, if it has one, and tells of it in the outcome.
func (e *Execution) writeRepair(step steps.Step, finding findings.Finding, outcome report.Outcome) report.Outcome {
	rows, _ := finding.Result.(findings.Rows)
	if rows.Repair == nil {
		return outcome
	}
	options := &e.pool.options
	path := checkfiles.RepairPath(options.Repair, e.result.File, e.scenario, step)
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
