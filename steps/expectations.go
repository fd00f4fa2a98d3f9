package steps

import (
	"fmt"
	"math"
	"strings"

	"github.com/parity/parity/assertions"
	"github.com/parity/parity/internal/suggest"
)

func (s *sentence) statistic(name string) assertions.Statistic {
	statistic, ok := assertions.ParseStatistic(name)
	if !ok {
		s.fail(fmt.Errorf("there is no statistic %.80q%s", name, suggest.Hint(name, statisticNames())))
	}
	return statistic
}

func statisticNames() (names []string) {
	for _, statistic := range assertions.Statistics() {
		names = append(names, string(statistic))
	}
	return names
}

func readMeasures(s *sentence) assertions.Check {
	check := assertions.StatisticsMatch{By: s.by(), Period: s.period()}
	rows, _ := s.table(2, "column", "statistic", "within")
	for _, row := range rows {
		for name := range strings.SplitSeq(row[1], ",") {
			check.Measures = append(check.Measures, assertions.Measure{Columns: row[0], Statistic: s.statistic(name),
				Within: s.allowance(row[2], assertions.Rows, assertions.Seconds)})
		}
	}
	return check
}

func readRowBounds(s *sentence) assertions.Check {
	check := assertions.HasRows{Side: s.side()}
	if s.has("rows") {
		check.Least = s.count("rows")
	}
	switch check.Most = check.Least; {
	case s.has("upper"):
		check.Most = s.count("upper")
	case s.word("bound") == "at least":
		check.Most = math.MaxInt64
	case s.word("bound") == "at most":
		check.Least = 0
	}
	if s.has("upper") != (s.word("bound") == "between") || check.Least > check.Most {
		s.fail(fmt.Errorf("a range is written: the %s has between 1 and 5 rows", check.Side))
	}
	return check
}

func readExpectedColumns(s *sentence) assertions.Check {
	check := assertions.HasColumns{Side: s.side()}
	rows, _ := s.table(1, "column", "type")
	for _, row := range rows {
		expected := assertions.ExpectedColumn{Name: row[0]}
		if row[1] != "" {
			expected.Type = new(s.typeNamed(row[1]))
		}
		check.Columns = append(check.Columns, expected)
	}
	return check
}

func fixed(check assertions.Check) func(*sentence) assertions.Check {
	return func(*sentence) assertions.Check { return check }
}

var expectationSteps = []*Definition{
	{
		Meaning:  "The number of rows, in all or for each group.",
		Examples: []string{"the row counts match", "the row counts match within 0.1%", `the row counts match within 5 rows by "region"`, `the row counts match by the day of "created_at"`},
		syntax:   `the row counts? {match}{within}{by}`,
		then: func(s *sentence) assertions.Check {
			return assertions.RowCountsMatch{Within: s.within(assertions.Rows), By: s.by(), Period: s.period()}
		},
	},
	{
		Meaning:  "The bytes that the two tables or files take up.",
		Examples: []string{"the sizes match within 20%"},
		syntax:   `the sizes? {match}{within}`,
		then:     func(s *sentence) assertions.Check { return assertions.SizesMatch{Within: s.within()} },
	},
	{
		Meaning:  "Each side has the other's columns.",
		Examples: []string{"the column names match"},
		syntax:   `the column names? {match}`,
		then:     fixed(assertions.SchemasMatch{Strictness: assertions.Names}),
	},
	{
		Meaning:  "Names, kinds, nested fields, and room in the target's type for every value of the source's.",
		Examples: []string{"the schemas match"},
		syntax:   `the schemas? {match}`,
		then:     fixed(assertions.SchemasMatch{Strictness: assertions.Kinds}),
	},
	{
		Meaning:  "Also order, letter case, width and nullability.",
		Examples: []string{"the schemas match exactly"},
		syntax:   `the schemas? {match} exactly`,
		then:     fixed(assertions.SchemasMatch{Strictness: assertions.Exactly}),
	},
	{
		Meaning:  "One side has these columns, and perhaps others. A width counts where it is written, as in `decimal(10,2)`.",
		Examples: []string{"the target has the columns:\n| column | type    |\n| id     | integer |"},
		syntax:   `the {side} has the columns?:?`,
		takes:    dataTable,
		then:     readExpectedColumns,
	},
	{
		Meaning:  "Chosen statistics. An empty `within` is exact.",
		Examples: []string{"the column statistics match:\n| column | statistic | within |\n| amount | sum       | 0.01%  |\n| status | maximum   |        |"},
		syntax:   `the column statistics? {match}{by}:`,
		takes:    dataTable,
		then:     readMeasures,
	},
	{
		Meaning:  "Every column, and each statistic that suits its kind. A tolerance counts for the figures that its unit suits.",
		Examples: []string{"the column statistics match", "the column statistics match within 0.1%"},
		syntax:   `the column statistics? {match}{within}`,
		then: func(s *sentence) assertions.Check {
			return assertions.AllStatisticsMatch{Within: s.within(assertions.Rows, assertions.Seconds)}
		},
	},
	{
		Meaning:  "How often each value occurs. A percentage bounds the distance between shares; rows bound each value's count.",
		Examples: []string{`the distribution of "status" matches within 1%`, "the distributions match", "the distributions match within 2 rows"},
		syntax:   `the distributions?(?P<named> of "{list}")? {match}{within}`,
		then: func(s *sentence) assertions.Check {
			check := assertions.DistributionsMatch{Within: s.within(assertions.Rows)}
			if s.has("named") {
				check.Columns = s.text("list")
			}
			return check
		},
	},
	{
		Meaning:  "One statistic: " + strings.Join(statisticNames(), ", ") + ", or any other percentile.",
		Examples: []string{`the sum of "amount" matches`, `the median of "amount" matches within 0.01% by "region"`},
		syntax:   `the (?P<statistic>[\w.\s]+?) of "{list}" {match}{within}{by}`,
		then: func(s *sentence) assertions.Check {
			return assertions.StatisticsMatch{By: s.by(), Period: s.period(), Measures: []assertions.Measure{
				{Columns: s.text("list"), Statistic: s.statistic(s.words["statistic"]), Within: s.within(assertions.Rows, assertions.Seconds)}}}
		},
	},
	{
		Meaning:  "Cell by cell, by key, under the rules. A percentage is of the source's rows.",
		Examples: []string{"the rows match", "the rows match except for at most 5 rows", "the rows match except for at most 0.01% of rows"},
		syntax:   `the rows? {match}(?:,? except for at most (?P<within>.+?)(?: of(?: the)? rows)?)?`,
		then:     func(s *sentence) assertions.Check { return assertions.RowsMatch{Except: s.within(assertions.Rows)} },
	},
	{
		Meaning:  "As `the rows match`, but the target may have more rows.",
		Examples: []string{"every source row is in the target"},
		syntax:   `every source row is in the target(?:,? except for at most (?P<within>.+?)(?: of(?: the)? rows)?)?`,
		then: func(s *sentence) assertions.Check {
			return assertions.RowsMatch{TargetMayBeAhead: true, Except: s.within(assertions.Rows)}
		},
	},
	{
		Meaning:  "By key, with no rules; an exact number never equals a float. Shows keys, never values.",
		Examples: []string{"the row hashes match"},
		syntax:   `the row hash(?:es)? {match}`,
		then:     fixed(assertions.RowsMatch{Hashes: true}),
	},
	{
		Meaning: "The cheap check of every column: counts of rows, nulls and distinct values, and each value's count up to 25 values. " +
			"With no tolerance or a percentage, also sums and total lengths; with none, also extremes.",
		Examples: []string{"the profiles match", "the profiles match within 1%"},
		syntax:   `the profiles? {match}{within}`,
		then:     func(s *sentence) assertions.Check { return assertions.ProfilesMatch{Within: s.within(assertions.Rows)} },
	},
	{
		Meaning:  "On each side that the scenario has.",
		Examples: []string{"the key is unique"},
		syntax:   `the keys? (?:is|are) unique`,
		then:     fixed(assertions.KeyIsUnique{}),
	},
	{
		Meaning:  "Each table [in scope](estates.md#coverage) has a counterpart, by name or as the conventions rename it.",
		Examples: []string{"every source table is in the target"},
		syntax:   `every source table is in the target`,
		then:     tableCheck(TablesArePresent),
	},
	{
		Meaning:  "Each table in scope has a counterpart, and a scenario that compares its rows.",
		Examples: []string{"every source table is checked"},
		syntax:   `every source table is checked`,
		then:     tableCheck(TablesAreChecked),
	},
	{
		Meaning:  "An invariant, in that warehouse's SQL. A row for which the condition is NULL does not count.",
		Examples: []string{`no target row has "amount < 0"`},
		syntax:   `no {side} rows? ha(?:s|ve) "{sql}"`,
		then: func(s *sentence) assertions.Check {
			return assertions.NoRowHas{Side: s.side(), Condition: s.sql().Text}
		},
	},
	{
		Meaning: "A foreign key, which cloud warehouses do not enforce. The table is in the same warehouse, and a row with a NULL in the columns does not count.",
		Examples: []string{`every target "id" is in the "id" of the table "orders"`,
			`every target "region, id" is in the "region, id" of the table "orders"`},
		syntax: `every {side} "{list}" is in the "{references}" of the table "{name}"`,
		then: func(s *sentence) assertions.Check {
			return assertions.RefersTo{Side: s.side(), Columns: s.text("list"), References: s.text("references"), Table: s.text("name")}
		},
	},
	{
		Meaning:  "Bounds on one side's rows.",
		Examples: []string{"the target has 3 rows", "the target has at least 1 row", "the target has at most 1,000 rows", "the target has between 1 and 5 rows"},
		syntax:   `the {side} has (?:no|(?:(?P<bound>at least|at most|between|exactly) )?(?P<rows>\d[\d,]*)(?: and (?P<upper>\d[\d,]*))?) rows?`,
		then:     readRowBounds,
	},
	{
		Meaning:  "A value in every row.",
		Examples: []string{`the target column "id" has no nulls`},
		syntax:   `the {side} columns? "{list}" ha(?:s|ve) no nulls?`,
		then: func(s *sentence) assertions.Check {
			return assertions.HasNoNulls{Side: s.side(), Columns: s.text("list")}
		},
	},
	{
		Meaning:  "Freshness: the column's latest value that is not in the future is recent.",
		Examples: []string{`the newest "created_at" in the target is at most 2 hours old`},
		syntax:   `the newest "{column}" in the {side} is at most (?P<age>.+?) old`,
		then: func(s *sentence) assertions.Check {
			return assertions.IsFresh{Side: s.side(), Column: s.text("column"), Age: s.age()}
		},
	},
	{
		Meaning:  "One side's profile is as it was saved. `--update` saves it.",
		Examples: []string{`the target profile matches the snapshot "snapshots/orders.txt"`},
		syntax:   `the {side} profile {match} the snapshot "{path}"`,
		then: func(s *sentence) assertions.Check {
			return assertions.SnapshotMatches{Side: s.side(), Path: s.scenario.Path(s.text("path"))}
		},
	},
	{
		Meaning:  "One side's rows have the hashes that were saved for each partition. `--update` saves them.",
		Examples: []string{`the source rows match the snapshot "snapshots/order_rows.txt"`},
		syntax:   `the {side} rows? {match} the snapshot "{path}"`,
		then: func(s *sentence) assertions.Check {
			return assertions.SnapshotMatches{Side: s.side(), Path: s.scenario.Path(s.text("path")), OfRows: true}
		},
	},
}
