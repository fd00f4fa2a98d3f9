package warehousetest

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/parity/parity/assertions"
	"github.com/parity/parity/internal/conformance"
	"github.com/parity/parity/internal/report"
	"github.com/parity/parity/internal/testkit/featuretest"
	"github.com/parity/parity/warehouses"
)

// stored gives a side as a table of the engine under test.
func stored(side, table string) string {
	return fmt.Sprintf("Given the %[1]s warehouse \"tested\"\nAnd the %[1]s table %q\n", side, table)
}

// made gives a side as the same rows in the embedded engine.
func (s *suite) made(side string, t conformance.Table) string {
	return conformance.QuerySteps(side, t.Rows(s.embedded))
}

const byID = "And the key \"id\"\n"

func (s *suite) run(t *testing.T, scenarios ...string) report.Run {
	t.Helper()
	return featuretest.Run(t, "Feature: conformance\nScenario: s\n"+strings.Join(scenarios, "\nScenario: s\n"), map[string]warehouses.Config{"tested": s.Config},
		featuretest.Tuned(s.tuning))
}

func (s *suite) fetchesAtMost(t *testing.T, run report.Run, rows int64) {
	t.Helper()
	if s.selectOnly { // which fetches every row
		return
	}
	for _, scenario := range run.Scenarios {
		if scenario.Cost.RowsFetched > rows {
			t.Errorf("the scenario at line %d fetched %d rows, want at most %d", scenario.Line, scenario.Cost.RowsFetched, rows)
		}
	}
}

// shiftedCounts is what moving every value down a row changes: each value, and the NULL after the last.
func (s *suite) shiftedCounts() string {
	var columns []string
	for _, k := range s.held {
		columns = append(columns, fmt.Sprintf("%s:%d", k.Name, len(k.Values)+1))
	}
	slices.Sort(columns)
	return "# expect: failed missing=0 extra=0 columns=" + strings.Join(columns, ",") + "\nThen the rows match\n"
}

func (s *suite) kinds(t *testing.T) {
	s.run(t,
		stored("source", s.hard)+s.made("target", conformance.HardValues(s.held, 0))+byID+`
			# expect: passed source=8 target=8
			Then the rows match
			# expect: passed
			And the distributions match`,
		s.made("source", conformance.HardValues(s.held, 0))+stored("target", s.shifted)+byID+s.shiftedCounts(),
		stored("source", s.hard)+stored("target", s.shifted)+byID+s.shiftedCounts()+`
			# expect: passed
			And the schemas match exactly
			# expect: passed
			And the column statistics match`)
}

// oneBucket sums all rows together, where a weak hash lets differences cancel.
func (s *suite) oneBucket(t *testing.T) {
	s.tuning.Buckets = 1
	defer func() { s.tuning.Buckets = 0 }()
	var names []string
	for _, k := range s.held {
		names = append(names, k.Name)
	}
	// Each value is still there, in another row.
	only := func(name string) string {
		return fmt.Sprintf("And the columns %q are ignored\n", strings.Join(slices.DeleteFunc(slices.Clone(names), func(other string) bool { return other == name }), ", "))
	}
	var scenarios []string
	for _, name := range []string{"c_integer", "c_decimal", "c_text"} {
		scenarios = append(scenarios, stored("source", s.hard)+stored("target", s.shifted)+byID+only(name)+"# expect: failed missing=0 extra=0\nThen the rows match")
	}
	s.run(t, append(scenarios, stored("source", s.hard)+s.made("target", conformance.HardValues(s.held, 1))+byID+s.shiftedCounts())...)
}

func (s *suite) nested(t *testing.T) {
	source := "Given the source warehouse \"tested\"\n" + conformance.QuerySteps("source", s.Nested)
	s.run(t,
		source+conformance.QuerySteps("target", `SELECT [1, NULL, 3] AS numbers, ['a"b', 'c,d'] AS words, {'zip': 150, 'city': 'Oslo'} AS nested`)+`
			# expect: passed source=1
			Then the rows match
			# expect: passed
			And the maximum length of "numbers" matches
			# expect: passed
			And the sum of "nested.zip" matches`,
		source+conformance.QuerySteps("target", `SELECT [1, 3, NULL] AS numbers, ['a"b', 'c', 'd'] AS words, {'zip': 150, 'city': 'Olso'} AS nested`)+`
			And the key "nested.zip"
			# expect: failed changed=1 columns=nested:1,numbers:1,words:1 says=numbers[2] says=nested.city
			Then the rows match`)
}

const plantedCounts = "# expect: failed source=30000 target=29997 missing=4 extra=1 changed=6 columns=amount:5,label:2 says=70077\nThen the rows match\n"

// few is a fingerprint's rows and a few more.
func few() int64 { return assertions.Buckets + 500 }

func (s *suite) plantedRows(t *testing.T) {
	s.fetchesAtMost(t, s.run(t,
		stored("source", s.orders)+s.made("target", conformance.Orders(conformance.Original))+byID+"# expect: passed source=30000\nThen the rows match\n# expect: passed\nAnd the row hashes match",
		s.made("source", conformance.Orders(conformance.Original))+stored("target", s.planted)+byID+plantedCounts+"# expect: failed\nAnd the row counts match",
		s.made("source", conformance.Orders(conformance.Original))+stored("target", s.planted)+"# expect: failed missing=10 extra=7 changed=0\nThen the rows match",
	), few())
	s.fetchesAtMost(t, s.run(t, stored("source", s.orders)+stored("target", s.planted)+byID+plantedCounts), 2*few())
}

func (s *suite) rules(t *testing.T) {
	s.fetchesAtMost(t, s.run(t, stored("source", s.noisy)+s.made("target", conformance.Orders(conformance.Shouted))+byID+`
		And the values are compared:
			| column | rule                                          |
			| label  | ignoring case and ignoring surrounding spaces |
			| ratio  | rounded to 2 decimals                         |
			| amount | rounded to 1 decimal                          |
			| placed | to the second                                 |
		# expect: failed missing=0 extra=0 changed=1 says=4242
		Then the rows match`), few())
}

const withinNoise = byID + `And the values are compared:
	| column | rule         |
	| ratio  | within 0.001 |
	# expect: failed source=30000 missing=0 extra=0 changed=1 columns=ratio:1 says=4242
	Then the rows match`

// join expects two tables of one warehouse to be compared there.
func (s *suite) join(t *testing.T) {
	s.fetchesAtMost(t, s.run(t, stored("source", s.orders)+stored("target", s.noisy)+withinNoise), 2*few())
	s.run(t, s.made("source", conformance.Orders(conformance.Original))+stored("target", s.noisy)+withinNoise)
}

func (s *suite) staging(t *testing.T) {
	if s.Config.Scratch == "" {
		t.Skip("Parity does not write to this engine")
	}
	const inTarget = "And the comparison runs in the target warehouse\n"
	s.fetchesAtMost(t, s.run(t,
		s.made("source", conformance.Orders(conformance.Original))+stored("target", s.noisy)+inTarget+withinNoise,
		s.made("source", conformance.HardValues(s.held, 0))+stored("target", s.shifted)+inTarget+byID+s.shiftedCounts(),
		s.made("source", conformance.HardValues(s.held, 0))+stored("target", s.hard)+inTarget+byID+"# expect: passed\nThen the rows match",
	), 2*few())
}

func (s *suite) statistics(t *testing.T) {
	s.fetchesAtMost(t, s.run(t,
		stored("source", s.orders)+s.made("target", conformance.Orders(conformance.Original))+`
			# expect: passed
			Then the column statistics match:
				| column        | statistic                                                            |
				| id, amount    | count, sum, average, minimum, maximum, standard deviation            |
				| ratio         | sum, average, minimum, maximum, standard deviation, distinct count   |
				| region, label | null count, distinct count, minimum, maximum, total length           |
				| placed        | minimum, maximum, distinct count, median                             |
				| ratio         | 95th percentile                                                      |
			# expect: passed says=3749.875
			And the median of "amount" matches
			# expect: passed says=3_groups
			And the sum of "amount" matches by "region"
			# expect: passed
			And the median of "id" matches by "region"`,
		s.made("source", conformance.Orders(conformance.Original))+stored("target", s.planted)+`
			# expect: failed says=112496250 says=112489850
			Then the sum of "amount" matches
			# expect: passed
			And the sum of "amount" matches within 6400
			# expect: failed
			And the sum of "amount" matches within 6399.99
			# expect: failed says=north says=9,999
			And the row counts match within 0 rows by "region"`+"\n",
	), 200)
	s.run(t, stored("source", s.hard)+s.made("target", conformance.HardValues(s.held, 0))+`
		# expect: passed
		Then the column statistics match:
			| column                     | statistic                             |
			| c_integer, c_wide, c_float | sum, minimum, maximum, distinct count |
			| c_text                     | minimum, maximum, distinct count, maximum length |`)
}

func (s *suite) distributions(t *testing.T) {
	s.run(t, s.made("source", conformance.Orders(conformance.Original))+stored("target", s.planted)+`
		# expect: failed says=region says=north
		Then the distribution of "region" matches
		# expect: passed
		And the distribution of "region" matches within 1 row
		# expect: failed says=7500
		And the distribution of "amount" matches
		# expect: passed
		And the distribution of "amount" matches within 0.1%`)
}

func (s *suite) oneSide(t *testing.T) {
	s.run(t, stored("target", s.orders)+byID+`
		And only rows where "placed" is between "2024-01-01" and "2024-01-31"
		And only rows where "id < 300 -- a comment"
		# expect: passed
		Then the target has 100 rows
		# expect: passed
		And the key is unique
		# expect: passed
		And the target column "region" has no nulls
		# expect: failed says=id_=_297
		And no target row has "id > 295"
		# expect: failed says=2024-01-31_23:59:59.5
		And the newest "placed" in the target is at most 2 days old`)
}

func (s *suite) badInput(t *testing.T) {
	const refused = "\n# expect: error %s\nThen the target has 30000 rows"
	target := "Given the target warehouse \"tested\"\n"
	s.run(t,
		stored("target", s.orders+"z")+fmt.Sprintf(refused, "says=nearest"),
		stored("target", s.orders)+`And only rows where "1 = 1) OR (1 = 1"`+fmt.Sprintf(refused, "says=parenthesis"),
		stored("target", s.orders)+`And only rows where "no_such_column = 1"`+fmt.Sprintf(refused, "says=no_such_column"),
		target+conformance.QuerySteps("target", "SELECT 1; DELETE FROM "+s.orders)+fmt.Sprintf(refused, "says=second_statement"),
		target+conformance.QuerySteps("target", "WITH gone AS (DELETE FROM "+s.orders+" RETURNING *) SELECT * FROM gone")+fmt.Sprintf(refused, "says=only_reads"),
		stored("target", s.orders)+`
			# expect: error
			Then no target row has "no_such_column = 1"
			# expect: passed
			And the target has 30000 rows`)
}
