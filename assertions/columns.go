package assertions

import (
	"context"
	"slices"
	"strings"

	"github.com/parity/parity/assertions/internal/bind"
	"github.com/parity/parity/internal/findings"
	"github.com/parity/parity/warehouses"
)

// HasColumns expects a side to have these columns, among others.
type HasColumns struct {
	Side    SideName
	Columns []ExpectedColumn
}

// ExpectedColumn is a name and, if set, a type. Widths count only where they are written in parentheses.
type ExpectedColumn struct {
	Name string
	Type *warehouses.Type
}

func (check HasColumns) plan(_ context.Context, p *plan, _ int) (task, error) {
	return func(context.Context) (Finding, error) {
		found := findings.ExpectedColumns{Side: check.Side, Expected: len(check.Columns)}
		for _, expected := range check.Columns {
			switch f, err := check.field(p, expected.Name); {
			case err != nil:
				found.Wrong = append(found.Wrong, findings.WrongColumn{Absent: err})
			case expected.Type == nil, isOfType(f.Kind(), *expected.Type), f.IsUntyped() && cellsSuit(f.Kind(), *expected.Type):
			default:
				found.Wrong = append(found.Wrong, findings.WrongColumn{Name: f.Name, Type: f.Kind(), Expected: *expected.Type})
			}
		}
		return findings.Of(found, found.Wrong == nil), nil
	}, p.Need(check.Side)
}

// field finds a side's column by its own name, or else by the name that it is compared under.
func (check HasColumns) field(p *plan, name string) (*bind.Field, error) {
	f, err := p.Field(check.Side, name)
	if err == nil {
		return f, nil
	}
	if c, columnErr := p.Column(name); columnErr == nil && c.Fields[check.Side] != nil {
		return c.Fields[check.Side], nil
	}
	return nil, err
}

func isOfType(t, expected warehouses.Type) bool {
	switch {
	case t.Kind != expected.Kind && bind.SchemaKind(t).Kind != bind.SchemaKind(expected).Kind:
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
