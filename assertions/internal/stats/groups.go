package stats

import (
	"context"
	"fmt"
	"iter"
	"slices"

	"github.com/parity/parity/assertions/internal/bind"
	"github.com/parity/parity/assertions/internal/query"
	"github.com/parity/parity/internal/value"
)

// Group is the rows that share the values of some columns.
type Group struct {
	// Normal holds those values normalised, and Shown as one of the rows has them.
	Normal, Shown []value.Value
	// Rows is set in a stream of frequencies, and Figure in a stream of figures.
	Rows   int64
	Figure Figure

	aggregates []value.Value
	summary    *summary
}

// Groups is a stream in the order of the normalised values.
type Groups = iter.Seq2[Group, error]

func compareRows(a, b []value.Value) int { return slices.CompareFunc(a, b, value.Compare) }

// grouped groups the rows by columns as they are stored, which may be finer than their normalised
// values. Those columns come first, and then aggregates of the inputs. If the engine cannot group
// the columns, each row is its own group, with the one aggregate 1.
func (s *Side) grouped(by, inputs []*bind.Column, aggregates func(rows *bind.Table) []query.Expr) query.Select {
	columns := slices.Concat(by, inputs)
	rows, groupable := s.Select(s.Exprs(columns)...), true
	for i, e := range rows.Items[:len(by)] {
		if !bind.IsScalar(e.Type.Kind) {
			e = query.Text(s.Dialect.Print(e))
		}
		e.SQL = s.Dialect.Exact(e)
		e.Type.Padded = false
		if e.SQL == "" {
			groupable = false
		} else {
			rows.Items[i] = e
		}
	}
	outputs := rows.Outputs()
	if !groupable {
		return rows.Over(append(outputs[:len(by)], query.Integer("1")))
	}
	grouped := rows.Over(slices.Concat(outputs[:len(by)], aggregates(s.In(s.Link, "", columns, outputs))))
	grouped.GroupBy = query.SQLOf(outputs[:len(by)])
	return grouped
}

func countRows(*bind.Table) []query.Expr { return []query.Expr{query.RowCount} }

// sorted runs a grouped query, and streams it in the order of its first columns' normalised values.
// window, if set, adds an aggregate that is computed over the stored groups.
func (s *Side) sorted(ctx context.Context, by []*bind.Column, grouped query.Select, window func(groups *bind.Table, rows query.Expr) query.Expr) (Groups, error) {
	grouped.Items = slices.Clone(grouped.Items)
	for i := range by {
		grouped.Items[i] = s.Link.ForCopy(s.work, grouped.Items[i])
	}
	stored, err := s.Link.CopyTo(ctx, s.work, grouped)
	if err != nil {
		return nil, err
	}
	table := s.In(s.work, stored.From, by, stored.Columns)
	ordered := table.Select(table.Fetch(by)...)
	for i := len(by); i < len(stored.Columns); i++ {
		ordered.Items = append(ordered.Items, query.Expr{SQL: stored.Columns[i].SQL, Type: grouped.Items[i].Type})
	}
	if window != nil {
		ordered.Items = append(ordered.Items, window(table, stored.Columns[len(by)]))
	}
	for _, c := range by {
		ordered.OrderBy = append(ordered.OrderBy, table.Sortable(c)+" NULLS FIRST")
	}
	return func(yield func(Group, error) bool) {
		for row, err := range s.work.Stream(ctx, ordered) {
			var g Group
			if err == nil {
				g = Group{Shown: bind.Originals(by, s.Side, row), aggregates: row[len(by):]}
				for i, c := range by {
					g.Normal = append(g.Normal, c.Normalise(s.Side, row[i]))
				}
			}
			if !yield(g, err) {
				return
			}
		}
	}, nil
}

// Frequencies streams each combination of normalised values once, with its rows.
func (s *Side) Frequencies(ctx context.Context, by ...*bind.Column) (Groups, error) {
	if s.Snapshot != nil {
		return s.savedFrequencies(by)
	}
	groups, err := s.sorted(ctx, by, s.grouped(by, nil, countRows), nil)
	return counted(groups), err
}

// Repeated is [Side.Frequencies], but may leave out what occurs only once.
func (s *Side) Repeated(ctx context.Context, by []*bind.Column) (Groups, error) {
	grouped := s.grouped(by, nil, countRows)
	if s.IsPlain(by...) {
		grouped.Having = "COUNT(*) > 1"
	}
	groups, err := s.sorted(ctx, by, grouped, nil)
	return counted(groups), err
}

// counted takes each group's first aggregate for its rows, and adds up neighbours with the same normalised values.
func counted(groups Groups) Groups {
	return func(yield func(Group, error) bool) {
		var pending *Group
		for g, err := range groups {
			if err != nil {
				yield(Group{}, err)
				return
			}
			g.Rows = g.aggregates[0].Int()
			if pending != nil && compareRows(pending.Normal, g.Normal) == 0 {
				pending.Rows += g.Rows
				continue
			}
			if pending != nil && !yield(*pending, nil) {
				return
			}
			pending = &g
		}
		if pending != nil {
			yield(*pending, nil)
		}
	}
}

// Pair is one group on both sides. It is nil on a side that lacks the group.
type Pair [2]*Group

// Rows gives each side's rows.
func (p Pair) Rows() (rows [2]int64) {
	for side, g := range p {
		if g != nil {
			rows[side] = g.Rows
		}
	}
	return rows
}

// Either gives the source's group, or else the target's.
func (p Pair) Either() *Group {
	if p[value.Source] != nil {
		return p[value.Source]
	}
	return p[value.Target]
}

// Frequencies visits each combination of values that either side has.
func (s Sides) Frequencies(ctx context.Context, by []*bind.Column, visit func(Pair)) error {
	return Walk(ctx, func(side value.Side) (Groups, error) { return s[side].Frequencies(ctx, by...) }, visit)
}

// Walk opens a stream on each side, and visits their groups together.
func Walk(ctx context.Context, open func(value.Side) (Groups, error), visit func(Pair)) error {
	streams, err := query.OnBoth(ctx, func(_ context.Context, side value.Side) (Groups, error) { return open(side) })
	if err != nil {
		return err
	}
	var next [2]func() (Group, error, bool)
	for side, stream := range streams {
		var stop func()
		next[side], stop = iter.Pull2(stream)
		defer stop()
	}
	var heads Pair
	for taken := [2]bool{true, true}; ; {
		for side := range heads {
			if !taken[side] {
				continue
			}
			g, err, ok := next[side]()
			if err != nil {
				return fmt.Errorf("in the %s: %w", value.Side(side), err)
			}
			heads[side] = nil
			if ok {
				heads[side] = &g
			}
		}
		if heads == (Pair{}) {
			return nil
		}
		pair := heads.earliest()
		visit(pair)
		taken = [2]bool{pair[value.Source] != nil, pair[value.Target] != nil}
	}
}

// earliest leaves out a group that sorts after the other.
func (p Pair) earliest() Pair {
	source, target := p[value.Source], p[value.Target]
	if source == nil || target == nil {
		return p
	}
	switch order := compareRows(source.Normal, target.Normal); {
	case order < 0:
		return Pair{source, nil}
	case order > 0:
		return Pair{nil, target}
	}
	return p
}
