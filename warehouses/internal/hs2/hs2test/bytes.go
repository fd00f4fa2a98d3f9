package hs2test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/parity/parity/internal/testkit/featuretest"
	"github.com/parity/parity/warehouses"
	"github.com/parity/parity/warehouses/internal/hiveql"
)

// ExpectBytesToldApart compares text files whose bytes Java would decode alike,
// through each expression of their column word.
func (d Database) ExpectBytesToldApart(t *testing.T, expressions ...string) {
	t.Helper()
	d.NeedLocalFiles(t)
	for table, text := range map[string]string{
		"latin":  "1,caf\xe9\n2,caf\xe9\n3,caf\xe9\n4,caf\uFFFD\n",
		"copied": "1,caf\xe9\n2,caf\xe8\n3,caf\uFFFD\n4,caf\uFFFD\n",
	} {
		dir := t.TempDir()
		if err := os.WriteFile(filepath.Join(dir, "part"), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		d.MustExec(t, "CREATE EXTERNAL TABLE "+table+" (id INT, word STRING) ROW FORMAT DELIMITED FIELDS TERMINATED BY ',' STORED AS TEXTFILE LOCATION "+hiveql.Text(dir))
	}
	feature := `Feature: Latin-1 in a text file
		Background:
			Given the source warehouse "target"
			And the key "id"
		Scenario: ignoring case
			Given the source table "latin"
			And the target table "copied"
			And the values are compared:
				| column | rule          |
				| word   | ignoring case |
			# expect: failed changed=2
			Then the rows match`
	for _, expression := range expressions {
		feature += fmt.Sprintf(`
		Scenario: %[1]s
			Given the source query:
				"""
				SELECT id, %[1]s AS word FROM latin
				"""
			And the target query:
				"""
				SELECT id, %[1]s AS word FROM copied
				"""
			# expect: failed changed=2 says=not_UTF-8: says=636166E8
			Then the rows match`, expression)
	}
	featuretest.Run(t, feature, map[string]warehouses.Config{"target": d.Config})
}
