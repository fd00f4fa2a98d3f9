package rowdiff

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/parity/parity/assertions/internal/bind"
	"github.com/parity/parity/assertions/internal/query"
	"github.com/parity/parity/internal/findings"
	"github.com/parity/parity/internal/value"
	"github.com/parity/parity/warehouses"
)

// Pairs is the rows that differ, both sides abreast in one table of the embedded engine.
type Pairs struct {
	// Tables is that table as each side sees it.
	Tables [2]*bind.Table
	// Key pairs the rows, and Others are the columns compared beside it. With no key given, all are in Key.
	Key, Others []*bind.Column
	Counts      findings.Counts
	Repeats     []findings.Repeat
	// Background is rows that mostly match, to tell a cluster from a coincidence.
	Background [2]*bind.Table

	fetched [2]*bind.Table
	// mayDiffer says which of the Others have a flag in the table.
	mayDiffer []bool
}

// Kind selects a pair's [findings.Difference].
const Kind = "kind"

// IsOfKind is the condition that a pair differs so.
func IsOfKind(kind findings.Difference) string { return Kind + " = '" + string(kind) + "'" }

// IsPresent is the condition that a side has the row.
func IsPresent(side value.Side) string { return "in_" + side.String() }

// Differs is the condition that both sides have the row, and that the nth of the other columns differs.
func (p *Pairs) Differs(other int) string {
	if p.mayDiffer[other] {
		return numbered("d", other)
	}
	return "false"
}

// KeyOrder sorts pairs by their key.
func (p *Pairs) KeyOrder() []string {
	return numberedList("k%d NULLS FIRST", min(len(p.Key), findings.MaxCells))
}

// ArbitraryOrder sorts pairs in an order that has nothing to do with their values, and is the same each time.
func (p *Pairs) ArbitraryOrder() []string { return []string{"hash(k0)"} }

func numbered(prefix string, n int) string { return prefix + strconv.Itoa(n) }

// numberedList fills a format with each index.
func numberedList(format string, n int) []string {
	items := make([]string, n)
	for i := range items {
		items[i] = fmt.Sprintf(format, i)
	}
	return items
}

// pairing is the verdict at work.
type pairing struct {
	*Diff
	*Pairs
	sides [2]*bind.Table
	// ranked says that keys repeat, so that the sides have a column rank to pair rows by.
	ranked bool
}

// judge pairs the fetched rows by key, and says which differ.
func (d *Diff) judge(ctx context.Context, s state) (*Pairs, error) {
	pairs := &Pairs{Key: d.Columns, Background: s.background, fetched: s.tables}
	if d.Key != nil {
		pairs.Key, pairs.Others = d.Columns[:len(d.Key)], d.Columns[len(d.Key):]
	}
	p := pairing{Diff: d, Pairs: pairs, sides: s.tables}
	repeats, err := p.hasRepeatedKeys(ctx)
	if err == nil && repeats {
		err = p.cancelIdentical(ctx)
	}
	if err != nil {
		return nil, err
	}
	if pairs.mayDiffer, err = p.columnsThatMayDiffer(ctx); err != nil {
		return nil, err
	}
	if err := p.storePairs(ctx); err != nil {
		return nil, err
	}
	return pairs, p.count(ctx)
}

// sideRows selects each side's waiver, the forms of some columns as k0…, and the stored values of some as r0….
func (p *pairing) sideRows(formed, stored []*bind.Column) (rows [2]string) {
	var forms [2][]query.Expr
	for _, c := range formed {
		for side, form := range comparableForms(c, p.sides) {
			forms[side] = append(forms[side], query.Expr{SQL: form})
		}
	}
	for side, table := range p.sides {
		selected := table.Select(slices.Concat([]query.Expr{query.Integer(cmp.Or(table.Waiver, "0"))}, forms[side], table.Exprs(stored))...)
		selected.Names = slices.Concat([]string{"waiver"}, numberedList("k%d", len(formed)), numberedList("r%d", len(stored)))
		if p.ranked {
			selected.Items, selected.Names = append(selected.Items, query.Integer("rank")), append(selected.Names, "rank")
		}
		rows[side] = "(" + selected.SQL() + ")"
	}
	return rows
}

// sideIn gives a side's table within a relation that names some columns by a prefix and their number.
func (p *pairing) sideIn(side value.Side, from, prefix string, columns []*bind.Column) *bind.Table {
	stored := p.fetched[side].Exprs(columns)
	for i := range stored {
		stored[i].SQL = numbered(prefix, i)
	}
	return p.fetched[side].In(p.Work, from, columns, stored)
}

// joined pairs the sides' rows as s and t, and says how to select some columns from them.
func (p *pairing) joined(columns []*bind.Column) (from string, tables [2]*bind.Table) {
	on := numberedList("s.k%[1]d IS NOT DISTINCT FROM t.k%[1]d", len(p.Pairs.Key))
	if p.ranked {
		on = append(on, "s.rank = t.rank")
	}
	rows := p.sideRows(p.Pairs.Key, columns)
	return fmt.Sprintf("%s s FULL JOIN %s t ON %s", rows[value.Source], rows[value.Target], strings.Join(on, " AND ")),
		[2]*bind.Table{p.sideIn(value.Source, "", "s.r", columns), p.sideIn(value.Target, "", "t.r", columns)}
}

// comparableForms gives embedded SQL that is equal on the two sides exactly when the normalised values are.
func comparableForms(c *bind.Column, tables [2]*bind.Table) (forms [2]string) {
	source, target := tables[value.Source].Operand(c), tables[value.Target].Operand(c)
	shared, shareable := sharedType(source.Type, target.Type)
	plain := bind.ArePlain(tables, c)
	for side, table := range tables {
		switch e := table.Operand(c).Expr; {
		case plain && compareAsTheyAre(source, target):
			forms[side] = table.Dialect.Exact(e)
		case plain && shareable:
			forms[side] = table.Dialect.Cast(e.SQL, shared)
		default:
			forms[side] = table.InGo(c, value.Value.Key)
		}
	}
	return forms
}

func compareAsTheyAre(source, target bind.Operand) bool {
	a, b := source.Type, target.Type
	if a.Kind == warehouses.Float || b.Kind == warehouses.Float {
		return a.Kind == b.Kind && source.Holds.Bits == target.Holds.Bits
	}
	return a.String() == b.String() || a.Kind == b.Kind && (a.Kind == warehouses.Text || a.Kind == warehouses.Binary) || query.IsInt64(a) && query.IsInt64(b)
}

// hasRepeatedKeys may say yes wrongly, when two hashes collide, which only costs time.
func (p *pairing) hasRepeatedKeys(ctx context.Context) (bool, error) {
	repeats := warehouses.Template("(SELECT COUNT(*) - COUNT(DISTINCT hash($1)) FROM $2)")
	key := strings.Join(numberedList("k%d", len(p.Pairs.Key)), ", ")
	rows := p.sideRows(p.Pairs.Key, nil)
	both := query.Integer(repeats.Of(key, rows[value.Source]) + " + " + repeats.Of(key, rows[value.Target]))
	row, err := p.Work.One(ctx, query.Select{Dialect: p.Work.Dialect(), Items: []query.Expr{both}})
	return err == nil && row[0].Int() > 0, err
}

// cancelIdentical drops identical rows pairwise, and ranks what is left under
// each key in sorted order: by the exact columns, then those with a tolerance.
func (p *pairing) cancelIdentical(ctx context.Context) error {
	columns := p.Columns
	rows := p.sideRows(columns, p.kept())
	var exact, tolerant []string
	for i, c := range columns {
		if c.Form.Rules.Tolerant() {
			tolerant = append(tolerant, numbered("k", i)+" NULLS FIRST")
		} else {
			exact = append(exact, numbered("k", i)+" NULLS FIRST")
		}
	}
	// A row survives if the other side has fewer copies of it than its own number among its copies.
	const survivors warehouses.Template = `SELECT *, row_number() OVER (PARTITION BY $1 ORDER BY $2) AS rank FROM (
		SELECT own.* FROM (SELECT *, COUNT(*) OVER (PARTITION BY $1) AS sharing, row_number() OVER (PARTITION BY $3) AS copy FROM $4) own
		LEFT JOIN (SELECT $3, COUNT(*) AS copies FROM $5 GROUP BY ALL) other ON $6
		WHERE own.copy > COALESCE(other.copies, 0))`
	key, all := numberedList("k%d", len(p.Pairs.Key)), numberedList("k%d", len(columns))
	identical := numberedList("own.k%[1]d IS NOT DISTINCT FROM other.k%[1]d", len(columns))
	for _, side := range value.Sides {
		left, err := p.Work.Keep(ctx, survivors.Of(strings.Join(key, ", "), strings.Join(slices.Concat(exact, tolerant), ", "),
			strings.Join(all, ", "), rows[side], rows[side.Other()], strings.Join(identical, " AND ")))
		if err != nil {
			return err
		}
		p.sides[side] = p.sideIn(side, left, "r", p.kept())
		p.sides[side].Waiver = "waiver"
		if p.Diff.Key != nil {
			if err := p.noteRepeats(ctx, side); err != nil {
				return err
			}
		}
	}
	p.ranked = true
	return nil
}

func (p *pairing) noteRepeats(ctx context.Context, side value.Side) error {
	key, repeated := p.Pairs.Key, p.sides[side].Where("sharing > 1 AND rank = 1")
	first := repeated.Select(append(repeated.Fetch(key), query.Integer("COUNT(*) OVER ()"))...)
	first.OrderBy, first.Limit = p.KeyOrder(), 1
	return p.Work.Each(ctx, first, func(row []value.Value) {
		p.Repeats = append(p.Repeats, findings.Repeat{Side: side, Keys: row[len(key)].Int(), Example: bind.ShowRow(key, bind.Originals(key, side, row))})
	})
}

// narrowTable is the most columns that are judged in one statement. The time to plan one grows with their square.
const narrowTable = 100

// columnsThatMayDiffer rules out, a few at a time, the columns of a wide table that differ in no pair.
func (p *pairing) columnsThatMayDiffer(ctx context.Context) (mayDiffer []bool, err error) {
	if len(p.Others) <= narrowTable {
		return slices.Repeat([]bool{true}, len(p.Others)), nil
	}
	for columns := range slices.Chunk(p.Others, narrowTable) {
		from, tables := p.joined(columns)
		var flags []string
		counts := query.Select{Dialect: p.Work.Dialect()}
		for i, c := range columns {
			flags, counts.Items = append(flags, differs(c, tables)+" AS "+numbered("d", i)), append(counts.Items, query.CountWhere(numbered("d", i)))
		}
		counts.From = fmt.Sprintf("(SELECT %s FROM %s WHERE %s)", strings.Join(flags, ", "), from, isPaired)
		row, err := p.Work.One(ctx, counts)
		if err != nil {
			return nil, err
		}
		for _, count := range row {
			mayDiffer = append(mayDiffer, count.Int() > 0)
		}
	}
	return mayDiffer, nil
}

// isPaired holds where both sides have the row, since a row's waiver is never NULL.
const isPaired = "s.waiver + t.waiver IS NOT NULL"

// storePairs stores the pairs that differ.
func (p *pairing) storePairs(ctx context.Context) error {
	kind := fmt.Sprintf(`CASE WHEN s.waiver = %[1]d OR t.waiver = %[1]d OR s.waiver IS NULL AND t.waiver = %[2]d THEN '%[3]s'
		WHEN t.waiver IS NULL THEN '%[4]s' WHEN s.waiver IS NULL THEN '%[5]s' ELSE '%[6]s' END`,
		bind.Waived, bind.WaivedIfAlone, findings.Waived, findings.Missing, findings.Extra, findings.Changed)
	items := slices.Concat(
		[]string{kind + " AS " + Kind, "s.waiver IS NOT NULL AS " + IsPresent(value.Source), "t.waiver IS NOT NULL AS " + IsPresent(value.Target)},
		numberedList("COALESCE(s.k%[1]d, t.k%[1]d) AS k%[1]d", len(p.Pairs.Key)),
		numberedList("s.r%[1]d AS s%[1]d, t.r%[1]d AS t%[1]d", len(p.kept())))
	from, tables := p.joined(p.kept())
	differing := []string{"NOT " + IsPresent(value.Source), "NOT " + IsPresent(value.Target)}
	for i, c := range p.Others {
		if p.mayDiffer[i] {
			items, differing = append(items, isPaired+" AND "+differs(c, tables)+" AS "+p.Differs(i)), append(differing, p.Differs(i))
		}
	}
	table, err := p.Work.Keep(ctx, fmt.Sprintf("SELECT * FROM (SELECT %s FROM %s) WHERE %s", strings.Join(items, ", "), from, query.Any(differing...)))
	p.Pairs.Tables = [2]*bind.Table{p.sideIn(value.Source, table, "s", p.kept()), p.sideIn(value.Target, table, "t", p.kept())}
	return err
}

// differs is the verdict on one column of a pair of rows.
func differs(c *bind.Column, joined [2]*bind.Table) string {
	source, target := joined[value.Source], joined[value.Target]
	forms := comparableForms(c, joined)
	distinct := "(" + forms[value.Source] + " IS DISTINCT FROM " + forms[value.Target] + ")"
	if !c.Form.Rules.Tolerant() {
		return distinct
	}
	matches := source.Link.Workspace().Define(func(a, b string) string {
		return strconv.FormatBool(c.Form.Match(c.Decode(value.Source, a), c.Decode(value.Target, b)) == nil)
	})
	proved := "false"
	if t, ok := toleranceOf(c, joined); ok {
		proved = t.within(source.Dialect, t.read(source).SQL, t.read(target).SQL)
	}
	return fmt.Sprintf("CASE WHEN NOT %s THEN false WHEN %s THEN false ELSE %s IS DISTINCT FROM 'true' END",
		distinct, proved, matches.Of(source.AsText(c), target.AsText(c)))
}

func (p *pairing) count(ctx context.Context) error {
	var counts []query.Expr
	for _, kind := range findings.Differences {
		counts = append(counts, query.CountWhere(IsOfKind(kind)))
	}
	var names []string
	for i, c := range p.Others {
		if p.mayDiffer[i] {
			names, counts = append(names, c.Name), append(counts, query.CountWhere(IsOfKind(findings.Changed)+" AND "+p.Differs(i)))
		}
	}
	found, err := p.Pairs.Tables[value.Source].Aggregate(ctx, counts...)
	if err != nil {
		return err
	}
	p.Counts = findings.Counts{Missing: found[0].Int(), Extra: found[1].Int(), Changed: found[2].Int(), Waived: found[3].Int(), Columns: map[string]int64{}}
	for i, changed := range found[len(findings.Differences):] {
		if changed.Int() > 0 {
			p.Counts.Columns[names[i]] = changed.Int()
		}
	}
	return nil
}
