package assertions

import (
	"fmt"
	"slices"

	"github.com/parity/parity/internal/value"
	"github.com/parity/parity/warehouses"
)

// hashOf gives each side's hash of some columns: an integer that is never NULL
// or negative. It returns the columns that keep the engines from making one.
func hashOf(columns []*column, views [2]*view) (hashes [2]string, obstacles []*column) {
	encodings := make([]encoding, len(columns))
	for i, column := range columns {
		var ok bool
		if encodings[i], ok = encode(column, views); !ok {
			obstacles = append(obstacles, column)
		}
	}
	if obstacles != nil {
		return [2]string{}, obstacles
	}
	if views[value.Source].sql.Engine == views[value.Target].sql.Engine {
		if hashes = nativeHashes(encodings, views); !slices.Contains(hashes[:], "") {
			return hashes, nil
		}
	}
	for side, v := range views {
		hashes[side] = v.portableHash(encodings, views[value.Source].sql.ShortText || views[value.Target].sql.ShortText)
	}
	for i, e := range encodings {
		if slices.Contains(e.texts[:], "") || views[value.Source].sql.Digest == "" || views[value.Target].sql.Digest == "" {
			obstacles = append(obstacles, columns[i])
		}
	}
	if obstacles == nil && slices.Contains(hashes[:], "") {
		obstacles = columns
	}
	return hashes, obstacles
}

// maxArguments keeps calls within every engine's limits on arguments and depth.
const maxArguments = 40

// orLost marks a print that came out NULL for a value that is not, differently
// on each side, so that it can never pass for equal.
func (v *view) orLost(printed string, e expr, null string) string {
	return warehouses.Template("COALESCE($1, CASE WHEN $2 IS NULL THEN $3 ELSE $4 END)").Of(printed, e.SQL, null, "'lost in the "+v.side.String()+"'")
}

func nativeHashes(encodings []encoding, views [2]*view) (hashes [2]string) {
	for side, v := range views {
		var values []expr
		for _, e := range encodings {
			own, other := e.values[side], e.values[v.side.Other()]
			kind := own.Type.Kind
			scalar := kind > warehouses.Null && kind < warehouses.JSON
			switch {
			case scalar && own.Type.Name == other.Type.Name && own.Type.String() == other.Type.String():
			case isInt64(own.Type) && isInt64(other.Type):
				own = count(v.sql.Cast(own.SQL, warehouses.Int64Type))
			case areEmbedded(views) && sharedType(own.Type, other.Type) != nil:
				shared := *sharedType(own.Type, other.Type)
				own = expr{SQL: v.sql.Cast(own.SQL, shared), Type: shared}
			default:
				if own = text(v.orLost(e.texts[side], own, "NULL")); own.SQL == "" {
					return [2]string{}
				}
			}
			values = append(values, own)
		}
		hashes[side] = v.nativeHash(values)
	}
	return hashes
}

// sharedType gives the embedded engine's type that holds all the numbers or instants of two others, if it has one.
func sharedType(a, b warehouses.Type) *warehouses.Type {
	aDigits, aBounded := a.Digits()
	bDigits, bBounded := b.Digits()
	scale := max(a.Scale, b.Scale)
	switch precision := max(aDigits, bDigits) + scale; {
	case a.Kind.IsExact() && b.Kind.IsExact() && aBounded && bBounded && precision <= maxPrecision:
		return &warehouses.Type{Kind: warehouses.Decimal, Precision: precision, Scale: scale}
	case a.Kind == warehouses.Date && b.Kind == warehouses.Date:
		return &warehouses.Type{Kind: warehouses.Date}
	case a.Kind.IsInstant() && b.Kind.IsInstant() && scale <= timestampType.Scale:
		return &timestampType
	}
	return nil
}

func isInt64(t warehouses.Type) bool {
	return t.Kind == warehouses.Integer && t.Bits > 0 && t.Bits <= 64
}

func (v *view) nativeHash(values []expr) string {
	if len(values) <= maxArguments {
		return v.sql.NativeHash(values)
	}
	var groups []expr
	for group := range slices.Chunk(values, maxArguments) {
		if groups = append(groups, count(v.sql.NativeHash(group))); groups[len(groups)-1].SQL == "" {
			return ""
		}
	}
	return v.nativeHash(groups)
}

// portableHash digests the texts joined by |. NULL is N, and a text that may
// hold anything follows its length or, for engines with short texts, is digested first.
func (v *view) portableHash(encodings []encoding, short bool) string {
	var parts []string
	for _, e := range encodings {
		printed, own := e.texts[v.side], e.values[v.side]
		switch {
		case !e.free:
			parts = append(parts, v.orLost(printed, own, "'N'"))
		case short:
			parts = append(parts, v.orLost(v.sql.Cast(v.sql.Digest.Of(printed), warehouses.TextType), own, "'N'"))
		default:
			length := v.sql.Cast(v.sql.Length.Of(printed), warehouses.TextType)
			parts = append(parts, v.orLost(length, own, "'N'"), warehouses.Template("COALESCE($1, '')").Of(printed))
		}
	}
	// A digest that is lost counts differently on each side too.
	return warehouses.Template("COALESCE($1, $2)").Of(v.digest(parts), fmt.Sprint(1_000_003+int(v.side)))
}

func (v *view) digest(parts []string) string {
	if slices.Contains(parts, "") {
		return ""
	}
	if len(parts) > maxArguments {
		var groups []string
		for group := range slices.Chunk(parts, maxArguments) {
			groups = append(groups, warehouses.Template("COALESCE($1, $2)").Of(v.sql.Cast(v.digest(group), warehouses.TextType), "'"+v.side.String()+"'"))
		}
		return v.digest(groups)
	}
	joined := []string{parts[0]}
	for _, part := range parts[1:] {
		joined = append(joined, "'|'", part)
	}
	return v.sql.Digest.Of(v.sql.Concat(joined...))
}

// spreadOf gives a cheap integer that spreads rows over buckets by their key.
// It need only be the same on both sides, so integer keys are not hashed.
func spreadOf(key []*column, views [2]*view, keyHashes [2]string) (spreads [2]string) {
	const prime, multiplier = "2147483647", "1103515245"
	for side, v := range views {
		spread := "0"
		for _, column := range key {
			o := v.operands[column]
			if !o.Type.Kind.IsExact() || o.Type.Kind == warehouses.Decimal && (o.Type.Scale > 0 || o.Type.Precision == 0) || !v.isPlain(column) {
				return keyHashes
			}
			residue := "ABS(" + v.sql.Cast(v.sql.Mod.Of(o.SQL, prime), warehouses.Int64Type) + ")"
			spread = v.sql.Mod.Of("(("+spread+" + COALESCE("+residue+", 0)) * "+multiplier+")", prime)
		}
		spreads[side] = spread
	}
	return spreads
}
