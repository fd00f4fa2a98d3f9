package steps

import (
	"errors"
	"fmt"

	"github.com/parity/parity/assertions"
	"github.com/parity/parity/internal/estate"
	"github.com/parity/parity/internal/naming"
)

// TableCheck is a Then about all the tables of two warehouses.
type TableCheck int

// The checks of tables.
const (
	NoTableCheck TableCheck = iota
	TablesArePresent
	TablesAreChecked
)

func tableCheck(check TableCheck) func(*sentence) assertions.Check {
	return func(s *sentence) assertions.Check {
		s.tableCheck = check
		return nil
	}
}

func (s *sentence) pattern(text string) estate.Pattern {
	return must[estate.Pattern](s)(estate.ParsePattern(text))
}

// barePattern reads a pattern that has one part.
func (s *sentence) barePattern(text string) naming.Pattern {
	pattern := s.pattern(text)
	if !pattern.Schema.IsZero() {
		s.fail(fmt.Errorf("%q has a dot; put a name that holds one in backticks", text))
	}
	return pattern.Table
}

func (s *sentence) tables() estate.Selection {
	selection := estate.Selection{Line: int(s.line), Text: s.text("list")}
	for _, item := range naming.SplitList(s.text("list")) {
		selection.Patterns = append(selection.Patterns, s.pattern(item))
	}
	return selection
}

// namings gives the rules for the kind of thing that the sentence is about, or else for all.
func (s *sentence) namings() []*naming.Rules {
	rules := &s.scenario.Estate
	switch s.word("things") {
	case "schema":
		return []*naming.Rules{&rules.Schemas}
	case "table":
		return []*naming.Rules{&rules.Tables}
	case "column":
		return []*naming.Rules{&s.comparison().ColumnNames}
	}
	return []*naming.Rules{&rules.Schemas, &rules.Tables, &s.comparison().ColumnNames}
}

func readRename(s *sentence) {
	rename := naming.Rename{Line: int(s.line), To: s.barePattern(s.text("to"))}
	if s.word("things") == "table" {
		from := s.pattern(s.text("from"))
		rename.Within, rename.From = from.Schema, from.Table
	} else {
		rename.From = s.barePattern(s.text("from"))
	}
	if rename.From.Stars() > 1 || rename.To.Stars() > rename.From.Stars() {
		s.fail(errors.New(`the source's name may have one *, and the target's may then repeat it, as in: "*" are named "stg_*"`))
	}
	rules := s.namings()[0]
	rules.Renames = append(rules.Renames, rename)
}

func readLeftOut(s *sentence) {
	waiver := s.waiver()
	if waiver.Reason == "" {
		s.fail(errors.New(`a table is left out only for a reason; add: because "…"`))
	}
	rules := &s.scenario.Estate
	rules.LeftOut = append(rules.LeftOut, estate.Exclusion{Selection: s.tables(), Reason: waiver.Reason, Until: waiver.Until, Expired: waiver.Expired(s.comparison().Now)})
}

var estateSteps = []*Definition{
	{
		Meaning: "What the target calls schemas, tables or columns, usually said once in the [conventions](estates.md). `*` stands for the rest of the name, " +
			"and the narrowest pattern wins. Other steps use the source's names.",
		Examples: []string{`the source schemas "legacy_*" are named "raw_*" in the target`, `the source tables "tbl_*" are named "stg_*" in the target`,
			`the source table "sales.clients" is named "customers" in the target`, `the source columns "*_dt" are named "*_date" in the target`},
		syntax: `the source (?P<things>schema|table|column)s? "{from}" (?:is|are) named "{to}" in the target`,
		fit:    MustFit,
		given:  readRename,
	},
	{
		Meaning:  "`OrderItems` and `Order Items` pair with `order_items`: underscores, spaces and hyphens do not count.",
		Examples: []string{"names are matched ignoring underscores", "the column names are matched ignoring underscores"},
		syntax:   `(?:the )?(?:(?P<things>schema|table|column) )?names are matched ignoring underscores`,
		fit:      WhereItFits,
		given: func(s *sentence) {
			for _, rules := range s.namings() {
				rules.IgnoreUnderscores, rules.UnderscoresLine = true, int(s.line)
			}
		},
	},
	{
		Meaning:  "The scope of the steps about every source table. Otherwise it is the schema that the source's URL names, or else every schema but the system's.",
		Examples: []string{`only the source schemas "sales, hr_*"`},
		syntax:   `only the source schemas? "{list}"`,
		fit:      WhereItFits,
		given: func(s *sentence) {
			scope := &estate.Selection{Line: int(s.line), Text: s.text("list")}
			for _, item := range naming.SplitList(s.text("list")) {
				scope.Patterns = append(scope.Patterns, estate.Pattern{Schema: s.barePattern(item)})
			}
			s.scenario.Estate.Scope = scope
		},
	},
	{
		Meaning:  "The source's views are in scope too.",
		Examples: []string{"views count as tables"},
		syntax:   `(?:the )?views count as tables`,
		fit:      WhereItFits,
		given:    func(s *sentence) { s.scenario.Estate.Views, s.scenario.Estate.ViewsLine = true, int(s.line) },
	},
	{
		Meaning:  "Tables in scope that need no counterpart and no scenario. A name with no schema fits every schema.",
		Examples: []string{`the tables "tmp_*" are left out because "they are scratch"`, `the table "hr.reviews" is left out until "2027-03-01" because "it moves last"`},
		syntax:   `the tables? "{list}" (?:is|are) left out{waiver}`,
		fit:      MustFit,
		given:    readLeftOut,
	},
	{
		Meaning:  "As `the tables may be empty`, for the tables named.",
		Examples: []string{`the tables "audit.*, returns" may be empty`},
		syntax:   `the tables? "{list}" may be empty`,
		fit:      MustFit,
		given: func(s *sentence) {
			s.scenario.Estate.MayBeEmpty = append(s.scenario.Estate.MayBeEmpty, s.tables())
			s.lenient = true
		},
	},
}
