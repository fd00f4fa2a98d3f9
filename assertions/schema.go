package assertions

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"

	gocmp "github.com/google/go-cmp/cmp"

	"github.com/parity/parity/assertions/internal/bind"
	"github.com/parity/parity/internal/findings"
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

// shape is one side's column, or a part of one, as go-cmp walks it. What the strictness leaves out is zero.
type shape struct {
	Spelling string
	NotNull  bool
	Type     sidedType
	// Parts are by how they extend the path, such as ".city" or "[]". Order names those that both sides have.
	Parts map[string]shape
	Order []string
}

// sidedType knows its side, since go-cmp may swap the values that it compares.
type sidedType struct {
	side value.Side
	warehouses.Type
	// guessed says that only cells tell the type, and misfit that they do not suit the other side's.
	guessed, misfit bool
}

func (check SchemasMatch) plan(_ context.Context, p *plan, _ int) (task, error) {
	if check.Strictness == Exactly && p.sides.HaveSnapshot() {
		return nil, errors.New(`a snapshot holds kinds and no widths or order; say "the schemas match"`)
	}
	return func(context.Context) (Finding, error) {
		var found findings.Schemas
		var paired []*bind.Column
		walk := schemaWalk{Strictness: check.Strictness, hasWidths: !p.sides.HaveSnapshot(), found: &found, unpaired: bind.Names(p.Alone(value.Target))}
		for _, c := range p.Columns {
			if c.Ignored {
				continue
			}
			walk.compare(c)
			if c.IsPaired() {
				paired = append(paired, c)
			}
		}
		if check.Strictness == Exactly {
			comparePositions(paired, &found)
		}
		found.Paired = len(paired)
		if found.Paired == 0 && found.Differing.Count == 0 {
			return Finding{}, errors.New("every column is ignored, so there is nothing to compare")
		}
		return findings.Of(found, found.Differing.Count == 0), nil
	}, p.Need(bothSides...)
}

type schemaWalk struct {
	Strictness
	hasWidths bool
	unpaired  []string // the target's columns
	found     *findings.Schemas
}

func (w schemaWalk) compare(c *bind.Column) {
	sides := [2]map[string]shape{{}, {}}
	for side, f := range c.Fields {
		if f != nil {
			sides[side][c.Name] = w.columnShape(c, value.Side(side))
		}
	}
	typesDiffer := func(x, y shape) bool { return w.aspectOf(x.Type, y.Type) == findings.Kind }
	eachDifference(sides[value.Source], sides[value.Target], w.report,
		// Below types of two kinds there is nothing more to compare.
		gocmp.FilterValues(typesDiffer, gocmp.Comparer(func(x, y shape) bool { return !typesDiffer(x, y) })),
		gocmp.Comparer(func(x, y sidedType) bool { return w.aspectOf(x, y) == noAspect }),
		gocmp.Comparer(slices.Equal[[]string]))
}

func (w schemaWalk) columnShape(c *bind.Column, side value.Side) shape {
	f, other := c.Fields[side], c.Fields[side.Other()]
	s := shape{Type: sidedType{side: side, Type: f.Kind()}}
	switch {
	case other == nil:
	case w.Strictness == Names, f.IsJSONMember(), other.IsJSONMember(): // a member has no declared type
		s.Type.Type = warehouses.Type{Kind: warehouses.Null}
	case f.IsUntyped() || other.IsUntyped():
		s.Type.guessed, s.Type.misfit = true, f.IsUntyped() && !cellsSuit(f.Kind(), c.Form.Type)
	default:
		s = w.typeShape(side, f.Kind(), other.Kind(), c.Apart)
	}
	if w.Strictness == Exactly {
		s.NotNull = f.NotNull
		if !c.Mapped {
			s.Spelling = f.Name
		}
	}
	return s
}

// typeShape describes one side's type. The other side's says which of its fields are one.
func (w schemaWalk) typeShape(side value.Side, t, other warehouses.Type, apart []bind.Part) shape {
	s := shape{Type: sidedType{side: side, Type: t}, Parts: map[string]shape{}}
	switch {
	case t.Kind != other.Kind:
	case t.Kind == warehouses.Array:
		s.Parts["[]"] = w.typeShape(side, *t.Element, *other.Element, nil)
	case t.Kind == warehouses.Map:
		s.Parts[" (keys)"], s.Parts[" (values)"] = w.typeShape(side, *t.Key, *other.Key, nil), w.typeShape(side, *t.Element, *other.Element, nil)
	}
	for _, field := range t.Fields {
		below, isApart := partsBelow(apart, field.Name)
		if isApart || t.Kind != other.Kind {
			continue
		}
		counterpart := warehouses.Column{Name: field.Name}
		at, _ := warehouses.Resolve(field.Name, warehouses.ColumnNames(other.Fields))
		if at >= 0 {
			counterpart = other.Fields[at]
		}
		part, name := w.typeShape(side, field.Type, counterpart.Type, below), field.Name
		if side == value.Target {
			name = counterpart.Name
		}
		if w.Strictness == Exactly && at >= 0 {
			part.Spelling, s.Order = field.Name, append(s.Order, name)
		}
		s.Parts["."+name] = part
	}
	return s
}

// partsBelow gives the parts within a field, and whether the field itself is one.
func partsBelow(parts []bind.Part, field string) (below []bind.Part, isPart bool) {
	for _, part := range parts {
		switch {
		case !strings.EqualFold(part.Path[0], field):
		case len(part.Path) == 1:
			isPart = true
		default:
			below = append(below, bind.Part{Path: part.Path[1:]})
		}
	}
	return below, isPart
}

const noAspect findings.Aspect = -1

// aspectOf says how two types differ, leaving aside their parts.
func (w schemaWalk) aspectOf(source, target sidedType) findings.Aspect {
	if source.side == value.Target {
		source, target = target, source
	}
	sameKind := source.Kind == target.Kind || bind.SchemaKind(source.Type).Kind == bind.SchemaKind(target.Type).Kind
	switch {
	case source.misfit || target.misfit:
		return findings.Kind
	case source.side == target.side, source.guessed, source.Kind == warehouses.Null && (w.Strictness < Exactly || sameKind):
		return noAspect
	case !sameKind || source.Kind == warehouses.Other && w.hasWidths && source.String() != target.String():
		return findings.Kind
	case w.hasWidths && !warehouses.HasRoom(source.Type, target.Type):
		return findings.Room
	case w.Strictness == Exactly && !source.Kind.IsNested() && source.String() != target.String():
		return findings.Width
	}
	return noAspect
}

func (w schemaWalk) report(path gocmp.Path) {
	d := findings.SchemaDifference{Path: strings.Join(keysOn(path), "")}
	// The path ends at a shape, or at one of its fields.
	step, field := path.Last(), ""
	if last, ok := step.(gocmp.StructField); ok {
		step, field = path.Index(-2), last.Name()
	}
	shapes := valuesAt[shape](step)
	describe := func(s shape) string { return s.Type.String() }
	switch {
	case slices.Contains(shapes[:], nil):
		d.Aspect = findings.Presence
		if shapes[value.Target] == nil && len(keysOn(path)) == 1 {
			d.Candidates = w.unpaired
		}
	case field == "Spelling":
		d.Aspect, describe = findings.Spelling, func(s shape) string { return s.Spelling }
	case field == "NotNull":
		d.Aspect, describe = findings.Nullability, nullability
	case field == "Order":
		d.Aspect, describe = findings.FieldOrder, func(s shape) string { return strings.Join(warehouses.ColumnNames(s.Type.Fields), ", ") }
	case shapes[value.Source].Type.guessed:
		d.Aspect, describe = findings.Kind, func(s shape) string { return s.Type.Shape() }
	default:
		d.Aspect = w.aspectOf(shapes[value.Source].Type, shapes[value.Target].Type)
	}
	for side, s := range shapes {
		if s != nil {
			d.Sides[side] = describe(*s)
		}
	}
	w.found.Differing.Add(d)
}

func nullability(s shape) string {
	if s.NotNull {
		return "not null"
	}
	return "nullable"
}

func comparePositions(paired []*bind.Column, found *findings.Schemas) {
	inTarget := slices.SortedStableFunc(slices.Values(paired), func(x, y *bind.Column) int { return x.Fields[value.Target].Position - y.Fields[value.Target].Position })
	for i, c := range paired {
		if inTarget[i] != c {
			found.Differing.Add(findings.SchemaDifference{Path: c.Name, Aspect: findings.Position, Sides: [2]string{strconv.Itoa(i + 1), strconv.Itoa(slices.Index(inTarget, c) + 1)}})
		}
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
	isNarrow := bind.SchemaKind(t).Kind == warehouses.Integer || t.Kind == warehouses.Date
	return bind.Family(cells.Kind) == bind.Family(t.Kind) && (!isNarrow || cells.Kind == t.Kind)
}
