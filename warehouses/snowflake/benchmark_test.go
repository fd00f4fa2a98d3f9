//go:build unix

package snowflake

import (
	"database/sql"
	"fmt"
	"runtime"
	"syscall"
	"testing"
	"time"

	"github.com/snowflakedb/gosnowflake/v2"

	standin "github.com/parity/parity/internal/testkit/standins/snowflake"
	"github.com/parity/parity/warehouses"
)

// BenchmarkArrowAgainstRows reads one result, with the columns of TPC-H's LINEITEM,
// through the adapter and through database/sql. The stand-in's result cache serves
// both the same gzipped chunks. The metrics "times" and "times-by-cpu" are the ratio of their speeds.
func BenchmarkArrowAgainstRows(b *testing.B) {
	const rowCount, query = 400_000, "SELECT * FROM lineitem"
	server := start(b)
	server.Behave(standin.Behaviour{ChunkRows: 25_000})
	check(b, server.ExecDuckDB(b.Context(), fmt.Sprintf(`CREATE TABLE lineitem AS SELECT
		i // 4 AS orderkey, h %% 200000 AS partkey, h %% 10000 AS suppkey, i %% 4 + 1 AS linenumber,
		(h %% 50 + 1)::DECIMAL(12,2) AS quantity, (h %% 10000000 / 100)::DECIMAL(12,2) AS extendedprice,
		(h %% 11 / 100)::DECIMAL(12,2) AS discount, (h %% 9 / 100)::DECIMAL(12,2) AS tax,
		['A', 'N', 'R'][h %% 3 + 1] AS returnflag, ['F', 'O'][h %% 2 + 1] AS linestatus,
		DATE '1992-01-01' + (h %% 2500)::INTEGER AS shipdate, DATE '1992-01-01' + (h %% 2477)::INTEGER AS commitdate,
		DATE '1992-01-01' + (h %% 2531)::INTEGER AS receiptdate,
		['NONE', 'COLLECT COD', 'DELIVER IN PERSON', 'TAKE BACK RETURN'][h %% 4 + 1] AS shipinstruct,
		['AIR', 'FOB', 'MAIL', 'RAIL', 'REG AIR', 'SHIP', 'TRUCK'][h %% 7 + 1] AS shipmode,
		'parcel ' || h %% 1000 || ' left at gate ' || h %% 97 AS remark
		FROM (SELECT range AS i, (hash(range) >> 1)::BIGINT AS h FROM range(%d))`, rowCount)))
	s := begin(b, server)
	config, err := driverConfig(warehouses.Config{URL: server.URL()})
	check(b, err)
	db := sql.OpenDB(gosnowflake.NewConnector(gosnowflake.SnowflakeDriver{}, *config))
	defer db.Close()

	viaArrow := func() (count int64) {
		rows, err := s.Query(b.Context(), query)
		check(b, err)
		defer rows.Release()
		for rows.Next() {
			count += rows.RecordBatch().NumRows()
		}
		check(b, rows.Err())
		return count
	}
	viaRows := func() (count int64) {
		rows, err := db.QueryContext(b.Context(), query)
		check(b, err)
		defer rows.Close()
		cells := make([]any, 16)
		for i := range cells {
			cells[i] = new(any)
		}
		for ; err == nil && rows.Next(); count++ {
			err = rows.Scan(cells...)
		}
		check(b, err)
		check(b, rows.Err())
		return count
	}
	type spent struct{ clock, cpu time.Duration }
	measure := func(read func() int64, total *spent) {
		runtime.GC() // each path pays for its own garbage only
		clock, cpu := time.Now(), cpuTime(b)
		same(b, read(), rowCount)
		total.clock, total.cpu = total.clock+time.Since(clock), total.cpu+cpuTime(b)-cpu
	}
	viaArrow() // encodes the chunks
	viaRows()  // signs in
	var arrow, rows spent
	for b.Loop() {
		measure(viaArrow, &arrow)
		measure(viaRows, &rows)
	}
	b.ReportMetric(rowCount*float64(b.N)/arrow.clock.Seconds(), "arrow-rows/s")
	b.ReportMetric(rowCount*float64(b.N)/rows.clock.Seconds(), "sql-rows/s")
	b.ReportMetric(rows.clock.Seconds()/arrow.clock.Seconds(), "times")
	b.ReportMetric(rowCount*float64(b.N)/arrow.cpu.Seconds(), "arrow-rows/cpu-s")
	b.ReportMetric(rowCount*float64(b.N)/rows.cpu.Seconds(), "sql-rows/cpu-s")
	b.ReportMetric(rows.cpu.Seconds()/arrow.cpu.Seconds(), "times-by-cpu")
}

// cpuTime is the whole process's, so it includes the stand-in's work for either path.
func cpuTime(b *testing.B) time.Duration {
	var usage syscall.Rusage
	check(b, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
