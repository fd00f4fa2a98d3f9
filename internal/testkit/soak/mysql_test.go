package soak

import (
	"math/rand/v2"
	"slices"
	"strings"

	_ "github.com/parity/parity/warehouses/mysql"
)

func isMySQL(server string) bool {
	return slices.Contains([]string{"mysql8", "mysql9", "mariadb"}, server)
}

// mysqlKinds are the kinds that MySQL and MariaDB both have. Their floats are finite.
func mysqlKinds() []kind {
	held := slices.DeleteFunc(slices.Clone(kinds), func(k kind) bool { return slices.Contains([]string{"boolean", "array", "json"}, k.name) })
	held[slices.IndexFunc(held, func(k kind) bool { return k.name == "float" })].generate = func(r *rand.Rand) string {
		return floatText(oneOf(r, r.NormFloat64(), r.Float64()*1e15, float64(r.IntN(3)), 5e-324, 1e38))
	}
	return held
}

var mysqlTypes = strings.NewReplacer("integer", "signed", "bigint", "signed", "numeric", "decimal", "float8", "double",
	"varchar", "char", "text", "char", "bytea", "binary", "timestamptz", "datetime(6)", "timestamp", "datetime(6)", "time", "time(6)")

// mysqlLiteral writes a cell in the connection's collation, which ignores case and accents.
func (k kind) mysqlLiteral(c cell, typeName string) string {
	constant := "'" + strings.NewReplacer("'", "''", `\`, `\\`).Replace(strings.TrimSuffix(c.text, "+00")) + "'"
	switch {
	case c.null:
		constant = "null"
	case k.name == "binary":
		constant = "x'" + strings.TrimPrefix(c.text, `\x`) + "'"
	}
	return "cast(" + constant + " as " + mysqlTypes.Replace(typeName) + ")"
}

// mysqlRows is [valuesRows] for MySQL, whose VALUES MariaDB does not read.
func mysqlRows(rows [][]string, names []string) string {
	selects := make([]string, len(rows))
	for n, literals := range rows {
		items := make([]string, len(literals))
		for i, literal := range literals {
			items[i] = literal + " as " + names[i]
		}
		selects[n] = "select " + strings.Join(items, ", ")
	}
	return strings.Join(selects, " union all\n")
}
