// Package suggest finds the valid name that a misspelt one was meant to be.
package suggest

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Nearest returns the index of the candidate closest to the text, or -1 if there are none.
func Nearest(text string, candidates []string) int {
	distances := make([]int, len(candidates))
	for i, candidate := range candidates {
		distances[i] = levenshtein.ComputeDistance(strings.ToLower(fmt.Sprintf("%.300s", text)), strings.ToLower(candidate))
	}
	if len(distances) == 0 {
		return -1
	}
	return slices.Index(distances, slices.Min(distances))
}

// Hint returns `; the nearest is "…"`, or nothing if there are no candidates.
func Hint(text string, candidates []string) string {
	if nearest := Nearest(text, candidates); nearest >= 0 {
		return fmt.Sprintf("; the nearest is %q", candidates[nearest])
	}
	return ""
}
