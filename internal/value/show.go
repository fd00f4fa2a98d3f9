package value

import (
	"regexp"
	"strconv"
	"strings"
	"unicode"
)

// Show writes a value for a person. Text is quoted, so that it differs from
// NULL and from a number, and its invisible characters are spelt out.
func (v Value) Show() string {
	if v.Class != Text && v.Class != Unreadable {
		return Visible(v.String())
	}
	return `"` + outsideJoined(v.text, func(text string) string {
		quoted := strconv.Quote(text)
		return spelt(quoted[1 : len(quoted)-1])
	}) + `"`
}

// Visible spells out the characters that show as nothing, combine with their neighbour
// or control a terminal. It keeps those that are an ordinary part of an emoji or a word.
func Visible(text string) string { return outsideJoined(text, spelt) }

func isInvisible(c rune) bool {
	latinAccent := 0x300 <= c && c <= 0x36f
	return !unicode.IsPrint(c) || latinAccent || unicode.In(c, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point)
}

func spelt(text string) string {
	var out strings.Builder
	for _, c := range text {
		if isInvisible(c) {
			out.WriteString(strings.Trim(strconv.QuoteRuneToASCII(c), "'"))
		} else {
			out.WriteRune(c)
		}
	}
	return out.String()
}

const (
	pictograph    = `[\p{So}‼⁉ℹ↔⤴⤵◻-◾〰〽]\x{FE0F}?[\x{1F3FB}-\x{1F3FF}]?`
	regionalFlag  = `\x{1F3F4}[\x{E0061}-\x{E007A}]{4,6}\x{E007F}`
	keycap        = `[0-9#*]\x{FE0F}\x{20E3}`
	joiningLetter = `[\x{620}-\x{6D3}\x{904}-\x{DF3}]` // Arabic script, and those of India and Sri Lanka
)

// joined finds the emoji and the words that are written with invisible characters.
var joined = regexp.MustCompile(regionalFlag + `|` + keycap + `|` + pictograph + `(?:\x{200D}` + pictograph + `)*|` +
	joiningLetter + `(?:[\x{200C}\x{200D}]` + joiningLetter + `)+`)

// outsideJoined rewrites all of a text but what joined finds.
func outsideJoined(text string, rewrite func(string) string) string {
	if !strings.ContainsFunc(text, isInvisible) {
		return rewrite(text)
	}
	var out strings.Builder
	done := 0
	for _, at := range joined.FindAllStringIndex(text, -1) {
		out.WriteString(rewrite(text[done:at[0]]) + text[at[0]:at[1]])
		done = at[1]
	}
	return out.String() + rewrite(text[done:])
}

// ShowPair shows two values in about width characters each, keeping the place where they
// first differ. If they differ only in invisible characters, it spells those out.
func ShowPair(source, target Value, width int) (string, string) {
	a, b := []rune(source.Show()), []rune(target.Show())
	start, end := 0, 0
	for start < min(len(a), len(b)) && a[start] == b[start] {
		start++
	}
	for start+end < min(len(a), len(b)) && a[len(a)-1-end] == b[len(b)-1-end] {
		end++
	}
	if withoutInvisible(a) == withoutInvisible(b) {
		spell := func(text []rune) []rune {
			return []rune(string(text[:start]) + spelt(string(text[start:len(text)-end])) + string(text[len(text)-end:]))
		}
		a, b = spell(a), spell(b)
	}
	from, prefix := 0, ""
	if differ := start < max(len(a), len(b)); differ && start > width*2/3 && max(len(a), len(b)) > width {
		from, prefix = start-width/2, "…"
	}
	clip := func(text []rune) string {
		if len(text) > from+width {
			return prefix + string(text[from:from+width]) + "…"
		}
		return prefix + string(text[from:])
	}
	return clip(a), clip(b)
}

func withoutInvisible(text []rune) string {
	return strings.Join(strings.FieldsFunc(string(text), isInvisible), "")
}
