package file_test

import (
	"os"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/parity/parity/internal/testkit/featuretest"
	"github.com/parity/parity/warehouses"
)

func TestFeaturesOnAFolder(t *testing.T) {
	dir := t.TempDir()
	check(t, os.CopyFS(dir, fstest.MapFS{
		"clean.csv":     {Data: []byte("id,day,amount\n1,2024-02-01,1234.5\n")},
		"sheet.csv":     {Data: []byte("\ufeffSales;;\r\n;;\r\nID ;Day;Amount\r\n1;01.02.2024;1.234,50\r\n;;\r\n")},
		"ambiguous.csv": {Data: []byte("id,day,amount\n1,01/02/2024,1234.5\n")},
	}))
	folder := warehouses.Config{URL: "file:" + dir}
	run := featuretest.Run(t, `Feature: files
  Background:
    Given the source table "clean"
    And the key "id"
  Scenario: a spreadsheet
    Given the target table "sheet"
    # expect: passed source=1 target=1
    Then the rows match
  Scenario: its empty row kept
    Given the target file "`+dir+`/sheet.csv"
    And the target file keeps its empty rows
    # expect: failed extra=1
    Then the rows match
  Scenario: day or month
    Given the target table "ambiguous"
    And the column "day" is masked
    # expect: error says=the_target_file_has_the_day_before_the_month never=01/02
    Then the rows match
  Scenario: the day
    Given the target table "ambiguous"
    And the target file has the day before the month
    # expect: passed
    Then the rows match
  Scenario: a query
    Given the target query:
      """
      SELECT * FROM sheet WHERE amount > 1000
      """
    # expect: passed target=1
    Then the rows match
`, map[string]warehouses.Config{"source": folder, "target": folder})
	stated := strings.Join(run.Scenarios[0].InForce, "\n")
	for _, note := range []string{"on line 3", "left out (1)", "the target file keeps its empty rows"} {
		if !strings.Contains(stated, note) {
			t.Errorf("the report does not say %q:\n%s", note, stated)
		}
	}
}
