package databricks

import (
	"context"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/parity/parity/internal/testkit/featuretest"
	standin "github.com/parity/parity/internal/testkit/standins/databricks"
	"github.com/parity/parity/warehouses"
	"github.com/parity/parity/warehouses/internal/hs2/hs2test"
	"github.com/parity/parity/warehouses/warehousetest"
)

func TestGolden(t *testing.T) { warehousetest.Golden(t, dialect) }

// onSpark starts the stand-in with the Spark test server behind it. Like an old
// account, it has ANSI mode off and another zone, until a session sets them.
func onSpark(t *testing.T) (hs2test.Database, warehouses.Config) {
	database := hs2test.NewDatabase(t, "spark", hs2test.SparkSettings)
	warehouse := &standin.Warehouse{Open: func(settings standin.Settings) (standin.Engine, error) {
		location, err := url.Parse(database.Config.URL)
		if err != nil {
			return nil, err
		}
		parameters := url.Values{"spark.sql.ansi.enabled": {"false"}, "spark.sql.datetime.java8API.enabled": {"true"}}
		for name, value := range settings.Parameters {
			parameters.Set(map[string]string{"TIMEZONE": "spark.sql.session.timeZone", "ANSI_MODE": "spark.sql.ansi.enabled"}[name], value)
		}
		location.Path, location.RawQuery = settings.Schema, parameters.Encode()
		engine, err := hs2test.Database{Config: warehouses.Config{URL: location.String()}}.Connect(context.Background())
		return standin.Delta{Engine: engine, Table: "`moving`", Committed: "committed"}, err
	}}
	server := httptest.NewServer(warehouse)
	t.Cleanup(server.Close)
	config := configFor(server, withOAuth)
	config.URL += "?schema=" + database.Name
	return database, config
}

func conform(t *testing.T, config warehouses.Config) {
	settings, err := readSettings(config)
	if err != nil {
		t.Fatal(err)
	}
	warehousetest.Run(t, warehousetest.Harness{Config: config, Nested: hs2test.Nested, Slow: hs2test.SparkSlow,
		Exec: func(ctx context.Context, statement string) error {
			writer := &connection{settings: settings}
			defer writer.Close()
			rows, err := writer.Query(ctx, statement)
			if err == nil {
				rows.Release()
			}
			return err
		}})
}

func TestConformanceOnSpark(t *testing.T) {
	_, config := onSpark(t)
	conform(t, config)
}

func TestConformanceOnAWorkspace(t *testing.T) {
	conform(t, warehouses.Config{URL: warehousetest.URL(t, "databricks")})
}

// Spark has no Delta, so the furthest that it can go is to understand the request.
func TestTimeTravelParses(t *testing.T) {
	database, config := onSpark(t)
	database.MustExec(t, "CREATE TABLE plain (n INT) USING parquet")
	s := hs2test.MustBegin(t, config).(session)
	now, err := s.Now(t.Context())
	if err != nil || time.Since(now).Abs() > time.Hour {
		t.Fatalf("the time is %s, %v", now, err)
	}
	if _, err := s.Query(t.Context(), "SELECT * FROM "+s.AsOf("plain", now)+" r"); err == nil || !strings.Contains(err.Error(), "TIME_TRAVEL") {
		t.Errorf("got %v", err)
	}
}

func TestAMovingTableIsReadAtItsLastVersion(t *testing.T) {
	database, config := onSpark(t)
	database.MustExec(t, "CREATE TABLE committed USING parquet AS SELECT id, id AS n FROM range(50)",
		"CREATE VIEW moving AS SELECT id, IF(id = 7, unix_micros(current_timestamp()), n) AS n FROM committed")
	featuretest.Run(t, `Feature: f
		Scenario: s
			Given the source query:
				"""
				SELECT range AS id, if(range = 7, -1, range) AS n FROM range(50)
				"""
			And the target table "moving"
			And the key "id"
			# expect: failed missing=0 extra=0 changed=1
			Then the rows match`, map[string]warehouses.Config{"target": config})
}
