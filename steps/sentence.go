package steps

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	messages "github.com/cucumber/messages/go/v34"

	"github.com/parity/parity/assertions"
	"github.com/parity/parity/internal/value"
	"github.com/parity/parity/warehouses"
)

// sentence is a matched step. Its readers keep the first error, so that definitions stay declarative.
type sentence struct {
	scenario *Scenario
	line     assertions.Line
	words    map[string]string
	doc      string
	rows     [][]string
	err      error

	// These are what reading it has told of the step.
	fit        Fit
	tableCheck TableCheck
	lenient    bool
}

func newSentence(d *Definition, match []string, argument *messages.PickleStepArgument, scenario *Scenario, line assertions.Line) (*sentence, error) {
	s := &sentence{scenario: scenario, line: line, words: map[string]string{}, fit: d.fit}
	for i, name := range d.pattern.SubexpNames() {
		s.words[name] = cmp.Or(s.words[name], match[i])
	}
	attached := nothing
	switch {
	case argument != nil && argument.DocString != nil:
		attached, s.doc = docString, argument.DocString.Content
	case argument != nil && argument.DataTable != nil:
		attached = dataTable
		for _, row := range argument.DataTable.Rows {
			var cells []string
			for _, cell := range row.Cells {
				cells = append(cells, cell.Value)
			}
			s.rows = append(s.rows, cells)
		}
	}
	if attached != d.takes {
		return nil, fmt.Errorf("this step takes %s below it, and has %s", cmp.Or(d.takes, "nothing"), cmp.Or(attached, "nothing"))
	}
	return s, nil
}

func (s *sentence) fail(err error) { s.err = cmp.Or(s.err, err) }

// must keeps a reader's error.
func must[T any](s *sentence) func(T, error) T {
	return func(result T, err error) T {
		s.fail(err)
		return result
	}
}

func (s *sentence) has(name string) bool { return s.words[name] != "" }

// word gives an unquoted part in lower case.
func (s *sentence) word(name string) string {
	return strings.ToLower(strings.Join(strings.Fields(s.words[name]), " "))
}

// optional gives a quoted argument with its variables expanded.
func (s *sentence) optional(name string) string {
	return must[string](s)(s.scenario.Variables.Expand(s.words[name]))
}

// text gives a quoted argument that may not be blank.
func (s *sentence) text(name string) string {
	text := s.optional(name)
	if strings.TrimSpace(text) == "" {
		s.fail(errors.New("nothing stands between the quotes"))
	}
	return text
}

// straightened undoes a word processor's quotes. SQL that has straight ones means its curly ones.
func straightened(sql string) string {
	if strings.Contains(sql, "'") {
		return sql
	}
	return strings.NewReplacer("‘", "'", "’", "'", "“", `"`, "”", `"`).Replace(sql)
}

func (s *sentence) sql() assertions.SQL {
	return assertions.SQL{Line: s.line, Text: straightened(s.text("sql"))}
}

func (s *sentence) columns() assertions.Columns {
	return assertions.Columns{Line: s.line, List: s.text("list")}
}

// by gives the columns to group by, if the sentence names any.
func (s *sentence) by() string {
	if !s.has("grouped") {
		return ""
	}
	return s.text("by")
}

// period gives the period to group by, or zero.
func (s *sentence) period() time.Duration { return value.PeriodNamed(s.word("period")) }

func (s *sentence) side() value.Side {
	if s.word("side") == "target" {
		return value.Target
	}
	return value.Source
}

// sides gives the side named, or else both.
func (s *sentence) sides() []value.Side {
	if s.has("side") {
		return []value.Side{s.side()}
	}
	return value.Sides[:]
}

func (s *sentence) input() *Input                    { return &s.scenario.Inputs[s.side()] }
func (s *sentence) comparison() *assertions.Scenario { return &s.scenario.Comparison }

// within reads the step's tolerance, which may be a number, a percentage, or of these units.
func (s *sentence) within(units ...assertions.Unit) assertions.Tolerance {
	return s.allowance(s.words["within"], units...)
}

// allowance reads a tolerance that makes the step lenient, unless it is zero.
func (s *sentence) allowance(text string, units ...assertions.Unit) assertions.Tolerance {
	tolerance := s.tolerance(text, units...)
	s.lenient = s.lenient || !tolerance.Amount.IsZero()
	return tolerance
}

func (s *sentence) tolerance(text string, units ...assertions.Unit) assertions.Tolerance {
	tolerance := must[assertions.Tolerance](s)(ParseTolerance(text))
	if tolerance.Unit != assertions.NoUnit && !slices.Contains(units, tolerance.Unit) {
		s.fail(fmt.Errorf("%q does not suit this step", text))
	}
	return tolerance
}

// instant reads a quoted date or time.
func (s *sentence) instant(name string) value.Value {
	text := s.text(name)
	instant := value.Reading{}.Read(text, warehouses.Type{Kind: warehouses.Timestamp})
	if _, finite := instant.Magnitude(); !finite {
		s.fail(fmt.Errorf("%q is not a date such as 2027-03-01, or a time such as 2027-03-01 14:30:00Z", text))
	}
	s.scenario.Variables.Remember(instant.String(), s.words[name])
	return instant
}

func (s *sentence) waiver() assertions.Waiver {
	waiver := assertions.Waiver{Reason: s.optional("reason")}
	if s.has("until") {
		waiver.Until = s.instant("until").Time().Truncate(day)
	}
	return waiver
}

const day = 24 * time.Hour

// table gives the rows of the step's table under these headings, in that order.
// The first `required` must be there. Each row comes with its line.
func (s *sentence) table(required int, headings ...string) (rows [][]string, lines []assertions.Line) {
	positions := make([]int, len(headings))
	for i, heading := range headings {
		positions[i], _ = warehouses.Resolve(heading, s.rows[0])
	}
	found := len(slices.DeleteFunc(slices.Clone(positions), func(at int) bool { return at < 0 }))
	if slices.Contains(positions[:required], -1) || found != len(s.rows[0]) || len(s.rows) == 1 {
		s.fail(fmt.Errorf("the table needs the header | %s | and at least one row", strings.Join(headings, " | ")))
		return nil, nil
	}
	for n, cells := range s.rows[1:] {
		row := make([]string, len(headings))
		for i, at := range positions {
			if at >= 0 {
				row[i] = cells[at]
			}
		}
		if slices.Contains(row[:required], "") {
			s.fail(fmt.Errorf("row %d of the table has an empty cell", n+1))
		}
		rows, lines = append(rows, row), append(lines, s.line+assertions.Line(n+2))
	}
	return rows, lines
}
