package steps

import (
	"errors"
	"time"

	"github.com/parity/parity/assertions"
	"github.com/parity/parity/internal/value"
	"github.com/parity/parity/warehouses"
)

func (s *sentence) window(from, to value.Value, open bool) {
	s.comparison().Windows = append(s.comparison().Windows, assertions.Window{Line: s.line, Column: s.text("column"), From: from, To: to, Open: open})
}

// midnight writes the start of a day as a date.
func midnight(t time.Time) value.Value {
	return value.Decode(t.UTC().Format(time.DateOnly), warehouses.Type{Kind: warehouses.Date})
}

func readBetween(s *sentence) {
	number := func(name string) value.Value {
		return value.Decode(s.text(name), warehouses.Type{Kind: warehouses.Decimal})
	}
	from, to := number("from"), number("to")
	if from.Class != value.Number || to.Class != value.Number {
		from, to = s.instant("from"), s.instant("to")
	}
	wholeDay := to.IsDate()
	if wholeDay {
		to = midnight(to.Time().Add(day))
		s.scenario.Variables.Remember(to.String(), s.words["to"]+" + 1 day")
	}
	if order := value.Compare(from, to); order > 0 || order == 0 && wholeDay {
		s.fail(errors.New("the window ends before it starts"))
	}
	s.window(from, to, wholeDay)
}

var comparisonSteps = []*Definition{
	{
		Meaning:  "The columns that pair rows. With none, the declared primary key is used, or else the whole row.",
		Examples: []string{`the key "region, id"`, `the key is "id"`},
		syntax:   `the keys?(?: is| are)? "{list}"`,
		fit:      WhereItFits,
		given:    func(s *sentence) { s.comparison().Key = s.columns() },
	},
	{
		Meaning:  "A window on any engine. Both ends count, and a date takes its whole day. On a server, a text column must hold ISO dates or times in UTC.",
		Examples: []string{`only rows where "created_at" is between "2013-02-01" and "2023-02-28"`},
		syntax:   `only rows? where "{column}" is between "{from}" and "{to}"`,
		fit:      MustFit,
		given:    readBetween,
	},
	{
		Meaning:  "Leaves out rows that may still be on their way, and keeps those with no time. Both sides use one instant.",
		Examples: []string{`only rows where "created_at" is older than 2 hours`},
		syntax:   `only rows? where "{column}" is older than (?P<age>.+?)`,
		fit:      MustFit,
		given: func(s *sentence) {
			s.window(value.Value{}, value.OfTime(s.comparison().Now.Add(-s.age()).Truncate(time.Second)), true)
		},
	},
	{
		Meaning:  "Whole days in UTC, up to the end of yesterday.",
		Examples: []string{`only rows where "created_at" is in the last 3 whole days`},
		syntax:   `only rows? where "{column}" is in the last(?: (?P<days>\d{1,5}))? whole days?`,
		fit:      MustFit,
		given: func(s *sentence) {
			days, now := int64(1), s.comparison().Now.UTC()
			if s.has("days") {
				days = s.count("days")
			}
			s.window(midnight(now.AddDate(0, 0, -int(days))), midnight(now), true)
		},
	},
	{
		Meaning:  "A filter in SQL, for both sides or one. It sees each side's own column names.",
		Examples: []string{`only rows where "status <> 'draft'"`, `only source rows where "id > 0"`},
		syntax:   `only(?: {side})? rows? where "{sql}"`,
		given: func(s *sentence) {
			for _, side := range s.sides() {
				s.comparison().Sides[side].Filters = append(s.comparison().Sides[side].Filters, s.sql())
			}
		},
	},
	{
		Meaning:  "Columns whose names differ. Either name may reach into a nested column. Later steps use the source's name.",
		Examples: []string{"the columns are mapped:\n| source | target |\n| amount | amount |"},
		syntax:   `the columns? (?:is|are) mapped:?`,
		fit:      MustFit,
		takes:    dataTable,
		given: func(s *sentence) {
			rows, lines := s.table(2, "source", "target")
			for i, row := range rows {
				s.comparison().Mappings = append(s.comparison().Mappings, assertions.Mapping{Line: lines[i], Names: [2]string(row)})
			}
		},
	},
	{
		Meaning: "Columns to leave out. `*` stands for any text. After the day named, they count again.",
		Examples: []string{`the columns "email, status" are ignored`, `the columns "etl_*" are ignored where present`,
			`the columns "_dlt_*" are ignored where only the target has them`,
			`the column "amount" is ignored until "2027-03-01" because "not ported yet"`},
		syntax: `{columns} ignored(?:(?P<present> where present)|(?P<added> where only the target has (?:it|them)))?{waiver}`,
		fit:    MustFit,
		given: func(s *sentence) {
			s.comparison().Ignored = append(s.comparison().Ignored, assertions.Ignore{Columns: s.columns(), Waiver: s.waiver(),
				WherePresent: s.has("present"), TargetOnly: s.has("added")})
			if s.has("present") {
				s.fit = WhereItFits
			}
		},
	},
	{
		Meaning:  "Rows that the row steps count apart and list. The source's row decides, where there is one.",
		Examples: []string{`the rows where "id = 7" may differ until "2027-03-01" because "fixed a bug"`},
		syntax:   `the rows? where "{sql}" may differ{waiver}`,
		given: func(s *sentence) {
			s.comparison().RowWaivers = append(s.comparison().RowWaivers, assertions.RowWaiver{SQL: s.sql(), Waiver: s.waiver()})
		},
	},
	{
		Meaning:  "Columns that are compared, and never shown or written to a report.",
		Examples: []string{`the column "email" is masked`},
		syntax:   `{columns} masked`,
		fit:      MustFit,
		given:    func(s *sentence) { s.comparison().Masked = append(s.comparison().Masked, s.columns()) },
	},
	{
		Meaning:  "The kind that a column's text stands for. A value that cannot be read so is reported, never dropped.",
		Examples: []string{`the source column "id" is read as integer`},
		syntax:   `the {side} column "{column}" is read as(?: an?)? (?P<type>.+?)`,
		fit:      MustFit,
		given: func(s *sentence) {
			side := &s.comparison().Sides[s.side()]
			side.ReadAs = append(side.ReadAs, assertions.ReadAs{Line: s.line, Column: s.text("column"), Type: s.typeNamed(s.words["type"])})
		},
	},
	{
		Meaning:  "Replaces or adds a column, in that warehouse's SQL.",
		Examples: []string{`the source column "status" is computed as "lower(status)"`},
		syntax:   `the {side} column "{column}" is computed as "{sql}"`,
		given: func(s *sentence) {
			side := &s.comparison().Sides[s.side()]
			side.Computed = append(side.Computed, assertions.Computed{SQL: s.sql(), Column: s.text("column")})
		},
	},
	{
		Meaning:  "A value that stands for NULL, in the columns named, or else in every column that can hold it.",
		Examples: []string{`"NA" means null in the source`, `"0" means null in the source columns "*name"`},
		syntax:   `"{marker}" means null(?: in the {side})?(?P<some>(?: in the)? columns? "{list}")?`,
		fit:      MustFit,
		given: func(s *sentence) {
			marker := assertions.NullMarker{Columns: assertions.Columns{Line: s.line}, Text: s.optional("marker")}
			if s.has("some") {
				marker.Columns = s.columns()
			}
			for _, side := range s.sides() {
				s.comparison().Sides[side].NullMarkers = append(s.comparison().Sides[side].NullMarkers, marker)
			}
		},
	},
	{
		Meaning:  "Without this, a check that rests on no rows fails.",
		Examples: []string{"the tables may be empty"},
		syntax:   `the tables? may be empty`,
		given:    func(s *sentence) { s.comparison().MayBeEmpty, s.lenient = true, true },
	},
	{
		Meaning:  "The row steps say which partitions differ, and read only those again. A period is an hour, day, month or year in UTC.",
		Examples: []string{`the table is partitioned by "region"`, `the table is partitioned by the day of "created_at"`},
		syntax:   `the tables? (?:is|are) partitioned by (?:the (?P<period>hour|day|month|year) of )?"{list}"`,
		given: func(s *sentence) {
			s.comparison().Partitioning = assertions.Grouping{Columns: s.columns(), Period: s.period()}
		},
	},
	{
		Meaning:  "With `--ledger`, spreads over that many days the partitions that nothing proves unchanged. The newest are read every time.",
		Examples: []string{"each partition is checked at least every 7 days"},
		syntax:   `each partition is checked at least every (?P<days>[1-9]\d{0,3}) days?`,
		given:    func(s *sentence) { s.comparison().CheckEveryDays = int(s.count("days")) },
	},
	{
		Meaning:  "A row step that a small sample proves to fail stops there, with estimated counts. A pass still reads every row.",
		Examples: []string{"a sample is enough to explain a failure"},
		syntax:   `a sample is enough to explain a failure`,
		given:    func(s *sentence) { s.comparison().Quick = true },
	},
	{
		Meaning:  "For [live tables](monitoring.md#live-tables). A row step that fails waits, reads the keys that differ again, and counts apart those that have caught up.",
		Examples: []string{"differences are confirmed after 30 seconds"},
		syntax:   `(?:the )?differences? (?:is|are) confirmed after (?P<age>.+?)`,
		given: func(s *sentence) {
			s.comparison().ConfirmAfter, s.lenient = max(s.age(), time.Nanosecond), true
		},
	},
	{
		Meaning:  "The row steps copy the source into the target's `scratch` place, and join there.",
		Examples: []string{"the comparison runs in the target warehouse"},
		syntax:   `the comparison runs in the target warehouse`,
		given:    func(s *sentence) { s.comparison().InTarget = true },
	},
	{
		Meaning:  "[Rules](#rules) for a column, a list of columns, a kind (`every float`, `every number`) or `*`. Different rules combine; of two alike, the narrower subject wins.",
		Examples: []string{"the values are compared:\n| column     | rule          |\n| amount     | within 0.01   |\n| every text | ignoring case |"},
		syntax:   `the values? (?:is|are) compared:?`,
		fit:      MustFit,
		takes:    dataTable,
		given:    readRules,
	},
}
