package ledger

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

var now = time.Date(2027, 1, 4, 0, 0, 0, 0, time.UTC)

func holding(t *testing.T, text string) string {
	path := filepath.Join(t.TempDir(), "ledger")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// This is a file of format 1, with a last line that a kill cut short. It must open in every later release.
const format1 = `{"parity_ledger":1}
{"key":"KEY/0","used":"2027-01-02T05:30:00Z","basis":"b","passes":{"2025-03-02":{"evidence":"old","rows":1,"time":"2027-01-02T05:30:00Z"}}}
{"key":"KEY/0","used":"2027-01-03T05:30:00Z","basis":"b","whole":"w","passes":{"2025-03-03":{"evidence":"e","rows":7,"time":"2027-01-01T05:30:00Z"}}}
{"key":"KEY/1","used":"2027-01-03T05:30:00Z","basis":"b","whole":"w","pas`

func TestFormat1Opens(t *testing.T) {
	path := holding(t, strings.ReplaceAll(format1, "KEY", Digest("orders")))
	for range 2 { // the second time, as the first has rewritten it
		l, err := Open(path, now)
		if err != nil {
			t.Fatal(err)
		}
		page := l.Page("orders")
		if got := page.Entry(0, "b"); got.Whole != "w" || len(got.Passes) != 1 || got.Passes["2025-03-03"].Rows != 7 {
			t.Errorf("the entry is %+v", got)
		}
		if page.Entry(0, "another basis").Whole != "" || page.Entry(1, "b").Whole != "" || l.Page("other").Entry(0, "b").Whole != "" {
			t.Error("an entry answers for another check, or though it was cut short")
		}
	}
}

func TestAnotherFileIsLeftAsItIs(t *testing.T) {
	for text, reason := range map[string]string{"id,name\n": "not a Parity ledger", `{"version":1}`: "not a Parity ledger", `{"parity_ledger":2}`: "upgrade"} {
		path := holding(t, text)
		_, err := Open(path, now)
		if left, _ := os.ReadFile(path); err == nil || !strings.Contains(err.Error(), reason) || string(left) != text {
			t.Errorf("opening %q gives %v, and leaves %q", text, err, left)
		}
	}
}
