package bind

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/parity/parity/assertions/internal/spec"
	"github.com/parity/parity/internal/findings"
	"github.com/parity/parity/internal/value"
	"github.com/parity/parity/warehouses"
)

// bindReadings applies "is read as".
func (b *Binding) bindReadings(context.Context) error {
	for _, side := range value.Sides {
		for _, reading := range b.Scenario.Sides[side].ReadAs {
			c, err := b.Column(reading.Column)
			if reading.IsConvention() && (errors.Is(err, ErrNoColumn) || err == nil && c.Fields[side] == nil) {
				continue
			}
			if err == nil && c.Fields[side] == nil {
				_, err = b.Field(side, reading.Column)
				err = cmp.Or(err, fmt.Errorf("the %s column %q is not compared with anything", side, reading.Column))
			}
			if err != nil {
				return reading.Blame(err)
			}
			c.Fields[side].readAs = &reading.Type
			b.setApart(c)
			b.record(findings.Term{Kind: findings.ReadAs, Line: int(reading.Line), Side: side, Columns: []string{c.Name}, Type: reading.Type})
		}
	}
	return nil
}

// setApart makes a part of a nested column a column of its own, which the whole then leaves out.
func (b *Binding) setApart(part *Column) {
	if part.parent == nil {
		return
	}
	if !slices.Contains(b.Columns, part) {
		b.parts = slices.DeleteFunc(b.parts, func(c *Column) bool { return c == part })
		b.Columns = append(b.Columns, part)
	}
	for whole := part.parent; whole != nil; whole = whole.parent {
		path := strings.Split(strings.TrimPrefix(part.Name, whole.Name+"."), ".")
		whole.Apart = append(whole.Apart, Part{Path: path, Ignored: part.Ignored})
	}
}

func (b *Binding) bindIgnored(context.Context) error {
	for _, ignore := range b.Scenario.Ignored {
		columns, err := b.ignoredBy(ignore)
		if err != nil {
			return ignore.Blame(err)
		}
		if len(columns) == 0 {
			continue
		}
		expired := ignore.Expired(b.Scenario.Now)
		b.record(findings.Term{Kind: findings.Ignored, Line: int(ignore.Line), Columns: Names(columns), Waiver: ignore.Waiver, Expired: expired})
		if expired {
			continue
		}
		for _, c := range columns {
			c.Ignored = true
			b.setApart(c)
		}
	}
	return nil
}

func (b *Binding) ignoredBy(ignore spec.Ignore) (columns []*Column, err error) {
	if ignore.WherePresent || ignore.TargetOnly || ignore.IsConvention() {
		columns, err = b.present(ignore.List)
	} else {
		columns, err = b.declared(ignore.List)
	}
	if ignore.TargetOnly {
		columns = filter(columns, func(c *Column) bool { return c.Fields[value.Source] == nil })
	}
	if !ignore.IsConvention() || len(columns) == 0 {
		return columns, err
	}
	b.Applied = append(b.Applied, int(ignore.Line))
	own := b.spokenOf()
	return filter(columns, func(c *Column) bool { return !slices.Contains(own, c) }), nil
}

// boundRule is a rule with the columns that it names.
type boundRule struct {
	spec.Rule
	named map[*Column]bool
}

// breadth ranks a rule's subject: all columns, then a kind, then the longest list.
func (r boundRule) breadth() int {
	switch {
	case r.Kind != nil:
		return warehouses.ColumnLimit
	case r.List == "":
		return 2 * warehouses.ColumnLimit
	}
	return len(r.named)
}

func (r boundRule) covers(c *Column) bool {
	if r.Kind != nil {
		return c.hasKind(*r.Kind)
	}
	return r.List == "" || r.named[c] || r.named[c.parent]
}

// bindRules applies the rules from the widest subject to the narrowest, so that the narrowest wins.
func (b *Binding) bindRules(context.Context) error {
	var rules []boundRule
	for _, rule := range b.Scenario.Rules {
		bound := boundRule{Rule: rule, named: map[*Column]bool{}}
		term := findings.Term{Kind: findings.Rule, Line: int(rule.Line), Text: rule.Text}
		if rule.Kind != nil {
			term.Kind, term.Type.Kind = findings.RuleForKind, *rule.Kind
		} else if rule.List != "" {
			columns, err := b.fitting(rule.Columns)
			if err != nil {
				return rule.Blame(err)
			}
			for _, c := range columns {
				bound.named[c] = true
				b.setApart(c)
			}
			term.Columns = Names(columns)
		}
		if rule.IsConvention() && !slices.ContainsFunc(b.Columns, bound.covers) {
			continue
		}
		rules = append(rules, bound)
		b.record(term)
	}
	slices.SortStableFunc(rules, func(x, y boundRule) int { return cmp.Or(x.Precedence-y.Precedence, y.breadth()-x.breadth()) })
	for _, c := range slices.Concat(b.Columns, b.parts) {
		for _, rule := range rules {
			if rule.covers(c) {
				rule.Apply(&c.Form.Rules)
			}
		}
		for _, rule := range rules {
			if kind, idle := idleness(rule.Rule, c); idle && rule.named[c] {
				b.record(findings.Term{Kind: kind, Line: int(rule.Line), Columns: []string{c.Name}, Text: rule.Text, Type: c.Form.Type})
			}
		}
	}
	return nil
}

// idleness says why a rule has no values to act on in a column, if it has none.
func idleness(rule spec.Rule, c *Column) (why findings.TermKind, idle bool) {
	var set value.Rules
	rule.Apply(&set)
	switch Family(c.Form.Type.Kind) {
	case warehouses.Text:
		return findings.RuleNeedsKind, !c.Form.Rules.AsJSON && (set.Tolerant() || set.Decimals != nil)
	case warehouses.Timestamp, warehouses.Time:
		return findings.RuleNeedsUnit, set.Within != nil
	case warehouses.Decimal:
		return findings.RuleNeedsNoUnit, set.WithinTime != nil
	default:
		return 0, false
	}
}

// hasKind reports whether the column is compared as that kind or as an array of it, or a side stores it so.
func (c *Column) hasKind(kind warehouses.Kind) bool {
	t := c.Form.Type
	for t.Kind == warehouses.Array && kind != warehouses.Array {
		t = *t.Element
	}
	if t.Kind == kind || kind == warehouses.Timestamp && t.Kind == warehouses.TimestampTZ {
		return true
	}
	stored := slices.ContainsFunc(c.Fields[:], func(f *Field) bool { return f != nil && f.Kind().Kind == kind })
	return stored && (Family(kind) == Family(t.Kind) || kind == warehouses.Text && IsScalar(t.Kind))
}

// bindKey takes the key given, or else a declared primary key that both sides have.
func (b *Binding) bindKey(ctx context.Context) (err error) {
	given := b.Scenario.Key
	if given.List == "" || given.IsConvention() && !b.has(given.List) {
		b.bindDeclaredKey()
		return nil
	}
	if b.Key, err = b.declared(given.List); err != nil {
		return given.Blame(err)
	}
	if err := b.Usable(b.Key, b.Given()...); errors.Is(err, ErrNoColumn) {
		return given.Blame(err)
	}
	b.record(findings.Term{Kind: findings.GivenKey, Line: int(given.Line), Columns: Names(b.Key)})
	for _, c := range b.Key {
		if c.keptAsText, err = c.mergesAsNumbers(ctx); err != nil {
			return err
		}
		if c.keptAsText {
			b.record(findings.Term{Kind: findings.KeyKeptAsText, Columns: []string{c.Name}})
		}
	}
	return nil
}

func (b *Binding) bindDeclaredKey() {
	for _, side := range value.Sides {
		declared := b.Scenario.Sides[side].Relation.PrimaryKey
		key := filter(b.Columns, func(c *Column) bool {
			return !c.Ignored && c.Fields[side] != nil && slices.Contains(declared, c.Fields[side].Name)
		})
		if len(key) > 0 && len(key) == len(declared) && b.Usable(key, b.Given()...) == nil {
			b.Key = key
			b.record(findings.Term{Kind: findings.DeclaredKey, Side: side, Columns: Names(key)})
			return
		}
	}
}

// mergesAsNumbers reports whether only guesses make the column a number, and cells such as 1.1 and 1.10 would then be one.
func (c *Column) mergesAsNumbers(ctx context.Context) (bool, error) {
	fields := filter(c.Fields[:], func(f *Field) bool { return f != nil })
	if !c.Form.Type.Kind.IsNumber() || slices.ContainsFunc(fields, func(f *Field) bool { return !f.IsUntyped() }) {
		return false, nil
	}
	for _, f := range fields {
		if f.Written.Merges == nil {
			continue
		}
		if merges, err := f.Written.Merges(ctx); merges || err != nil {
			return merges, err
		}
	}
	return false, nil
}
