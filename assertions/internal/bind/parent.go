package bind

import (
	"cmp"
	"context"
	"fmt"

	"github.com/parity/parity/assertions/internal/query"
	"github.com/parity/parity/internal/naming"
	"github.com/parity/parity/internal/suggest"
	"github.com/parity/parity/internal/value"
	"github.com/parity/parity/warehouses"
)

// Parent is some columns of another table in a side's warehouse.
type Parent struct {
	Columns []warehouses.Column
	// link is the side's own, and table holds its rows, which may have been copied elsewhere.
	link  *query.Link
	table *Table
	from  string
}

// Parent finds the columns of a list in another table.
func (b *Binding) Parent(ctx context.Context, side value.Side, table, list string) (*Parent, error) {
	relation, err := b.Scenario.OtherTable(ctx, side, table)
	if err != nil {
		return nil, err
	}
	parent := &Parent{link: b.Scenario.Sides[side].Link, table: b.Tables[side], from: relation.From}
	names := warehouses.ColumnNames(relation.Columns)
	for _, item := range naming.SplitList(list) {
		name, err := warehouses.ParseName(item)
		if err != nil {
			return nil, err
		}
		match, err := b.Scenario.ColumnNames.FindColumn(name.String(), naming.IndexOf(names))
		if err != nil {
			return nil, err
		}
		if !match.Found {
			return nil, fmt.Errorf("the table %q has %w %q%s", table, ErrNoColumn, item, suggest.Hint(item, names))
		}
		at, _ := warehouses.Resolve(match.Name, names)
		if fault := relation.Columns[at].Fault; fault != nil {
			return nil, fmt.Errorf("the column %q of %q cannot be compared: %w", match.Name, table, fault)
		}
		parent.Columns = append(parent.Columns, relation.Columns[at])
	}
	return parent, nil
}

// Beside gives the parent's rows where the side's are, with its columns selected to suit the side's keys.
func (p *Parent) Beside(ctx context.Context, keys []query.Expr) (*Table, []query.Expr, error) {
	d := p.link.Dialect()
	exprs := make([]query.Expr, len(p.Columns))
	for i, column := range p.Columns {
		exprs[i] = query.Expr{SQL: d.Name(column.Name), Type: column.Type}
		if written := column.Written; written != nil && (!written.Lossless || Family(column.Type.Kind) != Family(keys[i].Type.Kind)) {
			exprs[i] = query.Text(d.Name(written.Column))
		}
	}
	own := &Table{Side: p.table.Side, Link: p.link, Dialect: d, from: p.from}
	if p.table.Link == p.link {
		return own, exprs, nil
	}
	for i, e := range exprs {
		exprs[i] = query.Whole(d, e)
	}
	return own.CopyTo(ctx, p.table.Link, nil, exprs...)
}

// Alike writes two keys so that the engine finds them equal only if they are: as they are, or as text if their kinds differ.
func Alike(d *warehouses.Dialect, a, b query.Expr) (query.Expr, query.Expr) {
	exact := func(e query.Expr) query.Expr {
		e.SQL = cmp.Or(d.Exact(e), e.SQL)
		return e
	}
	if Family(a.Type.Kind) == Family(b.Type.Kind) && a.Type.Kind.IsExact() == b.Type.Kind.IsExact() && (a.Type.Kind != warehouses.Text || a.Type.Only == b.Type.Only) {
		return exact(a), exact(b)
	}
	text := func(e query.Expr) query.Expr { return exact(query.Text(d.Cast(e.SQL, warehouses.TextType))) }
	return text(a), text(b)
}
