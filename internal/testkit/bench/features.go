package main

import (
	"fmt"
	"hash/crc32"
	"os"
	"strings"
)

// shape is a table unlike LINEITEM, and a check on it.
type shape struct {
	name string
	// rows and columns generate the table, from the row's number i. The flag
	// target is true in the target, and planted in 200 of the target's rows.
	rows    int
	columns string
	format  string
	steps   string
	flags   []string
	want    counts
}

const (
	amount   = "((hash(i) % 10000000 + planted::INT) / 100)::DECIMAL(12,2) AS amount"
	ordinary = amount + `, 'region ' || hash(i, 1) % 20 AS region, DATE '2020-01-01' + (hash(i, 2) % 1500)::INT AS day,
		TIMESTAMP '2020-01-01' + to_seconds((hash(i, 3) % 99999999)::INT) AS seen, (hash(i, 4) % 100000)::INT AS customer, md5(i::TEXT) AS note`
	numbered = "i AS id, " + ordinary
	byID     = "And the key \"id\"\nThen the rows match"
	rule     = "And the values are compared:\n| column | rule |\n| %s | %s |\n" + byID
)

var (
	changed = counts{Changed: 200}
	shapes  = []shape{
		{name: "integer key", rows: 4e6, columns: numbered, steps: byID, want: changed},
		{name: "text key", rows: 4e6, columns: "'customer-' || i AS id, " + ordinary, steps: byID, want: changed},
		{name: "UUID key", rows: 4e6, columns: "md5(i::TEXT)::UUID AS id, " + ordinary, steps: byID, want: changed},
		{name: "composite key", rows: 4e6, columns: numbered, steps: "And the key \"region, day, note\"\nThen the rows match", want: changed},
		{name: "no key", rows: 4e6, columns: numbered, steps: "Then the rows match", want: counts{Missing: 200, Extra: 200}},
		{name: "one key on most rows", rows: 4e6, columns: "CASE WHEN i % 10 < 9 THEN 0 ELSE i END AS id, " + ordinary, steps: byID, want: changed},
		{name: "500 columns", rows: 2e5, columns: "i AS id, " + amount + manyColumns(498), steps: byID, want: changed},
		{name: "long text", rows: 4e4, columns: "i AS id, " + amount + ", array_to_string([md5(i || '-' || n) FOR n IN range(200)], ' ') AS body", steps: byID, want: changed},
		{name: "nested values", rows: 2e6, steps: byID, want: changed,
			columns: "i AS id, [i, hash(i) % 999, planted::INT]::BIGINT[] AS numbers, {'city': md5(i::TEXT), 'rate': (i / 7)::DOUBLE} AS address, json_object('n', i)::JSON AS extra"},
		{name: "float noise under a tolerance", rows: 4e6, columns: numbered + ", (i + 1) / 7 * (1 + target::INT * 1e-12) AS ratio", steps: fmt.Sprintf(rule, "ratio", "within 0.001%"), want: changed},
		{name: "time noise under a tolerance", rows: 4e6, columns: numbered + ", seen + to_milliseconds(target::INT * (i % 900)) AS loaded", steps: fmt.Sprintf(rule, "loaded", "within 1 second"), want: changed},
		{name: "case differs everywhere", rows: 4e6, columns: numbered + ", CASE WHEN target THEN upper(note) ELSE note END AS code", steps: fmt.Sprintf(rule, "code", "ignoring case"), want: changed},
		{name: "CSV", rows: 2e6, columns: numbered, format: "csv", steps: byID, want: changed},
		{name: "JSON Lines", rows: 1e6, columns: numbered, format: "jsonl", steps: byID, want: changed},
		{name: "--differences and reports", rows: 4e6, columns: numbered, steps: byID, want: changed,
			flags: strings.Fields("--differences rows --html report.html --junit report.xml --markdown report.md")},
		{name: "sums by 100,000 groups", rows: 4e6, columns: numbered, steps: `Then the sum of "amount" matches by "customer"`},
		{name: "percentiles", rows: 4e6, columns: numbered, steps: "Then the median of \"amount\" matches\nAnd the 95th percentile of \"amount\" matches\nAnd the sum of \"amount\" matches"},
		{name: "column statistics", rows: 4e6, columns: numbered, steps: "Then the column statistics match"},
		{name: "distributions", rows: 4e6, columns: numbered, steps: "Then the distributions match"},
		{name: "distribution of noisy floats", rows: 4e6, columns: numbered + ", (i + 1) / 7 * (1 + target::INT * 1e-12) AS ratio",
			steps: "Then the distribution of \"ratio\" matches within 1%\nAnd the sum of \"amount\" matches"},
		{name: "profiles", rows: 4e6, columns: numbered, steps: "Then the profiles match"},
	}
)

func manyColumns(n int) (columns string) {
	for c := range n {
		columns += fmt.Sprintf(", (hash(i, %d) %% 100000)::INT AS c%[1]d", c)
	}
	return columns
}

// features times each shape, and holds its time per stored byte against LINEITEM's with 200 differences.
func (b *bench) features() {
	fmt.Print("\n| Feature | Rows | Files | Command | `go test` | Memory | Time per byte, against LINEITEM | With 1,000 rows |\n|---|--:|--:|--:|--:|--:|--:|--:|\n")
	var pace float64
	for _, s := range shapes {
		if !b.wanted.MatchString("feature: " + s.name) {
			continue
		}
		if pace == 0 {
			j := rowsMatch(side{file: b.parquet("source", 1)}, side{file: b.parquet("sparse", 1)}, b.planted(variants[1], 1))
			pace = inTurn(b.parity(j, false, &report{}))[0].seconds / megabytesOf(j)
		}
		large := b.generate(s, s.rows)
		outcomes := inTurn(b.parity(large, false, &report{}), b.parity(large, true, &report{}), b.parity(b.generate(s, 1000), false, &report{}))
		slower := outcomes[0].seconds / megabytesOf(large) / pace
		fmt.Printf("| %s | %.2gM | %.0f MB | %.2f s | %.2f s | %d MB | %s | %.2f s |\n", s.name, float64(s.rows)/1e6, megabytesOf(large),
			outcomes[0].seconds, outcomes[1].seconds, outcomes[0].megabytes, b.target(slower <= 3, fmt.Sprintf("%.1f×", slower), s.name), outcomes[2].seconds)
	}
}

func (b *bench) generate(s shape, rows int) job {
	j := job{steps: s.steps, flags: s.flags, status: "failed", rows: s.want}
	if s.format == "" {
		s.format = "parquet"
	}
	for i := range j.sides {
		name := fmt.Sprintf("shape_%x_%d_%d.%s", crc32.ChecksumIEEE([]byte(s.columns)), rows, i, s.format)
		if j.sides[i].file = b.path(name); b.lacks(name) {
			b.sql("COPY (SELECT %s FROM (SELECT range AS i, %t AS target, target AND i %% %d = 1 AS planted FROM range(%d))) TO '%s'", s.columns, i == 1, rows/200, rows, name)
		}
	}
	return j
}

func megabytesOf(j job) (megabytes float64) {
	for _, s := range j.sides {
		megabytes += float64(must(os.Stat(s.file)).Size()) / 1e6
	}
	return megabytes
}
