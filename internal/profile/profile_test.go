package profile_test

import (
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/parity/parity/internal/profile"
)

// sample is a snapshot as users have committed them. It must open in every later Parity, so never edit it.
func sample(t testing.TB) string {
	text, err := os.ReadFile("testdata/format1.txt")
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestFormat1Opens(t *testing.T) {
	want := &profile.Profile{Filters: []string{"status <> 'draft'"}, Rows: 3, Columns: map[string]profile.Column{
		"amount": {Kind: "decimal", Figures: map[string]string{"95th percentile": "28.5", "count": "2", "null count": "1", "sum": "-0.5"}},
		`note "1"`: {Kind: "text", Figures: map[string]string{"count": "3", "maximum": "two\nlines", "minimum": ""},
			Values: map[string]int64{"": 1, "two\nlines": 2}},
		"tags": {Kind: "text[]", Figures: map[string]string{"count": "0"}},
	}}
	for name, text := range map[string]string{"as written": sample(t), "from Windows": "\ufeff" + strings.ReplaceAll(sample(t), "\n", "\r\n")} {
		got, err := profile.Parse(text)
		if difference := cmp.Diff(want, got); err != nil || difference != "" {
			t.Errorf("%s: %v\n%s", name, err, difference)
		}
	}
	if difference := cmp.Diff(sample(t), want.Text()); difference != "" {
		t.Errorf("the same profile is now written otherwise:\n%s", difference)
	}
}

func TestDamageIsRefused(t *testing.T) {
	for _, c := range []struct{ old, changed, want string }{
		{"parity profile", "id,amount", "not a Parity snapshot"},
		{"format 1", "format 3", "upgrade Parity"},
		{"format 1", "format 2", "do not add up"},
		{"\nend\n", "", "cut short"},
		{"rows: 3\n", "", "no row count"},
		{"rows: 3\n", "rows: 3\nrows: 4\n", "line 4"},
		{"rows: 3\n", "rows: -3\n", "line 3"},
		{"  count: 2\n", "<<<<<<< HEAD\n", "line 7"},
		{"  count: 2\n", "  count: 2\n  count: 5\n", "line 8"},
		{`  value "": 1`, `  value "": one`, "line 15"},
		{`  value "": 1`, `  value "": -1`, "line 15"},
		{`  value "": 1`, `  value "two\nlines": 1`, "line 16"},
		{`column "tags"`, `column "amount"`, "line 18"},
	} {
		if _, err := profile.Parse(strings.Replace(sample(t), c.old, c.changed, 1)); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("with %q for %q: got %v, want %q", c.changed, c.old, err, c.want)
		}
	}
}

func wantRoundTrip(t *testing.T, p *profile.Profile) {
	again, err := profile.Parse(p.Text())
	if difference := cmp.Diff(p, again); err != nil || difference != "" {
		t.Errorf("%v\n%s\nin\n%s", err, difference, p.Text())
	}
}

func FuzzParse(f *testing.F) {
	f.Add(sample(f))
	f.Fuzz(func(t *testing.T, text string) {
		if p, err := profile.Parse(text); err == nil {
			wantRoundTrip(t, p)
		}
	})
}

func FuzzAnyValueSurvives(f *testing.F) {
	f.Add("name", "value")
	f.Add("", " \xff\": 1\nend")
	f.Fuzz(func(t *testing.T, name, cell string) {
		wantRoundTrip(t, &profile.Profile{Filters: []string{cell}, Rows: 1, Columns: map[string]profile.Column{
			name: {Kind: cell, Figures: map[string]string{"minimum": cell}, Values: map[string]int64{cell: 1}}}})
	})
}
