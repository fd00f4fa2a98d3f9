package explain

import (
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/parity/parity/internal/findings"
	"github.com/parity/parity/internal/value"
	"github.com/parity/parity/warehouses"
)

// candidate is a pattern, and the test of whether a change fits it.
type candidate struct {
	findings.Pattern
	fits func(change) bool
}

// patternOf finds the pattern that explains most of the changes, if one explains more than half.
func patternOf(form value.Form, changes []change) (best *findings.Pattern) {
	most := len(changes) / 2
	for _, c := range slices.Concat(ruleCandidates(form), shiftCandidates(changes), lossCandidates, zoneCandidates(form), noiseCandidates) {
		c.Examined = len(changes)
		for _, ch := range changes {
			if c.fits(ch) {
				c.Explained++
			}
		}
		// A zone explains the same changes as its offset, or more, and names a rule.
		replacesOffset := c.Explained == most && best != nil && best.Cause == findings.ZoneOffset && c.Cause == findings.LocalTime
		if c.Explained > most || replacesOffset {
			best, most = &c.Pattern, c.Explained
		}
	}
	return best
}

// acceptedBy makes the test of whether a further rule accepts a change.
func acceptedBy(form value.Form, apply func(*value.Rules)) func(change) bool {
	form.Rules.Zones = [2]*time.Location{}
	apply(&form.Rules)
	if form.Rules.AsJSON && form.Type.Kind == warehouses.Text {
		form.Type = warehouses.Type{Kind: warehouses.JSON}
	}
	return func(ch change) bool {
		return form.Match(form.Normalise(ch[value.Source], value.Source, value.Reading{}), form.Normalise(ch[value.Target], value.Target, value.Reading{})) == nil
	}
}

// lostBy makes the test of whether a change is a loss of precision: a rule accepts it, and leaves one side as it is.
func lostBy(form value.Form, apply func(*value.Rules)) func(change) bool {
	accepted, only := acceptedBy(form, apply), value.Form{Type: form.Type}
	apply(&only.Rules)
	return func(ch change) bool {
		return accepted(ch) && slices.ContainsFunc(ch[:], func(v value.Value) bool {
			return value.Compare(v, only.Normalise(v, value.Source, value.Reading{})) == 0
		})
	}
}

func of(cause findings.Cause, fits func(change) bool) candidate {
	return candidate{findings.Pattern{Cause: cause}, fits}
}

func ruleCandidates(form value.Form) []candidate {
	sameJSON := acceptedBy(form, func(r *value.Rules) { r.AsJSON = true })
	candidates := []candidate{
		of(findings.LetterCase, acceptedBy(form, func(r *value.Rules) { r.IgnoreCase = true })),
		of(findings.Padding, acceptedBy(form, func(r *value.Rules) { r.Trim = true })),
		of(findings.EmptyForNull, acceptedBy(form, func(r *value.Rules) { r.EmptyIsNull = true })),
		of(findings.ElementOrder, acceptedBy(form, func(r *value.Rules) { r.IgnoreOrder = true })),
		of(findings.JSONSpelling, func(ch change) bool { return strings.ContainsAny(ch[value.Source].String(), `{["`) && sameJSON(ch) }),
	}
	for decimals := range int32(10) {
		candidates = append(candidates, candidate{findings.Pattern{Cause: findings.LostDecimals, Decimals: decimals},
			lostBy(form, func(r *value.Rules) { r.Decimals = &decimals })})
	}
	for _, unit := range []time.Duration{time.Microsecond, time.Millisecond, time.Second, time.Minute, 24 * time.Hour} {
		candidates = append(candidates, candidate{findings.Pattern{Cause: findings.LostTime, Unit: unit}, lostBy(form, func(r *value.Rules) { r.Cut = unit })})
	}
	return candidates
}

// shiftCandidates proposes the offsets and factors of the first few changes. One change alone is no pattern.
func shiftCandidates(changes []change) (candidates []candidate) {
	for _, model := range changes[:min(len(changes), 5)] {
		offset, ok := model.gap()
		if !ok || len(changes) < 2 {
			continue
		}
		shift := findings.Pattern{Cause: findings.Offset, Offset: offset}
		if isZoneOffset(offset) {
			shift.Cause = findings.ZoneOffset
		}
		candidates = append(candidates, candidate{shift, func(ch change) bool {
			gap, ok := ch.gap()
			return ok && gap.Amount.Sub(offset.Amount).Abs().LessThanOrEqual(offset.Amount.Abs().Shift(-9))
		}})
		source, target := model[value.Source].Float(), model[value.Target].Float()
		if factor := target / source; !offset.OfTime && source != 0 && target != 0 && (factor < 1-1e-6 || factor > 1+1e-6) {
			candidates = append(candidates, candidate{findings.Pattern{Cause: findings.Factor, Factor: factor}, func(ch change) bool {
				_, ok := ch.gap()
				ratio := ch[value.Target].Float() / ch[value.Source].Float() / factor
				return ok && 1-1e-7 < ratio && ratio < 1+1e-7
			}})
		}
	}
	return candidates
}

func isZoneOffset(gap value.Gap) bool {
	return gap.OfTime && gap.Amount.IsInteger() && gap.Amount.IntPart()%900 == 0 && gap.Amount.Abs().IntPart() <= 14*3600
}

var commonZones = []string{"Europe/Paris", "Europe/London", "Europe/Athens", "Europe/Moscow", "America/New_York", "America/Chicago", "America/Denver",
	"America/Los_Angeles", "America/Sao_Paulo", "Asia/Dubai", "Asia/Kolkata", "Asia/Bangkok", "Asia/Shanghai", "Asia/Tokyo", "Australia/Sydney", "Pacific/Auckland"}

func zoneCandidates(form value.Form) (candidates []candidate) {
	for _, side := range value.Sides {
		if !form.Type.Kind.IsInstant() || form.Rules.Zones[side] != nil {
			continue
		}
		for _, name := range commonZones {
			if zone, err := value.LoadZone(name); err == nil {
				candidates = append(candidates, candidate{findings.Pattern{Cause: findings.LocalTime, Side: side, Zone: name},
					acceptedBy(form, func(r *value.Rules) { r.Zones[side] = zone })})
			}
		}
	}
	return candidates
}

var lossCandidates = []candidate{
	of(findings.BecameNull, func(ch change) bool { return ch[value.Target].IsNull() }),
	of(findings.WereNull, func(ch change) bool { return ch[value.Source].IsNull() }),
	of(findings.GarbledAccents, ofTexts(hasGarbledAccents)),
	of(findings.TruncatedText, ofTexts(func(source, target string) bool { return target != "" && strings.HasPrefix(source, target) })),
	of(findings.TruncatedDecimals, func(ch change) bool {
		source, _ := ch[value.Source].Magnitude()
		target, _ := ch[value.Target].Magnitude()
		_, fraction, _ := strings.Cut(target.String(), ".")
		gap, ok := ch.gap()
		return ok && !gap.OfTime && !target.IsZero() && source.Truncate(int32(len(fraction))).Equal(target)
	}),
}

var noiseCandidates = []candidate{
	of(findings.FloatNoise, func(ch change) bool {
		source, _ := ch[value.Source].Magnitude()
		gap, ok := ch.gap()
		return ok && !gap.OfTime && (!source.IsInteger() || !gap.Amount.IsInteger()) && gap.Amount.Abs().LessThanOrEqual(source.Abs().Shift(-6))
	}),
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
