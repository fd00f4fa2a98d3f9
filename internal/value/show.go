package value

import (
	"strconv"
	"strings"
	"unicode"
)

// Show writes a value for a person. Text is quoted, so that it differs from
// NULL and from a number, and its invisible characters are spelt out.
func (v Value) Show() string {
	if v.Class == Text || v.Class == Unreadable {
		return Visible(strconv.Quote(v.text))
	}
	return Visible(v.String())
}

// Visible spells out the characters that show as nothing, combine with their
// neighbour or control a terminal.
func Visible(text string) string {
	var out strings.Builder
	for _, c := range text {
		latinAccent := 0x300 <= c && c <= 0x36f
		if !unicode.IsPrint(c) || latinAccent || unicode.In(c, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point) {
			out.WriteString(strings.Trim(strconv.QuoteRuneToASCII(c), "'"))
		} else {
			out.WriteRune(c)
		}
	}
	return out.String()
}

// ShowPair shows two values in about width characters each, keeping the place
// where they first differ.
func ShowPair(source, target Value, width int) (string, string) {
	a, b := []rune(source.Show()), []rune(target.Show())
	common := 0
	for common < min(len(a), len(b)) && a[common] == b[common] {
		common++
	}
	clip := func(text []rune) string {
		start, prefix := 0, ""
		if common > width*2/3 && max(len(a), len(b)) > width {
			start, prefix = common-width/2, "…"
		}
		if len(text) > start+width {
			return prefix + string(text[start:start+width]) + "…"
		}
		return prefix + string(text[start:])
	}
	return clip(a), clip(b)
}
