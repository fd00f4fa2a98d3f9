package rowdiff

import (
	"strconv"

	"github.com/parity/parity/assertions/internal/bind"
	"github.com/parity/parity/assertions/internal/query"
	"github.com/parity/parity/internal/value"
	"github.com/parity/parity/warehouses"
)

// PortableHashes writes the hashes that row snapshots hold, which are the same on every engine. A value's is
// the digest of its canonical text, or -1 for NULL. A row's is the digest of those in decimal, joined by |.
// Stored snapshots depend on every detail here.
//
// It gives the row's hash and then each column's, or nil if the engine cannot compute them. A value whose
// text is lost hashes to the number given, which must differ between saving and comparing.
func PortableHashes(table *bind.Table, columns []*bind.Column, lost int) []string {
	g := digester{table, table.Dialect.Digest}
	var hashes, texts []string
	for _, c := range columns {
		e, printed := table.Operand(c).Expr, exactPrint(table, c)
		if printed == "" && table.Link.IsEmbedded() {
			printed = table.InGo(c, func(normal value.Value) string { return normal.Print(c.Form.Type) })
			e = query.Text(printed)
		}
		hash := warehouses.Template("COALESCE($1, CASE WHEN $2 IS NULL THEN -1 ELSE $3 END)").Of(g.digest.Of(printed), e.SQL, strconv.Itoa(lost))
		hashes, texts = append(hashes, hash), append(texts, table.Dialect.Cast(hash, warehouses.TextType))
	}
	row := warehouses.Template("COALESCE($1, $2)").Of(g.join(texts), strconv.Itoa(lost))
	if row == "" || len(columns)+3 > table.Dialect.MaxColumns && !table.Link.IsEmbedded() {
		return nil
	}
	return append([]string{row}, hashes...)
}

// exactPrint gives the engine's print of a column where that is always the normalised value's, and else "".
func exactPrint(table *bind.Table, c *bind.Column) string {
	o, form := table.Operand(c), c.Form.Type
	sameFloats := (form.Kind == warehouses.Float) == (o.Type.Kind == warehouses.Float) && bind.IsFloat32(form) == bind.IsFloat32(o.Holds)
	if !table.IsPlain(c) || !sameFloats || form.Kind == warehouses.Date && o.Type.Kind != warehouses.Date {
		return ""
	}
	return table.Dialect.Print(normalised(table, c))
}
