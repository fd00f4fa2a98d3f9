package explain

import (
	"context"
	"fmt"
	"strings"

	"github.com/parity/parity/assertions/internal/bind"
	"github.com/parity/parity/assertions/internal/query"
	"github.com/parity/parity/assertions/internal/rowdiff"
	"github.com/parity/parity/internal/value"
	"github.com/parity/parity/warehouses"
)

// Export writes every pair to a file, with the values as the sides store them, and without the masked columns.
// stored gives the column that holds a compared one's stored values.
func (e Explainer) Export(ctx context.Context, path string, stored map[*bind.Column]*bind.Column) error {
	source := e.Tables[value.Source]
	d := source.Link.Proof.Declared()
	// A spreadsheet would run a text that starts like a formula.
	inert := warehouses.Template("$1")
	if strings.HasSuffix(path, ".csv") {
		inert = `regexp_replace(CAST($1 AS VARCHAR), '^([=+@\t\r\n-])', '''\1')`
	}
	changed := []string{"NULL"}
	for i, c := range e.Others {
		changed = append(changed, fmt.Sprintf("CASE WHEN %s THEN %s END", e.Differs(i), d.Text(c.Name)))
	}
	rows := source.Select(query.Text(rowdiff.Kind), query.Text(inert.Of("concat_ws(', ', "+strings.Join(changed, ", ")+")")))
	rows.Names, rows.OrderBy = []string{"difference", "changed_columns"}, e.KeyOrder()
	for i, c := range e.columns() {
		if c.IsMasked() || e.KeysOnly && (!e.Keyed || i >= len(e.Key)) {
			continue
		}
		for _, table := range e.Tables {
			o := table.Operand(stored[c])
			sql := asStored(d, o)
			if bind.Family(o.Holds.Kind) == warehouses.Text || o.Holds.Kind == warehouses.JSON {
				sql = inert.Of(sql)
			}
			rows.Items, rows.Names = append(rows.Items, query.Expr{SQL: sql}), append(rows.Names, d.Name(table.Side.String()+"."+c.Name))
		}
	}
	if err := source.Link.Workspace().Export(ctx, rows.SQL(), path); err != nil {
		return fmt.Errorf("writing the differences: %w", err)
	}
	return nil
}

// asStored gives back what a value lost in being copied: an instant's zone, or a float's width.
func asStored(d *warehouses.Dialect, o bind.Operand) string {
	sql := d.Fetch(o.Expr)
	switch {
	case o.Holds.Kind == warehouses.TimestampTZ && o.Type.Kind == warehouses.Timestamp && o.Type.Scale <= query.TimestampType.Scale:
		return d.Cast(sql, warehouses.Type{Kind: warehouses.TimestampTZ, Scale: query.TimestampType.Scale})
	case o.Holds.Kind == warehouses.TimestampTZ && (o.Type.Kind == warehouses.Text || o.Type.Scale > query.TimestampType.Scale):
		return `regexp_replace(` + sql + `, '(\d)$', '\1+00')`
	case bind.IsFloat32(o.Holds) && o.Type.Kind == warehouses.Float:
		return d.Cast(sql, o.Holds)
	}
	return sql
}
