package runner

import (
	"github.com/parity/parity/assertions"
	"github.com/parity/parity/internal/naming"
	"github.com/parity/parity/internal/value"
	"github.com/parity/parity/warehouses"
)

// mapColumns pairs the columns that the target names otherwise.
func (c *connection) mapColumns(given *assertions.Scenario) error {
	targets := naming.IndexOf(warehouses.ColumnNames(given.Sides[value.Target].Relation.Columns))
	var mappings []assertions.Mapping
	for _, column := range given.Sides[value.Source].Relation.Columns {
		match, err := c.scenario.ColumnNames.FindColumn(column.Name, targets)
		if err != nil {
			return err
		}
		if match.Found && match.Lines != nil {
			mappings = append(mappings, assertions.Mapping{Line: assertions.Line(match.Lines[0]), Names: [2]string{column.Name, match.Name}})
			c.applied = append(c.applied, match.Lines...)
		}
	}
	given.Mappings = append(mappings, given.Mappings...)
	return nil
}
