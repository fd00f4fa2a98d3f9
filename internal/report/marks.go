package report

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/rivo/uniseg"
)

// Piece is a part of a value, which the other side's value has too or does not.
type Piece struct {
	Text    string
	Differs bool
}

// marked splits two shown values into pieces.
func marked(source, target string) (pieces [2][]Piece) {
	var m marker
	m.split(charactersOf(source), charactersOf(target))
	return m.pieces
}

var escape = regexp.MustCompile(`^\\(?:x[[:xdigit:]]{2}|u[[:xdigit:]]{4}|U[[:xdigit:]]{8}|[abfnrtv"\\])`)

// charactersOf splits a shown value into what a reader takes for one character. An escape is one.
func charactersOf(text string) (characters []string) {
	for text != "" {
		character, _, _, _ := uniseg.FirstGraphemeClusterInString(text, -1)
		if character == `\` {
			character = max(character, escape.FindString(text))
		}
		characters, text = append(characters, character), text[len(character):]
	}
	return characters
}

type marker struct{ pieces [2][]Piece }

func (m *marker) add(source, target []string, differs bool) {
	for side, characters := range [2][]string{source, target} {
		if len(characters) > 0 {
			m.pieces[side] = append(m.pieces[side], Piece{strings.Join(characters, ""), differs})
		}
	}
}

// split leaves unmarked what the two start and end with, then their longest common run, and so on either side of it.
func (m *marker) split(a, b []string) {
	start, end := 0, 0
	for start < min(len(a), len(b)) && a[start] == b[start] {
		start++
	}
	for start+end < min(len(a), len(b)) && a[len(a)-1-end] == b[len(b)-1-end] {
		end++
	}
	m.add(a[:start], b[:start], false)
	middleA, middleB := a[start:len(a)-end], b[start:len(b)-end]
	const shortestRun = 3 // shorter ones are chance
	if i, j, length := longestRun(middleA, middleB); length >= shortestRun {
		m.split(middleA[:i], middleB[:j])
		m.split(middleA[i:], middleB[j:])
	} else {
		m.add(middleA, middleB, true)
	}
	m.add(a[len(a)-end:], b[len(b)-end:], false)
}

// longestRun finds where the longest run of characters starts that a and b share. In long
// values it tries only small shifts, which bounds the work.
func longestRun(a, b []string) (startA, startB, length int) {
	const widestShift = 100
	for shift := max(-len(a), -widestShift); shift <= min(len(b), widestShift); shift++ {
		run := 0
		for i := max(0, -shift); i < len(a) && i+shift < len(b); i++ {
			if a[i] != b[i+shift] {
				run = 0
				continue
			}
			if run++; run > length {
				startA, startB, length = i+1-run, i+shift+1-run, run
			}
		}
	}
	return startA, startB, length
}

// hintsOf names the characters, where one of each value is all that differs and they may look alike.
func hintsOf(pieces [2][]Piece) (hints [2]string) {
	var characters [2]rune
	for side := range pieces {
		var differing string
		for _, piece := range pieces[side] {
			if piece.Differs {
				differing += piece.Text
			}
		}
		if utf8.RuneCountInString(differing) != 1 {
			return hints
		}
		characters[side], _ = utf8.DecodeRuneInString(differing)
	}
	source, target := characters[0], characters[1]
	if max(source, target) <= unicode.MaxASCII && unicode.IsDigit(source) == unicode.IsDigit(target) {
		return hints
	}
	return [2]string{describe(source), describe(target)}
}

func describe(c rune) string {
	switch {
	case c > unicode.MaxASCII:
	case unicode.IsDigit(c):
		return fmt.Sprintf("the digit %c", c)
	case unicode.IsLetter(c):
		return fmt.Sprintf("the Latin letter %c", c)
	}
	for name, script := range unicode.Scripts {
		if unicode.Is(script, c) && script != unicode.Common && script != unicode.Inherited {
			return fmt.Sprintf("%s %c, %U", name, c, c)
		}
	}
	return fmt.Sprintf("%c, %U", c, c)
}
