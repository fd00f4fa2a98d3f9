package assertions

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/shopspring/decimal"

	"github.com/parity/parity/internal/value"
	"github.com/parity/parity/warehouses"
)

const (
	// patternSample is how many of a column's changes are searched for a pattern.
	patternSample = 200
	// maxExplained is how many changed columns are searched.
	maxExplained = 25
)

// change is one cell's normalised source and target values.
type change [2]value.Value

func (v *verdict) addChangedColumns(ctx context.Context, finding *Finding) error {
	changed := slices.DeleteFunc(slices.Clone(v.compared), func(c *column) bool { return finding.Rows.Columns[c.name] == 0 })
	slices.SortStableFunc(changed, func(a, b *column) int { return cmp.Compare(finding.Rows.Columns[b.name], finding.Rows.Columns[a.name]) })
	for rank, c := range changed {
		described := ChangedColumn{Name: c.name, Rows: finding.Rows.Columns[c.name]}
		if rank < maxExplained && !c.isMasked() && !v.Hashes {
			if err := v.explain(ctx, c, &described); err != nil {
				return err
			}
		}
		finding.ChangedColumns = append(finding.ChangedColumns, described)
	}
	return nil
}

func (v *verdict) explain(ctx context.Context, c *column, described *ChangedColumn) error {
	var changes []change
	operands := v.operands(c)
	collect := func(_ [2]bool, rows [2][]value.Value) {
		changes = append(changes, change{
			operands[value.Source].normalise(c, value.Source, rows[value.Source][0]),
			operands[value.Target].normalise(c, value.Target, rows[value.Target][0])})
	}
	where := "kind = 'changed' AND " + numbered("d", slices.Index(v.compared, c))
	if err := v.sample(ctx, []*column{c}, where, " ORDER BY hash(k0)", patternSample, collect); err != nil {
		return err
	}
	described.Pattern, described.Rule = patternOf(c.form, changes)
	if kind := family(c.form.Type.Kind); described.Rows > patternSample && (kind == warehouses.Decimal || kind == warehouses.Timestamp || kind == warehouses.Time) {
		gap := "ABS(" + v.pairs[value.Source].magnitude(c) + " - " + v.pairs[value.Target].magnitude(c) + ")"
		if err := v.sample(ctx, []*column{c}, where+" AND isfinite("+gap+")", " ORDER BY "+gap+" DESC", maxExamples, collect); err != nil {
			return err
		}
	}
	var largest decimal.Decimal
	for _, ch := range changes {
		if gap, ok := ch.gap(); ok && gap.Abs().GreaterThan(largest) {
			largest, described.Largest = gap.Abs(), ch.showGap(gap.Abs())
		}
	}
	return nil
}

// magnitude gives embedded SQL for a number, or a time's seconds, as a float.
func (v *view) magnitude(c *column) string {
	switch o := v.operands[c]; {
	case !v.isPlain(c):
		return "TRY_CAST(" + v.inGo(c, func(cell value.Value) string {
			if _, ok := cell.Magnitude(); !ok {
				return ""
			}
			return fmt.Sprint(cell.Float())
		}) + " AS DOUBLE)"
	case o.Type.Kind.IsNumber():
		return "CAST(" + o.SQL + " AS DOUBLE)"
	default:
		return "epoch(" + o.SQL + ")"
	}
}

// gap is the target less the source.
func (ch change) gap() (decimal.Decimal, bool) {
	source, sourceOK := ch[value.Source].Magnitude()
	target, targetOK := ch[value.Target].Magnitude()
	return target.Sub(source), sourceOK && targetOK && ch[value.Source].Class == ch[value.Target].Class
}

func (ch change) showGap(gap decimal.Decimal) string {
	if ch[value.Source].Class == value.Number {
		return value.OfDecimal(gap).String()
	}
	for _, unit := range []time.Duration{day, time.Hour, time.Minute} {
		if whole, rest := gap.QuoRem(decimal.NewFromFloat(unit.Seconds()), 0); rest.IsZero() {
			return counted(whole.IntPart(), cutUnits[unit])
		}
	}
	return gap.String() + map[bool]string{true: " second", false: " seconds"}[gap.Equal(decimal.NewFromInt(1))]
}

// pattern is one explanation, and the rule that would accept it, if any.
type pattern struct {
	name, rule string
	explains   func(change) bool
}

// patternOf names the pattern that explains most of the changes: more than half.
func patternOf(form value.Form, changes []change) (name, rule string) {
	best := len(changes) / 2
	for _, candidate := range slices.Concat(rulePatterns(form), shiftPatterns(changes), lossPatterns, zonePatterns(form, changes), noisePatterns) {
		explained := 0
		for _, ch := range changes {
			if candidate.explains(ch) {
				explained++
			}
		}
		// A zone explains the same changes as its offset, or more, and names a rule.
		if explained > best || explained == best && rule == "" && name != "" && strings.HasPrefix(candidate.rule, "with ") {
			best, name, rule = explained, candidate.name, candidate.rule
		}
	}
	if name != "" && best < len(changes) {
		name = fmt.Sprintf("%s (in about %d%%)", name, 100*best/len(changes))
	}
	return name, rule
}

// under makes the pattern of the changes that a further rule accepts.
func under(form value.Form, name, rule string, apply func(*value.Rules)) pattern {
	form.Rules.Zones = [2]*time.Location{}
	if apply(&form.Rules); form.Rules.AsJSON && form.Type.Kind == warehouses.Text {
		form.Type = warehouses.Type{Kind: warehouses.JSON}
	}
	return pattern{name, rule, func(ch change) bool {
		return form.Match(form.Normalise(ch[value.Source], value.Source, value.Reading{}), form.Normalise(ch[value.Target], value.Target, value.Reading{})) == nil
	}}
}

func rulePatterns(form value.Form) []pattern {
	patterns := []pattern{
		under(form, "the letter case differs", "ignoring case", func(r *value.Rules) { r.IgnoreCase = true }),
		under(form, "the padding differs", "ignoring surrounding spaces", func(r *value.Rules) { r.Trim = true }),
		under(form, "empty on one side, NULL on the other", "treating empty as null", func(r *value.Rules) { r.EmptyIsNull = true }),
		under(form, "the elements are in another order", "ignoring order", func(r *value.Rules) { r.IgnoreOrder = true }),
	}
	asJSON := under(form, "the same JSON, written differently", "as JSON", func(r *value.Rules) { r.AsJSON = true })
	patterns = append(patterns, pattern{asJSON.name, asJSON.rule, func(ch change) bool {
		return strings.ContainsAny(ch[value.Source].String(), `{["`) && asJSON.explains(ch)
	}})
	// Precision is lost only where one side already has no more than that.
	lost := func(p pattern, apply func(*value.Rules)) pattern {
		var only value.Rules
		apply(&only)
		accepts := p.explains
		p.explains = func(ch change) bool {
			return accepts(ch) && slices.ContainsFunc(ch[:], func(v value.Value) bool {
				return value.Compare(v, value.Form{Type: form.Type, Rules: only}.Normalise(v, value.Source, value.Reading{})) == 0
			})
		}
		return p
	}
	for decimals := range int32(10) {
		apply := func(r *value.Rules) { r.Decimals = &decimals }
		digits := counted(int64(decimals), "decimal")
		patterns = append(patterns, lost(under(form, "precision was lost beyond "+digits, "rounded to "+digits, apply), apply))
	}
	for i, unit := range []time.Duration{time.Microsecond, time.Millisecond, time.Second, time.Minute, day} {
		apply := func(r *value.Rules) { r.Cut = unit }
		word := []string{"microsecond", "millisecond", "second", "minute", "day"}[i]
		patterns = append(patterns, lost(under(form, "precision was lost below the "+word, "to the "+word, apply), apply))
	}
	return patterns
}

// shiftPatterns proposes the offsets and factors of the first few changes. One change alone is no pattern.
func shiftPatterns(changes []change) (patterns []pattern) {
	for _, model := range changes[:min(len(changes), 5)] {
		offset, ok := model.gap()
		if !ok || len(changes) < 2 {
			continue
		}
		direction := map[bool][2]string{true: {"more", "later"}, false: {"less", "earlier"}}[offset.IsPositive()]
		name := fmt.Sprintf("a constant offset: the target is %s %s", model.showGap(offset.Abs()), direction[0])
		rule := "within " + model.showGap(offset.Abs())
		if model[value.Source].Class != value.Number {
			name = fmt.Sprintf("a constant offset: the target is %s %s", model.showGap(offset.Abs()), direction[1])
			if isZoneOffset(offset) {
				name, rule = strings.Replace(name, "a constant offset", "a time-zone shift", 1), ""
			}
		}
		patterns = append(patterns, pattern{name, rule, func(ch change) bool {
			gap, ok := ch.gap()
			return ok && gap.Sub(offset).Abs().LessThanOrEqual(offset.Abs().Shift(-9))
		}})
		if factor := model[value.Target].Float() / model[value.Source].Float(); model[value.Source].Class == value.Number && model[value.Source].Float() != 0 &&
			factor != 0 && (factor < 1-1e-6 || factor > 1+1e-6) {
			patterns = append(patterns, pattern{fmt.Sprintf("a constant factor: the target is the source times %.6g", factor), "", func(ch change) bool {
				_, ok := ch.gap()
				ratio := ch[value.Target].Float() / ch[value.Source].Float() / factor
				return ok && 1-1e-7 < ratio && ratio < 1+1e-7
			}})
		}
	}
	return patterns
}

func isZoneOffset(seconds decimal.Decimal) bool {
	return seconds.IsInteger() && seconds.IntPart()%900 == 0 && seconds.Abs().IntPart() <= 14*3600
}

var commonZones = []string{"Europe/Paris", "Europe/London", "Europe/Athens", "Europe/Moscow", "America/New_York", "America/Chicago", "America/Denver",
	"America/Los_Angeles", "America/Sao_Paulo", "Asia/Dubai", "Asia/Kolkata", "Asia/Bangkok", "Asia/Shanghai", "Asia/Tokyo", "Australia/Sydney", "Pacific/Auckland"}

func zonePatterns(form value.Form, changes []change) (patterns []pattern) {
	for _, side := range value.Sides {
		for _, name := range commonZones {
			if zone, err := value.LoadZone(name); err == nil && len(changes) > 0 && form.Type.Kind.IsInstant() && form.Rules.Zones[side] == nil {
				patterns = append(patterns, under(form, fmt.Sprintf("a time-zone shift: the %s looks like local time in a zone such as %s", side, name),
					fmt.Sprintf("with %s times in %s", side, name), func(r *value.Rules) { r.Zones[side] = zone }))
			}
		}
	}
	return patterns
}

var lossPatterns = []pattern{
	{"values became NULL", "", func(ch change) bool { return ch[value.Target].IsNull() }},
	{"NULLs became values", "", func(ch change) bool { return ch[value.Source].IsNull() }},
	{"accents were garbled", "", textChange(func(source, target string) bool {
		isASCII := func(c rune) bool { return c <= unicode.MaxASCII && c != '?' }
		plain := func(text string) string {
			return strings.Join(strings.FieldsFunc(text, func(c rune) bool { return !isASCII(c) }), "?")
		}
		accented := strings.ContainsFunc(source, func(c rune) bool { return c > unicode.MaxASCII })
		return accented && plain(source) != "" && (plain(source) == plain(target) || strings.ReplaceAll(plain(source), "?", "") == target)
	})},
	{"the text was truncated", "", textChange(func(source, target string) bool { return target != "" && strings.HasPrefix(source, target) })},
	{"decimals were truncated", "", func(ch change) bool {
		source, _ := ch[value.Source].Magnitude()
		target, _ := ch[value.Target].Magnitude()
		_, fraction, _ := strings.Cut(target.String(), ".")
		_, ok := ch.gap()
		return ok && ch[value.Source].Class == value.Number && !target.IsZero() && source.Truncate(int32(len(fraction))).Equal(target)
	}},
}

var noisePatterns = []pattern{
	{"precision was lost in the last digits, as in a float", "within 0.0001%", func(ch change) bool {
		source, _ := ch[value.Source].Magnitude()
		gap, ok := ch.gap()
		return ok && ch[value.Source].Class == value.Number && (!source.IsInteger() || !gap.IsInteger()) && gap.Abs().LessThanOrEqual(source.Abs().Shift(-6))
	}},
}

func textChange(explains func(source, target string) bool) func(change) bool {
	return func(ch change) bool {
		return ch[value.Source].Class == value.Text && ch[value.Target].Class == value.Text && explains(ch[value.Source].String(), ch[value.Target].String())
	}
}
