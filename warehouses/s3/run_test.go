package s3_test

import (
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/parity/parity/internal/testkit/awstest"
	"github.com/parity/parity/internal/testkit/featuretest"
	"github.com/parity/parity/warehouses"
)

// Without its second object the source is still a table that the filter finds equal, so only the guard keeps it from passing.
const feature = `Feature: objects on S3
  Scenario: orders
    Given the source file %q
    And the target rows:
      | id |
      | 1  |
    And only rows where "id = 1"
    # expect: %s
    Then the rows match
`

func TestFaultsDuringARun(t *testing.T) {
	const second = "orders/b.csv"
	type fault func(bucket *awstest.Bucket, w http.ResponseWriter, r *http.Request, pass http.Handler)
	for expectation, meet := range map[string]fault{
		"passed": func(_ *awstest.Bucket, w http.ResponseWriter, r *http.Request, pass http.Handler) {
			pass.ServeHTTP(w, r)
		},
		"error says=b.csv_vanished": func(bucket *awstest.Bucket, w http.ResponseWriter, r *http.Request, pass http.Handler) {
			bucket.Delete(second)
			pass.ServeHTTP(w, r)
		},
		"error says=b.csv_vanished says=in_the_source": func(bucket *awstest.Bucket, w http.ResponseWriter, r *http.Request, pass http.Handler) {
			reply := record(pass, r)
			bucket.Delete(second) // after its download
			replay(reply, w, reply.Body.Len())
		},
		"error says=b.csv_was_replaced": func(bucket *awstest.Bucket, w http.ResponseWriter, r *http.Request, pass http.Handler) {
			bucket.Put(map[string]string{second: "id\n2\n"})
			pass.ServeHTTP(w, r)
		},
		"error says=b.csv_was_cut_short": func(_ *awstest.Bucket, w http.ResponseWriter, r *http.Request, pass http.Handler) {
			reply := record(pass, r)
			replay(reply, w, reply.Body.Len()-len("3\n"))
		},
	} {
		t.Run(expectation, func(t *testing.T) {
			t.Parallel()
			bucket := awstest.NewBucket(t)
			bucket.Put(map[string]string{"orders/a.csv": "id\n1\n", second: "id\n2\n3\n"})
			config := bucket.Config("")
			server, err := url.Parse(config.Endpoint)
			if err != nil {
				t.Fatal(err)
			}
			pass := httputil.NewSingleHostReverseProxy(server)
			proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				if strings.HasSuffix(r.URL.Path, second) {
					meet(bucket, w, r, pass)
				} else {
					pass.ServeHTTP(w, r)
				}
			}))
			defer proxy.Close()
			config.Endpoint, config.Timeout = proxy.URL, 5*time.Minute
			run := featuretest.Run(t, fmt.Sprintf(feature, bucket.Location("orders"), expectation), map[string]warehouses.Config{"lake": config})
			if expectation != "passed" && run.ExitStatus() != 2 {
				t.Errorf("the exit status is %d, want 2", run.ExitStatus())
			}
		})
	}
}

func record(handler http.Handler, r *http.Request) *httptest.ResponseRecorder {
	reply := httptest.NewRecorder()
	handler.ServeHTTP(reply, r)
	return reply
}

func replay(reply *httptest.ResponseRecorder, w http.ResponseWriter, bytes int) {
	maps.Copy(w.Header(), reply.Header())
	w.WriteHeader(reply.Code)
	_, _ = w.Write(reply.Body.Next(bytes))
}
