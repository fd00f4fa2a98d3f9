// Package gs serves gs://BUCKET/PREFIX, a folder on Google Cloud Storage whose objects
// and subfolders are tables. They are downloaded and read by the embedded engine.
package gs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"cloud.google.com/go/storage"
	"github.com/googleapis/gax-go/v2"
	"gocloud.dev/blob"
	"gocloud.dev/blob/gcsblob"
	"google.golang.org/api/googleapi"
	"google.golang.org/api/option"

	"github.com/parity/parity/warehouses"
	"github.com/parity/parity/warehouses/internal/objects"
)

var schemes = []string{"gs"}

func init() {
	objects.Register(objects.Cloud{Schemes: schemes, Open: open, OpenWith: openWith})
}

func open(ctx context.Context, config warehouses.Config) (*objects.Store, string, error) {
	root, parameters, err := objects.SplitURL(config.URL, "credentials", "token", "anonymous")
	if err != nil {
		return nil, "", err
	}
	if len(parameters) > 1 {
		return nil, "", errors.New("the URL has more than one of credentials, token and anonymous; give one")
	}
	if parameters.Has("anonymous") && parameters.Get("anonymous") != "true" {
		return nil, "", errors.New("the URL's anonymous can only be true")
	}
	in := signIn{keyFile: parameters.Get("credentials"), token: parameters.Get("token"), anonymous: parameters.Has("anonymous")}
	if in.keyFile != "" && !filepath.IsAbs(in.keyFile) {
		in.keyFile = filepath.Join(config.Dir, in.keyFile)
	}
	store, err := newStore(ctx, in, config.Endpoint)
	return store, root, err
}

func openWith(ctx context.Context, _ string, properties map[string]string) (*objects.Store, error) {
	return newStore(ctx, signIn{token: properties["gcs.oauth2.token"]}, properties["gcs.service.host"])
}

func newStore(ctx context.Context, in signIn, endpoint string) (*objects.Store, error) {
	if endpoint = cmp.Or(endpoint, os.Getenv("STORAGE_EMULATOR_HOST")); endpoint != "" && !strings.Contains(endpoint, "://") {
		endpoint = "http://" + endpoint
	}
	transport := objects.NewTransport()
	signed, err := in.sign(transport, endpoint)
	if err != nil {
		return nil, err
	}
	// The transport signs in. Unless told not to, the library would look for credentials as well.
	options := []option.ClientOption{option.WithHTTPClient(&http.Client{Transport: storedBytes{signed}}), option.WithoutAuthentication(), storage.WithJSONReads()}
	if endpoint != "" {
		options = append(options, option.WithEndpoint(strings.TrimSuffix(endpoint, "/")+"/storage/v1/"))
	}
	client, err := storage.NewClient(ctx, options...)
	if err != nil {
		return nil, err
	}
	client.SetRetry(storage.WithMaxAttempts(objects.Attempts), storage.WithBackoff(gax.Backoff{Initial: objects.Limits.Backoff / 16, Max: objects.Limits.Backoff}))
	return objects.NewStore(service{client, transport}, schemes, endpoint), nil
}

// storedBytes asks for objects as they are stored. The service would unpack
// one that is marked as gzip, and serve it whole whatever the range.
type storedBytes struct{ http.RoundTripper }

func (t storedBytes) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.URL.Query().Get("alt") == "media" {
		request = request.Clone(request.Context())
		request.Header.Set("Accept-Encoding", "gzip")
	}
	return t.RoundTripper.RoundTrip(request)
}

type service struct {
	client    *storage.Client
	transport *http.Transport
}

func (s service) Bucket(ctx context.Context, name string) (*blob.Bucket, error) {
	return gcsblob.OpenBucket(ctx, nil, name, &gcsblob.Options{Client: s.client})
}

func (service) Listed(listed *blob.ListObject) (key, version string) {
	var object storage.ObjectAttrs
	listed.As(&object)
	return object.Name, strconv.FormatInt(object.Generation, 10)
}

func (s service) Pin(as func(any) bool, object objects.Object) {
	var handle **storage.ObjectHandle
	if generation, err := strconv.ParseInt(object.Version, 10, 64); err == nil && as(&handle) {
		*handle = s.client.Bucket(object.Bucket).Object(object.Key).If(storage.Conditions{GenerationMatch: generation})
	}
}

func (service) Served(reader *blob.Reader) (version string, offset int64) {
	var reply *storage.Reader
	reader.As(&reply)
	return strconv.FormatInt(reply.Attrs.Generation, 10), reply.Attrs.StartOffset
}

func (service) IsDenied(err error) bool {
	refusal, ok := errors.AsType[*googleapi.Error](err)
	return ok && refusal.Code == http.StatusForbidden
}

func (service) Explain(ctx context.Context, doing string, err error) error {
	if failure, ok := errors.AsType[signInError](err); ok {
		return fmt.Errorf("%s: %w", doing, failure)
	}
	if refusal, ok := errors.AsType[*googleapi.Error](err); ok {
		message := cmp.Or(strings.TrimSuffix(refusal.Message, "."), http.StatusText(refusal.Code))
		return objects.Explain(ctx, doing, refusal.Code, fmt.Errorf("%s (status %d)", message, refusal.Code))
	}
	return objects.Explain(ctx, doing, 0, err)
}

func (s service) Close() error {
	s.transport.CloseIdleConnections()
	return s.client.Close()
}
