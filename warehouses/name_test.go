package warehouses_test

import (
	"slices"
	"testing"

	"github.com/parity/parity/warehouses"
)

var names = map[string]warehouses.Name{
	"orders":                {{Text: "orders"}},
	" sales . order lines ": {{Text: "sales"}, {Text: "order lines"}},
	`my-project."a.b"`:      {{Text: "my-project"}, {Text: "a.b", Quoted: true}},
	"`a``b`.\"c\"\"d\"":     {{Text: "a`b", Quoted: true}, {Text: `c"d`, Quoted: true}},
}

func TestParseName(t *testing.T) {
	for text, want := range names {
		if got, err := warehouses.ParseName(text); err != nil || !slices.Equal(got, want) {
			t.Errorf("%q: got %#v, %v", text, got, err)
		}
	}
	for _, text := range []string{"", " ", "a.", ".a", "a..b", `"a`, `""`, `"a"b`, "`a\""} {
		if got, err := warehouses.ParseName(text); err == nil {
			t.Errorf("%q was read as %#v", text, got)
		}
	}
}

func FuzzParseName(f *testing.F) {
	for text := range names {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		name, err := warehouses.ParseName(text)
		if err != nil {
			return
		}
		for _, quote := range []string{`"`, "`"} {
			quoted := name.Join(func(part warehouses.NamePart) string { return warehouses.QuoteWith(quote)(part.Text) })
			again, err := warehouses.ParseName(quoted)
			if err != nil || !slices.EqualFunc(name, again, func(a, b warehouses.NamePart) bool { return a.Text == b.Text }) {
				t.Errorf("%q was read as %#v, but %s as %#v, %v", text, name, quoted, again, err)
			}
		}
	})
}

func TestResolve(t *testing.T) {
	columns := []string{"id", "ID", " Straße "}
	for wanted, want := range map[string]int{"id": 0, "ID": 1, "straße": 2, "name": -1} {
		if got, err := warehouses.Resolve(wanted, columns); err != nil || got != want {
			t.Errorf("%q: got %d, %v; want %d", wanted, got, err, want)
		}
	}
	if got, err := warehouses.Resolve("Id", columns); err == nil {
		t.Errorf("an ambiguous name was taken for %d", got)
	}
}
