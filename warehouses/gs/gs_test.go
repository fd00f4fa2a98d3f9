package gs_test

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/fsouza/fake-gcs-server/fakestorage"

	"github.com/parity/parity/internal/testkit/awstest"
	"github.com/parity/parity/internal/testkit/cloudtest"
	"github.com/parity/parity/internal/testkit/laketest"
	"github.com/parity/parity/warehouses"
	_ "github.com/parity/parity/warehouses/gs"
)

// bucket is on fake-gcs-server, which runs in the test.
type bucket struct {
	t      *testing.T
	server *fakestorage.Server
}

func newBucket(t *testing.T) bucket {
	server, err := fakestorage.NewServerWithOptions(fakestorage.Options{Scheme: "http", Host: "127.0.0.1"})
	laketest.Must(t, err)
	t.Cleanup(server.Stop)
	server.CreateBucketWithOpts(fakestorage.CreateBucketOpts{Name: "lake"})
	return bucket{t, server}
}

func (b bucket) Location(key string) string { return "gs://lake/" + key }

func (b bucket) Config(prefix string) warehouses.Config {
	return warehouses.Config{URL: b.Location(prefix) + "?token=hunter2", Endpoint: b.server.URL()}
}

func (b bucket) Put(objects map[string]string) {
	for key, content := range objects {
		b.server.CreateObject(fakestorage.Object{ObjectAttrs: fakestorage.ObjectAttrs{BucketName: "lake", Name: key}, Content: []byte(content)})
	}
}

func (b bucket) Delete(key string) { laketest.Must(b.t, b.server.Backend().DeleteObject("lake", key)) }

func TestCloud(t *testing.T) {
	cloudtest.Run(t, func(t *testing.T) cloudtest.Bucket { return newBucket(t) })
}

func TestAnObjectMarkedAsGzip(t *testing.T) {
	b := newBucket(t)
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	fmt.Fprint(writer, "id\n1\n2\n")
	laketest.Must(t, writer.Close())
	b.server.CreateObject(fakestorage.Object{ObjectAttrs: fakestorage.ObjectAttrs{BucketName: "lake", Name: "t.csv", ContentEncoding: "gzip"}, Content: packed.Bytes()})
	w := awstest.Begin(t, b.Config(""))
	relation, err := w.Table(t.Context(), warehouses.Name{{Text: "t"}})
	laketest.Must(t, err)
	laketest.Want(t, awstest.Show(t, w, relation), "id:integer\n1\n2")
}

func TestSignIn(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.WriteHeader(http.StatusUnauthorized)
		fmt.Fprintf(w, `{"error": {"code": 401, "message": "Got [%s]."}}`, strings.ToUpper(r.Header.Get("Authorization")))
	}))
	defer server.Close()
	for parameters, want := range map[string]string{
		"?token=abc":                "opening gs://lake/: Got [BEARER ABC] (status 401)",
		"?anonymous=true":           "Got []",
		"?credentials=absent.json":  "signing in: open",
		"?token=abc&anonymous=true": "give one",
		"?tokne=abc":                "unknown parameter",
	} {
		laketest.Want(t, cloudtest.Refusal(t, warehouses.Config{URL: "gs://lake" + parameters, Endpoint: server.URL, Dir: t.TempDir()}), "error: "+want)
	}
	absent := newBucket(t).Config("")
	absent.URL = "gs://absent?anonymous=true"
	laketest.Want(t, cloudtest.Refusal(t, absent), "error: status 404")
}
