package assertions

import (
	"fmt"

	"github.com/parity/parity/internal/value"
)

// Coverage names the columns that a step about all columns compares, and says
// what every step leaves out. It gives nothing for a scenario about one side.
func (c *Comparison) Coverage() (columns, leftOut []string) {
	if c.need(bothSides...) != nil {
		return nil, nil
	}
	for _, column := range c.columns {
		if column.ignored {
			leftOut = append(leftOut, column.name+" (ignored)")
		} else if column.isPaired() {
			columns = append(columns, column.name)
		}
	}
	for _, side := range value.Sides {
		for _, column := range c.alone(side) {
			leftOut = append(leftOut, fmt.Sprintf("%s (only in the %s)", column.name, side))
		}
		if len(c.filters[side]) > 0 {
			leftOut = append(leftOut, fmt.Sprintf("the %s's rows outside the filter", side))
		}
	}
	return columns, leftOut
}
