// Package docs_test holds the manual against the product.
package docs_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/parity/parity/internal/findings"
	"github.com/parity/parity/internal/report"
	"github.com/parity/parity/internal/runner"
	"github.com/parity/parity/internal/settings"
	"github.com/parity/parity/steps"
	_ "github.com/parity/parity/warehouses/file"
)

var update = flag.Bool("update", false, "write steps.md anew")

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func pages(t *testing.T) (paths []string) {
	for _, pattern := range []string{"../*.md", "*.md", "engines/*.md"} {
		found, err := filepath.Glob(pattern)
		if err != nil || found == nil {
			t.Fatal("no page is", pattern, err)
		}
		paths = append(paths, found...)
	}
	return paths
}

func TestStepReferenceIsCurrent(t *testing.T) {
	want := "<!-- Written from the table in steps/ by: go test ./docs -run StepReference -update -->\n" + steps.Reference()
	if *update {
		write(t, "steps.md", want)
	}
	if difference := cmp.Diff(want, read(t, "steps.md")); difference != "" {
		t.Errorf("steps.md is stale; run this test with -update\n%s", difference)
	}
}

var (
	// block is a fenced block: its language, the file that it stands for if it names one, and its text.
	block     = regexp.MustCompile("(?ms)^```(\\w*) ?(\\S*)\n(.*?)^```$")
	stepStart = regexp.MustCompile(`(?m)^(Given|Then) `)
)

// TestExamples works through each page as a reader would. A block that names a
// file is saved there. A feature is run, and must print the text block after
// it, or else pass. Loose steps must pass on the tables of [sampleSuite].
func TestExamples(t *testing.T) {
	t.Setenv("PARITY_SOURCE", "")
	t.Setenv("PARITY_TARGET", "")
	workbook := read(t, "../fixtures/testdata/kinds.xlsx")
	for _, page := range pages(t) {
		blocks := block.FindAllStringSubmatch(read(t, page), -1)
		t.Run(page, func(t *testing.T) {
			t.Chdir(t.TempDir())
			sampleSuite(t, workbook)
			for i, b := range blocks {
				language, path, text := b[1], b[2], b[3]
				if path != "" {
					write(t, path, text)
				}
				switch {
				case language == "yaml" && strings.Contains("\n"+text, "\nwarehouses:"):
					if _, err := settings.Load(file(t, "parity.yaml", text)); err != nil {
						t.Errorf("%s%v", text, err)
					}
				case language != "gherkin":
				case path == "":
					runLooseSteps(t, text)
				case i+1 < len(blocks) && blocks[i+1][1] == "text":
					if _, printed := run(t, path); printed != blocks[i+1][3] {
						t.Errorf("%s prints:\n%s", path, printed)
					}
				default:
					if status, printed := run(t, path); status != findings.Passed {
						t.Error(printed)
					}
				}
			}
		})
	}
}

// run runs a feature, having saved any snapshots that it checks.
func run(t *testing.T, path string) (status findings.Status, printed string) {
	t.Helper()
	options := runner.Options{Paths: []string{path}, Update: strings.Contains(read(t, path), " the snapshot \"")}
	result, err := runner.Run(t.Context(), nil, options)
	if err == nil && options.Update {
		options.Update = false
		result, err = runner.Run(t.Context(), nil, options)
	}
	if err != nil {
		t.Fatal(err)
	}
	for _, scenario := range result.Scenarios {
		printed += report.Text{}.Scenario(scenario)
	}
	return result.Status, printed
}

// sampleSuite writes the tables and files that loose steps name.
func sampleSuite(t *testing.T, workbook string) {
	now := time.Now().UTC()
	orders := fmt.Sprintf("id,name,region,status,email,amount,created_at\n1,Ada,north,paid,ada@example.com,10.5,2020-01-01 00:00:00\n"+
		"2,Bo,south,draft,,7,%s\n3,Cy,south,paid,cy@example.com,99,%s\n", now.AddDate(0, 0, -1).Format(time.DateTime), now.Format(time.DateTime))
	for _, path := range []string{"orders.csv", "exports/orders.csv", "loaded/orders.csv", "lake/orders/run=1/part-0"} {
		write(t, filepath.Join("sample", path), orders)
	}
	write(t, "sample/unloaded/orders.txt", "1\tAda\n2\tBo\n")
	write(t, "sample/finance.xlsx", workbook)
	write(t, "sample/names.csv", "1,Ada\n2,Bo\n")
	write(t, "sample/parity.yaml", "warehouses:\n  source: file:exports\n  target: file:loaded\n  exports: file:exports\n")
	write(t, "sample/save.feature", "Feature: f\nScenario: s\nGiven the table \"orders\"\nThen the source profile matches the snapshot \"snapshots/orders.txt\"")
}

// contexts gives, by a part of a step, what must stand before it, or why the embedded engine refuses it.
var contexts = []struct{ part, before, refusal string }{
	{part: "target file was exported", before: `And the target file "unloaded/orders.txt"` + "\n" + `And the target file has no header and the columns "id, name"`},
	{part: "target file is encoded", before: `And the target file "orders.csv"`},
	{part: "the source sheet", before: `And the source file "finance.xlsx"`},
	{part: "each partition is", before: `And the table is partitioned by "region"`},
	{part: "has no header", before: `And the source file "names.csv"`},
	{part: "the source file ", before: `And the source file "orders.csv"`},
	{part: " as of ", refusal: `has a history to read "as of"`},
	{part: "s3://", refusal: `no engine is linked for the scheme "s3"`},
}

// runLooseSteps runs each Given or Then of a block, with its Ands, in a scenario of its own.
func runLooseSteps(t *testing.T, text string) {
	t.Helper()
	if _, err := os.Stat("sample/snapshots"); err != nil {
		run(t, "sample/save.feature")
	}
	starts := append(stepStart.FindAllStringIndex(text, -1), []int{len(text)})
	if starts[0][0] != 0 {
		t.Errorf("a feature must name its file after ```gherkin, so that it is run:\n%s", text)
	}
	for i, start := range starts[:len(starts)-1] {
		step, before, refusal, check := text[start[0]:starts[i+1][0]], "", "", "Then the rows match"
		for _, c := range contexts {
			if strings.Contains(step, c.part) && before == "" {
				before = c.before
			}
			if strings.Contains(step, c.part) {
				refusal += c.refusal
			}
		}
		// These give the source other rows than the target's, or none.
		if regexp.MustCompile(`source (rows:|snapshot)|no header|exported|sheet`).MatchString(step) {
			check = `Then the count of "id" matches within 2`
		}
		write(t, "sample/step.feature", strings.Join([]string{"Feature: f\nScenario: s\nGiven the table \"orders\"\nAnd the key \"id\"", before, step, check}, "\n"))
		if status, printed := run(t, "sample/step.feature"); (status == findings.Passed) != (refusal == "") || !strings.Contains(printed, refusal) {
			t.Errorf("%s\n%s", step, printed)
		}
	}
}
