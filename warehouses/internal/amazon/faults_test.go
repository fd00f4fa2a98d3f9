package amazon

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/parity/parity/internal/testkit/faultproxy"
	"github.com/parity/parity/warehouses"
	"github.com/parity/parity/warehouses/internal/objects"
)

func TestMain(m *testing.M) {
	os.Setenv("AWS_EC2_METADATA_DISABLED", "true")
	objects.Limits.PartSize, objects.Limits.Backoff = 10, time.Millisecond
	os.Exit(m.Run())
}

const content = "0123456789abcdefghijklmno"

var (
	bucket = objects.Location{Scheme: "s3", Bucket: "bucket"}
	object = objects.Object{Location: bucket.At("key"), Size: int64(len(content)), Version: `"v1"`}
)

func serveObject(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("ETag", object.Version)
	http.ServeContent(w, r, "", time.Time{}, strings.NewReader(content))
}

func refuse(status int, code string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(status)
		fmt.Fprintf(w, "<Error><Code>%s</Code><Message>No.</Message></Error>", code)
	}
}

// sendFirst gives the headers of the right reply, but only the first bytes of its body.
func sendFirst(bytes int, w http.ResponseWriter, r *http.Request) {
	whole := httptest.NewRecorder()
	serveObject(whole, r)
	for name, values := range whole.Header() {
		w.Header()[name] = values
	}
	w.WriteHeader(whole.Code)
	_, _ = w.Write(whole.Body.Next(bytes))
	w.(http.Flusher).Flush()
}

// storeAt talks to a mock of S3.
func storeAt(t *testing.T, handler http.HandlerFunc) *objects.Store {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return storeOf(t, server.URL)
}

func storeOf(t *testing.T, endpoint string) *objects.Store {
	address, err := ParseAddress("s3://me:hunter2@bucket", "")
	if err != nil {
		t.Fatal(err)
	}
	account, err := address.SignIn(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	store := NewStore(account, endpoint)
	t.Cleanup(func() { store.Close() })
	return store
}

func wantError(t *testing.T, err error, text string, transient bool) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) || strings.Contains(err.Error(), "hunter2") || errors.Is(err, warehouses.ErrTransient) != transient {
		t.Errorf("got %v; want an error with %q and no secret, transient = %v", err, text, transient)
	}
}

func TestADownloadIsWholeOrFails(t *testing.T) {
	defer func(usual time.Duration) { objects.Limits.Silence = usual }(objects.Limits.Silence)
	objects.Limits.Silence = 500 * time.Millisecond
	cut := func(w http.ResponseWriter, r *http.Request) { sendFirst(1, w, r) }
	for _, test := range []struct {
		name      string
		fault     http.HandlerFunc // meets the requests within the second part
		once      bool
		want      string
		transient bool
	}{
		{name: "cut once", fault: cut, once: true},
		{name: "throttled once", fault: refuse(http.StatusServiceUnavailable, "SlowDown"), once: true},
		{name: "stalled once", once: true, fault: func(w http.ResponseWriter, r *http.Request) {
			sendFirst(3, w, r)
			<-r.Context().Done()
		}},
		{name: "always cut", fault: cut, want: "s3://bucket/key was cut short at byte 14 of 25", transient: true},
		{name: "always throttled", fault: refuse(http.StatusServiceUnavailable, "SlowDown"), want: "SlowDown", transient: true},
		{name: "vanished", fault: refuse(http.StatusNotFound, "NoSuchKey"), want: "s3://bucket/key vanished"},
		{name: "replaced", fault: refuse(http.StatusPreconditionFailed, "PreconditionFailed"), want: "was replaced"},
		{name: "an expired token", fault: refuse(http.StatusBadRequest, "ExpiredToken"), want: "ExpiredToken"},
		{name: "replaced, and the condition ignored", want: "was replaced", fault: func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("ETag", `"v2"`)
			fmt.Fprint(w, content)
		}},
		{name: "the range ignored", want: "other bytes", fault: func(w http.ResponseWriter, r *http.Request) {
			r.Header.Del("Range")
			serveObject(w, r)
		}},
	} {
		t.Run(test.name, func(t *testing.T) {
			var met atomic.Bool
			store := storeAt(t, func(w http.ResponseWriter, r *http.Request) {
				if strings.HasSuffix(r.Header.Get("Range"), "-19") && (!met.Swap(true) || !test.once) {
					test.fault(w, r)
				} else {
					serveObject(w, r)
				}
			})
			path := filepath.Join(t.TempDir(), "copy")
			err := store.Download(t.Context(), []objects.Copy{{Object: object, Path: path}})
			if !test.once {
				wantError(t, err, test.want, test.transient)
			} else if copied, _ := os.ReadFile(path); err != nil || string(copied) != content || !met.Load() {
				t.Errorf("got %q, %v; want the object", copied, err)
			}
		})
	}
}

// The SDK's own budget for retries would run out after a hundred objects.
func TestThrottlingOfManyObjectsIsOutlasted(t *testing.T) {
	var requests sync.Map
	store := storeAt(t, func(w http.ResponseWriter, r *http.Request) {
		if count, _ := requests.LoadOrStore(r.URL.Path+r.Header.Get("Range"), new(atomic.Int64)); count.(*atomic.Int64).Add(1) < objects.Attempts {
			refuse(http.StatusServiceUnavailable, "SlowDown")(w, r)
		} else {
			serveObject(w, r)
		}
	})
	copies, dir := make([]objects.Copy, 150), t.TempDir()
	for i := range copies {
		copies[i] = objects.Copy{Object: object, Path: filepath.Join(dir, strconv.Itoa(i))}
		copies[i].Key += strconv.Itoa(i)
	}
	if err := store.Download(t.Context(), copies); err != nil {
		t.Error(err)
	}
}

func TestAnUntrustedCertificateIsRefused(t *testing.T) {
	_, err := storeOf(t, "https://"+faultproxy.Untrusted(t)).List(t.Context(), bucket)
	wantError(t, err, "certificate", false)
}

func TestCancellingEndsADownload(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	store := storeAt(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodHead {
			return
		}
		sendFirst(1, w, r)
		cancel()
		<-r.Context().Done()
	})
	if err := store.Download(ctx, []objects.Copy{{Object: object, Path: filepath.Join(t.TempDir(), "copy")}}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, want the cancellation", err)
	}
}

// servePage lists one object a page, on three pages.
func servePage(w http.ResponseWriter, r *http.Request) {
	page, _ := strconv.Atoi(r.URL.Query().Get("continuation-token"))
	fmt.Fprintf(w, `<ListBucketResult><EncodingType>url</EncodingType><IsTruncated>%t</IsTruncated><NextContinuationToken>%d</NextContinuationToken>
		<Contents><Key>a+%%2B%d</Key><Size>1</Size></Contents></ListBucketResult>`, page < 2, page+1, page)
}

func TestAListingIsWholeOrFails(t *testing.T) {
	listed, err := storeAt(t, servePage).List(t.Context(), bucket)
	if got := fmt.Sprint(listed); err != nil || got != "[s3://bucket/a +0 s3://bucket/a +1 s3://bucket/a +2]" {
		t.Errorf("got %s, %v; want three objects", got, err)
	}
	for name, second := range map[string]string{
		"empty":            "",
		"cut":              "<ListBucketResult><IsTruncated>false</IsTruncated><Contents><Key>a",
		"with no token":    "<ListBucketResult><IsTruncated>true</IsTruncated></ListBucketResult>",
		"with an old one":  "<ListBucketResult><IsTruncated>true</IsTruncated><NextContinuationToken>1</NextContinuationToken></ListBucketResult>",
		"a proxy's notice": "<html></html>",
	} {
		t.Run(name, func(t *testing.T) {
			_, err := storeAt(t, func(w http.ResponseWriter, r *http.Request) {
				if r.URL.Query().Has("continuation-token") {
					fmt.Fprint(w, second)
				} else {
					servePage(w, r)
				}
			}).List(t.Context(), bucket)
			wantError(t, err, "listing s3://bucket/", true)
		})
	}
}

func TestABucketIsFollowedToItsRegion(t *testing.T) {
	store := storeAt(t, func(w http.ResponseWriter, r *http.Request) {
		if strings.Contains(r.Header.Get("Authorization"), "/eu-north-1/") {
			servePage(w, r)
			return
		}
		w.Header().Set("X-Amz-Bucket-Region", "eu-north-1")
		refuse(http.StatusMovedPermanently, "PermanentRedirect")(w, r)
	})
	if listed, err := store.List(t.Context(), bucket); err != nil || len(listed) != 3 {
		t.Errorf("got %v, %v; want three objects", listed, err)
	}
}

func TestABucketThatMayNotBeListedIsStillReached(t *testing.T) {
	reach := func(code string) error {
		return storeAt(t, refuse(http.StatusForbidden, code)).Reach(t.Context(), bucket)
	}
	if err := reach("AccessDenied"); err != nil {
		t.Error(err)
	}
	wantError(t, reach("InvalidAccessKeyId"), "InvalidAccessKeyId", false)
}

func TestAddresses(t *testing.T) {
	address, err := ParseAddress("s3://KEY:a/b+c%40@bucket/x@y z/?region=eu-west-1", "")
	if err != nil || address.secret != "a/b+c@" || address.Path != "bucket/x@y z/" || address.Parameters.Get("region") != "eu-west-1" {
		t.Errorf("got %+v, %v", address, err)
	}
	for url, want := range map[string]string{
		"s3://":                             "must look like",
		"s3://me:hunter2":                   "must look like",
		"s3://me:hunter2%@bucket":           "percent-encoded",
		"s3://me:hunter2@bucket?regoin=x":   "unknown parameter",
		"s3://me:hunter2@bucket?profile=me": "both",
	} {
		_, err := ParseAddress(url, "s3://BUCKET")
		wantError(t, err, want, false)
	}
}
