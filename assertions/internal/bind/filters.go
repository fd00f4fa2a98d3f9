package bind

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/parity/parity/assertions/internal/query"
	"github.com/parity/parity/assertions/internal/spec"
	"github.com/parity/parity/internal/findings"
	"github.com/parity/parity/internal/value"
	"github.com/parity/parity/warehouses"
)

// describe encloses a user's SQL and has the engine check it within an expression, reading no rows.
func (t *Table) describe(ctx context.Context, sql string, within warehouses.Template) (enclosed string, column warehouses.Column, err error) {
	if t.Link == nil || t.from == "" {
		return "", column, fmt.Errorf("the %s has no rows for SQL to read", t.Side)
	}
	if enclosed, err = t.Dialect.Syntax.Enclose(sql); err != nil {
		return "", column, err
	}
	columns, err := t.Link.Describe(ctx, query.Select{Items: []query.Expr{{SQL: within.Of(enclosed)}}, From: t.from})
	if err == nil && len(columns) != 1 {
		err = errors.New("it gives more than one value")
	}
	if err != nil {
		return "", column, fmt.Errorf("the %s cannot run %q: %w", t.Side, sql, reworded{err, withoutAlias})
	}
	return enclosed, columns[0], nil
}

// reworded keeps Parity's own names out of an engine's error.
type reworded struct {
	error
	words *strings.Replacer
}

func (e reworded) Unwrap() error { return e.error }
func (e reworded) Error() string { return e.words.Replace(e.error.Error()) }

var withoutAlias = strings.NewReplacer(query.RowsAlias+".", "")

// byFieldNames names each field of a copy as the user knows it.
func byFieldNames(fields []*Field, outputs []query.Expr) *strings.Replacer {
	var pairs []string
	for i, f := range fields {
		pairs = append(pairs, strconv.Quote(outputs[i].SQL), strconv.Quote(f.Name))
	}
	return strings.NewReplacer(pairs...)
}

// Condition encloses a user's condition on a side's rows, and has the engine check it.
func (b *Binding) Condition(ctx context.Context, side value.Side, sql string) (string, error) {
	if copied, ok := b.conditions[side][sql]; ok {
		return copied.sql, copied.err
	}
	table := b.Tables[side]
	if table.Dialect.SelectOnly || table.Dialect.TypeName(warehouses.BooleanType) == "" {
		enclosed, _, err := table.describe(ctx, sql, "CASE WHEN $1 THEN 1 END")
		return enclosed, err
	}
	enclosed, column, err := table.describe(ctx, sql, "$1")
	if err == nil && column.Type.Kind != warehouses.Boolean {
		err = fmt.Errorf("%q is not a condition: it gives %s", sql, column.Type.Shape())
	}
	return enclosed, err
}

func (b *Binding) bindFilters(ctx context.Context) error {
	for _, side := range b.Given() {
		given := b.Scenario.Sides[side]
		for _, filter := range given.Filters {
			if err := b.narrow(side, filter, func() (string, error) { return b.Condition(ctx, side, filter.Text) }); err != nil {
				return filter.Blame(err)
			}
		}
		if given.Snapshot != nil && len(given.Snapshot.Filters) > 0 {
			b.record(findings.Term{Kind: findings.SnapshotFilter, Side: side, Text: b.Scenario.Redact(strings.Join(given.Snapshot.Filters, " and "))})
		}
	}
	return nil
}

// narrow applies a filter to a side. A snapshot cannot be narrowed, so it must have been taken so.
func (b *Binding) narrow(side value.Side, filter spec.SQL, condition func() (string, error)) error {
	shown := b.Scenario.Redact(filter.Text)
	if snapshot := b.Tables[side].Snapshot; snapshot != nil {
		if !slices.Contains(snapshot.Filters, filter.Text) && !slices.Contains(snapshot.Filters, shown) {
			return fmt.Errorf("the snapshot was not taken with the filter %q, and cannot be filtered now", shown)
		}
		return nil
	}
	sql, err := condition()
	b.Tables[side], b.Filters[side] = b.Tables[side].Where(sql), append(b.Filters[side], shown)
	b.record(findings.Term{Kind: findings.Filter, Line: int(filter.Line), Side: side, Text: shown})
	return err
}

// WaiverLevel is how much a row's waiver counts. Zero is not at all.
type WaiverLevel int

const (
	// WaivedIfAlone is a target row that meets a condition which the source's row decides, if there is one.
	WaivedIfAlone WaiverLevel = 1
	// Waived is a row that may differ, whatever its counterpart holds.
	Waived WaiverLevel = 2
)

// bindRowWaivers has each side mark its waived rows. The source's row decides each
// condition, unless that reads a column which only the target has.
func (b *Binding) bindRowWaivers(ctx context.Context) error {
	var deciding, following [2][]string
	for _, waiver := range b.Scenario.RowWaivers {
		decider := value.Source
		if b.Tables[value.Source].Link == nil || b.readsTargetOnlyColumn(waiver.Text) {
			decider = value.Target
		}
		condition, err := b.Condition(ctx, decider, waiver.Text)
		if err != nil {
			return waiver.Blame(err)
		}
		expired := waiver.Expired(b.Scenario.Now)
		b.record(findings.Term{Kind: findings.WaivedRows, Line: int(waiver.Line), Text: b.Scenario.Redact(waiver.Text), Waiver: waiver.Waiver, Expired: expired})
		if expired {
			continue
		}
		deciding[decider] = append(deciding[decider], condition)
		if decider == value.Target {
			continue
		}
		// Where the target cannot run the condition, it waives none of its extra rows.
		if condition, err := b.Condition(ctx, value.Target, waiver.Text); err == nil {
			following[value.Target] = append(following[value.Target], condition)
		} else if errors.Is(err, warehouses.ErrTransient) {
			return err
		}
	}
	for side, table := range b.Tables {
		if deciding[side] != nil || following[side] != nil {
			table.Waiver = fmt.Sprintf("CASE WHEN %s THEN %d WHEN %s THEN %d ELSE 0 END",
				query.Any(deciding[side]...), Waived, query.Any(following[side]...), WaivedIfAlone)
		}
	}
	return nil
}

func (b *Binding) readsTargetOnlyColumn(sql string) bool {
	inSource := warehouses.ColumnNames(b.Scenario.Sides[value.Source].Relation.Columns)
	code := strings.ToLower(quotedText.ReplaceAllString(sql, "''"))
	return slices.ContainsFunc(b.Scenario.Sides[value.Target].Relation.Columns, func(column warehouses.Column) bool {
		if !strings.Contains(code, strings.ToLower(column.Name)) || !spec.Mention(column.Name).MatchString(code) {
			return false
		}
		at, err := warehouses.Resolve(column.Name, inSource)
		return at < 0 && err == nil
	})
}

// evaluated is a user's condition as it reads on a copy, or why it cannot run.
type evaluated struct {
	sql string
	err error
}

// copySelectOnly brings to the embedded engine the rows of each side whose engine can only select.
func (b *Binding) copySelectOnly(ctx context.Context) (err error) {
	b.Tables, err = query.OnBoth(ctx, func(ctx context.Context, side value.Side) (*Table, error) {
		if table := b.Tables[side]; table.from == "" || !table.Dialect.SelectOnly {
			return table, nil
		}
		return b.copyWhole(ctx, b.Tables[side])
	})
	return err
}

// copyWhole copies every column that arrives whole, and all that the user's SQL says of each row.
func (b *Binding) copyWhole(ctx context.Context, table *Table) (*Table, error) {
	fields := filter(b.fields[table.Side], func(f *Field) bool { return f.Fault == nil })
	var items []query.Expr
	for _, f := range fields {
		items = append(items, query.Whole(table.Dialect, f.whole))
	}
	conditions := map[string]evaluated{}
	var invariants []string
	for _, sql := range b.Scenario.Sides[table.Side].Invariants {
		condition, err := b.Condition(ctx, table.Side, sql)
		conditions[sql] = evaluated{err: err}
		if err == nil {
			invariants, items = append(invariants, sql), append(items, query.Flag(condition))
		}
	}
	if items == nil {
		items = []query.Expr{query.Integer("1")} // the rows can still be counted
	}
	copied, stored, err := table.CopyTo(ctx, b.Work, nil, items...)
	if err != nil {
		return nil, reworded{err, byFieldNames(fields, table.Select(items...).Outputs())}
	}
	for _, f := range b.fields[table.Side] {
		f.whole = query.Text("NULL")
	}
	for i, f := range fields {
		f.whole = stored[i]
	}
	for i, sql := range invariants {
		conditions[sql] = evaluated{sql: stored[len(fields)+i].SQL + " = 1"}
	}
	b.conditions[table.Side], copied.moved = conditions, nil
	return copied, nil
}
