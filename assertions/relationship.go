package assertions

import (
	"context"
	"fmt"
	"slices"

	"github.com/parity/parity/assertions/internal/bind"
	"github.com/parity/parity/assertions/internal/query"
	"github.com/parity/parity/internal/findings"
	"github.com/parity/parity/internal/value"
	"github.com/parity/parity/warehouses"
)

// RefersTo expects each value of some columns to be among those of another table in
// the side's warehouse. As with a foreign key, a row with a NULL in any of them does not count.
type RefersTo struct {
	Side                       SideName
	Columns, Table, References string
}

func (check RefersTo) plan(ctx context.Context, p *plan, _ int) (task, error) {
	if err := p.NeedRows(check.Side); err != nil {
		return nil, err
	}
	columns, err := p.Find(check.Columns, check.Side)
	if err != nil {
		return nil, err
	}
	parent, err := p.Parent(ctx, check.Side, check.Table, check.References)
	if err != nil {
		return nil, err
	}
	if len(parent.Columns) != len(columns) {
		return nil, fmt.Errorf("%q and %q must have as many columns", check.Columns, check.References)
	}
	table := p.Tables[check.Side]
	for _, c := range columns {
		if o := table.Operand(c); o.Path != nil || !bind.IsScalar(o.Type.Kind) && o.Type.Kind != warehouses.Null {
			return nil, fmt.Errorf(`the column %q is nested, or lies in a nested one; make it a plain column with "is computed as"`, c.Name)
		}
	}
	p.sides[check.Side].Want(query.RowCount)
	return func(ctx context.Context) (Finding, error) {
		found := findings.Relationship{Side: check.Side, Table: check.Table}
		if found.Rows, err = p.sides[check.Side].Rows(ctx); err != nil {
			return Finding{}, err
		}
		err := findOrphans(ctx, table, columns, parent, &found)
		return p.restingOn(check.Side, found.Rows, findings.Of(found, found.Orphans == 0)), err
	}, nil
}

// findOrphans groups the keys of both tables together, which needs no join and suits every engine.
func findOrphans(ctx context.Context, table *bind.Table, columns []*bind.Column, parent *bind.Parent, found *findings.Relationship) error {
	keys := table.Exprs(columns)
	parents, references, err := parent.Beside(ctx, keys)
	if err != nil {
		return err
	}
	for i, c := range columns {
		table = table.Where("NOT " + table.IsNull(c))
		keys[i], references[i] = bind.Alike(table.Dialect, keys[i], references[i])
	}
	children := table.Select(append(keys, query.Integer("1"))...)
	values, isChild := children.Outputs()[:len(keys)], children.Outputs()[len(keys)].SQL
	orphans := children.Over(append(slices.Clone(values), query.RowCount), parents.Select(append(references, query.Integer("0"))...))
	orphans.GroupBy, orphans.Having = query.SQLOf(values), "MIN("+isChild+") = 1"

	outputs := orphans.Outputs()
	totals, err := table.Link.One(ctx, orphans.Over([]query.Expr{query.RowCount, query.Sum(table.Dialect, outputs[len(keys)])}))
	if err != nil || totals[0].Int() == 0 {
		return err
	}
	found.Values, found.Orphans = totals[0].Int(), totals[1].Int()
	for i := range keys {
		outputs[i] = query.Whole(table.Dialect, outputs[i])
	}
	examples := orphans.Over(outputs)
	examples.OrderBy, examples.Limit = query.SQLOf(examples.Outputs()[:len(keys)]), findings.MaxExamples
	return table.Link.Each(ctx, examples, func(row []value.Value) {
		found.Examples = append(found.Examples, findings.RepeatedKey{Side: found.Side, Key: bind.ShowRow(columns, row), Rows: row[len(keys)].Int()})
	})
}
