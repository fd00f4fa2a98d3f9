package settings_test

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"github.com/parity/parity/internal/settings"
	"github.com/parity/parity/warehouses"
)

// write puts a settings file into a new folder, and clears the variables that would override it.
func write(t *testing.T, name, text string) (dir string) {
	t.Helper()
	t.Setenv("PARITY_SOURCE", "")
	t.Setenv("PARITY_TARGET", "")
	dir = t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return dir
}

func source(dir, override string) (settings.Warehouse, error) {
	file, err := settings.Find(dir)
	if err != nil {
		return settings.Warehouse{}, err
	}
	return file.Warehouse("source", override)
}

const everyOption = `warehouses:
  source:
    url: file:exports
    concurrency: 2
    timeout: 1h 30m
    max_rows_fetched: 5,000,000
    max_bytes_billed: 500GB
    scratch: ${SCRATCH}
    endpoint: https://example.com
`

func TestOptionsHoweverTheFileIsSaved(t *testing.T) {
	t.Setenv("SCRATCH", "staging")
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(everyOption)
	if err != nil {
		t.Fatal(err)
	}
	for name, text := range map[string]string{
		"plain":            everyOption,
		"byte-order mark":  "\ufeff" + everyOption,
		"UTF-16":           utf16,
		"CRLF":             strings.ReplaceAll(everyOption, "\n", "\r\n"),
		"CR":               strings.ReplaceAll(everyOption, "\n", "\r"),
		"no-break spaces":  strings.ReplaceAll(everyOption, " ", "\u00a0"),
		"capitals":         strings.NewReplacer("warehouses", "Warehouses", "source", "SOURCE").Replace(everyOption),
		"document markers": "---\n" + everyOption + "---\n",
		"shared options":   strings.Replace(everyOption, "source:", "other: &shared", 1) + "  source:\n    <<: *shared\n",
	} {
		t.Run(name, func(t *testing.T) {
			dir := write(t, "parity.yaml", text)
			want := settings.Warehouse{Concurrency: 2, MaxRows: 5_000_000, Config: warehouses.Config{URL: "file:exports", Dir: dir,
				Timeout: 90 * time.Minute, MaxBytesBilled: 500e9, Scratch: "staging", Endpoint: "https://example.com"}}
			if got, err := source(dir, ""); err != nil || got != want {
				t.Errorf("got %+v, %v; want %+v", got, err, want)
			}
		})
	}
}

func TestDefaultsFromAFileAbove(t *testing.T) {
	dir := write(t, "parity.yml", "warehouses:\n  source: file:old\n")
	want := settings.Warehouse{Config: warehouses.Config{URL: "file:old", Dir: dir}, Concurrency: 4, MaxRows: 20_000_000}
	if got, err := source(filepath.Join(dir, "features", "sales"), ""); err != nil || got != want {
		t.Errorf("got %+v, %v; want %+v", got, err, want)
	}
}

func TestOverridesKeepTheOtherOptions(t *testing.T) {
	dir := write(t, "parity.yaml", "warehouses:\n  source:\n    url: ${NEVER_SET}\n    concurrency: 9\n")
	t.Setenv("PARITY_SOURCE", "file:variable")
	for override, want := range map[string]string{"": "file:variable", "file:argument": "file:argument"} {
		if got, err := source(dir, override); err != nil || got.URL != want || got.Concurrency != 9 || got.Dir != "" {
			t.Errorf("got %+v, %v; want %s", got, err, want)
		}
	}
}

func TestNames(t *testing.T) {
	file, err := settings.Find(write(t, "parity.yaml", "warehouses:\n  Old-Exports: file:old\n"))
	if err != nil {
		t.Fatal(err)
	}
	t.Setenv("PARITY_TARGET", "file:new")
	if got := file.Names(); !slices.Equal(got, []string{"old-exports", "target"}) {
		t.Errorf("Names = %q", got)
	}
	const want = `there is no warehouse "old-export": name it in parity.yaml or set PARITY_OLD_EXPORT; the nearest is "old-exports"`
	if _, err := file.Warehouse("old-export", ""); !errors.Is(err, settings.ErrNoWarehouse) || err.Error() != want {
		t.Errorf("got %v", err)
	}
	if _, err := file.Warehouse("source", ""); !errors.Is(err, settings.ErrNoWarehouse) || strings.Contains(err.Error(), "target") {
		t.Errorf("got %v", err)
	}
}

func TestRefusalsNameTheCauseAndNoSecret(t *testing.T) {
	const url = "postgres://reader:hunter2@db/shop"
	const entry = "warehouses:\n  source:\n    url: " + url + "\n    "
	for _, c := range []struct{ text, want string }{
		{"warehouses:\n\tsource: " + url, "line 2: found character that cannot start any token: expected \"warehouses:\" and, below it, \"name: URL\", indented with spaces rather than tabs"},
		{"source: " + url, `line 1: expected "warehouses:"`},
		{"warehouses:\n  source:" + url, `line 2: expected "warehouses:"`},
		{"warehouse:\n  source: " + url, `no section "warehouse"; the nearest is "warehouses"`},
		{"warehouses:\n  source: [" + url + "]", `line 2: the warehouse "source" needs a URL`},
		{"warehouses:\n  source:\n", `the warehouse "source" has no URL`},
		{"warehouses:\n  source: a\n  source: " + url, `"source" already defined`},
		{"warehouses:\n  source: a\n  Source: " + url, "named twice"},
		{"warehouses:\n  target: a\n---\nwarehouses:\n  source: " + url, "what follows --- would not be read"},
		{"warehouses:\n  source: postgres://reader:${NEVER_SET}@db", "NEVER_SET is not set"},
		{entry + "timout: 1h", `no option "timout"; the nearest is "timeout"`},
		{entry + "timeout: 90", `"90" is not a length of time`},
		{entry + "concurrency: 0", "not a whole number above zero"},
		{entry + "max_rows_fetched:", "not a whole number above zero"},
		{entry + "max_bytes_billed: lots", "not a size"},
		{entry + "scratch: caf\xe9", "not UTF-8"},
		{entry + strings.Repeat("#", 1<<20), "larger than the limit of 1 MB"},
	} {
		_, err := source(write(t, "parity.yaml", c.text), "")
		if err == nil || !strings.Contains(err.Error(), c.want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%.90q: got %v, want %q", c.text, err, c.want)
		}
	}
}
