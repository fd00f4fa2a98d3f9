package rowdiff

import (
	"fmt"
	"slices"

	"github.com/parity/parity/assertions/internal/bind"
	"github.com/parity/parity/assertions/internal/query"
	"github.com/parity/parity/internal/value"
	"github.com/parity/parity/warehouses"
)

// Hashing is each side's SQL for a row's hash, its key's hash, and a number that spreads
// keys over buckets. Each is an integer that is never NULL or negative.
type Hashing struct {
	Row, Key, Spread [2]string
	// Unhashable lists the columns that Row leaves out. With any, equal hashes prove nothing.
	Unhashable []*bind.Column
	// KeysAgree says that rows with identical keys always share a bucket.
	KeysAgree bool
	// pairsApart says that a key's rows are spread over buckets.
	pairsApart bool
}

// NewHashing hashes rows by some columns. With no key, the row is its own.
func NewHashing(columns, key []*bind.Column, tables [2]*bind.Table) Hashing {
	row := hashOf(columns, tables)
	h := Hashing{Row: row.sql, Key: row.sql, Spread: row.sql, Unhashable: row.unhashable, KeysAgree: row.complete}
	if key == nil && row.unhashable == nil {
		return h
	}
	if key == nil {
		key = slices.DeleteFunc(slices.Clone(columns), func(c *bind.Column) bool { return slices.Contains(row.unhashable, c) })
	}
	ofKey := hashOf(key, tables)
	h.Key, h.Spread, h.KeysAgree = ofKey.sql, ofKey.sql, ofKey.complete
	if h.Unhashable == nil {
		h.Unhashable = ofKey.unhashable
	}
	if h.Unhashable != nil {
		h.Row = h.Key
	}
	// The embedded engine's hash is cheaper than arithmetic.
	if spread, ok := integerSpread(key, tables); ok && !bind.AreEmbedded(tables) {
		h.Spread = spread
	}
	return h
}

// byRow sorts rows into buckets by their own hash.
func (h Hashing) byRow() Hashing {
	return Hashing{Row: h.Row, Key: h.Row, Spread: h.Row, Unhashable: h.Unhashable, pairsApart: true}
}

// hash is both sides' SQL. It is zero for every row if some column is unhashable.
type hash struct {
	sql        [2]string
	unhashable []*bind.Column
	complete   bool
}

func hashOf(columns []*bind.Column, tables [2]*bind.Table) hash {
	h := hash{complete: true}
	encodings := make([]encoding, len(columns))
	for i, c := range columns {
		encodings[i] = encode(c, tables)
		h.complete = h.complete && encodings[i].complete
	}
	if len(columns) > 0 && !slices.ContainsFunc(encodings, func(e encoding) bool { return !e.exists() }) {
		for _, hashes := range []func([]encoding, [2]*bind.Table) [2]string{nativeHashes, portableHashes} {
			if h.sql = hashes(encodings, tables); !slices.Contains(h.sql[:], "") {
				return h
			}
		}
	}
	for i, e := range encodings {
		if slices.Contains(e.texts[:], "") {
			h.unhashable = append(h.unhashable, columns[i])
		}
	}
	if h.unhashable == nil {
		h.unhashable = columns
	}
	for side, table := range tables {
		h.sql[side] = table.Dialect.Cast("0", warehouses.Int64Type)
	}
	return h
}

// maxArguments keeps calls within every engine's limits on arguments and depth.
const maxArguments = 40

// orLost marks a print that came out NULL for a value that is not, differently
// on each side, so that it can never pass for equal.
func orLost(side value.Side, printed string, e query.Expr, null string) string {
	return warehouses.Template("COALESCE($1, CASE WHEN $2 IS NULL THEN $3 ELSE $4 END)").Of(printed, e.SQL, null, "'lost in the "+side.String()+"'")
}

// nativeHashes uses the engine's own hash, if both sides have the same one.
func nativeHashes(encodings []encoding, tables [2]*bind.Table) (hashes [2]string) {
	if tables[value.Source].Dialect.Engine != tables[value.Target].Dialect.Engine {
		return hashes
	}
	for side, table := range tables {
		values := make([]query.Expr, len(encodings))
		for i, e := range encodings {
			values[i] = inOneType(e, table, bind.AreEmbedded(tables))
		}
		hashes[side] = nativeHash(table.Dialect, values)
	}
	return hashes
}

// inOneType gives a side's value in a type that the other side's gets too.
func inOneType(e encoding, table *bind.Table, embedded bool) query.Expr {
	own, other := e.values[table.Side], e.values[table.Side.Other()]
	if bind.IsScalar(own.Type.Kind) && own.Type.Name == other.Type.Name && own.Type.String() == other.Type.String() {
		return own
	}
	if query.IsInt64(own.Type) && query.IsInt64(other.Type) {
		return query.Integer(table.Dialect.Cast(own.SQL, warehouses.Int64Type))
	}
	if shared, ok := sharedType(own.Type, other.Type); ok && embedded {
		return query.Expr{SQL: table.Dialect.Cast(own.SQL, shared), Type: shared}
	}
	return query.Text(orLost(table.Side, e.texts[table.Side], own, "NULL"))
}

// sharedType gives the embedded engine's type that holds all the numbers or instants of two others, if it has one.
func sharedType(a, b warehouses.Type) (warehouses.Type, bool) {
	aDigits, aBounded := a.Digits()
	bDigits, bBounded := b.Digits()
	scale := max(a.Scale, b.Scale, 0)
	switch precision := max(aDigits, bDigits) + scale; {
	case a.Kind.IsExact() && b.Kind.IsExact() && aBounded && bBounded && precision <= query.MaxPrecision:
		return warehouses.Type{Kind: warehouses.Decimal, Precision: precision, Scale: scale}, true
	case a.Kind == warehouses.Date && b.Kind == warehouses.Date:
		return warehouses.Type{Kind: warehouses.Date}, true
	}
	return query.TimestampType, a.Kind.IsInstant() && b.Kind.IsInstant() && scale <= query.TimestampType.Scale
}

func nativeHash(d *warehouses.Dialect, values []query.Expr) string {
	if slices.Contains(query.SQLOf(values), "") {
		return ""
	}
	if len(values) <= maxArguments {
		return d.NativeHash(values)
	}
	var groups []query.Expr
	for group := range slices.Chunk(values, maxArguments) {
		groups = append(groups, query.Integer(d.NativeHash(group)))
	}
	return nativeHash(d, groups)
}

// digester writes one side's portable hash.
type digester struct {
	*bind.Table
	digest warehouses.Template
}

// portableHashes digests the texts joined by |. NULL is N, and a text that may
// hold anything follows its length or, for engines with short texts, is digested first.
func portableHashes(encodings []encoding, tables [2]*bind.Table) (hashes [2]string) {
	source, target := tables[value.Source].Dialect, tables[value.Target].Dialect
	for side, table := range tables {
		g := digester{table, table.Dialect.Digest}
		if source.Digest == "" || target.Digest == "" {
			g.digest = table.Dialect.DigestSHA256
		}
		var parts []string
		for _, e := range encodings {
			parts = append(parts, g.parts(e, source.ShortText || target.ShortText)...)
		}
		// A digest that is lost counts differently on each side too.
		hashes[side] = warehouses.Template("COALESCE($1, $2)").Of(g.join(parts), fmt.Sprint(1_000_003+side))
	}
	return hashes
}

func (g digester) parts(e encoding, short bool) []string {
	printed, own := e.texts[g.Side], e.values[g.Side]
	switch {
	case !e.free:
		return []string{orLost(g.Side, printed, own, "'N'")}
	case short:
		return []string{orLost(g.Side, g.Dialect.Cast(g.digest.Of(printed), warehouses.TextType), own, "'N'")}
	}
	length := g.Dialect.Cast(g.Dialect.Length.Of(printed), warehouses.TextType)
	return []string{orLost(g.Side, length, own, "'N'"), warehouses.Template("COALESCE($1, '')").Of(printed)}
}

func (g digester) join(parts []string) string {
	if slices.Contains(parts, "") {
		return ""
	}
	if len(parts) > maxArguments {
		var groups []string
		for group := range slices.Chunk(parts, maxArguments) {
			groups = append(groups, warehouses.Template("COALESCE($1, $2)").Of(g.Dialect.Cast(g.join(group), warehouses.TextType), "'"+g.Side.String()+"'"))
		}
		return g.join(groups)
	}
	joined := []string{parts[0]}
	for _, part := range parts[1:] {
		joined = append(joined, "'|'", part)
	}
	return g.digest.Of(g.Dialect.Concat(joined...))
}

// integerSpread spreads rows by arithmetic on a key of whole numbers. A bucket's choice need only agree on both sides.
func integerSpread(key []*bind.Column, tables [2]*bind.Table) (spreads [2]string, ok bool) {
	const prime, multiplier = "2147483647", "1103515245"
	for side, table := range tables {
		d, spread := table.Dialect, "0"
		for _, c := range key {
			o := table.Operand(c)
			isWhole := o.Type.Kind == warehouses.Integer || o.Type.Kind == warehouses.Decimal && o.Type.Scale == 0 && o.Type.Precision > 0
			if !isWhole || !table.IsPlain(c) {
				return spreads, false
			}
			residue := "ABS(" + d.Cast(d.Mod.Of(o.SQL, prime), warehouses.Int64Type) + ")"
			spread = d.Mod.Of("(("+spread+" + COALESCE("+residue+", 0)) * "+multiplier+")", prime)
		}
		spreads[side] = spread
	}
	return spreads, len(key) > 0
}
