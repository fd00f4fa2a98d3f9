package warehouses

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// Name is a dotted name as a user wrote it.
type Name []NamePart

// NamePart is one step of a [Name].
type NamePart struct {
	Text   string
	Quoted bool // written in double quotes or backticks
}

var namePart = regexp.MustCompile("^\\s*(?:\"((?:[^\"]|\"\")+)\"|`((?:[^`]|``)+)`|([^.\"`\\s][^.]*?))\\s*(\\.|$)")

// ParseName splits a name at the dots that are outside quotes.
func ParseName(text string) (Name, error) {
	var name Name
	for rest := text; ; {
		match := namePart.FindStringSubmatch(rest)
		if match == nil {
			return nil, fmt.Errorf("%q is not a name: a part is empty or a quote is left open", text)
		}
		unquoted := strings.ReplaceAll(match[1], `""`, `"`) + strings.ReplaceAll(match[2], "``", "`")
		name = append(name, NamePart{Text: unquoted + match[3], Quoted: match[3] == ""})
		if match[4] == "" {
			return name, nil
		}
		rest = rest[len(match[0]):]
	}
}

func (n Name) String() string {
	return n.Join(func(part NamePart) string { return part.Text })
}

// Join writes each part with write, and puts dots between them.
func (n Name) Join(write func(NamePart) string) string {
	parts := make([]string, len(n))
	for i, part := range n {
		parts[i] = write(part)
	}
	return strings.Join(parts, ".")
}

// Resolve finds which of the names a user means. An exact spelling wins; else
// case and surrounding spaces do not count. It returns -1 if none fits, and an
// error if several do.
func Resolve(wanted string, names []string) (int, error) {
	if exact := slices.Index(names, wanted); exact >= 0 {
		return exact, nil
	}
	found := -1
	for i, name := range names {
		if !strings.EqualFold(strings.TrimSpace(name), strings.TrimSpace(wanted)) {
			continue
		}
		if found >= 0 {
			return -1, fmt.Errorf("%q could mean %q or %q; spell it exactly", wanted, names[found], name)
		}
		found = i
	}
	return found, nil
}
