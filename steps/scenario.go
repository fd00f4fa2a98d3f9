// Package steps reads sentences into a scenario: two sides, how to compare
// them, and checks. It writes no SQL.
package steps

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	messages "github.com/cucumber/messages/go/v34"

	"github.com/parity/parity/assertions"
	"github.com/parity/parity/internal/estate"
	"github.com/parity/parity/internal/settings"
	"github.com/parity/parity/internal/value"
	"github.com/parity/parity/warehouses"
)

// Scenario is what one scenario's sentences say.
type Scenario struct {
	ID   string // the pickle's
	Name string
	Line int
	Tags []string
	// Dir is where the feature's relative paths start.
	Dir string

	Inputs     [2]Input
	Comparison assertions.Scenario
	Estate     estate.Rules
	Steps      []Step
	// Conventions apply to it, the outermost first, and Inherited are their steps. Their lines are below zero; see [Scenario.Place].
	Conventions []*Conventions
	Inherited   []Step
	// Variables are the ${NAME}s that the sentences use.
	Variables settings.Variables
	// Err is the first fault in the sentences. It carries its line.
	Err error
}

// Step is one sentence of a scenario.
type Step struct {
	Text string
	Line int
	// Attachment is the step's table or doc string, as text.
	Attachment string
	// Expects marks a Then. Check is nil for one about Tables, or that is a team's own, or cannot be read.
	Expects bool
	Check   assertions.Check
	Tables  TableCheck
	// Lenient marks a check with a tolerance, or a step that lets tables be empty.
	Lenient bool
	// ComparesSides marks a check that holds the source against the target.
	ComparesSides bool
	// Known says that the sentence is one of Parity's.
	Known bool
	// Fit says where it applies as a convention.
	Fit Fit

	hasSQL bool
}

// Input says where one side's rows are.
type Input struct {
	assertions.Line
	Warehouse     string
	WarehouseLine assertions.Line

	Kind InputKind
	// Text is the table's name, the query or the path. Written is that with its variables by name.
	Text, Written string
	Rows          [][]string
	// Shared says that one step names the table of both sides, which the conventions may rename.
	Shared bool

	Format   warehouses.FileFormat
	Spelling warehouses.Spelling
	AsOf     time.Time
}

// InputKind is a way of giving rows.
type InputKind string

// The kinds of input.
const (
	NoInput  InputKind = ""
	Table    InputKind = "table"
	Query    InputKind = "query"
	File     InputKind = "file"
	Rows     InputKind = "rows"
	Snapshot InputKind = "snapshot"
)

// Path resolves a path of the feature.
func (s *Scenario) Path(path string) string {
	if filepath.IsAbs(path) || strings.Contains(path, "://") {
		return path
	}
	return filepath.Join(s.Dir, path)
}

// Reader reads scenarios.
type Reader struct {
	// Now is the instant from which ages are measured.
	Now time.Time
	// OthersDefineSteps leaves unknown sentences for other step definitions to claim.
	OthersDefineSteps bool
	// Conventions apply to every scenario. InConventions says that the feature is the last of them.
	Conventions   []*Conventions
	InConventions bool
}

// Read reads a scenario whose feature is in dir. lineOf places a node of the feature; it may give 0.
func (r Reader) Read(pickle *messages.Pickle, dir string, lineOf func(id string) int) *Scenario {
	s := r.Inherited(dir)
	s.ID, s.Name, s.Line = pickle.Id, pickle.Name, lineOf(pickle.AstNodeIds[len(pickle.AstNodeIds)-1])
	inherited := s.Inputs
	for _, tag := range pickle.Tags {
		s.Tags = append(s.Tags, tag.Name)
	}
	expecting := false
	for i, source := range pickle.Steps {
		step := Step{Text: source.Text, Line: lineOf(source.AstNodeIds[0]), Expects: source.Type == messages.PickleStepType_OUTCOME}
		if r.InConventions && i < len(r.Conventions[len(r.Conventions)-1].steps) {
			s.Steps = append(s.Steps, Step{Text: step.Text, Line: step.Line, Known: true}) // it is inherited
			continue
		}
		err := r.readStep(s, &step, source)
		if err == nil && step.Known && expecting && !step.Expects {
			err = errors.New("this step sets the scenario up, so it belongs before the first Then")
		}
		if s.Err == nil {
			s.Err = assertions.Line(step.Line).Blame(err)
		}
		expecting, s.Steps = expecting || step.Expects, append(s.Steps, step)
	}
	if s.Err == nil && !expecting {
		s.Err = assertions.Line(s.Line).Blame(errors.New("the scenario expects nothing; add a step such as: Then the rows match"))
	}
	for _, side := range value.Sides {
		s.Inputs[side].dropUnsuited(inherited[side])
		if s.Err == nil {
			s.Err = s.Inputs[side].validate(side)
		}
	}
	return s
}

func (r Reader) readStep(s *Scenario, step *Step, source *messages.PickleStep) error {
	definition, match := find(step.Text)
	if definition == nil {
		if r.OthersDefineSteps {
			return nil
		}
		return Undefined(step.Text)
	}
	step.Known, step.Expects = true, definition.then != nil
	if slices.ContainsFunc(match[1:], swallowsWords) {
		return Undefined(step.Text)
	}
	said, err := newSentence(definition, match, source.Argument, s, assertions.Line(step.Line))
	if err != nil {
		return err
	}
	step.Attachment = fmt.Sprintf("%s%q", said.doc, said.rows)
	if step.Expects {
		step.Check = definition.then(said)
		_, onEachSide := step.Check.(assertions.KeyIsUnique)
		step.ComparesSides = step.Check != nil && !onEachSide && !said.has("side")
		step.Tables = said.tableCheck
	} else {
		definition.given(said)
	}
	step.Fit, step.hasSQL = said.fit, said.has("sql")
	step.Lenient = said.lenient
	if said.err != nil {
		return errors.New(s.Variables.Conceal(said.err.Error()))
	}
	return nil
}

func (in Input) validate(side value.Side) error {
	switch {
	case !in.AsOf.IsZero() && in.Kind != Table && in.Kind != File:
		return in.Blame(fmt.Errorf(`"as of" needs the %s to be a table or a file`, side))
	case (in.Format.Separator+in.Format.Exporter+in.Format.Encoding+in.Format.Sheet != "" || in.Format.Columns != nil) && in.Kind != File:
		return in.Blame(fmt.Errorf("the scenario describes the %[1]s file, but the %[1]s is not a file", side))
	}
	return nil
}
