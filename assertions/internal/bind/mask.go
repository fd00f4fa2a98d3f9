package bind

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/parity/parity/internal/findings"
	"github.com/parity/parity/internal/naming"
	"github.com/parity/parity/internal/value"
	"github.com/parity/parity/warehouses"
)

const blot = "(masked)"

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
	computed := b.Scenario.tiedToMasked()
	return filter(b.Columns, func(c *Column) bool {
		for side, f := range c.Fields {
			if f == nil || c.masked {
				continue
			}
			mayBeRenamed := !c.IsPaired() && lacksCounterpart[value.Side(side).Other()]
			isTied := slices.ContainsFunc(computed, func(tied Computed) bool {
				return strings.EqualFold(strings.Trim(tied.Column, " `'\""), f.Name) || b.Scenario.masks(tied.Column) && reads(tied.Text, f.Name)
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

// maskedNames lists the names, which may hold *, under which either side has a masked column.
func (s Scenario) maskedNames() (names []string) {
	names = slices.Clone(s.maskedAliases)
	for _, masked := range s.Masked {
		for _, name := range append(naming.SplitList(masked.List), masked.List) {
			names = append(names, strings.Trim(name, " `'\""))
		}
	}
	for _, mapping := range s.Mappings {
		isMasked := func(name string) bool { return fitsAny(name, names) }
		if slices.ContainsFunc(mapping.Names[:], isMasked) {
			names = append(names, mapping.Names[:]...)
		}
	}
	for _, name := range names {
		if parts, err := warehouses.ParseName(name); err == nil {
			names = append(names, parts[0].Text) // SQL may reach a part in any way
		}
	}
	return names
}

func (s Scenario) masks(name string) bool { return fitsAny(name, s.maskedNames()) }

func fitsAny(name string, patterns []string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		return regexp.MustCompile("(?is)^" + wildcard(pattern, ".*") + "$").MatchString(strings.Trim(name, " `'\""))
	})
}

// tiedToMasked lists the computed columns that are masked, or read one that is.
func (s Scenario) tiedToMasked() []Computed {
	return filter(slices.Concat(s.Sides[value.Source].Computed, s.Sides[value.Target].Computed), func(computed Computed) bool {
		return s.masks(computed.Column) || s.readsMasked(computed.Text)
	})
}

func (s Scenario) readsMasked(sql string) bool {
	return slices.ContainsFunc(s.maskedNames(), func(name string) bool { return reads(sql, name) })
}

// wholeRow finds SQL that reads columns without naming them.
var wholeRow = regexp.MustCompile(`(?i)parity_rows\s*(?:[^.\s]|$)|\bcolumns\s*\(|[(.,]\s*\*\s*[),]|#\d`)

// reads reports whether SQL may read a column.
func reads(sql, name string) bool { return wholeRow.MatchString(sql) || mention(name).MatchString(sql) }

// mention finds a name, which may hold *, as a whole word.
func mention(name string) *regexp.Regexp {
	return regexp.MustCompile(`(?i)(?:^|[^\pL\pN_])` + wildcard(name, `[\pL\pN_ ]*`) + `(?:$|[^\pL\pN_])`)
}

var (
	quotedText = regexp.MustCompile(`(?s)'(?:[^']|'')*'`)
	// literal errs on the side of too much: it takes all from the first quote to the last.
	literal      = regexp.MustCompile(`(?s)['‘].*['’]|\$\w*\$.*\$\w*\$|\b\d[\w.:+-]*|(?i:\btrue\b|\bfalse\b)`)
	doubleQuoted = regexp.MustCompile(`"[^"]*"`)
	numberList   = regexp.MustCompile(`IN \([\d, ]+\)|\{[\d, ]+\}`)
)

// Redact blots out the constants of a user's SQL if it reads a masked column.
func (s Scenario) Redact(sql string) string {
	if !s.readsMasked(sql) && !slices.ContainsFunc(s.tiedToMasked(), func(tied Computed) bool { return tied.Text == sql }) {
		return sql
	}
	// Some engines take double quotes for text.
	return doubleQuoted.ReplaceAllStringFunc(literal.ReplaceAllString(sql, blot), func(quoted string) string {
		if s.masks(quoted) {
			return quoted
		}
		return blot
	})
}

// RedactStatement blots out of a statement the constants that tell of masked values.
func (b *Binding) RedactStatement(sql string) string {
	if len(b.Scenario.Masked) == 0 {
		return sql
	}
	pairs := slices.Clone(b.redactions)
	for _, text := range slices.Concat(b.Scenario.userSQL(value.Source), b.Scenario.userSQL(value.Target)) {
		if enclosed, err := b.Work.Dialect().Syntax.Enclose(text); err == nil {
			pairs = append(pairs, enclosed, "("+b.Scenario.Redact(text)+")")
		}
		pairs = append(pairs, strings.TrimSpace(text), b.Scenario.Redact(text))
	}
	// The buckets and hashes of keys would let a masked key be guessed.
	return numberList.ReplaceAllString(strings.NewReplacer(pairs...).Replace(sql), "IN "+blot)
}

// echoed finds where an engine's or a reader's message may repeat a value: in
// quotes, as a long number, or as the line of a file.
var echoed = regexp.MustCompile(`(?s)'.*'|"[^"]*"|Original Line.*|\d[\d.,/-]{2,}\d`)

// Mask blots out of a message whatever may be a value, if the scenario masks any
// column. Sentences of the language, which a message may suggest, stay.
func (s Scenario) Mask(message string) string {
	if len(s.Masked) == 0 {
		return message
	}
	return echoed.ReplaceAllStringFunc(message, func(echo string) string {
		if strings.HasPrefix(echo, `"the source `) || strings.HasPrefix(echo, `"the target `) || echo == `"is read as"` {
			return echo
		}
		return blot
	})
}
