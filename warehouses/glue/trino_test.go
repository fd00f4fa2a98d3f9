package glue_test

import (
	"database/sql"
	"fmt"
	"net/url"
	"strings"
	"testing"
	"time"

	_ "github.com/trinodb/trino-go-client/trino"

	"github.com/parity/parity/internal/testkit/awstest"
	"github.com/parity/parity/internal/testkit/laketest"
	"github.com/parity/parity/warehouses"
	_ "github.com/parity/parity/warehouses/s3"
	"github.com/parity/parity/warehouses/warehousetest"
)

// writeOrders has Trino make the changes that [laketest.CheckOrders] expects, and gives the time before them.
func writeOrders(t *testing.T, db *sql.DB, table, precision, properties string) (before string) {
	run := func(statement string) {
		_, err := db.ExecContext(t.Context(), strings.ReplaceAll(statement, "$table", table))
		laketest.Must(t, err)
	}
	run(`CREATE TABLE $table WITH (` + properties + `) AS SELECT id, CAST(ARRAY['north', 'a b/c:d%', NULL][id % 3 + 1] AS varchar) AS region,
		CAST(id * 0.25 AS decimal(12, 2)) AS total, CAST(date_add('hour', id, TIMESTAMP '2025-03-01 00:00:00 UTC') AS timestamp(` + precision + `) with time zone) AS placed_at
		FROM UNNEST(sequence(0, 99)) ids(id)`)
	run(`ALTER TABLE $table RENAME COLUMN total TO amount`)
	run(`UPDATE $table SET amount = amount WHERE id = 1`) // a version with the new name
	before = time.Now().UTC().Format(time.RFC3339Nano)
	run(`DELETE FROM $table WHERE id % 10 = 0`)
	run(`UPDATE $table SET amount = amount + 1 WHERE id = 7`)
	return before
}

func TestTablesOfTrino(t *testing.T) {
	server, err := url.Parse(warehousetest.URL(t, "trino"))
	laketest.Must(t, err)
	db, err := sql.Open("trino", "http://parity@"+server.Host)
	laketest.Must(t, err)
	defer db.Close()
	database := awstest.NewDatabase(t)
	bucket := database.Bucket

	before := writeOrders(t, db, "iceberg."+database.Name+".orders", "6", fmt.Sprintf("location = '%s', partitioning = ARRAY['day(placed_at)', 'region']", bucket.Location("ice")))
	laketest.CheckOrders(t, `table "orders"`, before, map[string]warehouses.Config{"target": database.Config()})
	laketest.CheckOrders(t, `table "ice"`, before, map[string]warehouses.Config{"target": bucket.Config("")})

	_, err = db.ExecContext(t.Context(), "CREATE SCHEMA delta."+database.Name)
	laketest.Must(t, err)
	for _, mode := range []string{"name", "id"} {
		before := writeOrders(t, db, "delta."+database.Name+".by_"+mode, "3",
			fmt.Sprintf("location = '%s', partitioned_by = ARRAY['region'], column_mapping_mode = '%s', checkpoint_interval = 3", bucket.Location(mode), mode))
		laketest.CheckOrders(t, fmt.Sprintf("table %q", mode), before, map[string]warehouses.Config{"target": bucket.Config("")})
	}
}
