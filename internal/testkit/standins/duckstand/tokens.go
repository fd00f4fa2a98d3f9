package duckstand

import (
	"fmt"
	"regexp"
	"strings"
)

// Kind is the class of a [Token].
type Kind uint8

// The kinds of token.
const (
	Text   Kind = iota // a text constant, with its quotes and escapes
	Name               // a quoted name, with its quotes
	Number             // unsigned
	Word               // a keyword or an unquoted name, as written
	Symbol             // an operator or punctuation
	Group              // (...), [...] or {...}; its Text is the opening bracket
)

// Token is a piece of SQL, or a pair of brackets with all that they hold.
type Token struct {
	Kind   Kind
	Text   string
	Inside []Token
}

// Is reports whether the token is this word, in any case, this symbol, or a group that opens so.
func (t Token) Is(text string) bool { return t.Kind >= Word && strings.EqualFold(t.Text, text) }

// Lexer splits the SQL of one engine.
type Lexer struct{ pattern *regexp.Regexp }

// NewLexer takes regular expressions, with no capturing groups, for an engine's
// line comments, text constants and quoted names.
func NewLexer(lineComment, text, name string) Lexer {
	return Lexer{regexp.MustCompile(`^(?s:\s+|/\*.*?\*/|` + lineComment + `|(` + text + `)|(` + name + `)` +
		`|((?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)|([\pL_][\pL\w$]*)|(::|=>|->|<=|>=|<>|!=|\|\||[^'"]))`)}
}

var closers = map[string]string{"(": ")", "[": "]", "{": "}"}

// Parse splits SQL into tokens, without its spaces and comments.
func (l Lexer) Parse(sql string) ([]Token, error) {
	open := []Token{{}}
	for sql != "" {
		token, size := l.next(sql)
		if size == 0 {
			return nil, fmt.Errorf("syntax error at %.20q", sql)
		}
		sql = sql[size:]
		innermost := open[len(open)-1]
		switch {
		case token.Text == "":
			continue
		case closers[token.Text] != "":
			open = append(open, Token{Kind: Group, Text: token.Text})
			continue
		case token.Text == closers[innermost.Text]:
			token, open = innermost, open[:len(open)-1]
		case token.Is(")"), token.Is("]"), token.Is("}"):
			return nil, fmt.Errorf("syntax error: unexpected %q", token.Text)
		}
		open[len(open)-1].Inside = append(open[len(open)-1].Inside, token)
	}
	if len(open) > 1 {
		return nil, fmt.Errorf("syntax error: %q is left open", open[1].Text)
	}
	return open[0].Inside, nil
}

// next gives a token with no text for spaces and comments, and no size if nothing fits.
func (l Lexer) next(sql string) (token Token, size int) {
	// On a long input the matcher is slow even when the match is short.
	const window = 200
	match := l.pattern.FindStringSubmatch(sql[:min(len(sql), window)])
	if match == nil || len(match[0]) > window/2 || strings.ContainsAny(match[0], "'\"`$/") {
		match = l.pattern.FindStringSubmatch(sql)
	}
	if match == nil {
		return Token{}, 0
	}
	for kind, text := range match[1:] {
		if text != "" {
			token = Token{Kind: Kind(kind), Text: text}
		}
	}
	return token, len(match[0])
}

// Split cuts tokens at a word or symbol, such as the commas between arguments.
func Split(tokens []Token, separator string) [][]Token {
	if len(tokens) == 0 {
		return nil
	}
	parts := [][]Token{nil}
	for _, token := range tokens {
		if token.Is(separator) {
			parts = append(parts, nil)
		} else {
			parts[len(parts)-1] = append(parts[len(parts)-1], token)
		}
	}
	return parts
}

// Cut removes leading words, given with spaces between them, if the tokens start with them.
func Cut(tokens []Token, words string) (rest []Token, found bool) {
	rest = tokens
	for word := range strings.FieldsSeq(words) {
		if len(rest) == 0 || !rest[0].Is(word) {
			return tokens, false
		}
		rest = rest[1:]
	}
	return rest, true
}
