package spec

import (
	"regexp"
	"slices"
	"strings"

	"github.com/parity/parity/internal/naming"
	"github.com/parity/parity/internal/value"
	"github.com/parity/parity/warehouses"
)

// Blot stands for a masked value.
const Blot = "(masked)"

// maskedNames lists the names, which may hold *, under which either side has a masked column.
func (s Scenario) maskedNames() (names []string) {
	names = slices.Clone(s.MaskedAliases)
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

// Masks reports whether a name is that of a masked column.
func (s Scenario) Masks(name string) bool { return fitsAny(name, s.maskedNames()) }

// TiedToMasked lists the computed columns that are masked, or read one that is.
func (s Scenario) TiedToMasked() []Computed {
	return slices.DeleteFunc(slices.Concat(s.Sides[value.Source].Computed, s.Sides[value.Target].Computed), func(computed Computed) bool {
		return !s.Masks(computed.Column) && !s.readsMasked(computed.Text)
	})
}

func (s Scenario) readsMasked(sql string) bool {
	return slices.ContainsFunc(s.maskedNames(), func(name string) bool { return Reads(sql, name) })
}

var (
	// literal errs on the side of too much: it takes all from the first quote to the last.
	literal      = regexp.MustCompile(`(?s)['‘].*['’]|\$\w*\$.*\$\w*\$|\b\d[\w.:+-]*|(?i:\btrue\b|\bfalse\b)`)
	doubleQuoted = regexp.MustCompile(`"[^"]*"`)
)

// Redact blots out the constants of a user's SQL if it reads a masked column.
func (s Scenario) Redact(sql string) string {
	if !s.readsMasked(sql) && !slices.ContainsFunc(s.TiedToMasked(), func(tied Computed) bool { return tied.Text == sql }) {
		return sql
	}
	// Some engines take double quotes for text.
	return doubleQuoted.ReplaceAllStringFunc(literal.ReplaceAllString(sql, Blot), func(quoted string) string {
		if s.Masks(quoted) {
			return quoted
		}
		return Blot
	})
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
		return Blot
	})
}

// HoldersOf names the columns that a mask fits. A convention's also fits a column by a nested field.
func (s Scenario) HoldersOf(masked Columns, columns []warehouses.Column) (names []string) {
	fits := func(c warehouses.Column) bool { return s.Fits(masked.List, c.Name) }
	hasField := func(t warehouses.Type) bool { return slices.ContainsFunc(t.Fields, fits) }
	for _, c := range columns {
		t := c.Type
		if c.Written != nil {
			t = c.Written.Type
		}
		if fits(c) || masked.IsConvention() && t.Contains(hasField) {
			names = append(names, c.Name)
		}
	}
	return names
}
