// Package bigquery serves bigquery://PROJECT/DATASET.
//
// It calls Google's REST and Storage Read clients directly. The wrapper above
// them, cloud.google.com/go/bigquery, retries without limit and does not count
// the rows of a stream.
package bigquery

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync/atomic"

	storage "cloud.google.com/go/bigquery/storage/apiv1"
	"golang.org/x/oauth2"
	api "google.golang.org/api/bigquery/v2"
	"google.golang.org/api/option"

	"github.com/parity/parity/internal/network"
	"github.com/parity/parity/warehouses"
)

func init() {
	warehouses.Register(warehouses.Engine{Schemes: []string{"bigquery"}, Open: open, Bills: true})
}

type warehouse struct {
	settings
	signIn    *signIn
	transport *http.Transport
	rest      *api.Service
	storage   *storage.BigQueryReadClient // nil where results go through REST alone

	reached        atomic.Bool // a query has been accepted
	storageRefused atomic.Bool
}

func open(ctx context.Context, config warehouses.Config) (warehouses.Warehouse, error) {
	settings, err := readSettings(config)
	if err != nil {
		return nil, err
	}
	w := &warehouse{settings: settings, transport: &http.Transport{
		Proxy: http.ProxyFromEnvironment, ForceAttemptHTTP2: true, MaxIdleConnsPerHost: 16, IdleConnTimeout: patience.silence}}
	w.signIn = &signIn{settings: settings, transport: w.transport}
	client := &http.Client{
		Transport: &oauth2.Transport{Source: w.signIn, Base: network.MarkCuts(w.transport)},
		// The transport would send the token on to wherever a redirect points.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	if w.rest, err = api.NewService(ctx, option.WithHTTPClient(client), option.WithEndpoint(settings.endpoint+"/bigquery/v2/")); err != nil {
		return nil, err
	}
	w.rest.UserAgent = "parity"
	if settings.storageEndpoint != "" {
		if w.storage, err = w.dialStorage(ctx); err != nil {
			return nil, fmt.Errorf("storage_endpoint: %w", err)
		}
	}
	return w, nil
}

func (w *warehouse) Dialect() *warehouses.Dialect { return dialect }

// Begin proves the sign-in with a free dry run, until one has succeeded.
func (w *warehouse) Begin(ctx context.Context, purpose warehouses.Purpose) (warehouses.Session, error) {
	s := &session{warehouse: w, labels: labelsFor(purpose.Label), nullRows: map[string]string{}}
	if !w.reached.Load() {
		if _, err := s.dryRun(ctx, "SELECT 1"); err != nil {
			return nil, err
		}
		w.reached.Store(true)
	}
	return s, nil
}

func (w *warehouse) Close() error {
	w.transport.CloseIdleConnections()
	if w.storage == nil {
		return nil
	}
	return w.storage.Close()
}

// session holds nothing on the server but its staged tables.
type session struct {
	*warehouse
	labels  map[string]string
	scanned atomic.Int64
	staged  []*api.TableReference
	// nullRows holds, by its From, what Describe puts in place of a relation.
	nullRows map[string]string
}

func (s *session) BytesScanned() int64 { return s.scanned.Load() }

func (s *session) Close() error {
	var errs []error
	for _, table := range s.staged {
		errs = append(errs, s.drop(table))
	}
	s.staged = nil
	return errors.Join(errs...)
}
