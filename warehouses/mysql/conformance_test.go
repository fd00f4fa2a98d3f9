package mysql

import (
	"context"
	"net/url"
	"strings"
	"testing"

	"github.com/parity/parity/warehouses/internal/faulttest"
	"github.com/parity/parity/warehouses/warehousetest"
)

const slow = "SELECT BENCHMARK(2000000000, SHA2('x', 256)) AS done"

// columnTypes turns the targets of CAST into the types of columns.
var columnTypes = strings.NewReplacer(" SIGNED", " BIGINT", " CHAR", " TEXT", " BINARY", " BLOB")

func TestGoldenSQL(t *testing.T) { warehousetest.Golden(t, dialect) }

func TestConformance(t *testing.T) {
	onEachServer(t, func(t *testing.T, s *server) {
		harness := warehousetest.Harness{
			Config: s.config,
			Exec: func(ctx context.Context, statement string) error {
				if strings.HasPrefix(statement, "CREATE") {
					statement = columnTypes.Replace(statement)
				}
				return s.write(ctx, statement)
			},
			Nested: `SELECT JSON_ARRAY(1, NULL, 3) AS numbers, JSON_ARRAY('a"b', 'c,d') AS words, JSON_OBJECT('city', 'Oslo', 'zip', 150) AS nested`,
			Slow:   slow,
		}
		if s.flavour == "mariadb" {
			harness.Limits = map[string]string{"nested": "MariaDB's JSON is a text, which has no members"}
		}
		warehousetest.Run(t, harness)
	})
}

func TestFaultsDuringARun(t *testing.T) {
	faulttest.Run(t, func(t *testing.T) faulttest.Server {
		s := newServer(t, "mysql9")
		s.exec("CREATE TABLE orders AS SELECT n AS id, n AS amount FROM " + numbers("10"))
		address, err := url.Parse(s.config.URL)
		must(t, err)
		password, _ := address.User.Password()
		return faulttest.Server{Config: s.config, Address: address.Host, Secret: password, Midway: 15_000,
			Exec: s.write, Busy: func() int { return s.others("TRUE") }}
	})
}
