package naming

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/parity/parity/warehouses"
)

// Rename says what the target calls the names that fit a pattern. Each pattern has at most one star.
type Rename struct {
	Line int
	// Within, unless it is zero, bounds the rename to the tables of some schemas.
	Within, From, To Pattern
}

// Apply gives the new name, if the old one fits.
func (r Rename) Apply(within, name string) (renamed string, fits bool) {
	match := r.From.matcher.FindStringSubmatch(name)
	if match == nil || !r.Within.Matches(within) {
		return "", false
	}
	return strings.Join(r.To.pieces, match[len(match)-1]), true
}

// narrowness orders renames by how few names they fit.
func (r Rename) narrowness() []int {
	return []int{-r.From.Stars(), len(strings.Join(r.Within.pieces, "")), len(strings.Join(r.From.pieces, ""))}
}

// Rules is how the target names one kind of thing.
type Rules struct {
	Renames []Rename
	// IgnoreUnderscores is set by the step at UnderscoresLine. It covers spaces and hyphens too.
	IgnoreUnderscores bool
	UnderscoresLine   int
}

// IsZero reports whether names are kept as they are.
func (r Rules) IsZero() bool { return len(r.Renames) == 0 && !r.IgnoreUnderscores }

// Candidate is a name that the target may use. Rename is nil if it is the source's own.
type Candidate struct {
	Name   string
	Rename *Rename
}

// Candidates lists what the target may call a name: as the narrowest renames
// that fit say, the last of them first, or else the same.
func (r Rules) Candidates(within, name string) []Candidate {
	var candidates []Candidate
	for i, rename := range slices.Backward(r.Renames) {
		if renamed, fits := rename.Apply(within, name); fits {
			candidates = append(candidates, Candidate{renamed, &r.Renames[i]})
		}
	}
	if candidates == nil {
		return []Candidate{{Name: name}}
	}
	order := func(a, b Candidate) int { return slices.Compare(a.Rename.narrowness(), b.Rename.narrowness()) }
	narrowest := slices.MaxFunc(candidates, order)
	return slices.DeleteFunc(candidates, func(c Candidate) bool { return order(c, narrowest) < 0 })
}

// Match is a name that was found, and the lines of the steps that led to it.
type Match struct {
	Name  string
	Found bool
	Lines []int
}

// Find gives the first candidate that is among some names. If none is, it gives the first, as not found.
func (r Rules) Find(candidates []Candidate, among Index) (Match, error) {
	for _, candidate := range candidates {
		alike := among[Fold(candidate.Name)]
		at, err := warehouses.Resolve(candidate.Name, alike)
		switch {
		case err != nil:
			return Match{}, err
		case at >= 0:
			return Match{Name: alike[at], Found: true, Lines: candidate.lines()}, nil
		case r.IgnoreUnderscores && len(alike) == 1:
			return Match{Name: alike[0], Found: true, Lines: append(candidate.lines(), r.UnderscoresLine)}, nil
		case r.IgnoreUnderscores && len(alike) > 1:
			return Match{}, fmt.Errorf("%q could mean %q or %q; say which it is named in the target", candidate.Name, alike[0], alike[1])
		}
	}
	return Match{Name: candidates[0].Name, Lines: candidates[0].lines()}, nil
}

func (c Candidate) lines() []int {
	if c.Rename == nil {
		return nil
	}
	return []int{c.Rename.Line}
}

// Index holds names by what [Fold] makes of them.
type Index map[string][]string

// IndexOf indexes names.
func IndexOf(names []string) Index {
	index := Index{}
	for _, name := range names {
		index[Fold(name)] = append(index[Fold(name)], name)
	}
	return index
}

// Exactly finds a name as [warehouses.Resolve] does. One that is ambiguous is not found.
func (x Index) Exactly(name string) (stored string, found bool) {
	match, _ := Rules{}.Find([]Candidate{{Name: name}}, x)
	return cmp.Or(match.Name, name), match.Found
}

var separators = strings.NewReplacer("_", "", " ", "", "-", "")

// Fold drops a name's letter case, underscores, spaces and hyphens.
func Fold(name string) string { return separators.Replace(strings.ToLower(strings.TrimSpace(name))) }

// FindColumn finds a column among the target's. One that is not there under its new name may be under its old.
func (r Rules) FindColumn(name string, among Index) (Match, error) {
	return r.Find(append(r.Candidates("", name), Candidate{Name: name}), among)
}
