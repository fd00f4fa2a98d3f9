package bind

import (
	"cmp"
	"context"
	"slices"

	"github.com/parity/parity/assertions/internal/query"
	"github.com/parity/parity/internal/profile"
	"github.com/parity/parity/internal/value"
	"github.com/parity/parity/warehouses"
)

// Table is one side's rows, in their warehouse or copied elsewhere. Its methods make new tables.
type Table struct {
	Side value.Side
	Link *query.Link
	// Dialect is the link's, less what its proof refuted.
	Dialect *warehouses.Dialect
	// Snapshot is set, and Link is nil, for a side that has no rows.
	Snapshot *profile.Profile
	// Waiver is SQL for a row's [WaiverLevel]. It is empty if no waiver reads this side.
	Waiver string

	from  string
	where []string
	// moved selects the columns of a copy or a subquery. It is nil for the side's own relation.
	moved map[*Column]query.Expr
	size  func(context.Context) (int64, error)
	width int
}

// Select selects items from the table's rows.
func (t *Table) Select(items ...query.Expr) query.Select {
	return query.Select{Dialect: t.Dialect, Items: items, From: t.from, Where: t.where}
}

// Where gives the rows that also meet a condition, if there is one.
func (t *Table) Where(condition string) *Table {
	if condition == "" {
		return t
	}
	narrower := *t
	narrower.where = append(slices.Clone(t.where), condition)
	return &narrower
}

// In gives the table whose columns are selected so from another relation.
func (t *Table) In(link *query.Link, from string, columns []*Column, exprs []query.Expr) *Table {
	moved := &Table{Side: t.Side, Link: link, Dialect: link.Dialect(), from: from, moved: map[*Column]query.Expr{}}
	for i, c := range columns {
		moved.moved[c.original()] = exprs[i]
	}
	return moved
}

// CopyTo stores some columns elsewhere, and with them extra values, which it says how to select there.
func (t *Table) CopyTo(ctx context.Context, destination *query.Link, columns []*Column, extras ...query.Expr) (*Table, []query.Expr, error) {
	items := t.Exprs(columns)
	for i, e := range items {
		items[i] = t.Link.ForCopy(destination, e)
	}
	items = append(items, extras...)
	if t.Waiver != "" {
		items = append(items, query.Integer(t.Waiver))
	}
	stored, err := t.Link.CopyTo(ctx, destination, t.Select(items...))
	if err != nil {
		return nil, nil, err
	}
	copied := t.In(destination, stored.From, columns, stored.Columns)
	if t.Waiver != "" {
		copied.Waiver = stored.Columns[len(items)-1].SQL
	}
	return copied, stored.Columns[len(columns) : len(columns)+len(extras)], nil
}

// Aggregate evaluates aggregates over all the rows, in as few scans as the engine allows.
func (t *Table) Aggregate(ctx context.Context, aggregates ...query.Expr) (values []value.Value, err error) {
	for batch := range slices.Chunk(aggregates, t.Dialect.MaxColumns) {
		row, err := t.Link.One(ctx, t.Select(batch...))
		if err != nil {
			return nil, err
		}
		values = append(values, row...)
	}
	return values, nil
}

// Count counts the rows.
func (t *Table) Count(ctx context.Context) (int64, error) {
	values, err := t.Aggregate(ctx, query.RowCount)
	if err != nil {
		return 0, err
	}
	return values[0].Int(), nil
}

// Operand says how the table selects a column.
func (t *Table) Operand(c *Column) Operand {
	o := c.operands[t.Side]
	if t.moved != nil {
		o.Expr = t.moved[c.original()]
	}
	// A server groups and hashes such text as it is stored, since to respell it would be to fetch it.
	o.respelt = o.respelt && t.Link != nil && t.Link.IsEmbedded()
	return o
}

// Exprs selects columns.
func (t *Table) Exprs(columns []*Column) []query.Expr {
	exprs := make([]query.Expr, len(columns))
	for i, c := range columns {
		exprs[i] = t.Operand(c).Expr
	}
	return exprs
}

// Fetch selects columns so that they arrive whole, and are decoded as the side holds them.
func (t *Table) Fetch(columns []*Column) []query.Expr {
	exprs := make([]query.Expr, len(columns))
	for i, c := range columns {
		o := t.Operand(c)
		exprs[i] = query.Expr{SQL: query.Whole(t.Dialect, o.Expr).SQL, Type: o.Holds}
	}
	return exprs
}

// IsWhole reports whether the table is all of a stored table or file.
func (t *Table) IsWhole() bool { return t.size != nil && t.where == nil }

// BytesPerColumn measures a table that is whole.
func (t *Table) BytesPerColumn(ctx context.Context) (int64, error) {
	bytes, err := t.size(ctx)
	return bytes / int64(max(1, t.width)), err
}

// MayMove reports whether two queries of the table may see different rows.
func (t *Table) MayMove() bool { return !t.Dialect.Snapshot && !t.Link.IsEmbedded() }

// IsNull tests a column. It tests a struct by its print, since in standard SQL a struct of NULLs IS NULL too.
func (t *Table) IsNull(c *Column) string {
	e := t.Operand(c).Expr
	if e.Type.Kind == warehouses.Struct {
		e.SQL = cmp.Or(t.Dialect.Print(e), e.SQL)
	}
	return "(" + e.SQL + " IS NULL)"
}

// IsPlain reports whether the engine's own idea of the columns' values is the
// comparison's, so that it can group, sort and aggregate them.
func (t *Table) IsPlain(columns ...*Column) bool {
	for _, c := range columns {
		o := t.Operand(c)
		if o.NeedsReading(c) || c.Form.KeepFloatsApart || t.rewrites(o.Type.Kind, c.Form.Rules) || t.Dialect.Exact(o.Expr) == "" {
			return false
		}
	}
	return true
}

// rewrites reports whether values of a kind change on their way to being compared.
func (t *Table) rewrites(kind warehouses.Kind, rules value.Rules) bool {
	switch {
	case kind == warehouses.Text:
		return rules.IgnoreCase || rules.Trim || rules.EmptyIsNull
	case kind.IsNumber():
		return rules.Decimals != nil
	case kind.IsInstant(), kind == warehouses.Time:
		return rules.Cut != 0 || rules.Zones[t.Side] != nil
	case kind == warehouses.Boolean, kind == warehouses.Binary:
		return rules.EmptyIsNull
	}
	return true
}

// AsText gives the embedded engine's text of a column, which [Column.Decode] reads back.
func (t *Table) AsText(c *Column) string {
	e := t.Operand(c).Expr
	if e.Type.Kind == warehouses.Float {
		return t.Dialect.Cast(e.SQL, warehouses.TextType)
	}
	return t.Link.Proof.Declared().Print(e)
}

// InGo gives embedded SQL that applies write to each normalised value. NULL stays NULL.
func (t *Table) InGo(c *Column, write func(value.Value) string) string {
	call := t.Link.Workspace().Define(func(text, _ string) string {
		if normal := c.Decode(t.Side, text); !normal.IsNull() {
			return "v" + write(normal)
		}
		return ""
	})
	return "substr(NULLIF(" + call.Of(t.AsText(c), "''") + ", ''), 2)"
}

// WhereInGo gives the embedded condition that a normalised value passes a test. It is NULL for NULL.
func (t *Table) WhereInGo(c *Column, test func(value.Value) bool) string {
	return t.InGo(c, func(v value.Value) string { return value.OfBool(test(v)).String() }) + " = 'true'"
}

// Sortable gives embedded SQL that groups and sorts as the column's normalised values do.
func (t *Table) Sortable(c *Column) string {
	if o := t.Operand(c); t.IsPlain(c) && (!IsFloat32(c.Form.Type) || o.Type.Bits == 32) {
		return t.Dialect.Exact(o.Expr)
	}
	return t.InGo(c, value.Value.Key)
}

// AreEmbedded reports whether both tables are in the embedded engine.
func AreEmbedded(tables [2]*Table) bool {
	return tables[value.Source].Link.IsEmbedded() && tables[value.Target].Link.IsEmbedded()
}

// ArePlain reports whether the columns are plain on both sides.
func ArePlain(tables [2]*Table, columns ...*Column) bool {
	return tables[value.Source].IsPlain(columns...) && tables[value.Target].IsPlain(columns...)
}

// InOneWarehouse reports whether one query can read both tables.
func InOneWarehouse(tables [2]*Table) bool {
	source, target := tables[value.Source], tables[value.Target]
	clash := target.Dialect.Clash != nil && target.Dialect.Clash(source.from, target.from)
	return !clash && source.Link.Proof == target.Link.Proof
}

// Where narrows each table by its own condition.
func Where(tables [2]*Table, conditions [2]string) [2]*Table {
	return [2]*Table{tables[value.Source].Where(conditions[value.Source]), tables[value.Target].Where(conditions[value.Target])}
}
