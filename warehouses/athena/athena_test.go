package athena

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/athena"

	"github.com/parity/parity/internal/testkit/featuretest"
	standin "github.com/parity/parity/internal/testkit/standins/athena"
	"github.com/parity/parity/warehouses"
	"github.com/parity/parity/warehouses/warehousetest"
)

func begin(t *testing.T, config warehouses.Config) (*session, error) {
	opened, err := open(t.Context(), config)
	if err != nil {
		return nil, err
	}
	t.Cleanup(func() { _ = opened.Close() })
	begun, err := opened.Begin(t.Context(), warehouses.Purpose{Label: "two\nlines"})
	if err != nil {
		return nil, err
	}
	return begun.(*session), nil
}

func ask(ctx context.Context, t *testing.T, config warehouses.Config) ([][]string, error) {
	s, err := begin(t, config)
	if err != nil {
		return nil, err
	}
	return warehouses.ReadStrings(s.Query(ctx, "SELECT v FROM t"))
}

func wantError(t *testing.T, err error, part string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), part) {
		t.Errorf("got %v, want an error that says %q", err, part)
	}
}

// giving is an engine whose every query scans 5,000 bytes, and gives these texts in a column v.
func giving(texts ...*string) standin.Engine {
	return func(context.Context, string, string) (standin.Result, error) {
		return standin.Result{Columns: []standin.Column{{Name: "v", Type: "varchar"}}, Rows: slices.Collect(slices.Chunk(texts, 1)), Scanned: 5000}, nil
	}
}

func TestEveryPageIsReadAndOnlyTheHeaderIsDropped(t *testing.T) {
	// With the header these fill two pages, and each page starts with a row that looks like it.
	texts := slices.Repeat([]*string{new("v")}, 1999)
	texts[1], texts[2], texts[3] = nil, new(""), new("(null)")
	s, err := begin(t, standin.Start(t, giving(texts...)).Config("shop"))
	if err != nil {
		t.Fatal(err)
	}
	rows, err := s.Query(t.Context(), "SELECT v FROM t")
	if err != nil {
		t.Fatal(err)
	}
	defer rows.Release()
	if !rows.Next() || rows.RecordBatch().NumRows() != 1999 || rows.RecordBatch().Column(0).NullN() != 1 || s.BytesScanned() != 5000 {
		t.Errorf("got %v, %v, with %d bytes scanned", rows.RecordBatch(), rows.Err(), s.BytesScanned())
	}
}

func TestAResultThatIsNotWholeIsAnError(t *testing.T) {
	const columns = `"ResultSetMetadata": {"ColumnInfo": [{"Name": "v", "Type": "varchar"}]}`
	for _, c := range []struct{ token, reply, want string }{
		{"", `{"ResultSet": {` + columns + `, "Rows": [{"Data": [{"VarCharValue": "data"}]}]}}`, "does not start with the names"},
		{"1000", `{}`, "not a page"},
		{"1000", `{"ResultSet": {"Rows": [{"Data": []}]}}`, "0 values for 1 columns"},
		{"1000", `{"ResultSet": {"Rows": [{"Da`, "temporary failure"},
	} {
		server := standin.Start(t, giving(make([]*string, 1500)...))
		server.Intercept = func(w http.ResponseWriter, r *http.Request) bool {
			if !strings.HasSuffix(r.URL.Path, "/results") || r.FormValue("NextToken") != c.token {
				return false
			}
			_, _ = fmt.Fprint(w, c.reply)
			return true
		}
		_, err := ask(t.Context(), t, server.Config("shop"))
		wantError(t, err, c.want)
	}
}

func TestThrottlingThatOutlastsTheSDKIsWaitedOut(t *testing.T) {
	server := standin.Start(t, giving(new("a")))
	var starts atomic.Int64
	server.Intercept = func(w http.ResponseWriter, r *http.Request) bool {
		throttled := r.Method == http.MethodPost && starts.Add(1) <= 2
		if throttled {
			standin.Refuse(w, "TooManyRequestsException", "too many queries")
		}
		return throttled
	}
	s, err := begin(t, server.Config("shop"))
	if err != nil {
		t.Fatal(err)
	}
	s.client = athena.New(s.client.Options(), func(options *athena.Options) { options.Retryer = aws.NopRetryer{} })
	if row, err := s.oneRow(t.Context(), "SELECT v FROM t"); err != nil || row[0] != "a" || len(server.States()) != 1 {
		t.Errorf("got %v, %v from the queries %v", row, err, server.States())
	}
}

func TestFailuresAreClassedByTheirCodes(t *testing.T) {
	for failure, want := range map[standin.Failure]error{
		{Reason: "GENERIC_INTERNAL_ERROR: lost", Retryable: true}: warehouses.ErrTransient,
		{Reason: "HIVE_METASTORE_ERROR: slow down", Type: 1401}:   warehouses.ErrTransient,
		{Reason: "NUMERIC_VALUE_OUT_OF_RANGE: sum", Type: 1100}:   warehouses.ErrOverflow,
		{Reason: "COLUMN_NOT_FOUND: v", Type: 1006}:               queryError{"COLUMN_NOT_FOUND", "COLUMN_NOT_FOUND: v"},
	} {
		server := standin.Start(t, func(context.Context, string, string) (standin.Result, error) { return standin.Result{}, failure })
		_, err := ask(t.Context(), t, server.Config("shop"))
		if !errors.Is(err, want) || errors.Is(err, warehouses.ErrTransient) != errors.Is(want, warehouses.ErrTransient) {
			t.Errorf("%+v gives %v, want %v", failure, err, want)
		}
	}
}

func TestAQueryIsStoppedEvenIfCancelledWhileItStarts(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	server := standin.Start(t, func(ctx context.Context, _, _ string) (standin.Result, error) {
		<-ctx.Done()
		return standin.Result{}, ctx.Err()
	})
	server.Intercept = func(_ http.ResponseWriter, r *http.Request) bool {
		if r.Method == http.MethodPost {
			cancel()
		}
		return false
	}
	if _, err := ask(ctx, t, server.Config("shop")); !errors.Is(err, context.Canceled) || fmt.Sprint(server.States()) != "[CANCELLED]" {
		t.Errorf("got %v, and the queries %v", err, server.States())
	}
}

func TestSettings(t *testing.T) {
	server := standin.Start(t, giving(new("a")))
	for change, want := range map[[2]string]string{
		{standin.Workgroup, "absent"}:                     "workgroup absent: WorkGroup is not found",
		{standin.Workgroup, "primary"}:                    "no output location",
		{standin.Workgroup, "primary&output=results"}:     "must look like s3://",
		{standin.Workgroup, "primary&output=s3://b/out/"}: "",
		{"//parity-test", "//stranger"}:                   "opening the Athena database shop: The security token",
		{"region=us-east-1", ""}:                          "no AWS region",
	} {
		config := server.Config("shop")
		config.URL = strings.Replace(config.URL, change[0], change[1], 1)
		if _, err := ask(t.Context(), t, config); err != nil || want != "" {
			wantError(t, err, cmp.Or(want, "nothing"))
		}
	}
	config := server.Config("shop")
	config.MaxBytesBilled = 4999
	_, err := ask(t.Context(), t, config)
	wantError(t, err, "scanned 5000 bytes, over max_bytes_billed")
}

func onTrino(t *testing.T) (standin.Engine, warehouses.Config) {
	address, err := url.Parse(warehousetest.URL(t, "trino"))
	if err != nil {
		t.Fatal(err)
	}
	engine := standin.Trino(address.Host)
	return engine, standin.Start(t, engine).Config("default")
}

func TestConformance(t *testing.T) {
	engine, config := onTrino(t)
	warehousetest.Run(t, warehousetest.Harness{
		Config: config,
		Exec: func(ctx context.Context, statement string) error {
			_, err := engine(ctx, "default", statement)
			return err
		},
		Nested: `SELECT ARRAY[1, NULL, 3] AS numbers, ARRAY['a"b', 'c,d'] AS words, CAST(ROW('Oslo', 150) AS ROW(city varchar, zip integer)) AS nested`,
		Slow:   "SELECT COUNT(*) FROM tpch.sf1000.lineitem WHERE comment LIKE '%never%'",
	})
}

func TestTheCatalog(t *testing.T) {
	engine, config := onTrino(t)
	database := fmt.Sprint("athena_", time.Now().UnixNano())
	for _, statement := range []string{"CREATE SCHEMA " + database, "CREATE TABLE a (n integer)", "CREATE TABLE b (r real)",
		"CREATE TABLE c (seen array(timestamp(3)), exact timestamp(6))"} {
		if _, err := engine(t.Context(), database, statement); err != nil {
			t.Fatal(err)
		}
	}
	s, err := begin(t, config)
	if err != nil {
		t.Fatal(err)
	}
	schemas, err := s.Schemas(t.Context())
	if err != nil || !slices.Contains(schemas, warehouses.Schema{Name: database}) || !slices.Contains(schemas, warehouses.Schema{Name: "default", Default: true, Named: true}) {
		t.Errorf("the schemas are %v, %v", schemas, err)
	}
	tables, err := s.TablesIn(t.Context(), []string{database})
	if err != nil || len(tables) != 3 || tables[1].Columns[0].Type.Bits != 32 {
		t.Errorf("the tables are %v, %v", tables, err)
	}
	relation, err := s.Table(t.Context(), warehouses.Name{{Text: database}, {Text: "C"}})
	if err != nil || relation.Columns[0].Type.String() != "timestamp(3)[]" || !strings.Contains(relation.Identity, "s3://lake/"+database+"/c") ||
		!strings.HasPrefix(fmt.Sprint(relation.Notes), "[Athena reads seen to the millisecond") || s.AsOf(relation.From, time.Now()) != "" {
		t.Errorf("the relation is %+v, %v", relation, err)
	}
}

func TestManyDifferencesFitInAQuery(t *testing.T) {
	_, config := onTrino(t)
	// Under a tolerance, the suspect rows are asked for by the hashes of their keys.
	featuretest.Run(t, `Feature: f
		Scenario: s
			Given the source query:
				"""
				SELECT orderkey AS id, CAST(orderkey AS double) AS amount FROM tpch.tiny.orders
				"""
			And the target query:
				"""
				SELECT n AS id, n + 1e0 AS amount FROM range(1, 60001) t (n) WHERE n % 32 < 8
				"""
			And the key "id"
			And the values are compared:
				| column | rule       |
				| amount | within 0.5 |
			# expect: failed missing=0 extra=0 changed=15000
			Then the rows match`, map[string]warehouses.Config{"source": config})
}
