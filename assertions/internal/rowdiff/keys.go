package rowdiff

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/parity/parity/assertions/internal/bind"
	"github.com/parity/parity/assertions/internal/query"
	"github.com/parity/parity/internal/value"
	"github.com/parity/parity/warehouses"
)

// keyMatch brings the sides together by the hash of their key, to discard the keys
// whose rows provably match, those within a tolerance too.
type keyMatch struct {
	state
	// The tolerances' columns are compared by value, and the others by the hash exact.
	tolerances []tolerance
	exact      [2]string
	// summed says that the rows' hashes are added up, to show that no side has moved.
	summed bool
}

// The items of a row's digest. The last two are there only with tolerances.
const (
	digestIsSource = iota
	digestKey
	digestRow
	digestExact
	digestValues
)

// matchedKey stands for all the keys whose rows match. No hash is negative.
const matchedKey = "-1"

// matchKeys narrows the suspects to the keys that may differ, unless there are more than the most given.
func (d *Diff) matchKeys(ctx context.Context, s state, most int64) (state, error) {
	m := d.newKeyMatch(s)
	link, digests, err := m.digests(ctx, d.Work)
	if err != nil {
		return s, err
	}
	// A join is twice as quick as grouping. It is right only if no key repeats, which its counts then show.
	ways := []query.Select{m.compare(digests)}
	if link.IsEmbedded() && s.key != nil && m.tolerances == nil && !m.summed {
		ways = slices.Insert(ways, 0, m.join(digests))
	}
	var keys query.Select
	var stored query.Copy
	var found keyTallies
	for _, keys = range ways {
		grouped := sumByKey(keys)
		if most < math.MaxInt64 {
			grouped.Limit = most + 1
		}
		if stored, err = link.CopyTo(ctx, d.Work, grouped); err == nil {
			found, err = m.tally(ctx, stored)
		}
		if err != nil || found.groups > most {
			return s, err
		}
		if verify(s.tallies, found.all) == nil {
			break
		}
	}
	if err := verify(s.tallies, found.all); err != nil {
		return s, err
	}
	conditions, err := m.conditions(ctx, stored, keys, found.keys)
	if err != nil || slices.Contains(conditions[:], "") {
		return s, err
	}
	s.tables, s.tallies, s.keysMatched = bind.Where(s.tables, conditions), found.suspect, true
	return s, nil
}

func (d *Diff) newKeyMatch(s state) keyMatch {
	source, target := s.tables[value.Source], s.tables[value.Target]
	readElsewhere := bind.InOneWarehouse(s.tables) && source.Link != target.Link && !source.Link.IsEmbedded()
	m := keyMatch{state: s, tolerances: tolerancesOf(d.Columns, s.key, s.tables), summed: source.MayMove() || target.MayMove() || readElsewhere}
	if m.tolerances == nil {
		return m
	}
	exact := slices.DeleteFunc(slices.Clone(d.Columns), func(c *bind.Column) bool {
		return slices.ContainsFunc(m.tolerances, func(t tolerance) bool { return t.column == c })
	})
	hashing := NewHashing(exact, nil, s.tables)
	if m.exact = hashing.Row; hashing.Unhashable != nil {
		m.tolerances = nil
	}
	return m
}

func (m keyMatch) digest(side value.Side) query.Select {
	isSource := "0"
	if side == value.Source {
		isSource = "1"
	}
	items := []query.Expr{query.Integer(isSource), query.Integer(m.hashing.Key[side]), query.Integer(m.hashing.Row[side])}
	if m.tolerances != nil {
		items = append(items, query.Integer(m.exact[side]))
	}
	for _, t := range m.tolerances {
		items = append(items, t.read(m.tables[side]))
	}
	return m.tables[side].Select(items...)
}

// digests gives a link on which both sides' digests can be read, fetching them if need be.
func (m keyMatch) digests(ctx context.Context, work *query.Link) (*query.Link, [2]query.Select, error) {
	if bind.InOneWarehouse(m.tables) {
		return m.tables[value.Target].Link, [2]query.Select{m.digest(value.Source), m.digest(value.Target)}, nil
	}
	digests, err := query.OnBoth(ctx, func(ctx context.Context, side value.Side) (query.Select, error) {
		link, digest := m.tables[side].Link, m.digest(side)
		items := slices.Clone(digest.Items)
		digest.Items = digest.Items[digestKey:]
		for i := digestValues; i < len(items); i++ {
			digest.Items[i-digestKey] = link.ForCopy(work, items[i])
		}
		stored, err := link.CopyTo(ctx, work, digest)
		for i, column := range stored.Columns {
			item := &items[i+digestKey]
			item.SQL = work.Dialect().Cast(column.SQL, item.Type)
			if i+digestKey >= digestValues && column.Type.Kind == warehouses.Text {
				// A decimal may be NaN. Its row is then left to the verdict, by a hash that no other has.
				item.SQL = "TRY(" + item.SQL + ")"
				items[digestExact].SQL = fmt.Sprintf("CASE WHEN %s IS NOT NULL AND %s IS NULL THEN %d ELSE %s END", column.SQL, item.SQL, -1-int(side), items[digestExact].SQL)
			}
		}
		return stored.Select(items...), err
	})
	return work, digests, err
}

// compare gives one row for each key, however often it repeats: the key, or matchedKey, then each side's rows and sum.
func (m keyMatch) compare(digests [2]query.Select) query.Select {
	d, digest := digests[value.Target].Dialect, query.SQLOf(digests[value.Source].Outputs())
	isSource, row := digest[digestIsSource], digest[digestRow]
	ofSide := func(isSourceValue int, sql, otherwise string) string {
		return fmt.Sprintf("CASE WHEN %s = %d THEN %s ELSE %s END", isSource, isSourceValue, sql, otherwise)
	}
	same := fmt.Sprintf("COUNT(*) = 2 * SUM(%s) AND MIN(%[2]s) = MAX(%[2]s)", isSource, row)
	if m.tolerances != nil {
		same += fmt.Sprintf(" OR COUNT(*) = 2 AND SUM(%s) = 1 AND MIN(%[2]s) = MAX(%[2]s)", isSource, digest[digestExact])
	}
	for i, t := range m.tolerances {
		number := digest[digestValues+i]
		same += fmt.Sprintf(" AND (COUNT(%s) = 0 OR %s)", number, t.within(d, "MAX("+ofSide(1, number, "NULL")+")", "MAX("+ofSide(0, number, "NULL")+")"))
	}
	items := []query.Expr{
		query.Integer(fmt.Sprintf("CASE WHEN %s THEN %s ELSE %s END", same, matchedKey, digest[digestKey])),
		{SQL: "SUM(" + isSource + ")", Type: warehouses.SumType},
		{SQL: "COUNT(*) - SUM(" + isSource + ")", Type: warehouses.SumType},
	}
	if m.summed {
		for _, isSourceValue := range []int{1, 0} {
			items = append(items, query.Expr{SQL: "SUM(" + d.Cast(ofSide(isSourceValue, row, "0"), warehouses.SumType) + ")", Type: warehouses.SumType})
		}
	}
	keys := digests[value.Source].Over(items, digests[value.Target])
	keys.GroupBy = []string{digest[digestKey]}
	return keys
}

// join is [keyMatch.compare] for keys that do not repeat. Where some do, it stops at more rows than both sides have.
func (m keyMatch) join(digests [2]query.Select) query.Select {
	const pairs = "(SELECT s.%[1]s AS source_key, s.%[2]s AS source_row, t.%[1]s AS target_key, t.%[2]s AS target_row" +
		" FROM (%[3]s) s FULL JOIN (%[4]s) t ON s.%[1]s = t.%[1]s LIMIT %[5]d)"
	digest := query.SQLOf(digests[value.Source].Outputs())
	keys := digests[value.Source].Over([]query.Expr{
		query.Integer("CASE WHEN source_row = target_row THEN " + matchedKey + " ELSE COALESCE(source_key, target_key) END"),
		query.Flag("source_key IS NOT NULL"), query.Flag("target_key IS NOT NULL"),
	})
	keys.From = fmt.Sprintf(pairs, digest[digestKey], digest[digestRow], digests[value.Source].SQL(), digests[value.Target].SQL(),
		m.tallies[value.Source].Rows+m.tallies[value.Target].Rows+1)
	return keys
}

// sumByKey adds up the keys that match into one row.
func sumByKey(keys query.Select) query.Select {
	items := keys.Outputs()
	for i := 1; i < len(items); i++ {
		items[i] = query.Sum(keys.Dialect, items[i])
	}
	grouped := keys.Over(items)
	grouped.GroupBy = []string{items[0].SQL}
	return grouped
}

// keyTallies is what a match of keys read, and what it left under suspicion.
type keyTallies struct {
	all, suspect [2]Tally
	groups, keys int64
}

func (m keyMatch) tally(ctx context.Context, stored query.Copy) (found keyTallies, err error) {
	isSuspect := query.Flag(stored.Columns[0].SQL + " <> " + matchedKey)
	totals := stored.Select(isSuspect, query.RowCount)
	totals.GroupBy = []string{isSuspect.SQL}
	for _, column := range stored.Columns[1:] {
		totals.Items = append(totals.Items, query.Sum(totals.Dialect, query.Integer("CAST("+column.SQL+" AS HUGEINT)")))
	}
	err = stored.Link.Each(ctx, totals, func(row []value.Value) {
		found.groups += row[1].Int()
		for side := range found.all {
			part := Tally{Rows: row[2+side].Int()}
			if m.summed {
				part, _ = TallyOf(row[2+side], row[4+side]) // a lost sum shows as a side that moved
			}
			found.all[side] = found.all[side].Plus(part)
			if row[0].Int() == 1 {
				found.suspect[side], found.keys = part, row[1].Int()
			}
		}
	})
	return found, err
}

// conditions select the suspect keys on each side. One is empty where its engine cannot name so many.
func (m keyMatch) conditions(ctx context.Context, stored query.Copy, keys query.Select, count int64) (conditions [2]string, err error) {
	suspects := stored.Select(stored.Columns[0])
	suspects.Where = []string{stored.Columns[0].SQL + " <> " + matchedKey}
	var listed []int64
	for side, table := range m.tables {
		switch key := m.hashing.Key[side]; {
		case table.Link.IsEmbedded():
			conditions[side] = key + " IN (" + suspects.SQL() + ")"
		case count <= query.Listable(table.Dialect):
			if listed == nil {
				err = stored.Link.Each(ctx, suspects, func(row []value.Value) { listed = append(listed, row[0].Int()) })
				slices.Sort(listed)
			}
			conditions[side] = query.Among(table.Dialect, key, listed)
		case bind.InOneWarehouse(m.tables):
			again := keys.Over(keys.Outputs()[:1])
			again.Where = []string{again.Items[0].SQL + " <> " + matchedKey}
			conditions[side] = key + " IN (" + again.SQL() + ")"
		}
		if err != nil {
			return conditions, err
		}
	}
	return conditions, nil
}
