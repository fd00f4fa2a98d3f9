package assertions

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/parity/parity/internal/value"
	"github.com/parity/parity/warehouses"
)

// sieve brings the sides together by the hash of their key, and discards the
// keys whose rows provably match, those within a tolerance too.
type sieve struct {
	views [2]*view
	h     hashing
	// The gauges' columns are compared by value, and the rest by this hash.
	gauges []gauge
	rest   [2]string
}

func newSieve(views [2]*view, h hashing, columns, key []*column) sieve {
	s := sieve{views: views, h: h}
	var rest []*column
	for _, column := range columns {
		if g, ok := gaugeOf(column, views); ok && key != nil && !slices.Contains(key, column) {
			s.gauges = append(s.gauges, g)
		} else {
			rest = append(rest, column)
		}
	}
	if s.gauges != nil {
		s.rest, _ = hashOf(rest, views)
	}
	if slices.Contains(s.rest[:], "") {
		s.gauges = nil
	}
	return s
}

// sieveFrom gives the number of rows above which sifting by hash is quicker than pairing them all.
func sieveFrom() int64 { return Buckets }

// isWorthwhile reports whether sifting is likely to cost less than fetching all the suspects.
func (s sieve) isWorthwhile(f *fingerprint) bool {
	source, target := s.views[value.Source].sql, s.views[value.Target].sql
	if inOneWarehouse(s.views) && !areEmbedded(s.views) {
		return true
	}
	// Digests are cheap in an engine's own hash, but pay only if the many keys that are left can then be named.
	cheap := areEmbedded(s.views) || source.Engine == target.Engine && source.AmongMany != ""
	twice := [2]tally{f.suspect[0].plus(f.suspect[0]), f.suspect[1].plus(f.suspect[1])}
	return f.suspects() > sieveFrom() && (cheap && mayFetch(s.views, twice) || s.gauges != nil && mayFetch(s.views, f.suspect))
}

// The columns of a digest. The last two are there only with gauges.
const (
	digestKey = iota
	digestRow
	digestRest
	digestValues
)

func (s sieve) digest(side value.Side) []expr {
	exprs := []expr{count(s.h.key[side]), count(s.h.row[side])}
	if s.gauges != nil {
		exprs = append(exprs, count(s.rest[side]))
	}
	for _, g := range s.gauges {
		exprs = append(exprs, g.read(s.views[side]))
	}
	return exprs
}

// isSource marks the source's digests with 1, and the target's with 0.
const isSource = "parity_is_source"

func marked(digest string, side value.Side) string {
	return fmt.Sprintf("SELECT %d AS %s, %s", 1-side, isSource, strings.TrimPrefix(digest, "SELECT "))
}

// keysAs names the columns that [sieve.grouped] and [sieve.joined] give: the key, or -1 if
// its rows match, then each side's rows and sum. No name shadows a digest's.
func keysAs(items ...string) string {
	return strings.ReplaceAll(selectList(items), " AS parity_", " AS parity_key_")
}

// grouped gives one row per key, however often the key repeats.
func (s sieve) grouped(d *warehouses.Dialect, digests [2]string) string {
	row := alias(digestRow)
	same := fmt.Sprintf("COUNT(*) = 2 * SUM(%s) AND MIN(%[2]s) = MAX(%[2]s)", isSource, row)
	if s.gauges != nil {
		same += fmt.Sprintf(" OR COUNT(*) = 2 AND SUM(%s) = 1 AND MIN(%[2]s) = MAX(%[2]s)", isSource, alias(digestRest))
	}
	for i, g := range s.gauges {
		of := func(side int) string {
			return fmt.Sprintf("MAX(CASE WHEN %s = %d THEN %s END)", isSource, side, alias(digestValues+i))
		}
		same += fmt.Sprintf(" AND (COUNT(%s) = 0 OR %s)", alias(digestValues+i), g.within(d, of(1), of(0)))
	}
	items := []string{fmt.Sprintf("CASE WHEN %s THEN -1 ELSE %s END", same, alias(digestKey)), "SUM(" + isSource + ")", "0", "COUNT(*) - SUM(" + isSource + ")", "0"}
	for _, side := range value.Sides {
		if s.mayMove() {
			items[2+2*side] = fmt.Sprintf("SUM(%s)", d.Cast(fmt.Sprintf("CASE WHEN %s = %d THEN %s ELSE 0 END", isSource, 1-side, row), warehouses.SumType))
		}
	}
	return keysAs(items...) + subquery(marked(digests[value.Source], value.Source)+" UNION ALL "+marked(digests[value.Target], value.Target)) + " GROUP BY " + alias(digestKey)
}

// joined is the embedded engine's quicker way, for keys that do not repeat. A key
// that does multiplies rows, up to the limit, and the counts then show it.
func (s sieve) joined(d *warehouses.Dialect, digests [2]string, limit int64) string {
	equal := warehouses.Template("s.$1 = t.$1")
	same := equal.Of(alias(digestRow))
	if s.gauges != nil {
		same += " OR " + equal.Of(alias(digestRest))
	}
	for i, g := range s.gauges {
		source, target := "s."+alias(digestValues+i), "t."+alias(digestValues+i)
		same += fmt.Sprintf(" AND (%s IS NULL AND %s IS NULL OR %s)", source, target, g.within(d, source, target))
	}
	items := []string{fmt.Sprintf("CASE WHEN %s THEN -1 ELSE COALESCE(s.%s, t.%[2]s) END", same, alias(digestKey))}
	for _, side := range []string{"s.", "t."} {
		sum := "0"
		if s.mayMove() {
			sum = "COALESCE(" + side + alias(digestRow) + ", 0)"
		}
		items = append(items, "CAST("+side+alias(digestKey)+" IS NOT NULL AS INTEGER)", sum)
	}
	return fmt.Sprintf("%s FROM (%s) s FULL JOIN (%s) t ON %s LIMIT %d", keysAs(items...), digests[value.Source], digests[value.Target], equal.Of(alias(digestKey)), limit)
}

func (s sieve) mayMove() bool {
	return s.views[value.Source].mayMove() || s.views[value.Target].mayMove()
}

// digests gives the link on which both sides' digests can be read, fetching them if need be.
func (c *Comparison) digests(ctx context.Context, s sieve) (link *Link, digests [2]string, err error) {
	if inOneWarehouse(s.views) {
		for side, v := range s.views {
			digests[side] = v.query(sqlOf(s.digest(v.side))...)
		}
		return s.views[value.Target].link, digests, nil
	}
	err = onBoth(ctx, func(ctx context.Context, side value.Side) error {
		v, exprs := s.views[side], s.digest(side)
		items, types := v.storing(exprs...)
		from, stored, err := c.store(ctx, v.link, v.query(items...), types)
		if err != nil {
			return err
		}
		for i, e := range exprs {
			items[i] = c.work.Proof.proved.Cast(stored[i].SQL, e.Type)
			if i >= digestValues && stored[i].Type.Kind == warehouses.Text {
				// A decimal may be NaN. Its row is then left to the verdict.
				items[i] = "TRY_" + items[i]
				items[digestRest] = fmt.Sprintf("CASE WHEN %s IS NOT NULL AND %s IS NULL THEN %d ELSE %s END", stored[i].SQL, items[i], -1-side, items[digestRest])
			}
		}
		digests[side] = (&view{from: from}).query(items...)
		return nil
	})
	return c.work, digests, err
}

// sift narrows a fingerprint's suspects to the keys that may differ.
func (c *Comparison) sift(ctx context.Context, s sieve, f *fingerprint) (*fingerprint, error) {
	link, digests, err := c.digests(ctx, s)
	if err != nil {
		return nil, err
	}
	if link.isEmbedded() {
		limit := f.suspect[value.Source].rows + f.suspect[value.Target].rows + 1
		if sifted, err := c.siftBy(ctx, s, f, link, s.joined(link.Proof.proved, digests, limit)); !errors.As(err, new(*movedError)) {
			return sifted, err
		}
	}
	return c.siftBy(ctx, s, f, link, s.grouped(link.Proof.proved, digests))
}

func (c *Comparison) siftBy(ctx context.Context, s sieve, f *fingerprint, link *Link, keys string) (*fingerprint, error) {
	items := []string{"parity_key_0"}
	for i := 1; i <= 4; i++ {
		items = append(items, link.Proof.proved.Sum(expr{SQL: numbered("parity_key_", i), Type: warehouses.SumType}))
	}
	types := []warehouses.Type{warehouses.Int64Type, warehouses.SumType, warehouses.SumType, warehouses.SumType, warehouses.SumType}
	table, _, err := c.store(ctx, link, selectList(items)+subquery(keys)+" GROUP BY parity_key_0", types)
	if err != nil {
		return nil, err
	}
	sifted, count, err := c.siftedTallies(ctx, table, f, s.mayMove())
	if err != nil {
		return nil, err
	}
	suspects := "SELECT " + alias(0) + " FROM " + table + " WHERE " + alias(0) + " >= 0"
	var listed []int64
	if !areEmbedded(s.views) && count <= max(s.views[value.Source].listable(), s.views[value.Target].listable()) {
		err = c.work.each(ctx, suspects+" ORDER BY 1", types[:1], func(row []value.Value) { listed = append(listed, row[0].Int()) })
	}
	for side, v := range s.views {
		switch {
		case v.link.isEmbedded():
			sifted.where[side] = s.h.key[side] + " IN (" + suspects + ")"
		case count <= v.listable():
			sifted.where[side] = v.among(s.h.key[side], listed)
		case inOneWarehouse(s.views):
			sifted.where[side] = s.h.key[side] + " IN (SELECT parity_key_0" + subquery(keys) + " WHERE parity_key_0 >= 0)"
		default:
			return f, nil
		}
	}
	sifted.restrictTo(f)
	return sifted, err
}

// siftedTallies adds up what the sieve kept, and holds all that it saw against the fingerprint.
func (c *Comparison) siftedTallies(ctx context.Context, table string, f *fingerprint, sums bool) (sifted *fingerprint, keys int64, err error) {
	items := []string{alias(0) + " >= 0", "COUNT(*)"}
	types := []warehouses.Type{warehouses.BooleanType, warehouses.Int64Type}
	for i := 1; i <= 4; i++ {
		items, types = append(items, "CAST(SUM(CAST("+alias(i)+" AS HUGEINT)) AS VARCHAR)"), append(types, warehouses.SumType)
	}
	sifted = &fingerprint{total: f.total, sifted: true}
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
