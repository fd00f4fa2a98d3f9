package explain

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"

	"github.com/parity/parity/assertions/internal/bind"
	"github.com/parity/parity/assertions/internal/query"
	"github.com/parity/parity/assertions/internal/rowdiff"
	"github.com/parity/parity/internal/findings"
	"github.com/parity/parity/internal/value"
	"github.com/parity/parity/warehouses"
)

func (e Explainer) examples(ctx context.Context, changed []changedColumn) (examples []findings.Example, err error) {
	// Past the first few, only a column that changed can be among an example's cells.
	columns := slices.Clone(e.Key)
	for i, c := range e.Others {
		if !e.KeysOnly && (i < findings.MaxCells || e.Counts.Columns[c.Name] > 0) {
			columns = append(columns, c)
		}
	}
	shown := map[string]bool{}
	for _, kind := range []findings.Difference{findings.Changed, findings.Missing, findings.Extra, findings.Waived} {
		if e.Counts.Of(kind) == 0 {
			continue
		}
		limit, condition, order := int64(findings.MaxExamples), rowdiff.IsOfKind(kind), e.KeyOrder()
		if kind == findings.Changed {
			if condition, order, err = e.chooseChanged(ctx, changed); err != nil {
				return nil, err
			}
			limit += maxSought
		}
		pairs, err := e.first(ctx, limit, condition, order, columns)
		if err != nil {
			return nil, err
		}
		for _, p := range pairs {
			examples = append(examples, e.example(kind, columns, p, shown))
		}
	}
	return examples, nil
}

// example shows a pair. It adds to shown the columns whose change it shows.
func (e Explainer) example(kind findings.Difference, columns []*bind.Column, p pair, shown map[string]bool) findings.Example {
	side := p.side()
	example := findings.Example{Kind: kind, Present: p.present}
	if e.KeysOnly && !e.Keyed {
		example.Hash = hashUnlessMasked(columns, p.rows[side])
		return example
	}
	example.Key = bind.ShowRow(e.Key, bind.Originals(e.Key, side, p.rows[side]))
	for i := len(e.Key); i < len(columns); i++ {
		example.Cells = append(example.Cells, cell(columns[i], p.present, [2]value.Value{p.rows[value.Source][i], p.rows[value.Target][i]}))
	}
	trimCells(&example, bind.Names(columns[len(e.Key):]), shown)
	if !e.KeysOnly {
		example.MoreColumns = len(e.Others) - len(example.Cells)
	}
	return example
}

func hashUnlessMasked(columns []*bind.Column, row []value.Value) []byte {
	if slices.ContainsFunc(columns, (*bind.Column).IsMasked) {
		return nil
	}
	digest := sha256.New()
	for _, v := range row {
		fmt.Fprintf(digest, "%q", v.Key())
	}
	return digest.Sum(nil)
}

func cell(c *bind.Column, present [2]bool, fetched [2]value.Value) findings.Cell {
	found := findings.Cell{Column: c.Name}
	source, target := c.Original(value.Source, fetched[value.Source]), c.Original(value.Target, fetched[value.Target])
	if present == [2]bool{true, true} {
		mismatch := c.Form.Match(c.Normalise(value.Source, fetched[value.Source]), c.Normalise(value.Target, fetched[value.Target]))
		found.Differs = mismatch != nil
		if found.Differs && mismatch.Path != "" && !c.IsMasked() {
			found.Column, source, target = c.Name+mismatch.Path, mismatch.Source, mismatch.Target
		}
	}
	found.Values = [2]findings.Value{c.Show(source), c.Show(target)}
	return found
}

// unreadable lists the texts that could not be read as their column's kind.
func (e Explainer) unreadable(ctx context.Context) (list []findings.Unreadable, err error) {
	for _, table := range e.Tables {
		for i, c := range e.columns() {
			o := table.Operand(c)
			mayHoldSome := o.NeedsReading(c) && !o.Readable && (o.Holds.Kind == warehouses.Text || o.ReadAs != nil)
			if !mayHoldSome || i >= len(e.Key) && e.Counts.Columns[c.Name] == 0 {
				continue
			}
			found, err := unreadableIn(ctx, table, c)
			if err != nil {
				return nil, err
			}
			if found.Rows > 0 {
				list = append(list, found)
			}
		}
	}
	return list, nil
}

func unreadableIn(ctx context.Context, table *bind.Table, c *bind.Column) (findings.Unreadable, error) {
	found := findings.Unreadable{Side: table.Side, Column: c.Name, Type: c.Form.Type}
	table = table.Where(table.WhereInGo(c, func(v value.Value) bool { return v.Class == value.Unreadable }))
	texts := table.Select(append(table.Fetch([]*bind.Column{c}), query.Integer("CAST(SUM(COUNT(*)) OVER () AS BIGINT)"))...)
	texts.GroupBy, texts.OrderBy, texts.Limit = []string{table.Operand(c).SQL}, []string{"1"}, findings.MaxExamples+1
	err := table.Link.Each(ctx, texts, func(row []value.Value) {
		found.Examples, found.Rows = append(found.Examples, c.Show(c.Original(table.Side, row[0]))), row[1].Int()
	})
	return found, err
}

// RowsWhere gives a few of a side's rows that meet a condition, with the key first.
func RowsWhere(ctx context.Context, b *bind.Binding, side value.Side, condition string) (examples [][]findings.Field, err error) {
	columns := slices.Clone(b.Key)
	for _, c := range b.Columns {
		if len(columns) < len(b.Key)+findings.MaxCells && !slices.Contains(b.Key, c) && c.Fields[side] != nil && c.Fields[side].Fault == nil {
			columns = append(columns, c)
		}
	}
	table := b.Tables[side].Where(condition)
	rows := table.Select(table.Fetch(columns)...)
	rows.Limit = findings.MaxExamples
	err = table.Link.Each(ctx, rows, func(row []value.Value) {
		examples = append(examples, bind.ShowRow(columns, bind.Originals(columns, side, row)))
	})
	slices.SortFunc(examples, func(x, y []findings.Field) int {
		return slices.CompareFunc(x, y, func(x, y findings.Field) int { return value.Compare(x.Value.Value, y.Value.Value) })
	})
	return examples, err
}
