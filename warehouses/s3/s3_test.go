package s3_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/parity/parity/internal/testkit/awstest"
	"github.com/parity/parity/warehouses"
	_ "github.com/parity/parity/warehouses/s3"
	"github.com/parity/parity/warehouses/warehousetest"
)

func files(t *testing.T, w warehouses.Workspace, location string) (warehouses.Relation, error) {
	return w.(warehouses.FileReader).Files(t.Context(), location, warehouses.FileFormat{})
}

func TestLocations(t *testing.T) {
	bucket := awstest.NewBucket(t)
	w := awstest.Begin(t, bucket.Config("out"))
	bucket.Put(map[string]string{
		"out/orders/":                              "",
		"out/orders/_SUCCESS":                      "",
		"out/orders/_temporary/0/part.csv":         "id\n98\n",
		"out/orders/day=2024-03-01/part 0+é.csv":   "id\n1\n",
		"out/orders/day=2024-03-02/part-0.csv":     "id\n2\n",
		"out/orders_old/day=2024-03-01/part-0.csv": "id\n99\n",
		"out/[a].jsonl":                            `{"id": 3}`,
		"out/typed.parquet":                        awstest.ParquetOf(t, w, "SELECT 4.50 AS id"),
		"out/delta/_delta_log/0.json":              "{}",
		"out/delta/part.parquet":                   "PAR1",
		"out/ice/metadata/1.metadata.json":         "{}",
		"out/ice/data/part.parquet":                "PAR1",
		"out/broken.parquet":                       awstest.ParquetOf(t, w, "SELECT 1 AS id")[:60],
	})
	for key, want := range map[string]string{
		"out/orders":                           "id:integer|day:date\n1|2024-03-01\n2|2024-03-02",
		"out/orders/":                          "id:integer|day:date\n1|2024-03-01\n2|2024-03-02",
		"out/orders/day=*-02":                  "id:integer|day:date\n2|2024-03-02",
		"out/orders/**/*.csv":                  "id:integer|day:date\n1|2024-03-01\n2|2024-03-02",
		"out/orders/day=2024-03-02/part-0.csv": "id:integer\n2",
		"out/[a].jsonl":                        "id:integer\n3",
		"out/t*.parquet":                       "id:decimal\n4.50",
	} {
		if relation, err := files(t, w, bucket.Location(key)); err != nil {
			t.Errorf("%s: %v", key, err)
		} else if got := awstest.Show(t, w, relation); got != want {
			t.Errorf("%s: got\n%s\nwant\n%s", key, got, want)
		}
	}
	for key, want := range map[string]string{
		"order":            "no object matches",
		"orders/*.parquet": "no object matches",
		"orders/[":         "well-formed glob",
		"delta":            "log has no commit",
		"delta/*.parquet":  "give that very folder",
		"ice/**/*.parquet": "an Iceberg table",
		"broken.parquet":   "reading " + bucket.Location("out/broken.parquet"),
	} {
		if _, err := files(t, w, key); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "parity-run") {
			t.Errorf("%s: got %v, want %q and no local path", key, err, want)
		}
	}
}

func TestTables(t *testing.T) {
	bucket := awstest.NewBucket(t)
	bucket.Put(map[string]string{"People.csv": "id\n1\n", "sales/orders/part.csv": "id\n2\n", "twice.csv": "id\n3\n", "twice.json": `{"id": 4}`, "notes.md": "x"})
	w := awstest.Begin(t, bucket.Config(""))
	if tables, err := warehousetest.TableNames(t.Context(), w); err != nil || fmt.Sprint(tables) != "[People sales twice]" {
		t.Errorf("got the tables %v, %v", tables, err)
	}
	table := func(text string) (warehouses.Relation, error) {
		name, _ := warehouses.ParseName(text)
		return w.Table(t.Context(), name)
	}
	for name, want := range map[string]string{"people": "1", "sales.orders": "2", "twice.json": "4"} {
		if relation, err := table(name); err != nil || awstest.Show(t, w, relation) != "id:integer\n"+want {
			t.Errorf("%s: got %v, want the row %s", name, err, want)
		}
	}
	for _, name := range []string{"peop", "people.orders", "sales.people"} {
		if _, err := table(name); !errors.Is(err, warehouses.ErrNoTable) {
			t.Errorf("%s: got %v, want no table", name, err)
		}
	}
	if _, err := table("twice"); err == nil || !strings.Contains(err.Error(), "could be") {
		t.Errorf("got %v, want an ambiguity", err)
	}
	if columns, err := w.Describe(t.Context(), "SELECT id + 1 AS next FROM people"); err != nil || columns[0].Type.Kind != warehouses.Integer {
		t.Errorf("a query on a table: got %v, %v", columns, err)
	}
}

func TestMoreObjectsThanAPageHolds(t *testing.T) {
	const count = 1005
	bucket, objects := awstest.NewBucket(t), map[string]string{}
	for i := range count {
		objects[fmt.Sprintf("many/%d.csv", i)] = fmt.Sprintf("id\n%04d\n", i)
	}
	bucket.Put(objects)
	w := awstest.Begin(t, bucket.Config(""))
	relation, err := files(t, w, "many")
	if err != nil {
		t.Fatal(err)
	}
	rows := strings.Count(awstest.Show(t, w, relation), "\n")
	if size, err := relation.Size(t.Context()); err != nil || rows != count || size != count*8 {
		t.Errorf("got %d rows in %d bytes, %v; want %d in %d", rows, size, err, count, count*8)
	}
}

func TestAChangeAfterTheDownloadIsNoticed(t *testing.T) {
	bucket := awstest.NewBucket(t)
	w := awstest.Begin(t, bucket.Config(""))
	put := func(key string) func() { return func() { bucket.Put(map[string]string{key: "id\n3\n"}) } }
	for want, change := range map[string]func(){
		"":                   put("t/unmatched.json"),
		"a.csv vanished":     func() { bucket.Delete("t/a.csv") },
		"b.csv was replaced": put("t/b.csv"),
		"c.csv appeared":     put("t/c.csv"),
	} {
		bucket.Put(map[string]string{"t/a.csv": "id\n1\n", "t/b.csv": "id\n2\n"})
		relation, err := files(t, w, "t/*.csv")
		if err != nil {
			t.Fatal(err)
		}
		change()
		if err := relation.Unchanged(t.Context()); (err == nil) != (want == "") || !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
