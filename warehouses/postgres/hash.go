package postgres

import (
	"math/rand/v2"
	"strconv"
	"strings"

	"github.com/parity/parity/warehouses"
)

// Each of these hashes the value $1 with the 64-bit seed $2, or gives NULL for NULL.
const (
	// hashint8 folds the halves of a number into one. A seed is taken whole, so the number goes there.
	hashInteger warehouses.Template = "hashint4extended(0, $1 # $2)"
	// hash_numeric ignores the sign, adds the exponent unmixed, and takes NaN for an infinity.
	hashFiniteDecimal warehouses.Template = "hashint4extended(numeric_cmp($1, 0), hash_numeric_extended($1, $2))"
	hashFloat         warehouses.Template = "hashfloat8extended($1, $2)"
	hashStoredText    warehouses.Template = `hashtextextended(CAST($1 AS TEXT) COLLATE "C", $2)`
	// Bytes have no hash function but within an array, which adds 31.
	hashBytes warehouses.Template = "(hash_array_extended(ARRAY[$1], $2) - 31)"
)

// dayNumber guards the subtraction, which refuses infinite dates.
const dayNumber warehouses.Template = "CASE WHEN isfinite($1) THEN $1 - DATE '2000-01-01'" +
	" WHEN $1 = 'infinity' THEN 2147483647 WHEN $1 = '-infinity' THEN -2147483647 END"

// nativeHash gives each column a seed of its own and a constant for NULL, joins
// the columns' hashes by exclusive or, and hashes the result again. The types
// that have no sound hash function are hashed together, in their binary form.
func nativeHash(values []warehouses.Expr) string {
	var hashes, storedTexts, convertedTexts, others []string
	constants := rand.NewPCG(1, 2) // the same on every run
	constant := func() string { return strconv.FormatUint(constants.Uint64()>>1, 10) }
	for _, e := range values {
		seed, null := constant(), constant()
		hash := func(function warehouses.Template, sql string) string {
			return "COALESCE(" + function.Of(sql, seed) + ", " + null + ")"
		}
		switch t, sql := e.Type, "("+e.SQL+")"; {
		case t.Kind == warehouses.Integer && t.Bits > 0 && t.Bits <= 64:
			hashes = append(hashes, hash(hashInteger, sql))
		case t.Kind == warehouses.Boolean:
			hashes = append(hashes, hash(hashInteger, "CAST("+sql+" AS INTEGER)"))
		case t.Kind == warehouses.Date:
			hashes = append(hashes, hash(hashInteger, dayNumber.Of(sql)))
		case t.Kind.IsExact() && t.Precision > 0: // with a precision, a numeric holds no infinity
			hashes = append(hashes, hash(hashFiniteDecimal, exact(e)))
		case t.Kind.IsExact():
			others = append(others, "trim_scale("+sql+")")
		case t.Kind == warehouses.Float:
			hashes = append(hashes, hash(hashFloat, sql))
		case t.Kind == warehouses.Text:
			storedTexts = append(storedTexts, hash(hashStoredText, sql))
			convertedTexts = append(convertedTexts, hash(hashBytes, asUTF8.Of(sql)))
		default:
			others = append(others, fetch(e))
		}
	}
	if len(storedTexts) > 0 {
		// The branches agree. The first is quicker, but in another encoding the same bytes are another text.
		hashes = append(hashes, "CASE WHEN getdatabaseencoding() = 'UTF8' THEN "+strings.Join(storedTexts, " # ")+
			" ELSE "+strings.Join(convertedTexts, " # ")+" END")
	}
	if len(others) > 0 {
		hashes = append(hashes, hashBytes.Of("record_send(ROW("+strings.Join(others, ", ")+"))", constant()))
	}
	return warehouses.Template("(hashint4extended(1, $1) & 9223372036854775807)").Of(strings.Join(hashes, " # "))
}
