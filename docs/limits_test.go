package docs_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/parity/parity/internal/testkit/featuretest"
)

// file gives a path with this content.
func file(t *testing.T, name, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	write(t, path, content)
	return path
}

func write(t *testing.T, path, content string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
}

// compare holds `the rows match` on two files against an expectation of [featuretest.Run].
func compare(t *testing.T, name, source, target, expectation string) {
	t.Helper()
	featuretest.Run(t, fmt.Sprintf(`Feature: limits
		Scenario: two files
		Given the source file "%s"
		And the target file "%s"
		And the key "id"
		# expect: %s
		Then the rows match`, file(t, name, source), file(t, name, target), expectation), nil)
}

func TestLimitOfColumns(t *testing.T) {
	for columns, expectation := range map[int]string{10_000: "passed", 10_001: "error says=limit_is_10000"} {
		items := make([]string, columns)
		for i := range items {
			items[i] = fmt.Sprintf("%d AS c%[1]d", i)
		}
		featuretest.Run(t, "Feature: limits\nScenario: wide\nGiven the source query:\n```\nSELECT "+strings.Join(items, ",\n")+
			"\n```\n# expect: "+expectation+"\nThen the source has 1 row", nil)
	}
}

// Deeper JSON is compared as its text.
func TestLimitOfNestingInAValue(t *testing.T) {
	row := func(depth int, leaf string) string {
		return `{"id": 1, "a": ` + strings.Repeat("[", depth) + leaf + strings.Repeat("]", depth) + "}"
	}
	compare(t, "deep.jsonl", row(200, "1"), row(200, "1.0"), "passed")
	compare(t, "deep.jsonl", row(200, "1"), row(200, "2"), "failed changed=1")
	compare(t, "deep.jsonl", row(201, "1"), row(201, "1.0"), "failed changed=1")
	compare(t, "deep.jsonl", row(9000, "1"), row(9000, "2"), "failed changed=1")
	compare(t, "deep.jsonl", row(100_000, "1"), row(100_000, "2"), "error says=10000_levels")
}

func TestLimitOfARowInAFile(t *testing.T) {
	long := func(format string, megabytes int) string {
		return fmt.Sprintf(format, strings.Repeat("x", megabytes<<20))
	}
	const csv, json = "id,a\n1,%s\n", `{"id": 1, "a": "%s"}`
	compare(t, "long.csv", long(csv, 15), long(csv, 0), "failed changed=1")
	compare(t, "long.csv", long(csv, 17), long(csv, 0), "error")
	compare(t, "long.csv", long("id,a\n1,\n2,%s\n", 40), long(csv, 0), "error")
	compare(t, "long.jsonl", long(json, 15), long(json, 0), "failed changed=1")
	compare(t, "long.jsonl", long(json, 40), long(json, 0), "error")
}

func TestWindows1252IsRefused(t *testing.T) {
	compare(t, "names.csv", "id,name\n1,Zo\xeb\n", "id,name\n1,Zoë\n", "error says=UTF-8")
}

func TestStatedEdgesOfRulesAndProfiles(t *testing.T) {
	featuretest.Run(t, `Feature: edges
	Scenario: only U+0020 is trimmed
		Given the source query:
			"""
			values (1, ' a '), (2, chr(9) || 'a'), (3, 'a' || chr(160))
			"""
		And the target query:
			"""
			values (1, 'a'), (2, 'a'), (3, 'a')
			"""
		And the key "col0"
		And the values are compared:
			| column | rule                        |
			| *      | ignoring surrounding spaces |
		# expect: failed changed=2
		Then the rows match

	Scenario: a local time that occurs twice is the later one
		Given the source rows:
			| at:timestamp        |
			| 2026-10-25 02:30:00 |
		And the target rows:
			| at:timestamptz       |
			| 2026-10-25 01:30:00Z |
		And the values are compared:
			| column | rule                              |
			| at     | with source times in Europe/Paris |
		# expect: passed
		Then the rows match

	Scenario: profiles with a tolerance skip the extremes
		Given the source query:
			"""
			select range as n from range(100)
			"""
		And the target query:
			"""
			select case range when 0 then -500 when 99 then 599 else range end as n from range(100)
			"""
		# expect: failed says=maximum
		Then the profiles match
		# expect: passed
		And the profiles match within 1%
	`, nil)
}

func TestASnapshotHoldsNoLongDistribution(t *testing.T) {
	snapshot := file(t, "saved.txt", "parity profile, format 1\nrows: 26\ncolumn \"n\": integer\ncount: 26\ndistinct count: 26\nnull count: 0\nend")
	featuretest.Run(t, `Feature: limits
	Scenario: 26 values
		Given the source snapshot "`+snapshot+`"
		And the target query:
			"""
			select range as n from range(26)
			"""
		# expect: error says=more_than_25
		Then the distribution of "n" matches within 1%
	`, nil)
}
