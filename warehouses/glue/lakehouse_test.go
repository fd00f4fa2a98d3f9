package glue_test

import (
	"fmt"
	"testing"

	"github.com/parity/parity/fixtures"
	"github.com/parity/parity/internal/testkit/awstest"
	"github.com/parity/parity/internal/testkit/laketest"
	"github.com/parity/parity/warehouses"
)

func TestLakehouseTables(t *testing.T) {
	database, dir := awstest.NewDatabase(t), t.TempDir()
	bucket, target := database.Bucket, map[string]warehouses.Config{"target": database.Config()}

	before := laketest.Write(t, "deltalake", dir)
	bucket.Put(laketest.Objects(t, dir, ""))
	database.Create(awstest.Table{Name: "by_spark", SerDe: awstest.Parquet, Columns: []string{"col:array<string>"},
		Properties: map[string]string{"spark.sql.sources.provider": "delta", "path": bucket.Location("orders")}})
	laketest.CheckOrders(t, `table "by_spark"`, before, target)

	before = laketest.Write(t, "pyiceberg", append(laketest.Arguments(awstest.Properties(bucket.Config("").Endpoint)),
		"uri=sqlite:///"+dir+"/catalog.db", "warehouse="+bucket.Location(""))...)
	key, _ := laketest.LastMetadata(bucket)
	database.Create(awstest.Table{Name: "ice", Properties: map[string]string{"table_type": "ICEBERG", "metadata_location": bucket.Location(key)}})
	laketest.CheckOrders(t, `table "ice"`, before, target)

	laketest.Want(t, laketest.Catalog(t, awstest.Begin(t, database.Config()), database.Name),
		fmt.Sprintf("%s.by_spark[id region amount placed_at] by [region], %[1]s.ice[id region amount placed_at] by [region]", database.Name))
}

func TestVersionsOfLooseFiles(t *testing.T) {
	database := awstest.NewDatabase(t)
	w := awstest.Begin(t, database.Config())
	database.Bucket.Put(map[string]string{"t/a/part": awstest.ParquetOf(t, w, "SELECT 1 AS id"), "t/b/part": awstest.ParquetOf(t, w, "SELECT 2 AS id")})
	table := awstest.Table{Name: "t", SerDe: awstest.Parquet, Columns: []string{"id:bigint"}, Keys: []string{"month:int"}, Partitions: map[string][]string{"t/a": {"03"}}}
	database.Create(table)
	versions := func(name, column string) (string, map[string]bool) {
		relation, err := w.Table(t.Context(), warehouses.Name{{Text: name}})
		laketest.Must(t, err)
		relation, err = fixtures.InferKinds(t.Context(), w, relation, nil, warehouses.Spelling{})
		laketest.Must(t, err)
		return laketest.Versions(t, relation, column)
	}
	months, before := versions("t", "month")
	laketest.Want(t, months, "3..3")
	table.Partitions = map[string][]string{"t/b": {"__HIVE_DEFAULT_PARTITION__"}}
	database.AddPartitions(table)
	ids, after := versions("t", "id")
	if laketest.Want(t, ids, "1..1, 2..2"); laketest.Kept(before, after) != 1 {
		t.Error("a new partition changed the mark of another")
	}
	table.Name, table.Partitions = "moved", map[string][]string{"t/a": {"04"}}
	database.Create(table)
	if _, moved := versions("moved", "month"); laketest.Kept(before, moved) != 0 {
		t.Error("an object has the same mark in another partition")
	}
	laketest.Want(t, laketest.Catalog(t, w, database.Name), fmt.Sprintf("%s.moved[id month] by [month], %[1]s.t[id month] by [month]", database.Name))
}
