// Package cloudtest is the one suite that every kind of object storage passes.
package cloudtest

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/parity/parity/internal/testkit/awstest"
	"github.com/parity/parity/internal/testkit/laketest"
	"github.com/parity/parity/warehouses"
	"github.com/parity/parity/warehouses/duckdb"
)

// Bucket is a new bucket of a test server.
type Bucket interface {
	// Config opens a prefix as a warehouse. Its Endpoint is the server.
	Config(prefix string) warehouses.Config
	Location(key string) string
	Put(objects map[string]string)
	Delete(key string)
}

// Run tests a cloud, with a new bucket for each subtest.
func Run(t *testing.T, newBucket func(*testing.T) Bucket) {
	for name, test := range map[string]func(*testing.T, Bucket){
		"locations": locations, "a large object": largeObject, "changes": changes, "a change before the download": changeBeforeDownload,
		"catalog": catalog, "deltalake": deltalake,
	} {
		t.Run(name, func(t *testing.T) { test(t, newBucket(t)) })
	}
}

func files(t *testing.T, w warehouses.Workspace, location string) (warehouses.Relation, error) {
	return w.(warehouses.FileReader).Files(t.Context(), location, warehouses.FileFormat{})
}

func read(t *testing.T, w warehouses.Workspace, location string) string {
	relation, err := files(t, w, location)
	if err != nil {
		return "error: " + err.Error()
	}
	return awstest.Show(t, w, relation)
}

func locations(t *testing.T, bucket Bucket) {
	bucket.Put(map[string]string{
		"t/at=a%3A1/part #0+é?.csv": "id\n1\n", "t/at=a%3A2/part.csv": "id\n2\n", "t/_SUCCESS": "", "t_old/part.csv": "id\n9\n",
	})
	w := awstest.Begin(t, bucket.Config(""))
	for key, want := range map[string]string{
		"t":              "id:integer|at:text\n1|a:1\n2|a:2",
		"t/*/part.csv":   "id:integer|at:text\n2|a:2",
		"t/at=a%3A1":     "id:integer\n1",
		"t_old/part.csv": "id:integer\n9",
		"absent":         "error: no object matches",
	} {
		laketest.Want(t, read(t, w, bucket.Location(key)), want)
	}
}

// largeObject needs two requests, which part it within a line.
func largeObject(t *testing.T, bucket Bucket) {
	const rows = 170_000
	var content strings.Builder
	content.WriteString("id,padding\n")
	for i := range rows {
		fmt.Fprintf(&content, "%d,%s\n", i, strings.Repeat("x", 95))
	}
	bucket.Put(map[string]string{"large.csv": content.String()})
	w := awstest.Begin(t, bucket.Config(""))
	relation, err := files(t, w, "large.csv")
	laketest.Must(t, err)
	found, err := warehouses.ReadStrings(w.Query(t.Context(), "SELECT count(DISTINCT id), count(DISTINCT padding) FROM "+relation.From))
	laketest.Want(t, fmt.Sprint(found, err), fmt.Sprintf("[[%d 1]] <nil>", rows))
}

func changes(t *testing.T, bucket Bucket) {
	bucket.Put(map[string]string{"t/day=2025-03-01/a.csv": "id\n1\n", "t/day=2025-03-02/a.csv": "id\n2\n"})
	w := awstest.Begin(t, bucket.Config(""))
	open := func() warehouses.Relation {
		relation, err := w.Table(t.Context(), warehouses.Name{{Text: "t"}})
		laketest.Must(t, err)
		return relation
	}
	relation := open()
	bounds, before := laketest.Versions(t, relation, "day")
	laketest.Want(t, bounds, "2025-03-01..2025-03-01, 2025-03-02..2025-03-02")
	laketest.Must(t, relation.Unchanged(t.Context()))
	bucket.Put(map[string]string{"t/day=2025-03-02/a.csv": "id\n3\n"})
	laketest.Want(t, fmt.Sprint("error: ", relation.Unchanged(t.Context())), "error: 02/a.csv was replaced")
	if _, after := laketest.Versions(t, open(), "day"); laketest.Kept(before, after) != 1 {
		t.Errorf("%d marks are the same, want 1", laketest.Kept(before, after))
	}
	below, err := awstest.Begin(t, bucket.Config("t")).Table(t.Context(), warehouses.Name{{Text: "day=2025-03-01"}})
	laketest.Must(t, err)
	whole, err := w.Table(t.Context(), warehouses.Name{{Text: "t"}, {Text: "day=2025-03-01"}})
	if err != nil || below.Identity != whole.Identity || below.Identity == relation.Identity {
		t.Errorf("got the identities %q, %q and %q, %v; want only the first two equal", below.Identity, whole.Identity, relation.Identity, err)
	}
}

func changeBeforeDownload(t *testing.T, bucket Bucket) {
	for _, change := range []func(){
		func() { bucket.Put(map[string]string{"t/a.csv": "id\n2\n"}) },
		func() { bucket.Delete("t/a.csv") },
	} {
		bucket.Put(map[string]string{"t/a.csv": "id\n1\n"})
		config := bucket.Config("")
		server, err := url.Parse(config.Endpoint)
		laketest.Must(t, err)
		var met atomic.Bool
		pass := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: server.Scheme, Host: server.Host})
		proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if strings.HasSuffix(r.URL.Path, "/a.csv") && !met.Swap(true) {
				change()
			}
			pass.ServeHTTP(w, r)
		}))
		t.Cleanup(proxy.Close)
		config.Endpoint = proxy.URL + server.Path
		laketest.Want(t, read(t, awstest.Begin(t, config), "t"), "error: during the run")
	}
}

func catalog(t *testing.T, bucket Bucket) {
	bucket.Put(map[string]string{
		"db/people.csv": "id\n1\n", "db/events/day=1/hour=2/a.csv": "id\n1\n",
		"db/sales/orders/_delta_log/00000000000000000000.json": `{"protocol":{"minReaderVersion":1}} {"metaData":{"format":{"provider":"parquet"},"partitionColumns":["day"],
			"schemaString":"{\"fields\":[{\"name\":\"id\",\"type\":\"long\"},{\"name\":\"day\",\"type\":\"date\"}]}"}}`,
	})
	laketest.Want(t, laketest.Catalog(t, awstest.Begin(t, bucket.Config("db"))), ".events[] by [day hour], .people[] by [], sales.orders[id day] by [day]")
}

func deltalake(t *testing.T, bucket Bucket) {
	dir := t.TempDir()
	before := laketest.Write(t, "deltalake", dir)
	bucket.Put(laketest.Objects(t, dir, "lake/"))
	laketest.CheckOrders(t, fmt.Sprintf("file %q", bucket.Location("lake/orders")), before, map[string]warehouses.Config{"lake": bucket.Config("lake")})
}

// Refusal gives the error of opening a warehouse or its first session, as [laketest.Want] takes it.
func Refusal(t *testing.T, config warehouses.Config) string {
	engine, err := duckdb.Start(t.Context(), "")
	laketest.Must(t, err)
	defer engine.Close()
	config.Embedded = engine
	warehouse, err := warehouses.Open(t.Context(), config)
	if err != nil {
		return "error: " + err.Error()
	}
	defer warehouse.Close()
	session, err := warehouse.Begin(t.Context(), warehouses.Purpose{})
	if err != nil {
		return "error: " + err.Error()
	}
	laketest.Must(t, session.Close())
	return "no error"
}
