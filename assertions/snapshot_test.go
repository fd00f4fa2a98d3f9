package assertions_test

import (
	"fmt"
	"path/filepath"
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
	p := store(t, nil, "SELECT * FROM (VALUES ('9'), ('10')) t (n)", "SELECT * FROM (VALUES (10), (11)) t (n)")
	p.with(updating).run(t, fmt.Sprintf("Then the source profile matches the snapshot %q", path))
	p.run(t, fmt.Sprintf(`And the source snapshot %q
		# expect: error says=holds_"n"_as_text
		Then the minimum of "n" matches
		# expect: failed says=only_counts says=n_=_9 never=minimum
		And the profiles match`, path))
}
