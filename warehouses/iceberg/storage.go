package iceberg

import (
	"context"
	"errors"
	"maps"
	"net/url"
	"slices"
	"strings"
	"sync"

	iceio "github.com/apache/iceberg-go/io"
	"github.com/apache/iceberg-go/table"

	"github.com/parity/parity/fixtures/storage"
	"github.com/parity/parity/warehouses/internal/objects"
)

// vended is the storage properties that a catalog sent with a table, such as short-lived
// keys. The library reveals them only to the maker of a file system, so this poses as one.
type vended map[string]string

func (vended) Open(string) (iceio.File, error) { return nil, errors.ErrUnsupported }
func (vended) Remove(string) error             { return errors.ErrUnsupported }

// registerVended leaves alone the schemes for which the program has file systems of its own.
var registerVended = sync.OnceFunc(func() {
	for _, scheme := range []string{"s3", "s3a", "s3n", "gs", "abfss", "abfs", "wasbs", "wasb"} {
		if !slices.Contains(iceio.GetRegisteredSchemes(), scheme) {
			iceio.Register(scheme, func(_ context.Context, _ *url.URL, properties map[string]string) (iceio.IO, error) {
				return vended(properties), nil
			})
		}
	}
})

// storeOf signs in to where a table's files are, for the rest of the session.
func (s *session) storeOf(ctx context.Context, stored *table.Table) (storage.Store, error) {
	location := stored.Location()
	if strings.HasPrefix(location, "file:") || !strings.Contains(location, "://") {
		return storage.Disk{}, nil
	}
	registerVended()
	files, err := stored.FS(ctx)
	if err != nil {
		return nil, err
	}
	properties := map[string]string{}
	if sent, ok := files.(vended); ok {
		maps.Copy(properties, sent)
	}
	if s.catalog.storage["s3.access-key-id"] != "" {
		delete(properties, "s3.session-token") // which belongs to the catalog's keys
	}
	maps.Copy(properties, s.catalog.storage)
	store, err := objects.StoreFor(ctx, location, properties)
	if err != nil {
		return nil, err
	}
	s.stores = append(s.stores, store)
	return store.For(s.Workspace), nil
}
