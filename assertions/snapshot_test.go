package assertions_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/parity/parity/internal/runner"
)

func updating(o *runner.Options) { o.Update = true }

func TestASnapshotOfTimesUnderARuleForEmptyValues(t *testing.T) {
	const rows = "SELECT * FROM (VALUES (DATE '2024-01-01', TIMESTAMP '2024-01-01 10:00:00', ''), (NULL, NULL, 'a')) t (d, ts, note)"
	onEachPair(t, func(t *testing.T, remote remotes) {
		steps := fmt.Sprintf("And the values are compared:\n| column | rule |\n| * | treating empty as null |\n"+
			"# expect: passed\nThen the source profile matches the snapshot %q", filepath.Join(t.TempDir(), "saved.txt"))
		p := store(t, remote, rows, rows)
		p.with(updating).run(t, steps)
		p.run(t, steps)
	})
}

// As text, the least of 9 and 10 is 10.
func TestASnapshotOfTextHoldsNoNumericMinimum(t *testing.T) {
	path := filepath.Join(t.TempDir(), "saved.txt")
	const texts = "SELECT * FROM (VALUES ('9'), ('10')) t (n)"
	store(t, nil, texts, texts).with(updating).run(t, fmt.Sprintf("Then the source profile matches the snapshot %q", path))
	store(t, nil, texts, "SELECT * FROM (VALUES (10), (11)) t (n)").run(t, fmt.Sprintf(`And the source snapshot %q
		# expect: error says=holds_"n"_as_text
		Then the minimum of "n" matches
		# expect: failed says=only_counts says=n_=_9 never=minimum
		And the profiles match`, path))
}

func TestASnapshotOfRowsNamesWhatDiffers(t *testing.T) {
	const daily = "And the table is partitioned by the day of \"seen\"\n"
	onEachPair(t, func(t *testing.T, remote remotes) {
		path := filepath.Join(t.TempDir(), "rows.txt")
		saved, save := fmt.Sprintf("And the source snapshot %q\n", path), fmt.Sprintf("Then the source rows match the snapshot %q", path)
		p := store(t, remote, events("i - 1", "i"), events("i - 1", "CAST(i AS DECIMAL(20,2))"))
		p.with(updating).run(t, daily+save)
		p.run(t, "# expect: passed\n"+save)
		p.run(t, saved+`# expect: passed says=10,000
			Then the rows match
			# expect: passed
			And the row counts match
			# expect: error says=no_statistics
			And the profiles match`)
		computed := func(sql string) string {
			return saved + "And the target column \"amount\" is computed as \"" + sql + "\"\n"
		}
		differsIn(t, p.run(t, computed("amount + "+when("id = 150"))+"# expect: failed says=column_amount\nThen the rows match").Checks[0], 101, "2025-01-02")
		p.run(t, computed("CASE id WHEN 1 THEN 2 WHEN 2 THEN 1 ELSE amount END")+"# expect: failed says=moved_between_rows\nThen the rows match")
		p.run(t, saved+"And the values are compared:\n| column | rule |\n| region | ignoring case |\n# expect: error says=same_rules\nThen the rows match")
		p.run(t, saved+"And the column \"amount\" is ignored\n# expect: error says=amount\nThen the rows match")

		// Two warehouses that no one machine can reach.
		other := filepath.Join(t.TempDir(), "other.txt")
		for filter, expectation := range map[string]string{"id > 0": "passed", "id <> 150": "failed says=2025-01-02"} {
			p.with(updating).run(t, fmt.Sprintf("%sAnd only target rows where %q\nThen the target rows match the snapshot %q", daily, filter, other))
			p.run(t, fmt.Sprintf("%sAnd the target snapshot %q\n# expect: %s\nThen the rows match", saved, other, expectation))
		}
	})
}

// The sums were worked out apart from Parity, from the encoding as the manual gives it. They must never change.
func TestTheEncodingOfRowSnapshotsIsFixed(t *testing.T) {
	columns := `1 AS id, CAST(-0.50 AS DECIMAL(9,2)) AS amount, CAST(0.1 AS FLOAT8) AS ratio, 'é|' AS "Name", CAST(NULL AS INTEGER) AS nothing, true AS flag,
		DATE '2024-03-01' AS day, TIMESTAMP '2024-03-01 10:00:00.50' AS seen, CAST('{"b": [1.0], "a": null}' AS JSON) AS document`
	for i := range 36 {
		columns += fmt.Sprintf(", %d AS z%02[1]d", i)
	}
	onEachPair(t, func(t *testing.T, remote remotes) {
		for ignored, want := range map[string]string{"": "061dc81404ed4886", "And the column \"document\" is ignored\n": "0e94c3108db1c7cd"} {
			path := filepath.Join(t.TempDir(), "rows.txt")
			store(t, remote, "SELECT "+columns, "SELECT "+columns).with(updating).run(t, ignored+fmt.Sprintf("Then the source rows match the snapshot %q", path))
			if text, err := os.ReadFile(path); err != nil || !strings.Contains(string(text), "\npartition \"all\": 1 "+want+"\n") {
				t.Errorf("the snapshot lacks the sum %s: %v\n%s", want, err, text)
			}
		}
	})
}
