package assertions

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/parity/parity/internal/value"
	"github.com/parity/parity/warehouses"
)

// HasRows bounds one side's row count, inclusively.
type HasRows struct {
	Side        value.Side
	Least, Most int64
}

func (check HasRows) plan(_ context.Context, c *Comparison) (task, error) {
	v := c.views[check.Side]
	v.want(rowCount)
	return func(ctx context.Context) (Finding, error) {
		rows, err := v.rows(ctx)
		finding := passed("the %s has %s", v.side, counted(rows, "row"))
		if rows < check.Least || rows > check.Most {
			finding.Status = Failed
		}
		return finding, err
	}, c.need(check.Side)
}

// HasNoNulls expects columns of one side to have a value in every row.
type HasNoNulls struct {
	Side    value.Side
	Columns string
}

func (check HasNoNulls) plan(_ context.Context, c *Comparison) (task, error) {
	v, columns, err := c.measuring(check.Side, check.Columns, NullCount)
	return func(ctx context.Context) (Finding, error) {
		var wrong []string
		for _, column := range columns {
			figures, err := c.figures(ctx, v, column, []Statistic{NullCount})
			switch nulls := figures[NullCount]; {
			case err != nil:
				return Finding{}, err
			case nulls.Class == value.Unreadable:
				wrong = append(wrong, fmt.Sprintf("%s holds %s, which cannot be read as %s", column.name, column.show(nulls.Value), column.form.Type.Shape()))
			case nulls.Int() > 0:
				wrong = append(wrong, fmt.Sprintf("%s is NULL in %s", column.name, counted(nulls.Int(), "row")))
			}
		}
		rows, err := v.rows(ctx)
		if wrong == nil || err != nil {
			return c.unlessEmpty(passed("no NULL in %s", counted(rows, "row")), v.side, rows), err
		}
		finding := failed("in the %s, %s", v.side, strings.Join(wrong, "; "))
		if v.snapshot == nil {
			var conditions []string
			for _, e := range v.exprs(columns) {
				conditions = append(conditions, v.isNull(e))
			}
			finding.Examples, err = c.rowsWhere(ctx, v, "("+strings.Join(conditions, " OR ")+")")
		}
		return finding, err
	}, err
}

// measuring finds columns of one side, and asks the shared scan for a statistic of them.
func (c *Comparison) measuring(side value.Side, list string, s Statistic) (*view, []*column, error) {
	if err := c.need(side); err != nil {
		return nil, nil, err
	}
	columns, err := c.on(list, side)
	for i := 0; err == nil && i < len(columns); i++ {
		c.views[side].wantFigures(columns[i], s)
	}
	return c.views[side], columns, err
}

// rowsWhere shows a few of the rows that meet a condition.
func (c *Comparison) rowsWhere(ctx context.Context, v *view, condition string) (examples []RowExample, err error) {
	others := slices.DeleteFunc(slices.Clone(c.columns), func(column *column) bool { return column.fields[v.side] == nil || slices.Contains(c.key, column) })
	columns := slices.Concat(c.key, others[:min(len(others), maxCells)])
	items, types := v.fetchingColumns(columns)
	err = v.link.each(ctx, fmt.Sprintf("%s LIMIT %d", v.only(condition).query(items...), maxExamples), types, func(row []value.Value) {
		examples = append(examples, RowExample{Kind: "found", Key: showKey(columns, v.originals(columns, row))})
	})
	slices.SortFunc(examples, func(a, b RowExample) int { return strings.Compare(a.Key, b.Key) })
	return examples, err
}

// NoRowHas expects no row of one side to meet a condition.
type NoRowHas struct {
	Side      value.Side
	Condition string
}

func (check NoRowHas) plan(ctx context.Context, c *Comparison) (task, error) {
	if err := c.needRows(check.Side); err != nil {
		return nil, err
	}
	v := c.views[check.Side]
	condition, err := v.userCondition(ctx, check.Condition)
	if err != nil {
		return nil, err
	}
	v.want(rowCount, countWhere(condition))
	return func(ctx context.Context) (Finding, error) {
		counts, err := v.total(ctx, rowCount, countWhere(condition))
		if err != nil {
			return Finding{}, err
		}
		if counts[1].Int() == 0 {
			return c.unlessEmpty(passed("none of %s has it", counted(counts[0].Int(), "row")), v.side, counts[0].Int()), nil
		}
		finding := failed("%s holds for %s of the %s's %s", check.Condition, humanize.Comma(counts[1].Int()), v.side, counted(counts[0].Int(), "row"))
		finding.Examples, err = c.rowsWhere(ctx, v, condition)
		return finding, err
	}, nil
}

// IsFresh bounds the age of the newest value of a column.
type IsFresh struct {
	Side   value.Side
	Column string
	Age    time.Duration
}

func (check IsFresh) plan(_ context.Context, c *Comparison) (task, error) {
	v, columns, err := c.measuring(check.Side, check.Column, Maximum)
	if err != nil {
		return nil, err
	}
	column := columns[0]
	if len(columns) > 1 {
		return nil, fmt.Errorf("%q is more than one column", check.Column)
	}
	if kind := column.form.Type.Kind; !kind.IsInstant() && kind != warehouses.Null {
		return nil, c.wrongKind(column, "has no age")
	}
	return func(ctx context.Context) (Finding, error) {
		figures, err := c.figures(ctx, v, column, []Statistic{Maximum})
		if err != nil {
			return Finding{}, err
		}
		newest := figures[Maximum].Value
		if _, finite := newest.Magnitude(); !finite {
			rows, err := v.rows(ctx)
			if rows == 0 {
				return c.unlessEmpty(passed("the %s has no rows", v.side), v.side, 0), err
			}
			return failed("the newest %s is %s, which has no age", column.name, column.show(newest)), err
		}
		age := c.scenario.Now.Sub(newest.Time())
		finding := passed("the newest %s is %s", column.name, column.show(newest))
		if !column.isMasked() {
			finding.Message += ", " + humanize.RelTime(newest.Time(), c.scenario.Now, "old", "in the future")
		}
		if age > check.Age {
			finding.Status = Failed
		}
		return finding, nil
	}, nil
}

// KeyIsUnique expects no two rows of a side to share a key.
type KeyIsUnique struct{}

func (KeyIsUnique) plan(_ context.Context, c *Comparison) (task, error) {
	sides := c.sidesWithRows()
	if len(sides) == 0 {
		return nil, c.need(value.Target)
	}
	key, err := c.key, c.needRows(sides...)
	if err == nil && key == nil {
		key, err = c.compared(sides...)
	}
	if err != nil {
		return nil, err
	}
	return func(ctx context.Context) (Finding, error) {
		finding := passed("no key repeats")
		var wrong []string
		for _, side := range sides {
			repeated, err := c.repeatedKeys(ctx, c.views[side], key, &finding)
			if err != nil {
				return Finding{}, fmt.Errorf("in the %s: %w", side, err)
			}
			if repeated > 0 {
				wrong = append(wrong, fmt.Sprintf("the %s repeats %s", side, counted(repeated, "key")))
				finding.Status, finding.Message = Failed, strings.Join(wrong, "; ")
			}
			rows, err := c.views[side].rows(ctx)
			if finding = c.unlessEmpty(finding, side, rows); err != nil {
				return Finding{}, err
			}
		}
		return finding, nil
	}, c.usable(key, sides...)
}

func (c *Comparison) repeatedKeys(ctx context.Context, v *view, key []*column, finding *Finding) (repeated int64, err error) {
	stream, err := c.frequencies(ctx, v, key, true)
	if err != nil {
		return 0, err
	}
	for g, err := range stream {
		if err != nil {
			return 0, err
		}
		if rows := g.aggregates[0].Int(); rows > 1 {
			if repeated++; repeated <= maxExamples {
				finding.Examples = append(finding.Examples, RowExample{Kind: "repeated", Key: fmt.Sprintf("%s (%d times in the %s)", showKey(key, g.shown), rows, v.side)})
			}
		}
	}
	return repeated, nil
}
