package parity

import (
	"database/sql"

	"github.com/parity/parity/warehouses/streamed"
)

// Database gives a warehouse as an open database of any kind, such as Oracle,
// Teradata, Db2, ClickHouse or SQLite. Parity sends it only plain SELECTs, with
// the features' own queries and conditions, and does all else in the embedded
// engine. The warehouse's limits in parity.yaml still hold. The caller closes db.
func Database(name string, db *sql.DB) Option { return Warehouse(name, streamed.URL(db)) }
