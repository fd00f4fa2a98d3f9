package bigquery

import (
	"context"
	"testing"

	api "google.golang.org/api/bigquery/v2"

	"github.com/parity/parity/warehouses"
	"github.com/parity/parity/warehouses/warehousetest"
)

// conform writes through the client too, so that a live project and the stand-in take one path.
func conform(t *testing.T, config warehouses.Config) {
	s := begin(t, config)
	warehousetest.Run(t, warehousetest.Harness{
		Config: config,
		Exec: func(ctx context.Context, statement string) error {
			plan, err := s.dryRun(ctx, "SELECT 1") // for the default dataset's location
			if err == nil {
				_, err = s.run(ctx, s.newJob(api.JobConfiguration{Query: s.queryConfiguration(statement)}, plan.location))
			}
			return err
		},
		Nested:     `SELECT [1, NULL, 3] AS numbers, ['a"b', 'c,d'] AS words, STRUCT('Oslo' AS city, 150 AS zip) AS nested`,
		JSONLeaves: "[PARSE_JSON($1)] AS items, STRUCT(PARSE_JSON($1) AS j) AS fields",
		Slow:       "SELECT COUNT(*) AS n FROM UNNEST(GENERATE_ARRAY(1, 500000)) AS a, UNNEST(GENERATE_ARRAY(1, 500000)) AS b WHERE MOD(a * b, 7) = 3",
	})
}

func TestConformance(t *testing.T) { conform(t, start(t).Config()) }

func TestLiveConformance(t *testing.T) {
	config := warehouses.Config{URL: warehousetest.URL(t, "bigquery")}
	settings, err := readSettings(config)
	check(t, err)
	if settings.dataset == "" || settings.token == "" && settings.keyFile == "" {
		t.Fatal("PARITY_TEST_BIGQUERY must name a dataset, and an access token or credentials: tests never look up default credentials")
	}
	config.Scratch = settings.dataset
	conform(t, config)
}

func TestGoldenSQL(t *testing.T) { warehousetest.Golden(t, dialect) }
