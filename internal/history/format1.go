package history

import (
	"encoding/json"
	"path"
	"regexp"

	"github.com/parity/parity/internal/findings"
	"github.com/parity/parity/internal/report"
)

// Format 1 has each side only as its label in a report, such as "table orders in legacy (postgres)".
var (
	warehouseLabel = regexp.MustCompile(`^(.*) in (?:the (source|target) warehouse|(.+)) \((\S+)\)$`)
	tableLabel     = regexp.MustCompile(`^table (.+?)(?: as of .+ UTC)?$`)
	fileLabel      = regexp.MustCompile(`^file (.+)$`)
)

// decodeFormat1 reads a line of format 1, and works out what later formats record.
func decodeFormat1(line []byte) (Run, error) {
	var old struct {
		Run
		Scenarios []struct {
			Outcome
			Source string `json:"source"`
			Target string `json:"target"`
		} `json:"scenarios"`
	}
	if err := json.Unmarshal(line, &old); err != nil {
		return Run{}, err
	}
	for _, s := range old.Scenarios {
		s.Warehouses = map[string]string{}
		s.SourceTable = nameOf(path.Dir(s.File), readLabel(s.Source, s.Warehouses))
		s.TargetTable = nameOf(path.Dir(s.File), readLabel(s.Target, s.Warehouses))
		s.ComparesRows = s.Differing != nil
		s.AllowanceUsed = s.ComparesRows && *s.Differing > 0 && s.Status == findings.Passed
		old.Run.Scenarios = append(old.Run.Scenarios, s.Outcome)
	}
	return old.Run, nil
}

// readLabel gives a side's table. It adds the side's warehouse, of which only the engine is known, to warehouses.
func readLabel(label string, warehouses map[string]string) (table report.TableName) {
	if match := fileLabel.FindStringSubmatch(label); match != nil {
		return report.FileNamed(match[1])
	}
	if match := warehouseLabel.FindStringSubmatch(label); match != nil {
		label, table.Warehouse = match[1], match[3]
		warehouses[match[2]+match[3]] = match[4]
	}
	if match := tableLabel.FindStringSubmatch(label); match != nil {
		table.Name = match[1]
	}
	return table
}
