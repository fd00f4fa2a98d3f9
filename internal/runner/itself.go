package runner

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/parity/parity/assertions"
	"github.com/parity/parity/internal/connect"
	"github.com/parity/parity/internal/value"
	"github.com/parity/parity/steps"
	"github.com/parity/parity/warehouses"
)

const checkURLs = "check the warehouses' URLs in parity.yaml, PARITY_SOURCE and PARITY_TARGET"

// checkSidesDiffer refuses a table that is compared with itself, which would
// always pass. The same file or query on both sides is plain to see, and gets a note.
func (c *connection) checkSidesDiffer(given assertions.Scenario) error {
	source, target := c.scenario.Inputs[value.Source], c.scenario.Inputs[value.Target]
	compares := slices.ContainsFunc(c.scenario.Steps, func(step steps.Step) bool { return step.ComparesSides })
	if !compares || !source.AsOf.Equal(target.AsOf) || !readAlike(given) ||
		!c.sameRows(given.Sides[value.Source].Relation, given.Sides[value.Target].Relation) {
		return nil
	}
	if source.Kind == steps.Table && target.Kind == steps.Table {
		return target.Blame(fmt.Errorf("the source and the target are the same table, %s, which would be compared with itself; %s", source.Text, checkURLs))
	}
	c.sameSides = fmt.Sprintf("the source and the target are the same %s, so it was compared with itself", source.Kind)
	return nil
}

func (c *connection) sameRows(source, target warehouses.Relation) bool {
	if source.Identity != "" && source.Identity == target.Identity {
		return true
	}
	first, second := c.scenario.Inputs[value.Source], c.scenario.Inputs[value.Target]
	if first.Kind != second.Kind || !c.homes[value.Source].SameAddress(c.homes[value.Target]) {
		return false
	}
	switch first.Kind {
	case steps.Table:
		return first.Text == cmp.Or(c.targetTable, second.Text) || source.From == target.From
	case steps.File:
		return connect.SameFile(c.scenario.Path(first.Text), c.scenario.Path(second.Text))
	}
	return first.Kind == steps.Query && first.Text == second.Text && c.homes[value.Source] != c.pool.Embedded()
}

// readAlike reports whether the scenario takes the same rows and columns from both sides.
func readAlike(given assertions.Scenario) bool {
	var readings [2][]string
	for side, from := range given.Sides {
		for _, filter := range from.Filters {
			readings[side] = append(readings[side], strings.TrimSpace(filter.Text))
		}
		for _, computed := range from.Computed {
			readings[side] = append(readings[side], strings.ToLower(computed.Column)+"\n"+strings.TrimSpace(computed.Text))
		}
		slices.Sort(readings[side])
		readings[side] = slices.Compact(readings[side])
	}
	crossed := slices.ContainsFunc(given.Mappings, func(m assertions.Mapping) bool {
		return !strings.EqualFold(m.Names[value.Source], m.Names[value.Target])
	})
	return !crossed && slices.Equal(readings[value.Source], readings[value.Target])
}
