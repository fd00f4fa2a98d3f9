package steps

import (
	"errors"
	"io"
	"slices"
	"time"

	gherkin "github.com/cucumber/gherkin/go/v42"
	messages "github.com/cucumber/messages/go/v34"

	"github.com/parity/parity/assertions"
)

// ConventionsFile is the name of the file whose Background applies to every feature in its folder and below.
const ConventionsFile = "conventions.feature"

// Conventions is the Background of one such file.
type Conventions struct {
	// Path names the file in reports, and Dir is its folder.
	Path, Dir string
	Text      []byte
	// Entries are its steps, and the rows of their tables.
	Entries []Convention

	steps  []*messages.PickleStep
	lineOf map[string]int
}

// Convention is one step of the conventions, or one row of a step's table.
type Convention struct {
	File   string
	Line   int
	Text   string
	Fit    Fit
	HasSQL bool
}

// Fit says which scenarios a step applies to, as a convention.
type Fit int

// The kinds of fit.
const (
	Everywhere Fit = iota
	WhereItFits
	// MustFit is WhereItFits, and an error if nothing in the whole suite does.
	MustFit
)

// linesPerFile is more than any feature has. A scenario numbers the lines of its
// conventions below zero, each file in a range of this size.
const linesPerFile = 2 * MaxFeatureBytes

// InheritedLine numbers a line of the nth of a scenario's conventions files.
func InheritedLine(file, line int) int { return line - (file+1)*linesPerFile }

// precedence is zero for a scenario's own step, and the lower for a convention the further out its folder is.
func (s *sentence) precedence() int {
	if !s.line.IsConvention() {
		return 0
	}
	return int(-s.line)/linesPerFile - len(s.scenario.Conventions)
}

// Place gives the file and line that one of the scenario's lines stands for. The file is empty for its own.
func (s *Scenario) Place(line int) (file string, number int) {
	if line >= 0 {
		return "", line
	}
	at := -line / linesPerFile
	return s.Conventions[at].Path, line + (at+1)*linesPerFile
}

// ReadConventions reads the Background of a conventions file in dir.
func (r Reader) ReadConventions(file io.Reader, path, dir string) (*Conventions, error) {
	parsed, err := parse(file)
	if err != nil {
		return nil, err
	}
	c := &Conventions{Path: path, Dir: dir, Text: parsed.text, lineOf: parsed.lineOf, steps: backgroundOf(parsed.document.Feature)}
	r.OthersDefineSteps = false // godog runs a team's own steps, and never sees these
	trial := &Scenario{Dir: dir}
	trial.Comparison.Now = r.Now
	for _, source := range c.steps {
		step := Step{Text: source.Text, Line: c.lineOf[source.AstNodeIds[0]]}
		err := r.readStep(trial, &step, source)
		if err == nil && step.Expects {
			err = errors.New("the Background of the conventions holds only Given steps; put this one in a scenario")
		}
		if err == nil && slices.ContainsFunc(trial.Inputs[:], func(in Input) bool { return in.Kind != NoInput }) {
			err = errors.New("each feature names its own tables, files and queries, so this step cannot be a convention")
		}
		if err != nil {
			return nil, assertions.Line(step.Line).Blame(err)
		}
		c.Entries = append(c.Entries, entriesOf(path, step, source)...)
	}
	return c, nil
}

// backgroundOf gives the steps that a feature's Background adds to each scenario.
func backgroundOf(feature *messages.Feature) []*messages.PickleStep {
	if len(feature.Children) == 0 || feature.Children[0].Background == nil {
		return nil
	}
	scenario := &messages.Scenario{Steps: []*messages.Step{{KeywordType: messages.StepKeywordType_OUTCOME}}, Location: &messages.Location{}}
	alone := &messages.Feature{Children: []*messages.FeatureChild{feature.Children[0], {Scenario: scenario}}}
	steps := gherkin.Pickles(messages.GherkinDocument{Feature: alone}, "", (&messages.Incrementing{}).NewId)[0].Steps
	return steps[:len(steps)-1]
}

func entriesOf(path string, step Step, source *messages.PickleStep) (entries []Convention) {
	if source.Argument == nil || source.Argument.DataTable == nil {
		return []Convention{{File: path, Line: step.Line, Text: step.Text, Fit: step.Fit, HasSQL: step.hasSQL}}
	}
	for i, row := range source.Argument.DataTable.Rows[1:] {
		text := step.Text + " |"
		for _, cell := range row.Cells {
			text += " " + cell.Value + " |"
		}
		entries = append(entries, Convention{File: path, Line: step.Line + i + 2, Text: text, Fit: step.Fit})
	}
	return entries
}

// Inherited gives what the conventions say to a scenario in dir that has no steps.
func (r Reader) Inherited(dir string) *Scenario {
	s := &Scenario{Dir: dir, Conventions: r.Conventions}
	s.Comparison.Now = r.Now
	r.inherit(s)
	return s
}

// dropUnsuited takes back what the conventions say of a kind of input that this is not.
func (in *Input) dropUnsuited(inherited Input) {
	if (in.Kind == File || in.Kind == Rows) && in.WarehouseLine.IsConvention() {
		in.Warehouse, in.WarehouseLine = "", 0
	}
	if in.Kind != File && in.Format.Separator == inherited.Format.Separator {
		in.Format.Separator = ""
	}
	if in.Kind != File && slices.Equal(in.Format.Columns, inherited.Format.Columns) {
		in.Format.Columns = nil
	}
	if in.Kind != Table && in.AsOf.Equal(inherited.AsOf) {
		in.AsOf = time.Time{}
	}
}

// inherit applies the conventions to a scenario, from the outermost folder inwards.
func (r Reader) inherit(s *Scenario) {
	for file, conventions := range r.Conventions {
		for _, source := range conventions.steps {
			step := Step{Text: source.Text, Line: InheritedLine(file, conventions.lineOf[source.AstNodeIds[0]])}
			_ = r.readStep(s, &step, source) // ReadConventions has refused any fault
			s.Inherited = append(s.Inherited, step)
		}
	}
}
