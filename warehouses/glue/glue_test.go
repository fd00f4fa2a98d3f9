package glue

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/parity/parity/internal/testkit/awstest"
	"github.com/parity/parity/warehouses"
	"github.com/parity/parity/warehouses/warehousetest"
)

func gzipped(text string) string {
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	_, _ = writer.Write([]byte(text))
	writer.Close()
	return packed.String()
}

func TestTablesAreReadAsDeclared(t *testing.T) {
	database := awstest.NewDatabase(t)
	w := awstest.Begin(t, database.Config())
	for _, test := range []struct {
		table   awstest.Table
		objects map[string]string
		want    string
		note    string
	}{
		{
			table: awstest.Table{Name: "partitioned", SerDe: awstest.Parquet, Keys: []string{"day:date", "shop:string"},
				Columns: []string{"id:bigint", "price:decimal(10,2)", "count:int", "tags:array<string>", "later:boolean"},
				Partitions: map[string][]string{"partitioned/a": {"2024-03-01", "007"}, "elsewhere": {nullPartition, "a/b=%41"},
					"partitioned/empty": {"2024-03-03", "x"}}},
			objects: map[string]string{
				"partitioned/a/run-1":          awstest.ParquetOf(t, w, "SELECT 1 AS ID, 1.5 AS price, 7.4::DOUBLE AS count, ['x'] AS tags, 'own' AS shop"),
				"partitioned/a/_SUCCESS":       "done",
				"partitioned/ab/not-a-part":    "junk",
				"partitioned/unregistered/run": "junk",
				"elsewhere/run-2":              awstest.ParquetOf(t, w, "SELECT 'ID:2' AS id, 2.5 AS price, 8::DOUBLE AS count"),
			},
			want: "id:integer|price:decimal|count:integer|tags:text[]|later:boolean|day:date|shop:text\n" +
				"1|1.50|7.4|[x]|NULL|2024-03-01|007\nID:2|2.50|8.0|NULL|NULL|NULL|a/b=%41",
			note: "no file of " + database.Name + ".partitioned has later",
		},
		{
			table: awstest.Table{Name: "hive", SerDe: awstest.Text, Columns: []string{"id:int", "name:string", "code:char(3)"}, Keys: []string{"year:int"},
				Partitions: map[string][]string{"hive/y": {"2024"}, "hive/null": {nullPartition}}},
			objects: map[string]string{"hive/y/000000_0": "1\x01\"a\x01x  \n2\x01\x01\\N\r\n\x01c\r", "hive/null/000000_0.gz": gzipped("4\x01d\x01e\x01spare")},
			want:    "id:integer|name:text|code:text|year:integer\n1|\"a|x|2024\n2||NULL|2024\n4|d|e|NULL\nNULL|c|NULL|2024",
			note:    "cells beyond the catalog's 3 columns",
		},
		{
			table: awstest.Table{Name: "escaped", SerDe: awstest.Text, Columns: []string{"a:string", "b:string"},
				Properties: map[string]string{"field.delim": "|", "escape.delim": `\`, "serialization.null.format": "", "skip.header.line.count": "2"}},
			objects: map[string]string{"escaped/part": "title\na|b\n" + `x\|y\\|` + "\n"},
			want:    "a:text|b:text\n" + `x|y\|NULL`,
		},
		{
			table: awstest.Table{Name: "crawled", SerDe: awstest.Text, Columns: []string{"provider id:bigint", "street:string"},
				Properties: map[string]string{"classification": "csv", "field.delim": ",", "skip.header.line.count": "1"}},
			objects: map[string]string{"crawled/a.csv": "Provider Id,Street\n1,\"2, High St\"\n,\nID:3,\\N\n"},
			want:    "provider id:integer|street:text\n1|2, High St\nID:3|NULL\nNULL|NULL",
		},
		{
			table:   awstest.Table{Name: "renamed", SerDe: awstest.CSV, Columns: []string{"id:int", "zip:string"}, Properties: map[string]string{"skip.header.line.count": "1"}},
			objects: map[string]string{"renamed": "Number,Post code\n1,0150\n"},
			want:    "id:integer|zip:text\n1|0150",
		},
		{
			table:   awstest.Table{Name: "headless", SerDe: awstest.CSV, Columns: []string{"id:int", "zip:string"}, Properties: map[string]string{"separatorChar": ";"}},
			objects: map[string]string{"headless/a.gz": gzipped("1;\"a;b\"\n")},
			want:    "id:integer|zip:text\n1|a;b",
		},
		{
			table: awstest.Table{Name: "events", SerDe: awstest.JSON, Columns: []string{"at:timestamp", "who:struct<id:int>"},
				Properties: map[string]string{"mapping.at": "time"}},
			objects: map[string]string{"events/a": `{"time": "2024-03-01 10:00:00", "WHO": {"id":1}, "debug": true}`},
			want:    "at:timestamp|who:struct(\"id\" integer)\n2024-03-01 10:00:00|{\"id\":1}",
			note:    "also have debug",
		},
		{
			table: awstest.Table{Name: "empty", SerDe: awstest.Parquet, Columns: []string{"id:int"}, Keys: []string{"day:date"}},
			want:  "id:integer|day:date",
		},
	} {
		t.Run(test.table.Name, func(t *testing.T) {
			database.Bucket.Put(test.objects)
			database.Create(test.table)
			relation, err := w.Table(t.Context(), warehouses.Name{{Text: strings.ToUpper(test.table.Name)}})
			if err != nil {
				t.Fatal(err)
			}
			if got := awstest.Show(t, w, relation); got != test.want {
				t.Errorf("got\n%s\nwant\n%s", got, test.want)
			}
			if notes := strings.Join(relation.Notes, "\n"); !strings.Contains(notes, test.note) || test.note == "" && notes != "" {
				t.Errorf("got the notes %q, want %q", notes, test.note)
			}
			if err := relation.Unchanged(t.Context()); err != nil {
				t.Error(err)
			}
		})
	}
	if tables, err := warehousetest.TableNames(t.Context(), w); err != nil || len(tables) != 8 {
		t.Errorf("got the tables %v, %v; want 8", tables, err)
	}
	if _, err := w.Table(t.Context(), warehouses.Name{{Text: database.Name}, {Text: "absent"}}); !errors.Is(err, warehouses.ErrNoTable) {
		t.Errorf("got %v, want no table", err)
	}
	if _, err := w.Describe(t.Context(), "SELECT year + id FROM hive"); err != nil {
		t.Errorf("a query on a table: %v", err)
	}
}

func TestAPartitionThatIsAddedDuringARunIsNoticed(t *testing.T) {
	database := awstest.NewDatabase(t)
	table := awstest.Table{Name: "t", SerDe: awstest.Text, Columns: []string{"id:int"}, Keys: []string{"p:int"}, Partitions: map[string][]string{"t/a": {"1"}}}
	database.Bucket.Put(map[string]string{"t/a/part": "1\n", "t/b/part": "2\n"})
	database.Create(table)
	relation, err := awstest.Begin(t, database.Config()).Table(t.Context(), warehouses.Name{{Text: "t"}})
	if err != nil {
		t.Fatal(err)
	}
	table.Partitions = map[string][]string{"t/b": {"2"}}
	database.AddPartitions(table)
	if err := relation.Unchanged(t.Context()); err == nil || !strings.Contains(err.Error(), "t/b/part appeared") {
		t.Errorf("got %v, want the new partition's object named", err)
	}
}

func TestWhatIsNotLooseFilesIsRefused(t *testing.T) {
	database := awstest.NewDatabase(t)
	w := awstest.Begin(t, database.Config())
	for i, test := range []struct {
		serde, property, object, content, want string
	}{
		{serde: awstest.Parquet, property: "table_type=ICEBERG", want: "an Iceberg table, which Parity cannot read as loose files; read it through trino:// or spark://"},
		{serde: awstest.Parquet, property: "spark.sql.sources.provider=delta", want: "a Delta Lake table"},
		{serde: awstest.Parquet, property: "transactional=true", want: "a transactional table"},
		{serde: awstest.Parquet, property: "projection.enabled=true", want: "projected partitions"},
		{serde: awstest.Parquet, object: "_delta_log/0.json", want: "a Delta table"},
		{serde: awstest.Parquet, object: "metadata/1.metadata.json", want: "an Iceberg table"},
		{serde: "org.apache.hadoop.hive.ql.io.orc.OrcSerde", want: "an ORC table"},
		{serde: "org.apache.hadoop.hive.serde2.RegexSerDe", want: "RegexSerDe"},
		{serde: awstest.CSV, property: "skip.footer.line.count=1", want: "skip.footer.line.count"},
		{serde: awstest.CSV, property: "skip.header.line.count=1", object: "p/a", content: "x,y\n1,2\n", want: "name 2 columns"},
		{serde: awstest.Text, object: "p/a.snappy", want: "compressed as .snappy"},
		{serde: awstest.Text, object: "p/a", content: "1\n\xff\n", want: "/p/a: line 2 is not UTF-8"},
		{serde: awstest.Text, object: "p/a.gz", content: gzipped("1\n2\n")[:20], want: "unexpected EOF"},
		{serde: awstest.JSON, object: "p/a", content: `{"id": 1} {"ID": 2}`, want: "two ways"},
	} {
		name := fmt.Sprint("t", i)
		property, setting, _ := strings.Cut(test.property, "=")
		database.Create(awstest.Table{Name: name, SerDe: test.serde, Columns: []string{"id:int"}, Keys: []string{"p:string"},
			Properties: map[string]string{property: setting}, Partitions: map[string][]string{name + "/p": {"1"}}})
		if test.object != "" {
			database.Bucket.Put(map[string]string{name + "/" + test.object: cmp.Or(test.content, "x")})
		}
		if _, err := w.Table(t.Context(), warehouses.Name{{Text: name}}); err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("%s: got %v, want %q", name, err, test.want)
		}
	}
}
