package warehouses

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// Syntax lists the ways in which an engine's quotes and comments go beyond
// '...', "...", -- and /* */.
type Syntax struct {
	Backslashes    bool // a backslash escapes within '...'
	QuotedText     bool // "..." is text too, with the same escapes
	Backticks      bool // `...` is a name
	EscapedNames   bool // a backslash escapes within `...`
	EscapePrefix   bool // E'...' takes backslash escapes
	RawPrefix      bool // R'...' takes none
	TripleQuotes   bool // '''...''' and """..."""
	DollarQuotes   bool // $$...$$
	DollarTags     bool // $tag$...$tag$
	Brackets       bool // [...] is a name
	SpacedDashes   bool // -- starts a comment only before white space
	NestedComments bool
	LineComments   []string // beside --, such as # or //
	// Forbidden lists texts that the engine would rewrite anywhere, even within quotes.
	Forbidden []string
	// Amend, if set, may change the Text of a user's tokens, once they have been checked.
	Amend func(tokens []Token)
}

// Token is a word, a quote or a sign in a user's SQL.
type Token struct {
	Word string // in upper case; ' for any quote
	Text string // as written, with the spaces and comments that follow
}

var (
	sqlWord   = regexp.MustCompile(`^[\w\x{80}-\x{10FFFF}][\w$\x{80}-\x{10FFFF}]*`)
	dollarTag = regexp.MustCompile(`^\$([A-Za-z_\x{80}-\x{10FFFF}][\w\x{80}-\x{10FFFF}]*)?\$`)
	bracketed = regexp.MustCompile(`^\[(?:[^\]]|\]\])*\]`)
	// writing finds a statement that changes data where a query or a subquery could start.
	writing = regexp.MustCompile(`(?:^|[()] )(INSERT (?:INTO|OVERWRITE|ALL|FIRST|OR)|DELETE FROM|MERGE INTO|UPDATE (?:\S+ ){1,7}SET) ` +
		`|^(CREATE|DROP|ALTER|TRUNCATE|GRANT|REVOKE|COPY|CALL|SET|ATTACH|INSTALL|LOAD|EXPORT|DELETE|INSERT|MERGE) [^-+*/=<>!(),.]`)
)

// Enclose puts a user's query or condition in parentheses, having checked that
// it cannot reach outside them and holds no statement that writes. A final
// semicolon is dropped.
func (s Syntax) Enclose(sql string) (string, error) {
	for _, text := range append([]string{"\x00"}, s.Forbidden...) {
		if strings.Contains(sql, text) {
			return "", fmt.Errorf("the SQL holds %q, which this engine would not read as written", text)
		}
	}
	var tokens []string
	var starts []int
	depth, end := 0, 0
	for at := 0; at < len(sql); {
		size, token, err := s.token(sql[at:])
		if err != nil {
			return "", err
		}
		at += size
		if token == "" {
			continue
		}
		if len(tokens) > 0 && tokens[len(tokens)-1] == ";" {
			return "", errors.New("the SQL holds a second statement; Parity runs one, and only reads")
		}
		if depth += strings.Count(token, "(") - strings.Count(token, ")"); depth < 0 {
			return "", errors.New("the SQL closes a parenthesis that it did not open")
		}
		if tokens = append(tokens, token); token != ";" {
			starts, end = append(starts, at-size), at
		}
	}
	switch statement := writing.FindStringSubmatch(strings.Join(tokens, " ")); {
	case end == 0:
		return "", errors.New("the SQL is empty")
	case depth > 0:
		return "", errors.New("the SQL leaves a parenthesis open")
	case statement != nil:
		verb, _, _ := strings.Cut(statement[1]+statement[2], " ")
		return "", fmt.Errorf("the SQL would run %s; Parity only reads", verb)
	}
	return "(" + strings.TrimSpace(s.amended(sql[:end], tokens, starts)) + ")", nil
}

// amended applies Amend to SQL whose words start at these offsets.
func (s Syntax) amended(sql string, words []string, starts []int) string {
	if s.Amend == nil {
		return sql
	}
	tokens := make([]Token, len(starts))
	for i, start := range slices.Backward(starts) {
		tokens[i], sql = Token{Word: words[i], Text: sql[start:]}, sql[:start]
	}
	s.Amend(tokens)
	amended := []byte(sql)
	for _, token := range tokens {
		amended = append(amended, token.Text...)
	}
	return string(amended)
}

// token measures the first token. It gives words in upper case, a quote as ',
// and spaces and comments as "".
func (s Syntax) token(sql string) (size int, token string, err error) {
	startsWith := func(prefix string) bool { return strings.HasPrefix(sql, prefix) }
	word, tag := sqlWord.FindString(sql), dollarTag.FindString(sql)
	quoteAfter := len(word) < len(sql) && (sql[len(word)] == '\'' || s.QuotedText && sql[len(word)] == '"')
	switch word = strings.ToUpper(word); {
	case s.startsLineComment(sql):
		if size = strings.IndexAny(sql, "\r\n"); size < 0 {
			return len(sql), "", nil
		}
		if sql[size-1] == '\\' || sql[size] == '\r' && !strings.HasPrefix(sql[size:], "\r\n") {
			return 0, "", errors.New("the SQL has a comment whose end engines disagree on; end it with a plain line break")
		}
		return size, "", nil
	case startsWith("/*"):
		size, err = s.blockComment(sql)
		return size, "", err
	case quoteAfter && (word == "" || s.EscapePrefix && word == "E"):
		return s.quoted(sql, len(word), s.Backslashes || word == "E")
	case quoteAfter && s.RawPrefix && (word == "R" || word == "BR" || word == "RB"):
		size, token, err = s.quoted(sql, len(word), false)
		if err == nil && sql[size-2] == '\\' {
			err = errors.New("the SQL has a raw text that ends in a backslash, which engines read differently")
		}
		return size, token, err
	case word != "":
		return len(sqlWord.FindString(sql)), word, nil
	case startsWith(`"`):
		return s.quoted(sql, 0, false)
	case s.Backticks && startsWith("`"):
		return s.quoted(sql, 0, s.EscapedNames)
	case s.Brackets && startsWith("["):
		size = len(bracketed.FindString(sql))
		if size == 0 || strings.HasPrefix(sql[size:], "]") {
			return 0, "", errors.New("the SQL leaves the quote [ open")
		}
		return size, "'", nil
	case s.DollarQuotes && tag == "$$" || s.DollarTags && tag != "":
		body := strings.Index(sql[len(tag):], tag)
		if body < 0 {
			return 0, "", fmt.Errorf("the SQL leaves the quote %s open", tag)
		}
		return body + 2*len(tag), "'", nil
	}
	return 1, strings.TrimSpace(sql[:1]), nil
}

func (s Syntax) startsLineComment(sql string) bool {
	if after, dashes := strings.CutPrefix(sql, "--"); dashes {
		return !s.SpacedDashes || after == "" || after[0] <= ' ' || after[0] == '\x7f'
	}
	return slices.ContainsFunc(s.LineComments, func(start string) bool { return strings.HasPrefix(sql, start) })
}

func (s Syntax) quoted(sql string, start int, escapes bool) (size int, token string, err error) {
	quote := sql[start : start+1]
	if triple := strings.Repeat(quote, 3); s.TripleQuotes && quote != "`" && strings.HasPrefix(sql[start:], triple) {
		quote = triple
	}
	for at := start + len(quote); at < len(sql); at++ {
		switch {
		case escapes && sql[at] == '\\', !s.TripleQuotes && strings.HasPrefix(sql[at:], quote+quote):
			at++
		case strings.HasPrefix(sql[at:], quote):
			return at + len(quote), "'", nil
		}
	}
	return 0, "", fmt.Errorf("the SQL leaves the quote %s open", quote)
}

func (s Syntax) blockComment(sql string) (int, error) {
	for at, depth := 2, 1; at < len(sql); at++ {
		switch {
		case strings.HasPrefix(sql[at:], "*/"):
			if at, depth = at+1, depth-1; depth == 0 {
				return at + 1, nil
			}
		case s.NestedComments && strings.HasPrefix(sql[at:], "/*"):
			at, depth = at+1, depth+1
		}
	}
	return 0, errors.New("the SQL leaves a /* comment open")
}
