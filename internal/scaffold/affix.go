package scaffold

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/parity/parity/internal/naming"
)

// affix is the words around the core of a name, in lower case.
type affix struct{ prefix, suffix string }

func (a affix) pattern() naming.Pattern { return naming.Around(a.prefix, a.suffix) }
func (a affix) length() int             { return len(a.prefix) + len(a.suffix) }

// change replaces one affix of a name with another. The zero change keeps names.
type change struct{ from, to affix }

func (c change) rename() naming.Rename {
	return naming.Rename{From: c.from.pattern(), To: c.to.pattern()}
}

// split is one way to read a name. Its core is folded.
type split struct {
	affix
	core string
}

const longestAffix = 4 // words

var plainAffix = regexp.MustCompile(`^[\pL\pN_ -]*$`)

// splitsOf lists the ways to take whole words off the ends of a name.
func splitsOf(name string) (splits []split) {
	starts, ends := []int{0}, []int{}
	isSeparator := func(r rune) bool { return naming.Fold(string(r)) == "" }
	var previous rune
	for i, r := range name {
		newWord := unicode.IsLower(previous) && unicode.IsUpper(r)
		if i > 0 && (newWord || isSeparator(previous) && !isSeparator(r)) {
			starts = append(starts, i)
		}
		if i > 0 && (newWord || !isSeparator(previous) && isSeparator(r)) {
			ends = append(ends, i)
		}
		previous = r
	}
	ends = append(ends[max(0, len(ends)-longestAffix):], len(name))
	for _, start := range starts[:min(len(starts), longestAffix+1)] {
		for _, end := range ends {
			if start < end && plainAffix.MatchString(name[:start]+name[end:]) {
				splits = append(splits, split{affix{strings.ToLower(name[:start]), strings.ToLower(name[end:])}, naming.Fold(name[start:end])})
			}
		}
	}
	return splits
}

// votes holds, for each change, the pairs of a source's and a target's name that it explains.
type votes map[change][][2]string

// vote finds the changes that turn names of the source into names of the
// target. Only an affix that half of the source's names have is taken off.
func vote(sources, targets []string) votes {
	type reading struct {
		affix
		name string
	}
	carriers, byCore := map[affix]int{}, map[string][]reading{}
	for _, name := range sources {
		for _, s := range splitsOf(name) {
			carriers[s.affix]++
			byCore[s.core] = append(byCore[s.core], reading{s.affix, name})
		}
	}
	for core, readings := range byCore {
		byCore[core] = slices.DeleteFunc(readings, func(r reading) bool {
			return r.affix != affix{} && (carriers[r.affix] < 2 || 2*carriers[r.affix] < len(sources))
		})
	}
	found := votes{}
	for _, name := range targets {
		for _, s := range splitsOf(name) {
			for _, source := range byCore[s.core] {
				c := change{source.affix, s.affix}
				found[c] = append(found[c], [2]string{source.name, name})
			}
		}
	}
	return found
}

func (v votes) counts() map[change]int {
	counts := map[change]int{}
	for c, pairs := range v {
		counts[c] = len(pairs)
	}
	return counts
}

// best picks the change that explains the most, and of those the smallest. Names
// that are alike win if they are more than half as many, so that a set of backups is not taken for the tables.
func best(counts map[change]int) (chosen change, count int) {
	if len(counts) == 0 {
		return change{}, 0
	}
	chosen = slices.MinFunc(slices.Collect(maps.Keys(counts)), func(a, b change) int {
		return cmp.Or(counts[b]-counts[a], a.from.length()-b.from.length(), a.to.length()-b.to.length(),
			slices.Compare([]string{a.from.prefix, a.from.suffix, a.to.prefix, a.to.suffix}, []string{b.from.prefix, b.from.suffix, b.to.prefix, b.to.suffix}))
	})
	if 2*counts[change{}] > counts[chosen] {
		chosen = change{}
	}
	return chosen, counts[chosen]
}

// needsUnderscores reports whether some pair is found only by ignoring underscores.
func (c change) needsUnderscores(pairs [][2]string) bool {
	rename := c.rename()
	return slices.ContainsFunc(pairs, func(pair [2]string) bool {
		renamed, _ := rename.Apply("", pair[0])
		return !strings.EqualFold(renamed, pair[1])
	})
}
