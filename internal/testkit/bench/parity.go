package main

import (
	"encoding/json"
	"fmt"
	"log"
	"os"
	"regexp"
	"strings"
)

// side is where a table is: a file, or the table lineitem at a URL.
type side struct{ name, file, url string }

func (s side) given(name string) string {
	if s.file != "" {
		return fmt.Sprintf("Given the %s file %q\n", name, s.file)
	}
	return fmt.Sprintf("Given the %s table \"lineitem\"\n", name)
}

// job is a feature for Parity, and what it must find.
type job struct {
	sides [2]side
	steps string
	flags []string
	// copies repeats the scenario.
	copies int
	status string
	// rows are the counts of the first check, if it is about rows.
	rows counts
}

// report is the part of the JSON report that the benchmark reads.
type report struct {
	Status string
	Cost   struct {
		Queries     int64
		RowsFetched int64 `json:"rows_fetched"`
	}
	Scenarios []struct {
		Checks []struct {
			Rows struct {
				counts
				Source int64
			}
		}
		Statements []struct{ Side, SQL string } `json:"sql"`
	}
}

// preview ends a query for a table's first rows, which is no scan.
var preview = regexp.MustCompile(`parity_rows LIMIT \d+$`)

// scans counts the queries that read the source's table or file.
func (r report) scans(source side) (n int) {
	for _, statement := range r.Scenarios[0].Statements {
		reads := source.file != "" && strings.Contains(statement.SQL, source.file) || statement.Side == "source" && strings.Contains(statement.SQL, "lineitem")
		if reads && !preview.MatchString(statement.SQL) {
			n++
		}
	}
	return n
}

// parity gives a contender that runs the job, through go test or the command, and checks its report.
func (b *bench) parity(j job, goTest bool, found *report) func() outcome {
	return func() outcome {
		dir := must(os.MkdirTemp(b.dir, "suite-"))
		defer os.RemoveAll(dir)
		scenario := "Scenario: bench\n" + j.sides[0].given("source") + j.sides[1].given("target") + j.steps + "\n"
		check(os.WriteFile(dir+"/bench.feature", []byte("Feature: bench\n"+strings.Repeat(scenario, max(1, j.copies))), 0o600))
		flags := append([]string{"--json", "report.json"}, j.flags...)
		program := append([]string{b.command, "run"}, flags...)
		if goTest {
			program = []string{"PARITY_FLAGS=" + strings.Join(flags, " "), b.suite}
		}
		// Finding differences is an exit status too, so the report is the judge.
		result, err := execute(dir, append([]string{"env", "PARITY_SOURCE=" + j.sides[0].url, "PARITY_TARGET=" + j.sides[1].url}, program...)...)
		*found = report{}
		if text, readErr := os.ReadFile(dir + "/report.json"); readErr != nil || json.Unmarshal(text, found) != nil ||
			found.Status != j.status || found.Scenarios[0].Checks[0].Rows.counts != j.rows {
			log.Panicf("wanted %s with %+v of\n%s\n%v", j.status, j.rows, scenario, err)
		}
		return result
	}
}

func rowsMatch(source, target side, want counts) job {
	j := job{sides: [2]side{source, target}, steps: `And the key "` + lineitemKey + "\"\nThen the rows match", status: "failed", rows: want}
	if want == (counts{}) {
		j.status = "passed"
	}
	return j
}
