package assertions

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/parity/parity/internal/suggest"
	"github.com/parity/parity/internal/value"
	"github.com/parity/parity/warehouses"
)

// Strictness says how much of two schemas must agree.
type Strictness int

// The levels, each including the one before.
const (
	Names   Strictness = iota
	Kinds              // and room for every source value, and nested fields
	Exactly            // and order, letter case, width and nullability
)

// SchemasMatch compares the columns.
type SchemasMatch struct{ Strictness Strictness }

func (check SchemasMatch) plan(_ context.Context, c *Comparison) (task, error) {
	err := c.need(bothSides...)
	if err == nil && check.Strictness == Exactly && c.needRows(bothSides...) != nil {
		err = errors.New(`a snapshot holds kinds and no widths or order; say "the schemas match"`)
	}
	return func(context.Context) (Finding, error) {
		s := schemaCheck{Strictness: check.Strictness, widths: c.needRows(bothSides...) == nil}
		var paired []*column
		for _, column := range c.columns {
			source, target := column.fields[value.Source], column.fields[value.Target]
			switch {
			case column.ignored:
			case target == nil:
				s.differ(column.name, source.kind().String(), absentText, "only in the source"+suggest.Hint(column.name, names(c.alone(value.Target))))
			case source == nil:
				s.differ(column.name, absentText, target.kind().String(), "only in the target")
			default:
				paired = append(paired, column)
				s.compareColumn(column)
			}
		}
		if check.Strictness == Exactly {
			s.compareOrder(paired)
		}
		if len(paired) == 0 && s.found.count == 0 {
			return Finding{}, errors.New("every column is ignored, so there is nothing to compare")
		}
		return s.found.finding("column", counted(int64(len(paired)), "column")+map[bool]string{true: " matches", false: " match"}[len(paired) == 1]), nil
	}, err
}

type schemaCheck struct {
	Strictness
	widths bool // both sides know their widths
	found  discrepancies
}

func (s *schemaCheck) differ(subject, source, target, note string) {
	s.found.add(Discrepancy{Subject: subject, Source: source, Target: target, Note: note})
}

func (s *schemaCheck) compareColumn(c *column) {
	source, target := c.fields[value.Source], c.fields[value.Target]
	if s.Strictness == Exactly && !c.mapped && source.Name != target.Name {
		s.differ(c.name, source.Name, target.Name, "the name is spelt differently")
	}
	if nullability := map[bool]string{true: "not null", false: "nullable"}; s.Strictness == Exactly && source.NotNull != target.NotNull {
		s.differ(c.name, nullability[source.NotNull], nullability[target.NotNull], "the nullability differs")
	}
	switch {
	case s.Strictness == Names, source.isJSONMember(), target.isJSONMember(): // a member has no declared type
	case source.isUntyped() || target.isUntyped():
		for _, f := range c.fields {
			if f.isUntyped() && !cellsSuit(f.kind(), c.form.Type) {
				s.differ(c.name, source.kind().Shape(), target.kind().Shape(), "the kind differs")
				return
			}
		}
	default:
		s.compareTypes(c.name, source.kind(), target.kind(), c.without)
	}
}

// cellsSuit reports whether untyped cells that look like one kind could be of another.
func cellsSuit(cells, t warehouses.Type) bool {
	switch {
	case cells.Kind == warehouses.Null, t.Kind == warehouses.Text:
		return true
	case cells.Kind == warehouses.Text:
		return t.Kind >= warehouses.JSON || t.Kind == warehouses.Binary || t.Kind == warehouses.Other
	case cells.Kind == warehouses.Integer:
		return t.Kind.IsNumber()
	}
	return family(cells.Kind) == family(t.Kind) && (schemaKind(t).Kind != warehouses.Integer && t.Kind != warehouses.Date || cells.Kind == t.Kind)
}

// schemaKind counts a decimal with no fraction as an integer, which is the only integer of some engines.
func schemaKind(t warehouses.Type) warehouses.Type {
	if t.Kind == warehouses.Decimal && t.Precision > 0 && t.Scale == 0 {
		t.Kind = warehouses.Integer
	}
	return t
}

func (s *schemaCheck) compareTypes(path string, source, target warehouses.Type, without [][]string) {
	differ := func(note string) { s.differ(path, source.String(), target.String(), note) }
	sameKind := source.Kind == target.Kind || schemaKind(source).Kind == schemaKind(target).Kind
	switch {
	case source.Kind == warehouses.Null && s.Strictness < Exactly:
	case !sameKind || source.Kind == warehouses.Other && s.widths && source.String() != target.String():
		differ("the kind differs")
	case s.widths && !warehouses.HasRoom(source, target):
		differ("the target has no room for every source value")
	case source.Kind == warehouses.Struct:
		s.compareFields(path, source.Fields, target.Fields, without)
	case source.Kind == warehouses.Map:
		s.compareTypes(path+" (keys)", *source.Key, *target.Key, nil)
		s.compareTypes(path+" (values)", *source.Element, *target.Element, nil)
	case source.Kind == warehouses.Array:
		s.compareTypes(path+"[]", *source.Element, *target.Element, nil)
	case s.Strictness == Exactly && source.String() != target.String():
		differ("the width differs")
	}
}

func (s *schemaCheck) compareFields(path string, source, target []warehouses.Column, without [][]string) {
	// inner gives the ignored paths below a field, and whether the field itself is one.
	inner := func(name string) (below [][]string, skipped bool) {
		for _, ignored := range without {
			if strings.EqualFold(ignored[0], name) {
				if skipped = skipped || len(ignored) == 1; len(ignored) > 1 {
					below = append(below, ignored[1:])
				}
			}
		}
		return below, skipped
	}
	var order []int
	for _, field := range source {
		at, _ := warehouses.Resolve(field.Name, warehouses.ColumnNames(target))
		below, skipped := inner(field.Name)
		if order = append(order, at); skipped {
			continue
		}
		if at < 0 {
			s.differ(path+"."+field.Name, field.Type.String(), absentText, "only in the source")
			continue
		}
		if s.Strictness == Exactly && field.Name != target[at].Name {
			s.differ(path+"."+field.Name, field.Name, target[at].Name, "the name is spelt differently")
		}
		s.compareTypes(path+"."+field.Name, field.Type, target[at].Type, below)
	}
	for at, field := range target {
		if _, skipped := inner(field.Name); !skipped && !slices.Contains(order, at) {
			s.differ(path+"."+field.Name, absentText, field.Type.String(), "only in the target")
		}
	}
	if s.Strictness == Exactly && !slices.IsSorted(slices.DeleteFunc(order, func(at int) bool { return at < 0 })) {
		s.differ(path, strings.Join(warehouses.ColumnNames(source), ", "), strings.Join(warehouses.ColumnNames(target), ", "), "the fields are in another order")
	}
}

func (s *schemaCheck) compareOrder(paired []*column) {
	inTarget := slices.Clone(paired)
	slices.SortStableFunc(inTarget, func(a, b *column) int { return a.fields[value.Target].position - b.fields[value.Target].position })
	for i, column := range paired {
		if inTarget[i] != column {
			s.differ(column.name, fmt.Sprint("position ", i+1), fmt.Sprint("position ", slices.Index(inTarget, column)+1), "the order differs")
		}
	}
}

// HasColumns expects a side to have these columns, among others.
type HasColumns struct {
	Side    value.Side
	Columns []ExpectedColumn
}

// ExpectedColumn is a name and, if set, a type. Widths count only where they are written in parentheses.
type ExpectedColumn struct {
	Name string
	Type *warehouses.Type
}

func (check HasColumns) plan(_ context.Context, c *Comparison) (task, error) {
	return func(context.Context) (Finding, error) {
		var wrong []string
		for _, expected := range check.Columns {
			f, err := c.field(check.Side, expected.Name)
			if column, columnErr := c.column(expected.Name); err != nil && columnErr == nil && column.fields[check.Side] != nil {
				f, err = column.fields[check.Side], nil
			}
			switch {
			case err != nil:
				wrong = append(wrong, err.Error())
			case expected.Type != nil && !isOfType(f.kind(), *expected.Type) && (!f.isUntyped() || !cellsSuit(f.kind(), *expected.Type)):
				wrong = append(wrong, fmt.Sprintf("%s is %s, not %s", f.Name, f.kind(), expected.Type.Name))
			}
		}
		if wrong != nil {
			return failed("%s", strings.Join(wrong, "; ")), nil
		}
		return passed("the %s has the %s", check.Side, counted(int64(len(check.Columns)), "column")), nil
	}, c.need(check.Side)
}

func isOfType(t, expected warehouses.Type) bool {
	switch {
	case t.Kind != expected.Kind && schemaKind(t).Kind != schemaKind(expected).Kind:
		return false
	case t.Kind == warehouses.Struct:
		return slices.EqualFunc(t.Fields, expected.Fields, func(a, b warehouses.Column) bool {
			return strings.EqualFold(a.Name, b.Name) && isOfType(a.Type, b.Type)
		})
	case t.Kind == warehouses.Map && !isOfType(*t.Key, *expected.Key):
		return false
	case t.Element != nil:
		return isOfType(*t.Element, *expected.Element)
	case t.Kind == warehouses.Other:
		return strings.EqualFold(t.Name, expected.Name)
	}
	return !strings.Contains(expected.Name, "(") || t.String() == expected.String()
}
