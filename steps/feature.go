package steps

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"

	"github.com/agnivade/levenshtein"
	gherkin "github.com/cucumber/gherkin/go/v42"
	messages "github.com/cucumber/messages/go/v34"

	"github.com/parity/parity/assertions"
	"github.com/parity/parity/internal/settings"
)

// The limits on a feature file.
const (
	MaxFeatureBytes = 8 << 20
	MaxLineBytes    = 64<<10 - 2 // the Gherkin parser's own
	MaxSteps        = 200_000    // after outlines are expanded
)

// lineStart is a line's indentation and keyword, where Gherkin takes no other space than ASCII's.
var lineStart = regexp.MustCompile(`(?m)^[ \t\x{a0}]*(?:\pL+[ \x{a0}]+)?`)

// Feature is a feature file's text and its scenarios.
type Feature struct {
	Text      []byte
	Scenarios []*Scenario
}

// ReadFeature reads a feature file in dir. Only one of conventions may have no scenario.
func (r Reader) ReadFeature(file io.Reader, dir string) (*Feature, error) {
	parsed, err := parse(file)
	if err != nil {
		return nil, err
	}
	feature := &Feature{Text: parsed.text}
	for _, pickle := range parsed.pickles {
		feature.Scenarios = append(feature.Scenarios, r.Read(pickle, dir, func(id string) int { return parsed.lineOf[id] }))
	}
	if feature.Scenarios == nil && !r.InConventions {
		return nil, errors.New("the feature has no Scenario")
	}
	return feature, nil
}

// parsedFile is a feature file as Gherkin reads it.
type parsedFile struct {
	text     []byte
	document *messages.GherkinDocument
	pickles  []*messages.Pickle
	lineOf   map[string]int
}

// parse refuses what Gherkin would take for prose or drop, which would otherwise pass while checking nothing.
func parse(file io.Reader) (*parsedFile, error) {
	text, err := settings.ReadText(file, MaxFeatureBytes)
	if err != nil {
		return nil, err
	}
	text = lineStart.ReplaceAllFunc(text, settings.PlainSpaces)
	o := outline{lines: strings.Split(string(text), "\n"), lineOf: map[string]int{}}
	for i, line := range o.lines {
		if len(line) > MaxLineBytes {
			return nil, assertions.Line(i + 1).Blame(fmt.Errorf("the line is longer than %d KB", MaxLineBytes>>10+1))
		}
	}
	ids := &messages.Incrementing{}
	document, err := gherkin.ParseGherkinDocument(bytes.NewReader(text), ids.NewId)
	if err != nil {
		return nil, o.explain(err)
	}
	if document.Feature == nil {
		return nil, errors.New("the file has no Feature")
	}
	if o.walk(document.Feature); o.err != nil {
		return nil, o.err
	}
	return &parsedFile{text, document, gherkin.Pickles(*document, "", ids.NewId), o.lineOf}, nil
}

// outline walks a parsed feature, noting lines and the first fault.
type outline struct {
	lines    []string
	lineOf   map[string]int
	headings []string
	steps    int
	err      error
}

var parserPlace = regexp.MustCompile(`\((\d+):\d+\): (.*)`)

func (o *outline) explain(err error) error {
	match := parserPlace.FindStringSubmatch(err.Error())
	if match == nil {
		return err
	}
	line, _ := strconv.Atoi(match[1])
	problem := match[2]
	if strings.HasPrefix(problem, "expected:") && line <= len(o.lines) {
		problem = fmt.Sprintf("%.100q cannot stand here; is a keyword (Feature:, Scenario:, Given, And, Then) missing or misspelt?", strings.TrimSpace(o.lines[line-1]))
	}
	return assertions.Line(line).Blame(errors.New(problem))
}

func (o *outline) fault(line int64, format string, arguments ...any) {
	if o.err == nil {
		o.err = assertions.Line(line).Blame(fmt.Errorf(format, arguments...))
	}
}

func (o *outline) walk(feature *messages.Feature) {
	dialect := gherkin.DialectsBuiltin().GetDialect(feature.Language)
	for _, kind := range []string{"scenario", "scenarioOutline", "background", "examples"} {
		o.headings = append(o.headings, dialect.Keywords[kind]...)
	}
	o.prose(feature.Location, feature.Description)
	background := 0
	for _, child := range feature.Children {
		background += o.child(child.Background, child.Scenario, background)
		if child.Rule == nil {
			continue
		}
		o.prose(child.Rule.Location, child.Rule.Description)
		inherited := background
		for _, inner := range child.Rule.Children {
			inherited += o.child(inner.Background, inner.Scenario, inherited)
		}
	}
}

// child visits a background, returning its number of steps, or a scenario that inherits some.
func (o *outline) child(background *messages.Background, scenario *messages.Scenario, inherited int) int {
	if background != nil {
		o.prose(background.Location, background.Description)
		o.visitSteps(background.Steps)
		return len(background.Steps)
	}
	if scenario == nil {
		return 0
	}
	o.lineOf[scenario.Id] = int(scenario.Location.Line)
	o.prose(scenario.Location, scenario.Description)
	if o.visitSteps(scenario.Steps); len(scenario.Steps) == 0 {
		o.fault(scenario.Location.Line, "the scenario has no steps; add one such as: Then the rows match")
	}
	runs := 0
	for _, examples := range scenario.Examples {
		o.prose(examples.Location, examples.Description)
		if runs += len(examples.TableBody); len(examples.TableBody) == 0 {
			o.fault(examples.Location.Line, "the examples have no rows, so the outline would check nothing")
		}
		o.visitRows(examples.TableBody)
	}
	if o.steps += max(runs, 1) * (inherited + len(scenario.Steps)); o.steps > MaxSteps {
		o.fault(scenario.Location.Line, "the feature runs more than %d steps; split it", MaxSteps)
	}
	return 0
}

func (o *outline) visitSteps(steps []*messages.Step) {
	for _, step := range steps {
		if o.lineOf[step.Id] = int(step.Location.Line); step.DataTable != nil {
			o.visitRows(step.DataTable.Rows)
		}
	}
}

func (o *outline) visitRows(rows []*messages.TableRow) {
	for _, row := range rows {
		o.lineOf[row.Id] = int(row.Location.Line)
		text := o.lines[row.Location.Line-1]
		if rest := strings.TrimSpace(text[strings.LastIndex(text, "|")+1:]); len(row.Cells) == 0 || rest != "" && !strings.HasPrefix(rest, "#") {
			o.fault(row.Location.Line, "the row does not end with |, so its last cell would be dropped")
		}
	}
}

// prose refuses a description that holds a step or a misspelt heading.
func (o *outline) prose(heading *messages.Location, description string) {
	at := heading.Line
	for line := range strings.SplitSeq(description, "\n") {
		if line = strings.TrimSpace(line); line == "" {
			continue
		}
		for at++; int(at) < len(o.lines) && strings.TrimSpace(o.lines[at-1]) != line; {
			at++
		}
		word, rest, _ := strings.Cut(strings.Join(strings.Fields(line), " "), " ")
		if Pattern.MatchString(rest) || Pattern.MatchString(line) && line[0] != 'T' && line[0] != 'E' {
			o.fault(at, "this step would be taken for prose and never run; it needs Given, And or Then (not %q), under a Scenario:", word)
		}
		label, _, labelled := strings.Cut(line, ":")
		for _, keyword := range o.headings {
			if distance := levenshtein.ComputeDistance(strings.ToLower(fmt.Sprintf("%.40s", label)), strings.ToLower(keyword)); labelled && distance <= min(2, len([]rune(keyword))/4) {
				o.fault(at, "%q is not a keyword, so what follows would be taken for prose; the nearest is %q", label+":", keyword+":")
			}
		}
	}
}
