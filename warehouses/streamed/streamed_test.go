package streamed_test

import (
	"context"
	"crypto/rand"
	"database/sql"
	"fmt"
	"net/url"
	"strings"
	"testing"

	"github.com/go-sql-driver/mysql"
	_ "github.com/jackc/pgx/v5/stdlib"

	"github.com/parity/parity/internal/testkit/featuretest"
	"github.com/parity/parity/internal/testkit/standins/duckstand"
	"github.com/parity/parity/warehouses"
	"github.com/parity/parity/warehouses/duckdb"
	_ "github.com/parity/parity/warehouses/mysql"
	_ "github.com/parity/parity/warehouses/postgres"
	"github.com/parity/parity/warehouses/streamed"
	"github.com/parity/parity/warehouses/warehousetest"
)

func must[T any](result T, err error) T {
	if err != nil {
		panic(err)
	}
	return result
}

// database is a new, empty database behind a real driver.
type database struct {
	*sql.DB
	// native is the dialect of Parity's own engine for it.
	native *warehouses.Dialect
}

// within makes a database on a server, and drops it when the test ends.
func within(t *testing.T, server string, connect func(address url.URL) *sql.DB) database {
	address := must(url.Parse(warehousetest.URL(t, server)))
	root, name := connect(*address), "parity_"+strings.ToLower(rand.Text()[:10])
	must(root.Exec("CREATE DATABASE " + name))
	address.Path = "/" + name
	db := connect(*address)
	t.Cleanup(func() {
		_ = db.Close()
		must(root.Exec("DROP DATABASE " + name))
		_ = root.Close()
	})
	native := must(warehouses.Open(t.Context(), warehouses.Config{URL: address.String()}))
	defer native.Close()
	return database{db, native.Dialect()}
}

func onPostgres(t *testing.T) database {
	return within(t, "postgres", func(address url.URL) *sql.DB { return must(sql.Open("pgx", address.String())) })
}

func onMySQL(t *testing.T) database {
	return within(t, "mysql8", func(address url.URL) *sql.DB {
		config := mysql.NewConfig()
		config.Addr, config.User, config.DBName = address.Host, address.User.Username(), address.Path[1:]
		config.Passwd, _ = address.User.Password()
		return sql.OpenDB(must(mysql.NewConnector(config)))
	})
}

func onDuckDB(t *testing.T) database {
	embedded := must(duckdb.Start(t.Context(), ""))
	defer embedded.Close()
	return database{duckstand.Open(t), embedded.Dialect()}
}

func (d database) config() warehouses.Config { return warehouses.Config{URL: streamed.URL(d.DB)} }

func (d database) run(t *testing.T, steps string) {
	t.Helper()
	featuretest.Run(t, "Feature: f\nScenario: s\n"+steps, map[string]warehouses.Config{"source": d.config()})
}

func (d database) conform(t *testing.T, slow string, columnTypes ...string) {
	warehousetest.Run(t, warehousetest.Harness{Config: d.config(), Writer: d.native, Slow: slow,
		Exec: func(ctx context.Context, statement string) error {
			if strings.HasPrefix(statement, "CREATE") {
				statement = strings.NewReplacer(columnTypes...).Replace(statement)
			}
			_, err := d.ExecContext(ctx, statement)
			return err
		},
		Limits: map[string]string{"nested": "arrays and structs are not known to arrive whole through database/sql"}})
}

func TestConformanceThroughDuckDBsDriver(t *testing.T) {
	onDuckDB(t).conform(t, "SELECT COUNT(*) FROM range(1000000000000) WHERE range % 7 = 9")
}

func TestConformanceThroughPgx(t *testing.T) { onPostgres(t).conform(t, "SELECT 1 FROM pg_sleep(60)") }

func TestConformanceThroughMySQLsDriver(t *testing.T) {
	onMySQL(t).conform(t, "SELECT SLEEP(60)", " SIGNED", " BIGINT", " CHAR", " TEXT CHARACTER SET utf8mb4", " BINARY", " BLOB", " FLOAT", " DOUBLE")
}

func against(query string) string {
	return fmt.Sprintf("Given the source table \"t\"\nAnd the target query:\n\"\"\"\n%s\n\"\"\"\n", query)
}

func TestATypeThatIsNotKnownToArriveWholeOffersToComputeTheColumn(t *testing.T) {
	d := onDuckDB(t)
	must(d.Exec("CREATE TABLE t AS SELECT 1 AS id, UUID '00112233-4455-6677-8899-aabbccddeeff' AS u, INTERVAL 1 DAY AS span"))
	tables := against("SELECT 1 AS id, '00112233-4455-6677-8899-aabbccddeeff' AS u, '1 day' AS span")
	d.run(t, tables+`# expect: error says=INTERVAL says=is_computed_as
		Then the rows match
		# expect: passed
		And the distribution of "u" matches
	Scenario: as advised
		`+tables+`And the source column "span" is computed as "CAST(span AS VARCHAR(4000))"
		# expect: passed
		Then the rows match`)
}

func TestAValueThatTheDriverHasTakenApartIsRefused(t *testing.T) {
	d := onDuckDB(t) // whose driver reads JSON numbers as floats
	must(d.Exec(`CREATE TABLE t AS SELECT CAST('[9007199254740993]' AS JSON) AS document`))
	d.run(t, against(`SELECT CAST('[9007199254740992]' AS JSON) AS document`)+"# expect: error says=computed_as\nThen the rows match")
}

func TestAFloatThatArrivesWithSixDigitsIsRefused(t *testing.T) {
	d := onMySQL(t)
	must(d.Exec("CREATE TABLE t AS SELECT CAST(1.2345678 AS FLOAT) AS ratio"))
	d.run(t, against("SELECT 1.23457 AS ratio")+"# expect: error says=too_few_digits says=is_computed_as\nThen the rows match")
}

func TestOneConnectionServesBothSides(t *testing.T) {
	d := onDuckDB(t)
	d.SetMaxOpenConns(1)
	must(d.Exec("CREATE TABLE t AS FROM range(50000); CREATE TABLE u AS FROM range(1, 50000)"))
	d.run(t, `Given the source table "t"
		And the target warehouse "source"
		And the target table "u"
		# expect: failed missing=1 extra=0
		Then the rows match`)
}
