package assertions

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/parity/parity/internal/value"
	"github.com/parity/parity/warehouses"
)

// sieve joins the sides by the hash of their key and discards the keys whose
// rows provably match, those within a tolerance too. It groups rather than
// joins, so that a repeated key cannot multiply rows.
type sieve struct {
	views [2]*view
	h     hashing
	// tolerant columns are compared by value, and the rest by this hash.
	tolerant []*column
	rest     [2]string
}

func newSieve(views [2]*view, h hashing, columns, key []*column) sieve {
	s := sieve{views: views, h: h}
	var rest []*column
	for _, column := range columns {
		if slices.Contains(key, column) || !hasProvableTolerance(column, views) {
			rest = append(rest, column)
		} else {
			s.tolerant = append(s.tolerant, column)
		}
	}
	if s.tolerant != nil {
		s.rest, _ = hashOf(rest, views)
	}
	return s
}

func hasProvableTolerance(c *column, views [2]*view) bool {
	return c.form.Rules.Within != nil && c.form.Type.Kind.IsNumber() && views[value.Source].isPlain(c) && views[value.Target].isPlain(c)
}

// inOneWarehouse reports whether one query can read both views.
func inOneWarehouse(views [2]*view) bool {
	source, target := views[value.Source], views[value.Target]
	clash := target.sql.Clash != nil && target.sql.Clash(source.from, target.from)
	return !clash && (source.link == target.link || source.link.Proof == target.link.Proof)
}

// toleranceType is the type in which a tolerance is tested: exact if the engine has room, else a float.
func toleranceType(c *column, views [2]*view) warehouses.Type {
	digits, scale := 0, max(0, -int(c.form.Rules.Within.Amount.Exponent()))
	for _, v := range views {
		t := v.operands[c].Type
		own, bounded := t.Digits()
		if !t.Kind.IsExact() || !bounded || c.form.Rules.Within.Percent {
			return warehouses.Float64Type
		}
		digits, scale = max(digits, own), max(scale, t.Scale)
	}
	if digits+scale > 36 {
		return warehouses.Float64Type
	}
	return warehouses.Type{Kind: warehouses.Decimal, Precision: digits + scale + 1, Scale: scale}
}

// provablyWithin is true only of numbers of that type that are within the
// column's tolerance. Floats leave a margin for their own rounding.
func provablyWithin(d *warehouses.Dialect, c *column, t warehouses.Type, source, target string) string {
	tolerance := c.form.Rules.Within
	if t.Kind != warehouses.Float {
		return warehouses.Template("ABS($1 - $2) <= $3").Of(source, target, tolerance.Amount.String())
	}
	float := func(f float64) string { return d.Constant(strconv.FormatFloat(f, 'e', -1, 64), t) }
	margin := 1e-15
	if c.form.Type.Kind == warehouses.Float && c.form.Type.Bits == 32 {
		margin = 1.2e-7
	}
	bound := float(value.OfDecimal(tolerance.Amount).Float() * (1 - margin))
	if tolerance.Percent {
		bound = "ABS(" + source + ") * " + bound + " / 100"
	}
	// Some engines raise errors on overflow and underflow, and order NaN oddly.
	ordinary := warehouses.Template("($1 = 0 OR ABS($1) BETWEEN " + float(1e-30) + " AND " + float(1e200) + ")")
	return warehouses.Template("CASE WHEN $3 AND $4 THEN $1 = $2 AND $1 = 0 OR ABS($1 - $2) + (ABS($1) + ABS($2)) * $5 <= $6 ELSE 1 = 0 END").
		Of(source, target, ordinary.Of(source), ordinary.Of(target), float(margin), bound)
}

// The columns of a digest.
const (
	digestKey = iota
	digestIsSource
	digestRow
	digestRest
	digestValues
)

func (s sieve) digest(side value.Side) []expr {
	v := s.views[side]
	exprs := []expr{count(s.h.key[side]), count(fmt.Sprint(1 - int(side))), count(s.h.row[side]), count(cmp.Or(s.rest[side], "0"))}
	for _, column := range s.tolerant {
		t := toleranceType(column, s.views)
		exprs = append(exprs, expr{SQL: v.sql.Cast(v.operands[column].SQL, t), Type: t})
	}
	return exprs
}

// keys gives, over both digests, one row per key: the key or -1 if its rows match, then each side's rows and sum.
func (s sieve) keys(d *warehouses.Dialect, digests [2]string, sums bool) string {
	isSource, row := alias(digestIsSource), alias(digestRow)
	same := fmt.Sprintf("COUNT(*) = 2 * SUM(%s) AND MIN(%[2]s) = MAX(%[2]s)", isSource, row)
	if s.tolerant != nil {
		same += fmt.Sprintf(" OR COUNT(*) = 2 AND SUM(%s) = 1 AND MIN(%[2]s) = MAX(%[2]s)", isSource, alias(digestRest))
	}
	for i, column := range s.tolerant {
		of := func(side int) string {
			return fmt.Sprintf("MAX(CASE WHEN %s = %d THEN %s END)", isSource, side, alias(digestValues+i))
		}
		same += fmt.Sprintf(" AND (COUNT(%s) = 0 OR %s)", alias(digestValues+i), provablyWithin(d, column, toleranceType(column, s.views), of(1), of(0)))
	}
	items := []string{fmt.Sprintf("CASE WHEN %s THEN -1 ELSE %s END", same, alias(digestKey)), "SUM(" + isSource + ")", "0", "COUNT(*) - SUM(" + isSource + ")", "0"}
	for _, side := range value.Sides {
		if sums {
			items[2+2*side] = fmt.Sprintf("SUM(%s)", d.Cast(fmt.Sprintf("CASE WHEN %s = %d THEN %s ELSE 0 END", isSource, 1-side, row), warehouses.SumType))
		}
	}
	// The union's columns are renamed on the way out, so that no alias shadows one of them.
	return strings.ReplaceAll(selectList(items), " AS parity_", " AS parity_key_") +
		subquery(digests[value.Source]+" UNION ALL "+digests[value.Target]) + " GROUP BY " + alias(digestKey)
}

// sift narrows a fingerprint's suspects to the keys that may differ.
func (c *Comparison) sift(ctx context.Context, s sieve, f *fingerprint) (*fingerprint, error) {
	link, digests := s.views[value.Target].link, [2]string{}
	joined := inOneWarehouse(s.views)
	err := onBoth(ctx, func(ctx context.Context, side value.Side) error {
		v, exprs := s.views[side], s.digest(side)
		if !joined {
			items, types := v.storing(exprs...)
			from, stored, err := c.store(ctx, v.link, v.query(items...), types)
			if err != nil {
				return err
			}
			v = &view{from: from}
			for i := range exprs {
				exprs[i].SQL = c.work.Proof.proved.Cast(stored[i].SQL, exprs[i].Type)
			}
		}
		digests[side] = v.query(sqlOf(exprs)...)
		return nil
	})
	if err != nil {
		return nil, err
	}
	if !joined {
		link = c.work
	}
	d, sums := link.Proof.proved, s.views[value.Source].mayMove() || s.views[value.Target].mayMove()
	keys := subquery(s.keys(d, digests, sums))
	items := []string{"parity_key_0"}
	for i := 1; i <= 4; i++ {
		items = append(items, d.Sum(expr{SQL: "parity_key_" + strconv.Itoa(i), Type: warehouses.SumType}))
	}
	types := []warehouses.Type{warehouses.Int64Type, warehouses.SumType, warehouses.SumType, warehouses.SumType, warehouses.SumType}
	table, _, err := c.store(ctx, link, selectList(items)+keys+" GROUP BY parity_key_0", types)
	if err != nil {
		return nil, err
	}
	sifted, count, err := c.siftedTallies(ctx, table, f, sums)
	if err != nil {
		return nil, err
	}
	suspects := "SELECT " + alias(0) + " FROM " + table + " WHERE " + alias(0) + " >= 0"
	var listed []int64
	if count <= maxListed {
		err = c.work.each(ctx, suspects+" ORDER BY 1", types[:1], func(row []value.Value) { listed = append(listed, row[0].Int()) })
	}
	for side, v := range s.views {
		switch {
		case v.link.isEmbedded():
			sifted.where[side] = s.h.key[side] + " IN (" + suspects + ")"
		case count <= maxListed:
			sifted.where[side] = among(s.h.key[side], listed)
		case joined:
			sifted.where[side] = s.h.key[side] + " IN (SELECT parity_key_0" + keys + " WHERE parity_key_0 >= 0)"
		default:
			return f, nil
		}
	}
	return sifted, err
}

// siftedTallies adds up what the sieve kept, and holds all that it saw against the fingerprint.
func (c *Comparison) siftedTallies(ctx context.Context, table string, f *fingerprint, sums bool) (sifted *fingerprint, keys int64, err error) {
	items := []string{alias(0) + " >= 0", "COUNT(*)"}
	types := []warehouses.Type{warehouses.BooleanType, warehouses.Int64Type}
	for i := 1; i <= 4; i++ {
		items, types = append(items, "CAST(SUM(CAST("+alias(i)+" AS HUGEINT)) AS VARCHAR)"), append(types, warehouses.SumType)
	}
	sifted = &fingerprint{total: f.total}
	var seen [2]tally
	err = c.work.each(ctx, "SELECT "+strings.Join(items, ", ")+" FROM "+table+" GROUP BY 1", types, func(row []value.Value) {
		for side := range seen {
			part, _ := tallyOf(row[2+2*side], row[3+2*side])
			if seen[side] = seen[side].plus(part); row[0].String() == "true" {
				sifted.suspect[side], keys = part, row[1].Int()
			}
		}
	})
	for side := range seen {
		if err == nil && (seen[side].rows != f.suspect[side].rows || sums && seen[side] != f.suspect[side]) {
			err = &movedError{}
		}
	}
	return sifted, keys, err
}

func sqlOf(exprs []expr) []string {
	items := make([]string, len(exprs))
	for i, e := range exprs {
		items[i] = e.SQL
	}
	return items
}

// mayMove reports whether two queries of the view may see different rows.
func (v *view) mayMove() bool { return !v.sql.Snapshot && !v.link.isEmbedded() }
