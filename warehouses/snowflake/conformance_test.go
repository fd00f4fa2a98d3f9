package snowflake

import (
	"context"
	"strings"
	"testing"

	"github.com/parity/parity/warehouses"
	"github.com/parity/parity/warehouses/warehousetest"
)

// conform runs the suite, making its tables through the driver.
func conform(t *testing.T, url string) {
	admin := beginWith(t, warehouses.Config{URL: url})
	schema, _, err := admin.qualify(t.Context(), nil, 2)
	check(t, err)
	warehousetest.Run(t, warehousetest.Harness{
		Config: warehouses.Config{URL: url, Scratch: schema.String()},
		Exec: func(ctx context.Context, statement string) error {
			_, err := admin.run(ctx, statement)
			return err
		},
		Nested: `SELECT ARRAY_CONSTRUCT(1, NULL, 3) AS numbers, ARRAY_CONSTRUCT('a"b', 'c,d') AS words,
			OBJECT_CONSTRUCT('city', 'Oslo', 'zip', 150) AS nested`,
		Slow: "SELECT SYSTEM$WAIT(120)",
	})
	tables, err := warehousetest.TableNames(t.Context(), admin)
	check(t, err)
	for _, table := range tables {
		if strings.HasPrefix(table, stagedPrefix) {
			t.Errorf("the staged table %s was left behind", table)
		}
	}
}

func TestConformanceOnTheStandIn(t *testing.T) { conform(t, start(t).URL()) }

func TestConformanceLive(t *testing.T) { conform(t, warehousetest.URL(t, "snowflake")) }

func TestGoldenSQL(t *testing.T) { warehousetest.Golden(t, dialect) }
