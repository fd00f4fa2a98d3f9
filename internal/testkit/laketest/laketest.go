// Package laketest writes lakehouse tables with other people's tools, and reads them back as Parity does.
package laketest

import (
	"context"
	"embed"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/parity/parity/fixtures"
	"github.com/parity/parity/internal/testkit/awstest"
	"github.com/parity/parity/warehouses"
	_ "github.com/parity/parity/warehouses/duckdb" // for Workspace
	"github.com/parity/parity/warehouses/warehousetest"
)

//go:embed *.py
var scripts embed.FS

// Must fails the test on an error.
func Must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Write runs the script of a writer, deltalake or pyiceberg, and returns
// what it prints. It skips the test if the writer is not installed.
func Write(t testing.TB, writer string, arguments ...string) string {
	t.Helper()
	script, err := scripts.ReadFile("write_" + writer + ".py")
	Must(t, err)
	command := exec.CommandContext(t.Context(), warehousetest.URL(t, writer), append([]string{"-c", string(script)}, arguments...)...)
	var problems strings.Builder
	command.Stderr, command.Env = &problems, []string{"HOME=" + t.TempDir(), "AWS_EC2_METADATA_DISABLED=true"}
	printed, err := command.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s", writer, err, &problems)
	}
	return strings.TrimSpace(string(printed))
}

// Arguments spells the properties of a catalog for pyiceberg's script.
func Arguments(properties map[string]string) (arguments []string) {
	for name, value := range properties {
		arguments = append(arguments, name+"="+value)
	}
	return arguments
}

// LastMetadata gives the key and the content of the last metadata file that pyiceberg's script wrote to a bucket.
func LastMetadata(bucket *awstest.Bucket) (key, content string) {
	for name, text := range bucket.Objects("shop/orders/metadata/") {
		if strings.HasSuffix(name, ".json") && name > key {
			key, content = name, text
		}
	}
	return key, content
}

// Workspace opens the embedded engine for the length of the test.
func Workspace(t testing.TB) warehouses.Workspace {
	t.Helper()
	return awstest.Begin(t, warehouses.Config{URL: "duckdb:"})
}

// Read shows the table at a path as [awstest.Show] does, or else the error.
func Read(t testing.TB, w warehouses.Workspace, path string, at time.Time) string {
	t.Helper()
	relation, err := fixtures.Files(context.Background(), w, path, warehouses.FileFormat{AsOf: at})
	if err != nil {
		return "error: " + err.Error()
	}
	return awstest.Show(t, w, relation)
}

// Want compares what [Read] gave. Of an error, only a part is wanted.
func Want(t testing.TB, got, want string) {
	t.Helper()
	part, isError := strings.CutPrefix(want, "error: ")
	if isError && strings.HasPrefix(got, "error: ") && strings.Contains(got, part) || got == want {
		return
	}
	t.Errorf("got\n%s\nwant\n%s", got, want)
}

// Versions gives the bounds of a column in each of a relation's versions, and the set of their marks.
func Versions(t testing.TB, relation warehouses.Relation, column string) (bounds string, marks map[string]bool) {
	t.Helper()
	versions, err := relation.Versions(context.Background(), column)
	Must(t, err)
	marks = map[string]bool{}
	var all []string
	for _, version := range versions {
		marks[version.Mark] = true
		switch {
		case !version.Bounded:
			all = append(all, "any")
		case version.OnlyNulls:
			all = append(all, "NULL")
		case version.Nulls:
			all = append(all, fmt.Sprintf("%s..%s or NULL", version.Least, version.Greatest))
		default:
			all = append(all, fmt.Sprintf("%s..%s", version.Least, version.Greatest))
		}
	}
	return strings.Join(all, ", "), marks
}

// Catalog shows the tables of a session's schemas, or of the named ones, with their columns and partitioning.
func Catalog(t testing.TB, session warehouses.Session, only ...string) string {
	t.Helper()
	schemas, err := session.(warehouses.Catalog).Schemas(context.Background())
	Must(t, err)
	var names, all []string
	for _, schema := range schemas {
		if only == nil || slices.Contains(only, schema.Name) {
			names = append(names, schema.Name)
		}
	}
	tables, err := session.(warehouses.Catalog).TablesIn(context.Background(), names)
	Must(t, err)
	for _, table := range tables {
		all = append(all, fmt.Sprintf("%s.%s%s by %s", table.Schema, table.Name, warehouses.ColumnNames(table.Columns), table.PartitionedBy))
	}
	return strings.Join(all, ", ")
}

// Kept counts the marks that two sets share.
func Kept(before, after map[string]bool) (kept int) {
	for mark := range after {
		if before[mark] {
			kept++
		}
	}
	return kept
}

// Objects gives the files below a folder by their keys, for a bucket.
func Objects(t testing.TB, dir, prefix string) map[string]string {
	t.Helper()
	objects := map[string]string{}
	Must(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := os.ReadFile(filepath.Join(dir, name))
		objects[prefix+name] = string(content)
		return err
	}))
	return objects
}
