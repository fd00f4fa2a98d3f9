package assertions

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/parity/parity/internal/suggest"
	"github.com/parity/parity/internal/value"
	"github.com/parity/parity/warehouses"
)

var errNoColumn = errors.New("no column")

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
	return -1, nil, fmt.Errorf("%w %q%s", errNoColumn, name, suggest.Hint(name, among))
}

func fieldNames(fields []*field) []string {
	list := make([]string, len(fields))
	for i, f := range fields {
		list[i] = f.Name
	}
	return list
}

// field finds one side's own column, or a part of one.
func (c *Comparison) field(side value.Side, name string) (*field, error) {
	at, path, err := lookUp(name, fieldNames(c.fields[side]))
	if err != nil {
		return nil, fmt.Errorf("the %s has %w", side, err)
	}
	return c.part(side, c.fields[side][at], path)
}

// part reaches into a nested field: in SQL while the engine can, then in Go.
func (c *Comparison) part(side value.Side, whole *field, path []string) (*field, error) {
	part := whole
	for _, name := range path {
		inner := &field{Column: warehouses.Column{Name: part.Name + "." + name}, sql: part.sql, whole: part.whole, position: whole.position, within: whole}
		inner.path = append(slices.Clone(part.path), name)
		switch t := part.kind(); t.Kind {
		case warehouses.Struct:
			at, _, err := lookUp(name, warehouses.ColumnNames(t.Fields))
			if err != nil {
				return nil, fmt.Errorf("within %q, the %s has %w", part.Name, side, err)
			}
			inner.Type = t.Fields[at].Type
			if part.path == nil && part.Written == nil && c.views[side].link != nil {
				if sql := c.views[side].sql.Field(expr{SQL: part.sql, Type: t}, t.Fields[at].Name); sql != "" {
					inner.sql, inner.whole, inner.path = sql, inner.Type, nil
				}
			}
		case warehouses.Map:
			inner.Type = *t.Element
		case warehouses.JSON:
			inner.Type = t
		default:
			return nil, fmt.Errorf("the %s has %w %q: %q is %s, not nested", side, errNoColumn, inner.Name, part.Name, t.Shape())
		}
		part = inner
	}
	return part, nil
}

// column finds a column by its source name, or else its target name.
func (c *Comparison) column(name string) (*column, error) {
	candidates := slices.Concat(c.columns, c.parts)
	at, path, err := lookUp(name, names(candidates))
	if errors.Is(err, errNoColumn) {
		mapped := slices.DeleteFunc(slices.Clone(c.columns), func(column *column) bool { return !column.mapped })
		for _, column := range mapped {
			if strings.EqualFold(column.fields[value.Target].Name, strings.TrimSpace(name)) {
				return column, nil
			}
		}
		return nil, fmt.Errorf("there is %w", err)
	}
	if err != nil {
		return nil, err
	}
	whole := candidates[at]
	if path == nil {
		return whole, nil
	}
	part := &column{name: whole.name + "." + strings.Join(path, "."), parent: whole, form: value.Form{Rules: whole.form.Rules}}
	for _, side := range value.Sides {
		if whole.fields[side] != nil {
			var partErr error
			if part.fields[side], partErr = c.part(side, whole.fields[side], path); partErr != nil {
				err = partErr
			}
		}
	}
	if part.fields == [2]*field{} {
		return nil, err
	}
	c.parts = append(c.parts, part)
	c.settle(part)
	return part, nil
}

// list finds the columns of a list, unless the whole text is one column's name.
func (c *Comparison) list(list string) ([]*column, error) {
	if at, _ := warehouses.Resolve(list, names(c.columns)); at >= 0 {
		return []*column{c.columns[at]}, nil
	}
	var columns []*column
	for _, name := range splitList(list) {
		found, err := c.matching(name)
		if err != nil {
			return nil, err
		}
		for _, column := range found {
			if !slices.Contains(columns, column) {
				columns = append(columns, column)
			}
		}
	}
	return columns, nil
}

// matching finds one column, or all those that fit a name with * in it.
func (c *Comparison) matching(name string) ([]*column, error) {
	found, err := c.column(name)
	if !errors.Is(err, errNoColumn) || !strings.Contains(name, "*") {
		return []*column{found}, err
	}
	pattern := regexp.MustCompile("(?is)^" + strings.ReplaceAll(regexp.QuoteMeta(strings.ToValidUTF8(name, "?")), `\*`, ".*") + "$")
	fitting := slices.DeleteFunc(slices.Clone(c.columns), func(column *column) bool { return !pattern.MatchString(strings.TrimSpace(column.name)) })
	if len(fitting) == 0 {
		return nil, err
	}
	return fitting, nil
}

// on finds the columns of a list that a check is about to read on these sides.
func (c *Comparison) on(list string, sides ...value.Side) ([]*column, error) {
	if list == "" {
		return nil, nil
	}
	columns, err := c.list(list)
	if err != nil {
		return nil, err
	}
	return columns, c.usable(columns, sides...)
}

func (c *Comparison) usable(columns []*column, sides ...value.Side) error {
	for _, column := range columns {
		for _, side := range sides {
			if column.fields[side] == nil {
				return fmt.Errorf("the %s has %w %q%s", side, errNoColumn, column.name, suggest.Hint(column.name, fieldNames(c.fields[side])))
			}
		}
		if column.doubt != nil {
			return column.doubt
		}
	}
	return nil
}

// compared gives the columns that a step about all columns reads.
func (c *Comparison) compared(sides ...value.Side) ([]*column, error) {
	columns := slices.DeleteFunc(slices.Clone(c.columns), func(column *column) bool {
		return column.ignored || slices.ContainsFunc(sides, func(side value.Side) bool { return column.fields[side] == nil })
	})
	if len(columns) == 0 {
		return nil, errors.New(`there is no column to compare; if the names differ, say "the columns are mapped:"`)
	}
	return columns, c.usable(columns, sides...)
}

// alone lists the columns, not ignored, that only this side has.
func (c *Comparison) alone(side value.Side) []*column {
	return slices.DeleteFunc(slices.Clone(c.columns), func(column *column) bool {
		return column.ignored || column.fields[side] == nil || column.isPaired()
	})
}
