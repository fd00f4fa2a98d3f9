// Package iceberg serves iceberg://HOST/PATH, the tables of an Iceberg REST catalog.
// Their files are downloaded and read by the embedded engine.
package iceberg

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	icecatalog "github.com/apache/iceberg-go/catalog"
	"github.com/apache/iceberg-go/catalog/rest"

	"github.com/parity/parity/fixtures"
	"github.com/parity/parity/fixtures/iceberg"
	"github.com/parity/parity/warehouses"
	"github.com/parity/parity/warehouses/internal/objects"
	_ "github.com/parity/parity/warehouses/s3" // the catalog's client links the AWS SDK anyway
)

func init() {
	warehouses.Register(warehouses.Engine{Schemes: []string{"iceberg"}, Open: open})
}

type catalog struct {
	settings
	engine    warehouses.Embedded
	transport *http.Transport
	signIn    []rest.Option
}

func open(ctx context.Context, config warehouses.Config) (warehouses.Warehouse, error) {
	if config.Embedded == nil {
		return nil, errors.New("iceberg: needs the embedded engine")
	}
	s, err := parse(config.URL)
	if err != nil {
		return nil, err
	}
	signIn, err := s.options(ctx)
	if err != nil {
		return nil, err
	}
	return &catalog{s, config.Embedded, objects.NewTransport(), signIn}, nil
}

func (c *catalog) Dialect() *warehouses.Dialect { return c.engine.Dialect() }

func (c *catalog) Close() error {
	c.transport.CloseIdleConnections()
	return nil
}

func (c *catalog) Begin(ctx context.Context, purpose warehouses.Purpose) (warehouses.Session, error) {
	client, err := rest.NewCatalog(ctx, "parity", c.server.String(), append([]rest.Option{rest.WithCustomTransport(c.transport)}, c.signIn...)...)
	if err != nil {
		return nil, explain(ctx, "opening the catalog", err)
	}
	workspace, err := c.engine.Workspace(ctx, purpose)
	if err != nil {
		return nil, errors.Join(err, client.Close())
	}
	return &session{Workspace: workspace, catalog: c, client: client}, nil
}

func explain(ctx context.Context, doing string, err error) error {
	status := 0
	if errors.Is(err, rest.ErrServiceUnavailable) {
		status = http.StatusServiceUnavailable
	}
	return objects.Explain(ctx, doing, status, err)
}

type session struct {
	warehouses.Workspace
	catalog *catalog
	client  *rest.Catalog
	stores  []*objects.Store
}

func (s *session) Close() error {
	errs := []error{s.client.Close(), s.Workspace.Close()}
	for _, store := range s.stores {
		errs = append(errs, store.Close())
	}
	return errors.Join(errs...)
}

func (s *session) Describe(ctx context.Context, query string) ([]warehouses.Column, error) {
	return fixtures.Describe(ctx, s.Workspace, s.Table, query)
}

// Table takes a bare name for one in the URL's namespace. Names are as the catalog spells them.
func (s *session) Table(ctx context.Context, name warehouses.Name) (warehouses.Relation, error) {
	return s.TableAsOf(ctx, name, time.Time{})
}

func (s *session) TableAsOf(ctx context.Context, name warehouses.Name, at time.Time) (warehouses.Relation, error) {
	namespace := s.catalog.namespace
	if len(name) > 1 {
		namespace = strings.Split(name[:len(name)-1].String(), ".")
	}
	if namespace == nil {
		return warehouses.Relation{}, fmt.Errorf("the name %q has no namespace, and nor has the URL", name)
	}
	stored, err := s.client.LoadTable(ctx, append(slices.Clone(namespace), name[len(name)-1].Text))
	if errors.Is(err, icecatalog.ErrNoSuchTable) {
		return warehouses.Relation{}, warehouses.ErrNoTable
	}
	if err != nil {
		return warehouses.Relation{}, explain(ctx, "looking up "+name.String(), err)
	}
	store, err := s.storeOf(ctx, stored)
	if err != nil {
		return warehouses.Relation{}, fmt.Errorf("reading %s: %w", name, err)
	}
	var relation warehouses.Relation
	version, err := iceberg.Described(ctx, store, stored.Metadata(), at)
	if err == nil {
		relation, err = version.Relation(ctx, s.Workspace, store)
	}
	if err != nil {
		return warehouses.Relation{}, fmt.Errorf("reading %s: %w", name, err)
	}
	relation.Identity = store.Identity(version.Location)
	return relation, nil
}

func (s *session) Identify(context.Context) (warehouses.Server, error) {
	secure := s.catalog.server.Scheme == "https"
	return warehouses.Server{Engine: "iceberg", Host: s.catalog.server.Host, Database: s.catalog.parameters.Get("warehouse"), Encrypted: secure, Verified: secure}, nil
}
