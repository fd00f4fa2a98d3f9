package settings

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// ReadText reads a file that a person typed, of at most limit bytes. Its lines end in LF.
func ReadText(file io.Reader, limit int) ([]byte, error) {
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), int64(limit)+1))
	switch {
	case err != nil:
		return nil, err
	case len(text) > limit:
		return nil, fmt.Errorf("the file is larger than the limit of %d MB", limit>>20)
	case !utf8.Valid(text) || bytes.ContainsRune(text, 0):
		return nil, errors.New("the file is not UTF-8 text; save it as UTF-8")
	}
	return []byte(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(text))), nil
}

// PlainSpaces replaces the no-break spaces that text pasted from a web page has.
func PlainSpaces(text []byte) []byte { return bytes.ReplaceAll(text, []byte("\u00a0"), []byte(" ")) }

var variable = regexp.MustCompile(`\$\{([A-Za-z_]\w*)\}`)

// Expand replaces each ${VAR}. One that is unset is an error.
func Expand(text string) (expanded string, err error) {
	expanded = variable.ReplaceAllStringFunc(text, func(reference string) string {
		name := reference[2 : len(reference)-1]
		content, set := os.LookupEnv(name)
		if !set {
			err = fmt.Errorf("the environment variable %s is not set", name)
		}
		return content
	})
	return expanded, err
}
