package bind

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/parity/parity/assertions/internal/spec"
	"github.com/parity/parity/internal/findings"
	"github.com/parity/parity/internal/value"
)

// bindMasked masks the columns named, and every column that may hold their values.
func (b *Binding) bindMasked(context.Context) error {
	var named []*Column
	for _, masked := range b.Scenario.Masked {
		columns, err := b.maskedBy(masked)
		if err != nil {
			return masked.Blame(err)
		}
		if len(columns) == 0 {
			continue
		}
		named = append(named, columns...)
		b.record(findings.Term{Kind: findings.Masked, Line: int(masked.Line), Columns: Names(columns)})
	}
	if named == nil {
		return nil
	}
	for _, c := range named {
		for whole := c; whole != nil; whole = whole.parent {
			whole.masked = true
		}
	}
	related := b.relatedTo(named)
	for _, c := range related {
		c.masked = true
	}
	if related != nil {
		b.record(findings.Term{Kind: findings.MaskedToo, Columns: Names(related)})
	}
	return nil
}

// relatedTo finds the other columns that share a field with masked ones, are computed from or
// into them, or have no counterpart while a masked column of the other side has none either.
func (b *Binding) relatedTo(masked []*Column) []*Column {
	var lacksCounterpart [2]bool
	for _, side := range value.Sides {
		lacksCounterpart[side] = slices.ContainsFunc(masked, func(c *Column) bool { return c.Fields[side.Other()] == nil })
	}
	computed := b.Scenario.TiedToMasked()
	return filter(b.Columns, func(c *Column) bool {
		for side, f := range c.Fields {
			if f == nil || c.masked {
				continue
			}
			mayBeRenamed := !c.IsPaired() && lacksCounterpart[value.Side(side).Other()]
			isTied := slices.ContainsFunc(computed, func(tied spec.Computed) bool {
				return strings.EqualFold(strings.Trim(tied.Column, " `'\""), f.Name) || b.Scenario.Masks(tied.Column) && spec.Reads(tied.Text, f.Name)
			})
			if mayBeRenamed || isTied || slices.ContainsFunc(masked, c.overlaps) {
				return true
			}
		}
		return false
	})
}

func (c *Column) overlaps(other *Column) bool {
	for side, f := range c.Fields {
		if g := other.Fields[side]; f != nil && g != nil && (f == g || f.within == g || g.within == f) {
			return true
		}
	}
	return false
}

var numberList = regexp.MustCompile(`IN \([\d, ]+\)|\{[\d, ]+\}`)

// RedactStatement blots out of a statement the constants that tell of masked values.
func (b *Binding) RedactStatement(sql string) string {
	if len(b.Scenario.Masked) == 0 {
		return sql
	}
	pairs := slices.Clone(b.redactions)
	for _, text := range slices.Concat(b.Scenario.UserSQL(value.Source), b.Scenario.UserSQL(value.Target)) {
		if enclosed, err := b.Work.Dialect().Syntax.Enclose(text); err == nil {
			pairs = append(pairs, enclosed, "("+b.Scenario.Redact(text)+")")
		}
		pairs = append(pairs, strings.TrimSpace(text), b.Scenario.Redact(text))
	}
	// The buckets and hashes of keys would let a masked key be guessed.
	return numberList.ReplaceAllString(strings.NewReplacer(pairs...).Replace(sql), "IN "+spec.Blot)
}
