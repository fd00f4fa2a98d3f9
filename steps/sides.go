package steps

import (
	"cmp"
	"strings"

	"github.com/parity/parity/fixtures"
	"github.com/parity/parity/warehouses"
)

// give sets where the sentence's sides have their rows.
func (s *sentence) give(kind InputKind, text string) {
	for _, side := range s.sides() {
		in := &s.scenario.Inputs[side]
		in.Line, in.Kind, in.Text, in.Rows = s.line, kind, text, s.rows
		in.Shared = !s.has("side")
		in.Written = cmp.Or(s.words["name"], s.words["path"])
	}
}

var sideSteps = []*Definition{
	{
		Meaning:  "A table or view, on one side or under the same name on both.",
		Examples: []string{`the table "orders"`, `the source table "orders"`},
		syntax:   `the(?: {side})? table(?: is)? "{name}"`,
		given:    func(s *sentence) { s.give(Table, s.text("name")) },
	},
	{
		Meaning:  "Takes the side from another warehouse of `parity.yaml`. Otherwise the source is in `source`, and the target in `target`.",
		Examples: []string{`the source warehouse "exports"`},
		syntax:   `the {side} warehouse(?: is)? "{name}"`,
		given:    func(s *sentence) { s.input().Warehouse, s.input().WarehouseLine = s.text("name"), s.line },
	},
	{
		Meaning:  "CSV, TSV, JSON, JSON Lines, Parquet, Avro or a workbook: a file, a glob, a partitioned folder, or a Delta or Iceberg table, on disk or on object storage. Paths start at the feature file.",
		Examples: []string{`the source file "orders.csv"`},
		syntax:   `the {side} files?(?: is| are)? "{path}"`,
		given:    func(s *sentence) { s.give(File, s.text("path")) },
	},
	{
		Meaning:  "The separator, where it cannot be told from the file.",
		Examples: []string{`the source file is separated by ","`},
		syntax:   `the {side} files? (?:is|are) separated by "{separator}"`,
		given: func(s *sentence) {
			s.input().Format.Separator = strings.ReplaceAll(s.optional("separator"), `\t`, "\t")
		},
	},
	{
		Meaning:  "Names for a file that starts with data.",
		Examples: []string{`the source file has no header and the columns "id, name"`},
		syntax:   `the {side} files? ha(?:s|ve) no headers? and the columns? "{list}"`,
		given: func(s *sentence) {
			s.input().Format.Columns = nil
			for name := range strings.SplitSeq(s.text("list"), ",") {
				s.input().Format.Columns = append(s.input().Format.Columns, strings.Trim(name, " `"))
			}
		},
	},
	{
		Meaning:  "The separator, escapes, null marker and spellings of a warehouse's [export](engines/files.md#exports).",
		Examples: []string{"the target file was exported by PostgreSQL"},
		syntax:   `the {side} files? (?:was|were|is|are) exported (?:by|from) "?(?P<exporter>\w+(?: \w+)?)"?`,
		given: func(s *sentence) {
			s.input().Format.Exporter = s.words["exporter"]
			s.fail(fixtures.CheckFormat(s.input().Format))
		},
	},
	{
		Meaning:  "The encoding of a file that is not UTF-8, by its IANA name.",
		Examples: []string{`the target file is encoded in "windows-1252"`},
		syntax:   `the {side} files? (?:is|are) encoded (?:in|as) "{name}"`,
		given: func(s *sentence) {
			s.input().Format.Encoding = s.text("name")
			s.fail(fixtures.CheckFormat(s.input().Format))
		},
	},
	{
		Meaning:  "The sheet of a workbook that has several.",
		Examples: []string{`the source sheet "Orders"`},
		syntax:   `the {side} sheet(?: is)? "{name}"`,
		given:    func(s *sentence) { s.input().Format.Sheet = s.text("name") },
	},
	{
		Meaning:  "A line of bare separators is a row of NULLs, not a spreadsheet's empty row.",
		Examples: []string{"the source file keeps its empty rows"},
		syntax:   `the {side} files? keeps? (?:its|their) empty rows`,
		given:    func(s *sentence) { s.input().Format.KeepEmptyRows = true },
	},
	{
		Meaning: "How to read dates and numbers, where the file leaves it open.",
		Examples: []string{"the source file has the day before the month", "the source file has the month before the day",
			"the source file has decimal commas", "the source file has thousands separators"},
		syntax: `the {side} (?:files?|rows) ha(?:s|ve) (?:(?P<day>the day before the month)|(?P<month>the month before the day)|(?P<comma>decimal commas?)|(?P<grouped>thousands separators?))`,
		given: func(s *sentence) {
			was := s.input().Spelling
			s.input().Spelling = warehouses.Spelling{DecimalComma: was.DecimalComma || s.has("comma"), Grouped: was.Grouped || s.has("grouped"),
				DayFirst: s.has("day") || was.DayFirst && !s.has("month"), MonthFirst: s.has("month") || was.MonthFirst && !s.has("day")}
		},
	},
	{
		Meaning:  "A query, in that warehouse's SQL. It may only read.",
		Examples: []string{"the source query:\n\"\"\"\nselect * from orders\n\"\"\""},
		syntax:   `the {side} query(?: is)?:?`,
		takes:    docString,
		given:    func(s *sentence) { s.give(Query, straightened(s.doc)) },
	},
	{
		Meaning:  "Rows in the feature. A header may be `name:type`, and `NULL` is null.",
		Examples: []string{"the source rows:\n| id:integer | name |\n| 1          | NULL |"},
		syntax:   `the {side} rows?(?: are| is)?:?`,
		takes:    dataTable,
		given:    func(s *sentence) { s.give(Rows, "") },
	},
	{
		Meaning:  "A saved profile or saved row hashes, standing in for a warehouse that is gone or out of reach.",
		Examples: []string{`the source snapshot "snapshots/orders.txt"`},
		syntax:   `the {side} snapshot(?: is)? "{path}"`,
		given:    func(s *sentence) { s.give(Snapshot, s.text("path")) },
	},
	{
		Meaning:  "The table as it was: a Delta or Iceberg table, or one in an engine that can travel in time.",
		Examples: []string{`the source as of "2027-01-01 00:00:00Z"`},
		syntax:   `the {side}(?: table)?(?: is)? as of "{time}"`,
		given:    func(s *sentence) { s.input().AsOf = s.instant("time").Time() },
	},
}
