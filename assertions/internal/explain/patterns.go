package explain

import (
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/parity/parity/assertions/internal/bind"
	"github.com/parity/parity/internal/findings"
	"github.com/parity/parity/internal/value"
	"github.com/parity/parity/warehouses"
)

// candidate is a pattern, and the tests of whether a column fits it.
type candidate struct {
	findings.Pattern
	fits func(change) bool
	// wouldChange is set for a cause that acts on a whole column. It refutes the cause if it holds for a value that did not change.
	wouldChange func(value.Value) bool
	// rule accepts the pattern. It is nil unless the pattern is harmless.
	rule func(*value.Rules)
}

// symptoms is what is known of a column that changed.
type symptoms struct {
	column  *bind.Column
	changes []change
	// unchanged has values of rows that match in the column. unseen says that most rows do, and too few are at hand.
	unchanged []value.Value
	unseen    bool
}

// diagnose finds the pattern that explains most of the changes, if one explains more than half.
// Candidates come from the tightest to the loosest, and the first of equals wins.
func (s symptoms) diagnose() (best *candidate) {
	most := len(s.changes) / 2
	for _, c := range slices.Concat(s.spellings(), s.shifts(), s.roundings(), s.cuts(), exportCandidates(), losses, s.zones(), s.noise()) {
		c.Examined = len(s.changes)
		for _, ch := range s.changes {
			if c.fits(ch) {
				c.Explained++
			}
		}
		better := c.Explained > most || c.Explained == most && best != nil && c.saysMoreThan(best)
		if better && !s.refute(c) {
			best, most = &c, c.Explained
		}
	}
	return best
}

// refute reports whether a cause that acts on a whole column cannot be the one. One change shows no such cause.
func (s symptoms) refute(c candidate) bool {
	return c.wouldChange != nil && (c.Explained < 2 || s.unseen || slices.ContainsFunc(s.unchanged, c.wouldChange))
}

// saysMoreThan reports whether a candidate is the reason for a constant offset that explains as much.
func (c candidate) saysMoreThan(other *candidate) bool {
	switch c.Cause {
	case findings.LocalTime:
		return other.Cause == findings.ZoneOffset || other.Cause == findings.Offset
	case findings.LostDecimals, findings.LostTime:
		isRound := significantDigits(other.Offset.Amount) == 1 // as if someone added it
		return other.Cause == findings.Offset && !isRound && c.rule != nil && c.Side == value.Target
	default:
		return false
	}
}

// formWith gives a form with a further rule.
func formWith(form value.Form, rule func(*value.Rules)) value.Form {
	rule(&form.Rules)
	if form.Rules.AsJSON && form.Type.Kind == warehouses.Text {
		form.Type = warehouses.Type{Kind: warehouses.JSON}
	}
	return form
}

// acceptedBy makes the candidate of the changes that a further rule accepts.
func (s symptoms) acceptedBy(pattern findings.Pattern, rule func(*value.Rules)) candidate {
	form := s.column.Form
	form.Rules.Zones = [2]*time.Location{} // the changes are in UTC already
	form = formWith(form, rule)
	return candidate{Pattern: pattern, rule: rule, fits: func(ch change) bool {
		return form.Match(form.Normalise(ch[value.Source], value.Source, value.Reading{}), form.Normalise(ch[value.Target], value.Target, value.Reading{})) == nil
	}}
}

// rewrites makes the test of whether a rule changes a side's value.
func (s symptoms) rewrites(rule func(*value.Rules), side value.Side) func(value.Value) bool {
	only := formWith(value.Form{Type: s.column.Form.Type}, rule)
	return func(v value.Value) bool { return value.Compare(v, only.Normalise(v, side, value.Reading{})) != 0 }
}

// spellings are other ways to write the same value.
func (s symptoms) spellings() []candidate {
	of := func(cause findings.Cause, rule func(*value.Rules)) candidate {
		return s.acceptedBy(findings.Pattern{Cause: cause}, rule)
	}
	json := of(findings.JSONSpelling, func(r *value.Rules) { r.AsJSON = true })
	sameJSON := json.fits
	json.fits = func(ch change) bool { return strings.ContainsAny(ch[value.Source].String(), `{["`) && sameJSON(ch) }
	return []candidate{
		of(findings.LetterCase, func(r *value.Rules) { r.IgnoreCase = true }),
		of(findings.Padding, func(r *value.Rules) { r.Trim = true }),
		of(findings.EmptyForNull, func(r *value.Rules) { r.EmptyIsNull = true }),
		of(findings.ElementOrder, func(r *value.Rules) { r.IgnoreOrder = true }),
		json,
	}
}

// shifts proposes the offsets and factors of the first few changes. One change alone is no pattern, and no shift is harmless.
func (s symptoms) shifts() (candidates []candidate) {
	for _, model := range s.changes[:min(len(s.changes), 5)] {
		offset, ok := model.gap()
		if !ok || len(s.changes) < 2 {
			continue
		}
		byOffset := func(ch change) bool {
			gap, ok := ch.gap()
			return ok && gap.Amount.Sub(offset.Amount).Abs().LessThanOrEqual(offset.Amount.Abs().Shift(-9))
		}
		if isZoneOffset(offset) {
			candidates = append(candidates, candidate{Pattern: findings.Pattern{Cause: findings.ZoneOffset, Offset: offset}, fits: byOffset, wouldChange: hasMagnitude})
		}
		candidates = append(candidates, candidate{Pattern: findings.Pattern{Cause: findings.Offset, Offset: offset}, fits: byOffset})
		source, target := model[value.Source].Float(), model[value.Target].Float()
		if factor := target / source; !offset.OfTime && source != 0 && target != 0 && (factor < 1-1e-6 || factor > 1+1e-6) {
			candidates = append(candidates, candidate{Pattern: findings.Pattern{Cause: findings.Factor, Factor: factor}, fits: func(ch change) bool {
				_, ok := ch.gap()
				ratio := ch[value.Target].Float() / ch[value.Source].Float() / factor
				return ok && 1-1e-7 < ratio && ratio < 1+1e-7
			}})
		}
	}
	return candidates
}

func hasMagnitude(v value.Value) bool {
	_, ok := v.Magnitude()
	return ok
}

func isZoneOffset(gap value.Gap) bool {
	return gap.OfTime && gap.Amount.IsInteger() && gap.Amount.IntPart()%900 == 0 && gap.Amount.Abs().IntPart() <= 14*3600
}

var commonZones = []string{"Europe/Paris", "Europe/London", "Europe/Athens", "Europe/Moscow", "America/New_York", "America/Chicago", "America/Denver",
	"America/Los_Angeles", "America/Sao_Paulo", "Asia/Dubai", "Asia/Kolkata", "Asia/Bangkok", "Asia/Shanghai", "Asia/Tokyo", "Australia/Sydney", "Pacific/Auckland"}

// zones proposes that a side holds local times.
func (s symptoms) zones() (candidates []candidate) {
	form := s.column.Form
	for _, side := range value.Sides {
		if !form.Type.Kind.IsInstant() || form.Rules.Zones[side] != nil {
			continue
		}
		for _, name := range commonZones {
			if zone, err := value.LoadZone(name); err == nil {
				c := s.acceptedBy(findings.Pattern{Cause: findings.LocalTime, Side: side, Zone: name}, func(r *value.Rules) { r.Zones[side] = zone })
				c.wouldChange = s.rewrites(c.rule, side)
				candidates = append(candidates, c)
			}
		}
	}
	return candidates
}

// losses say what happened to each value. None is harmless.
var losses = []candidate{
	{Pattern: findings.Pattern{Cause: findings.BecameNull}, fits: func(ch change) bool { return ch[value.Target].IsNull() }},
	{Pattern: findings.Pattern{Cause: findings.WereNull}, fits: func(ch change) bool { return ch[value.Source].IsNull() }},
	{Pattern: findings.Pattern{Cause: findings.GarbledAccents}, fits: ofTexts(hasGarbledAccents)},
	{Pattern: findings.Pattern{Cause: findings.TruncatedText}, fits: ofTexts(func(source, target string) bool { return target != "" && strings.HasPrefix(source, target) })},
}

func hasGarbledAccents(source, target string) bool {
	plain := func(text string) string {
		return strings.Join(strings.FieldsFunc(text, func(c rune) bool { return c > unicode.MaxASCII || c == '?' }), "?")
	}
	accented := strings.ContainsFunc(source, func(c rune) bool { return c > unicode.MaxASCII })
	return accented && plain(source) != "" && (plain(source) == plain(target) || strings.ReplaceAll(plain(source), "?", "") == target)
}

func ofTexts(fits func(source, target string) bool) func(change) bool {
	return func(ch change) bool {
		return ch[value.Source].Class == value.Text && ch[value.Target].Class == value.Text && fits(ch[value.Source].String(), ch[value.Target].String())
	}
}
