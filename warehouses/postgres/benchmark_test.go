package postgres_test

import (
	"testing"

	"github.com/parity/parity/warehouses"
	"github.com/parity/parity/warehouses/warehousetest"
)

// BenchmarkStream reads generated rows of five columns, the server's work included.
func BenchmarkStream(b *testing.B) {
	const query = `SELECT n, CAST(n AS float8), CAST(n AS numeric(12,2)), DATE '2000-01-01' + n, 'DELIVER IN PERSON'
		FROM (SELECT generate_series(1, 1000000) AS n) r`
	session := begin(b, warehouses.Config{URL: warehousetest.URL(b, "postgres")})
	var read int64
	for b.Loop() {
		rows, err := session.Query(b.Context(), query)
		must(b, err)
		for rows.Next() {
			read += rows.RecordBatch().NumRows()
		}
		must(b, rows.Err())
		rows.Release()
	}
	b.ReportMetric(float64(read)/b.Elapsed().Seconds(), "rows/s")
}
