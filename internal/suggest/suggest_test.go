package suggest_test

import (
	"testing"

	"github.com/parity/parity/internal/suggest"
)

func TestHint(t *testing.T) {
	columns := []string{"id", "amount", "Placed_At", "Größe"}
	for misspelt, want := range map[string]string{
		"amuont":    `; the nearest is "amount"`,
		"PLACED AT": `; the nearest is "Placed_At"`,
		"GRÖSSE":    `; the nearest is "Größe"`,
	} {
		if got := suggest.Hint(misspelt, columns); got != want {
			t.Errorf("Hint(%q) = %q, want %q", misspelt, got, want)
		}
	}
	if got := suggest.Hint("id", nil); got != "" {
		t.Errorf("with no candidates, Hint = %q", got)
	}
}

func TestNearestTakesTheFirstOfEquals(t *testing.T) {
	if got := suggest.Nearest("a", []string{"zzz", "ab", "ac"}); got != 1 {
		t.Errorf("Nearest = %d, want 1", got)
	}
}
