package bind

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/parity/parity/assertions/internal/query"
	"github.com/parity/parity/assertions/internal/spec"
	"github.com/parity/parity/internal/naming"
	"github.com/parity/parity/internal/suggest"
	"github.com/parity/parity/internal/value"
	"github.com/parity/parity/warehouses"
)

// ErrNoColumn marks a name that resolves to no column.
var ErrNoColumn = errors.New("no column")

// lookUp finds a name among names, with or without its quotes. If only the
// start of a dotted name is found, it returns the rest as a path.
func lookUp(name string, among []string) (at int, path []string, err error) {
	if at, err = warehouses.Resolve(name, among); at >= 0 || err != nil {
		return at, nil, err
	}
	if unquoted := strings.TrimSpace(name); len(unquoted) > 2 && unquoted[0] == '\'' && strings.HasSuffix(unquoted, "'") {
		return lookUp(unquoted[1:len(unquoted)-1], among)
	}
	parts, _ := warehouses.ParseName(name)
	for split := len(parts); split > 0; split-- {
		if at, err = warehouses.Resolve(parts[:split].String(), among); at >= 0 || err != nil {
			for _, part := range parts[split:] {
				path = append(path, part.Text)
			}
			return at, path, err
		}
	}
	return -1, nil, fmt.Errorf("%w %q%s", ErrNoColumn, name, suggest.Hint(name, among))
}

func fieldNames(fields []*Field) []string {
	list := make([]string, len(fields))
	for i, f := range fields {
		list[i] = f.Name
	}
	return list
}

// Field finds one side's own column, or a part of one.
func (b *Binding) Field(side value.Side, name string) (*Field, error) {
	at, path, err := lookUp(name, fieldNames(b.fields[side]))
	if err != nil {
		return nil, fmt.Errorf("the %s has %w", side, err)
	}
	return b.partOfField(side, b.fields[side][at], path)
}

// partOfField reaches into a nested field: in SQL while the engine can, then in Go.
func (b *Binding) partOfField(side value.Side, whole *Field, path []string) (*Field, error) {
	part := whole
	for _, name := range path {
		inner := &Field{Column: warehouses.Column{Name: part.Name + "." + name}, Position: whole.Position,
			whole: part.whole, holds: part.holds, path: append(slices.Clone(part.path), name), within: whole}
		switch t := part.Kind(); t.Kind {
		case warehouses.Struct:
			at, _, err := lookUp(name, warehouses.ColumnNames(t.Fields))
			if err != nil {
				return nil, fmt.Errorf("within %q, the %s has %w", part.Name, side, err)
			}
			inner.Type = t.Fields[at].Type
			if table := b.Tables[side]; part.path == nil && part.whole.Type.Kind == warehouses.Struct && part.Written == nil && table.Link != nil {
				if sql := table.Dialect.Field(part.whole, t.Fields[at].Name); sql != "" {
					inner.whole, inner.holds, inner.path = query.Expr{SQL: sql, Type: inner.Type}, inner.Type, nil
				}
			}
		case warehouses.Map:
			inner.Type = *t.Element
		case warehouses.JSON:
			inner.Type = t
		default:
			return nil, fmt.Errorf("the %s has %w %q: %q is %s, not nested", side, ErrNoColumn, inner.Name, part.Name, t.Shape())
		}
		part = inner
	}
	return part, nil
}

// Column finds a column by its source name, or else its target name. A part of
// a nested column that the scenario does not speak of is made anew.
func (b *Binding) Column(name string) (*Column, error) {
	candidates := slices.Concat(b.Columns, b.parts)
	at, path, err := lookUp(name, Names(candidates))
	if errors.Is(err, ErrNoColumn) {
		for _, c := range b.Columns {
			if c.Mapped && strings.EqualFold(c.Fields[value.Target].Name, strings.TrimSpace(name)) {
				return c, nil
			}
		}
		if match, _ := b.Scenario.ColumnNames.FindColumn(strings.Trim(name, " `"), naming.IndexOf(Names(b.Columns))); match.Found {
			return b.Column(match.Name)
		}
		return nil, fmt.Errorf("there is %w", err)
	}
	if err != nil {
		return nil, err
	}
	if path == nil {
		return candidates[at], nil
	}
	return b.partOfColumn(candidates[at], path)
}

func (b *Binding) partOfColumn(whole *Column, path []string) (*Column, error) {
	part := &Column{Name: whole.Name + "." + strings.Join(path, "."), parent: whole, Form: value.Form{Rules: whole.Form.Rules}}
	var errs [2]error
	for side, f := range whole.Fields {
		if f != nil {
			part.Fields[side], errs[side] = b.partOfField(value.Side(side), f, path)
		}
	}
	if part.Fields == [2]*Field{} {
		return nil, errors.Join(errs[:]...)
	}
	b.typeColumn(part)
	return part, nil
}

// list finds the columns of a list, unless the whole text is one column's name.
func (b *Binding) list(list string) (columns []*Column, err error) {
	if at, _ := warehouses.Resolve(list, Names(b.Columns)); at >= 0 {
		return []*Column{b.Columns[at]}, nil
	}
	seen := map[string]bool{}
	for _, name := range naming.SplitList(list) {
		found, err := b.matching(name)
		if err != nil {
			return nil, err
		}
		for _, c := range found {
			if !seen[c.Name] {
				columns, seen[c.Name] = append(columns, c), true
			}
		}
	}
	return columns, nil
}

// declared is [Binding.list] for a step of the scenario. Later steps get the same parts.
func (b *Binding) declared(list string) ([]*Column, error) {
	columns, err := b.list(list)
	for _, c := range columns {
		if c.parent != nil && !slices.Contains(b.parts, c) && !slices.Contains(b.Columns, c) {
			b.parts = append(b.parts, c)
		}
	}
	return columns, err
}

// matching finds one column, or all those that fit a name with * in it.
func (b *Binding) matching(name string) ([]*Column, error) {
	found, err := b.Column(name)
	if !errors.Is(err, ErrNoColumn) || !strings.Contains(name, "*") {
		return []*Column{found}, err
	}
	pattern := regexp.MustCompile("(?is)^" + spec.Wildcard(name, ".*") + "$")
	fitting := filter(b.Columns, func(c *Column) bool {
		renamed := c.Mapped && b.Scenario.ColumnNames.IgnoreUnderscores && pattern.MatchString(c.Fields[value.Target].Name)
		return renamed || pattern.MatchString(strings.TrimSpace(c.Name))
	})
	if len(fitting) == 0 {
		return nil, err
	}
	return fitting, nil
}

// Find finds the columns of a list that a check is about to read on these sides.
func (b *Binding) Find(list string, sides ...value.Side) ([]*Column, error) {
	if err := b.Need(sides...); err != nil || list == "" {
		return nil, err
	}
	columns, err := b.list(list)
	if err != nil {
		return nil, err
	}
	return columns, b.Usable(columns, sides...)
}

// Usable fails unless these sides have the columns, and can compare them.
func (b *Binding) Usable(columns []*Column, sides ...value.Side) error {
	for _, c := range columns {
		for _, side := range sides {
			if c.Fields[side] == nil {
				return fmt.Errorf("the %s has %w %q%s", side, ErrNoColumn, c.Name, cmp.Or(b.headerHint(side), suggest.Hint(c.Name, fieldNames(b.fields[side]))))
			}
		}
		if c.doubt != nil {
			return c.doubt
		}
	}
	return nil
}

// headerHint suggests that a side is a file whose first row is data, if none of its names has a counterpart.
func (b *Binding) headerHint(side value.Side) string {
	isFile := b.Scenario.Sides[side].Relation.Unchanged != nil
	if !isFile || !slices.ContainsFunc(b.fields[side], (*Field).IsUntyped) || b.fields[side.Other()] == nil || slices.ContainsFunc(b.Columns, (*Column).IsPaired) {
		return ""
	}
	return fmt.Sprintf(`; if the %s's first row is data, say: the %[1]s file has no header and the columns "id, name"`, side)
}
