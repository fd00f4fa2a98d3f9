package assertions_test

import (
	"database/sql"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/parity/parity/internal/report"
	"github.com/parity/parity/internal/runner"
	"github.com/parity/parity/internal/testkit/featuretest"
)

var ledgerNights = flag.Int("nights", 25, "how many nights the soak of the ledger runs")

// lake is two folders of daily Parquet files, and a ledger.
type lake struct {
	*testing.T
	dir string
	db  *sql.DB
}

func newLake(t *testing.T, days int) lake {
	db, err := sql.Open("duckdb", "?autoinstall_known_extensions=false")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = db.Close() })
	l := lake{t, t.TempDir(), db}
	for day := range days {
		l.write("source", day, "i")
		l.write("target", day, "i")
	}
	return l
}

func (l lake) file(side string, day int) string {
	return filepath.Join(l.dir, side, time.Date(2025, 3, 1+day, 0, 0, 0, 0, time.UTC).Format("day=2006-01-02"), "part.parquet")
}

func (l lake) must(err error) {
	if l.Helper(); err != nil {
		l.Fatal(err)
	}
}

// write replaces a day's file in place, and keeps its modification time.
func (l lake) write(side string, day int, amount string) {
	path := l.file(side, day)
	l.must(os.MkdirAll(filepath.Dir(path), 0o700))
	_, err := l.db.ExecContext(l.Context(), fmt.Sprintf(`COPY (SELECT %d * 100 + i AS id, TIMESTAMP '2025-03-01' + to_days(%[1]d) + to_minutes(i) AS seen,
		%s AS amount FROM range(50) r (i)) TO '%s' (USE_TMP_FILE false)`, day, amount, path))
	l.must(err)
	l.must(os.Chtimes(path, time.Time{}, time.Date(2025, 1, 1, 0, 0, 0, 0, time.UTC)))
}

func (l lake) ledger() string { return filepath.Join(l.dir, "ledger") }

func (l lake) run(withLedger bool, steps string) []report.Check {
	l.Helper()
	feature := fmt.Sprintf("Feature: f\nScenario: s\nGiven the source file %q\nAnd the target file %q\n%s%s", l.dir+"/source", l.dir+"/target", byID, steps)
	return featuretest.Run(l.T, feature, nil, func(o *runner.Options) {
		if withLedger {
			o.Ledger = l.ledger()
		}
	}).Scenarios[0].Checks
}

func reuses(t *testing.T, check report.Check, compared, reused int64) {
	t.Helper()
	if p := check.Partitions; p == nil || p.Compared != compared || p.Reused != reused || p.ReusedSince.IsZero() != (reused == 0) {
		t.Errorf("%s: the partitions are %+v, want %d compared and %d reused", check.Message, p, compared, reused)
	}
}

func TestALedgerSparesThePartitionsThatHaveNotChanged(t *testing.T) {
	for _, by := range []string{`"day"`, `the day of "seen"`} {
		l := newLake(t, 6)
		steps := func(expectation string) string {
			return "And the table is partitioned by " + by + "\n# expect: " + expectation + " source=300\nThen the rows match\n# expect: passed\nAnd the key is unique"
		}
		reuses(t, l.run(true, steps("passed"))[0], 6, 0)
		unchanged := l.run(true, steps("passed"))
		reuses(t, unchanged[0], 0, 6)
		reuses(t, unchanged[1], 0, 1)
		l.write("target", 2, "CASE i WHEN 1 THEN 2 WHEN 2 THEN 1 ELSE i END")
		for range 2 {
			checks := l.run(true, steps("failed changed=2"))
			reuses(t, checks[0], 1, 5)
			differsIn(t, checks[0], 1, "2025-03-03")
		}
	}
}

func TestWhatVoidsALedgersEntry(t *testing.T) {
	l := newLake(t, 2)
	const check = "# expect: passed\nThen the rows match"
	for steps, reusable := range map[string]bool{
		"":                                       true,
		"And only rows where \"amount >= 1\"\n":  true,
		"And only rows where \"seen < now()\"\n": false,
		"And only rows where \"amount >= (SELECT 1)\"\n":               false,
		"And only rows where \"seen\" is older than 2 hours\n":         false,
		"And only rows where \"amount < ${LEAST_AMOUNT}\"\n":           false,
		"And the source column \"amount\" is computed as \"amount\"\n": true,
	} {
		t.Setenv("LEAST_AMOUNT", "10")
		reuses(t, l.run(true, steps+check)[0], 1, 0)
		t.Setenv("LEAST_AMOUNT", "20")
		if strings.Contains(steps, "older") {
			time.Sleep(time.Second) // for the window to move
		}
		if got := l.run(true, steps+check)[0].Partitions.Reused == 1; got != reusable {
			t.Errorf("under %q the pass is reused: %v", steps, got)
		}
	}
}

func TestATableWithNoEvidenceIsSpreadOverTheWeek(t *testing.T) {
	path := filepath.Join(t.TempDir(), "ledger")
	p := store(t, twoServers(t), events("i - 1", "1"), events("i - 1", "1")).with(func(o *runner.Options) { o.Ledger = path })
	const daily, check = byID + "And the table is partitioned by the day of \"seen\"\n", "# expect: passed source=10000\nThen the rows match"
	for range 2 {
		reuses(t, p.run(t, daily+check).Checks[0], 101, 0)
	}
	const weekly = daily + "And each partition is checked at least every 7 days\n" + check
	p.run(t, weekly)
	unread := map[string]bool{}
	for night := range 7 {
		partitions := p.run(t, weekly).Checks[0].Partitions
		for _, one := range partitions.All {
			unread[one.Name] = one.Reused && (night == 0 || unread[one.Name])
		}
		if partitions.Compared > 17 || partitions.NotDue != partitions.Reused || unread["2025-04-10"] {
			t.Fatalf("night %d: %+v", night, partitions)
		}
	}
	if slices.Contains(slices.Collect(maps.Values(unread)), true) {
		t.Errorf("after a week, some partitions were not read: %v", unread)
	}
	// After a week with no run, all are overdue.
	text, err := os.ReadFile(path)
	if err == nil {
		err = os.WriteFile(path, regexp.MustCompile(`"time":"\d{4}`).ReplaceAll(text, []byte(`"time":"2001`)), 0o600)
	}
	if err != nil {
		t.Fatal(err)
	}
	reuses(t, p.run(t, weekly).Checks[0], 101, 0)
}

// TestSoakOfTheLedger edits, deletes and restores files at random, and cuts the ledger short as a kill would.
func TestSoakOfTheLedger(t *testing.T) {
	const days = 4
	r, l := rand.New(rand.NewPCG(1, 2)), newLake(t, days)
	partitionings := []string{"", "And the table is partitioned by \"day\"\n", "And the table is partitioned by the day of \"seen\"\n"}
	var reused int64
	for night := range *ledgerNights {
		side, day := []string{"source", "target"}[r.IntN(2)], 1+r.IntN(days)
		switch r.IntN(7) {
		case 0:
			l.write(side, day, fmt.Sprintf("i + CAST(i = %d AS INTEGER) * %d", r.IntN(50), 1+r.IntN(2)))
		case 1:
			l.must(os.RemoveAll(filepath.Dir(l.file(side, day))))
		case 2:
			if info, err := os.Stat(l.ledger()); err == nil {
				l.must(os.Truncate(l.ledger(), max(20, info.Size()-r.Int64N(600))))
			}
		case 3, 4:
			l.write("source", day, "i")
			l.write("target", day, "i")
		}
		steps := partitionings[r.IntN(3)] + strings.TrimPrefix(withinOne, byID) + "Then the row counts match\nAnd the rows match"
		plain, kept := l.run(false, steps), l.run(true, steps)
		for i, want := range plain {
			if got := kept[i]; got.Status != want.Status || fmt.Sprint(got.Rows) != fmt.Sprint(want.Rows) {
				t.Fatalf("night %d, %s: with the ledger %s %q, and without %s %q", night, steps, got.Status, got.Message, want.Status, want.Message)
			}
		}
		reused += kept[1].Partitions.Reused
	}
	if t.Log(reused, "partitions were reused"); reused == 0 {
		t.Error("so the ledger went untested")
	}
}
