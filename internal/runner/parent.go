package runner

import (
	"context"
	"errors"
	"fmt"

	"github.com/parity/parity/fixtures"
	"github.com/parity/parity/internal/estate"
	"github.com/parity/parity/internal/value"
	"github.com/parity/parity/steps"
	"github.com/parity/parity/warehouses"
)

// otherTable finds a table that a check names beside a side's own, as of the same time.
func (c *connection) otherTable(ctx context.Context, side value.Side, text string) (relation warehouses.Relation, err error) {
	in, link := c.scenario.Inputs[side], c.links[side]
	if in.Kind != steps.Table && in.Kind != steps.Query || c.homes[side] == c.pool.Embedded() {
		return relation, fmt.Errorf("the %s is in no warehouse, so it has no table %q beside it", side, text)
	}
	err = link.Timed(ctx, func(ctx context.Context) error {
		names, err := c.namesFor(ctx, side, text)
		for _, name := range names {
			in.Text = name
			relation, err = c.table(ctx, side, in)
			if !errors.As(err, new(*noTableError)) {
				break
			}
		}
		if workspace, embedded := link.Session.(warehouses.Workspace); embedded && err == nil {
			relation, err = fixtures.InferKinds(ctx, workspace, relation, nil, in.Spelling)
		}
		return err
	})
	return relation, err
}

// namesFor lists what a side may call a table: what the conventions make of the
// name, or else the name itself. A bare one may also lie in the schema of the side's own table.
func (c *connection) namesFor(ctx context.Context, side value.Side, text string) (names []string, err error) {
	name, err := warehouses.ParseName(text)
	if err != nil {
		return nil, err
	}
	written := []string{text}
	in := c.scenario.Inputs[side]
	if own, _ := warehouses.ParseName(in.Text); in.Kind == steps.Table && len(name) == 1 && len(own) > 1 {
		written = append(written, estate.Name{Schema: own[len(own)-2].Text, Table: name[0].Text}.String())
	}
	if side == value.Source || !c.scenario.Estate.Renames() {
		return written, nil
	}
	for _, text := range written {
		name, _ := warehouses.ParseName(text)
		found, err := c.counterpart(ctx, name)
		if err != nil {
			return nil, err
		}
		if found.Table != nil {
			return []string{found.Name.String()}, nil
		}
	}
	return written, nil
}
