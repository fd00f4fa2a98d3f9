package report

import (
	"encoding/xml"
	"io"
	"slices"
	"strings"

	"github.com/parity/parity/internal/findings"
)

type junitCounts struct {
	Tests    int `xml:"tests,attr"`
	Failures int `xml:"failures,attr"`
	Errors   int `xml:"errors,attr"`
}

type junitSuites struct {
	XMLName xml.Name `xml:"testsuites"`
	junitCounts
	Time   float64      `xml:"time,attr"`
	Suites []junitSuite `xml:"testsuite"`
}

type junitSuite struct {
	Name string `xml:"name,attr"`
	junitCounts
	Time   float64     `xml:"time,attr"`
	Facts  *junitFacts `xml:"properties"`
	Cases  []junitCase `xml:"testcase"`
	Output string      `xml:"system-out,omitempty"`
}

type junitFacts struct {
	Facts []Fact `xml:"property"`
}

type junitCase struct {
	Name    string        `xml:"name,attr"`
	Class   string        `xml:"classname,attr"`
	File    string        `xml:"file,attr"`
	Line    int           `xml:"line,attr"`
	Failure *junitProblem `xml:"failure"`
	Error   *junitProblem `xml:"error"`
}

type junitProblem struct {
	Message string `xml:"message,attr"`
	Details string `xml:",chardata"`
}

// writeJUnit makes a suite of each scenario and a case of each check.
func (r Run) writeJUnit(out io.Writer) error {
	all := junitSuites{Time: r.Seconds}
	for _, s := range r.Scenarios {
		suite := junitSuite{Name: s.Title(), Time: s.Seconds, Output: strings.Join(slices.Concat(s.InForce, s.Reuse()), "\n")}
		checks := s.Checks
		if s.Message != "" && (len(checks) == 0 || checks[len(checks)-1].Message != s.Message) {
			checks = append(checks[:len(checks):len(checks)], Check{Step: "the scenario runs", Line: s.MessageLine, Outcome: Outcome{Status: findings.Errored, Message: s.Message}})
		}
		for _, check := range checks {
			c := junitCase{Name: check.Step, Class: strings.Trim(s.File+": "+s.Name, ": "), File: s.File, Line: check.Line}
			switch problem := (&junitProblem{check.Message, detailsOf(check.Outcome)}); check.Status {
			case findings.Failed:
				c.Failure, suite.Failures = problem, suite.Failures+1
			case findings.Errored:
				c.Error, suite.Errors = problem, suite.Errors+1
			}
			suite.Cases, suite.Tests = append(suite.Cases, c), suite.Tests+1
		}
		all.Suites = append(all.Suites, suite)
		all.junitCounts = junitCounts{all.Tests + suite.Tests, all.Failures + suite.Failures, all.Errors + suite.Errors}
	}
	if len(all.Suites) > 0 {
		r.addEvidence(&all.Suites[0])
	}
	if _, err := io.WriteString(out, xml.Header); err != nil {
		return err
	}
	encoder := xml.NewEncoder(out)
	encoder.Indent("", "  ")
	return encoder.Encode(all)
}

// addEvidence puts what concerns the whole run in one suite, since JUnit has no place for it above them.
func (r Run) addEvidence(suite *junitSuite) {
	if facts := r.Evidence.Facts(); facts != nil {
		suite.Facts = &junitFacts{facts}
	}
	if causes := r.SharedCauses(); causes != nil {
		suite.Output += "\n\nCauses, in the whole run:\n"
		for _, cause := range causes {
			suite.Output += causeText(cause)
		}
	}
	if len(r.Evidence.Register) > 0 {
		suite.Output += "\n\nRegister of exceptions, in the whole run:\n" + Table(r.Evidence.registerRows())
	}
}
