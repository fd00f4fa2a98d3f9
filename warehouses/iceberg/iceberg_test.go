package iceberg_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/parity/parity/internal/testkit/awstest"
	"github.com/parity/parity/internal/testkit/cloudtest"
	"github.com/parity/parity/internal/testkit/laketest"
	"github.com/parity/parity/warehouses"
	_ "github.com/parity/parity/warehouses/iceberg"
	"github.com/parity/parity/warehouses/warehousetest"
)

func TestMain(m *testing.M) {
	os.Setenv("AWS_EC2_METADATA_DISABLED", "true")
	os.Exit(m.Run())
}

func urlOf(server string, parameters map[string]string) string {
	query := url.Values{"tls": {"false"}}
	for name, value := range parameters {
		query.Set(name, value)
	}
	return "iceberg://" + strings.TrimPrefix(server, "http://") + "?" + query.Encode()
}

func TestARealCatalog(t *testing.T) {
	server, objects, _ := strings.Cut(warehousetest.URL(t, "seaweedfs"), " ")
	properties := awstest.Properties(objects)
	properties["warehouse"] = "s3://warehouse/"
	before := laketest.Write(t, "pyiceberg", append(laketest.Arguments(properties), "type=rest", "uri="+server)...)
	properties["namespace"], properties["signing-name"] = "shop", "s3"
	config := warehouses.Config{URL: urlOf(server, properties)}
	laketest.CheckOrders(t, `table "orders"`, before, map[string]warehouses.Config{"target": config})
	w := awstest.Begin(t, config)
	laketest.Want(t, laketest.Catalog(t, w), "shop.orders[id region amount placed_at] by [region]")
	if _, err := w.Table(t.Context(), warehouses.Name{{Text: "shop"}, {Text: "absent"}}); !errors.Is(err, warehouses.ErrNoTable) {
		t.Errorf("an absent table gives %v", err)
	}
}

// standIn is a catalog that wants the token "hunter2", and vends these properties with the table shop.orders.
func standIn(t *testing.T, metadata string, vended map[string]string) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		properties, _ := json.Marshal(vended)
		switch {
		case r.URL.Path == "/v1/oauth/tokens" && r.FormValue("client_secret") == "sesame":
			w.Header().Set("Content-Type", "application/json")
			fmt.Fprint(w, `{"access_token": "hunter2", "token_type": "Bearer", "expires_in": 3600}`)
		case r.Header.Get("Authorization") != "Bearer hunter2":
			w.WriteHeader(http.StatusUnauthorized)
			fmt.Fprint(w, `{"error": {"message": "Who are you?", "type": "NotAuthorizedException", "code": 401}}`)
		case r.URL.Path == "/v1/config":
			fmt.Fprint(w, `{"defaults": {}, "overrides": {}}`)
		case r.URL.Path == "/v1/namespaces/shop/tables/orders":
			fmt.Fprintf(w, `{"metadata-location": "s3://x/y", "metadata": %s, "storage-credentials": [{"prefix": "s3://", "config": %s}]}`, metadata, properties)
		default:
			http.NotFound(w, r)
		}
	}))
	t.Cleanup(server.Close)
	return server.URL
}

func TestVendedCredentials(t *testing.T) {
	bucket := awstest.NewBucket(t)
	properties := awstest.Properties(bucket.Config("").Endpoint)
	database := filepath.Join(t.TempDir(), "catalog.db")
	before := laketest.Write(t, "pyiceberg", append(laketest.Arguments(properties), "uri=sqlite:///"+database, "warehouse="+bucket.Location(""))...)
	_, metadata := laketest.LastMetadata(bucket)
	server := standIn(t, metadata, properties)
	laketest.CheckOrders(t, `table "shop.orders"`, before, map[string]warehouses.Config{"target": {URL: urlOf(server, map[string]string{"token": "hunter2"})}})
}

func TestSignIn(t *testing.T) {
	server := standIn(t, "", nil)
	laketest.Want(t, cloudtest.Refusal(t, warehouses.Config{URL: urlOf(server, map[string]string{"credential": "me:sesame"})}), "no error")
	for address, want := range map[string]string{
		urlOf(server, map[string]string{"token": "wrong"}):   "Who are you?",
		urlOf(server, map[string]string{"tls": "no"}):        "true or false",
		urlOf(server, map[string]string{"warehuose": "x"}):   "unknown parameter",
		strings.Replace(urlOf(server, nil), "//", "//a@", 1): "must look like",
	} {
		laketest.Want(t, cloudtest.Refusal(t, warehouses.Config{URL: address}), "error: "+want)
	}
}
