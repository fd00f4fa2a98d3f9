package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/parity/parity/internal/testkit/awstest"
	"github.com/parity/parity/internal/testkit/standins/bigquery"
	"github.com/parity/parity/internal/testkit/standins/redshift"
	"github.com/parity/parity/internal/testkit/standins/snowflake"
	"github.com/parity/parity/warehouses"
	"github.com/parity/parity/warehouses/warehousetest"
)

const wrongSecret = "hunter2"

// wantDiagnosis runs parity doctor on one warehouse, and looks for a line in what it prints.
func wantDiagnosis(t *testing.T, config warehouses.Config, want exitStatus, line string, flags ...string) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "parity.yaml")
	if err := os.WriteFile(path, fmt.Appendf(nil, "warehouses: {patient: {url: %q, endpoint: %q}}", config.URL, config.Endpoint), 0o600); err != nil {
		t.Fatal(err)
	}
	var out strings.Builder
	command := rootCommand()
	command.SetOut(&out)
	command.SetArgs(append([]string{"doctor", "patient", "--config", path}, flags...))
	err := command.ExecuteContext(t.Context())
	if !errors.Is(err, want) || !regexp.MustCompile("(?m)^"+line).MatchString(out.String()) || strings.Contains(out.String(), wrongSecret) {
		t.Errorf("want %v, the line %q and no secret; got %v and\n%s", want, line, err, &out)
	}
}

func TestDoctorNamesAKindThatIsPrintedWrongly(t *testing.T) {
	server := snowflake.Start(t)
	for _, kind := range []warehouses.Kind{warehouses.Float, warehouses.Decimal, warehouses.Timestamp} {
		server.Behave(snowflake.Behaviour{Misprint: kind})
		wantDiagnosis(t, warehouses.Config{URL: server.URL()}, 0, `  fetched: `+kind.String()+` \(prints`)
	}
}

func TestDoctorConnectsOrSaysWhatIsWrongWithTheSignIn(t *testing.T) {
	password := regexp.MustCompile(`(://[^:]*:)[^@]+`)
	for scheme, c := range map[string]struct {
		start   func(*testing.T) warehouses.Config
		refusal string
	}{
		"snowflake": {func(t *testing.T) warehouses.Config { return warehouses.Config{URL: snowflake.Start(t).URL()} }, "Incorrect username or password"},
		"bigquery":  {func(t *testing.T) warehouses.Config { return bigquery.Start(t).Config() }, "invalid authentication credentials"},
		"s3":        {func(t *testing.T) warehouses.Config { return awstest.NewBucket(t).Config("") }, "SignatureDoesNotMatch"},
		"redshift": {func(t *testing.T) warehouses.Config {
			return warehouses.Config{URL: redshift.Start(t, warehousetest.URL(t, "postgres"))}
		}, "password authentication failed"},
	} {
		t.Run(scheme, func(t *testing.T) {
			config := c.start(t)
			wantDiagnosis(t, config, 0, `patient \(`+scheme+`\): connected`)
			config.URL = password.ReplaceAllString(config.URL, "${1}"+wrongSecret)
			wantDiagnosis(t, config, couldNotCheck, `patient \(`+scheme+`\): .*`+c.refusal)
		})
	}
}

func TestAThoroughDoctorComparesConstants(t *testing.T) {
	const allPassed = `(  ✓ .*\n){8}`
	t.Run("snowflake", func(t *testing.T) {
		server := snowflake.Start(t)
		config := warehouses.Config{URL: server.URL()}
		wantDiagnosis(t, config, 0, `  server: Snowflake 9.*\n  connection: NOT encrypted\n(?s:.*)`+allPassed, "--thorough")
		for _, statement := range server.Activity().Statements {
			if !strings.HasPrefix(statement.SQL, "SELECT") {
				t.Errorf("it sent %.100s", statement.SQL)
			}
		}
	})
	t.Run("postgres", func(t *testing.T) {
		wantDiagnosis(t, warehouses.Config{URL: warehousetest.URL(t, "postgres")}, 0, allPassed, "--thorough")
	})
	t.Run("a server that computes wrongly", func(t *testing.T) {
		url := redshift.Start(t, warehousetest.URL(t, "postgres"))
		conn, err := pgx.Connect(t.Context(), strings.Replace(url, "redshift:", "postgres:", 1))
		if err != nil {
			t.Fatal(err)
		}
		defer conn.Close(t.Context())
		if _, err := conn.Exec(t.Context(), "CREATE AGGREGATE redshift.max(numeric) (SFUNC = numeric_smaller, STYPE = numeric)"); err != nil {
			t.Fatal(err)
		}
		wantDiagnosis(t, warehouses.Config{URL: url}, couldNotCheck, `  ✓ hard values group alike\n  ✗ hard values sum and sort alike: `, "--thorough")
	})
}
