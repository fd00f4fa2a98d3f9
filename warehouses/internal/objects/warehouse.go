package objects

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/parity/parity/warehouses"
	"github.com/parity/parity/warehouses/internal/folder"
)

// Cloud is one kind of object storage.
type Cloud struct {
	// Schemes are those of its locations. The first names its engine.
	Schemes []string
	// Open signs in with a warehouse's settings, and gives the location in its URL.
	Open func(ctx context.Context, config warehouses.Config) (store *Store, root string, err error)
	// OpenWith signs in for a location with Iceberg's storage properties, such as s3.endpoint.
	OpenWith func(ctx context.Context, location string, properties map[string]string) (*Store, error)
}

var clouds struct {
	sync.Mutex
	linked []Cloud
}

// Register makes a cloud an engine, whose warehouse is a folder of tables.
func Register(cloud Cloud) {
	clouds.Lock()
	defer clouds.Unlock()
	clouds.linked = append(clouds.linked, cloud)
	warehouses.Register(warehouses.Engine{Schemes: cloud.Schemes, Open: cloud.open})
}

// StoreFor signs in to the cloud that holds a location, with Iceberg's storage properties.
func StoreFor(ctx context.Context, location string, properties map[string]string) (*Store, error) {
	scheme, _, _ := strings.Cut(location, "://")
	clouds.Lock()
	linked := clouds.linked
	clouds.Unlock()
	for _, cloud := range linked {
		if slices.Contains(cloud.Schemes, strings.ToLower(scheme)) {
			return cloud.OpenWith(ctx, location, properties)
		}
	}
	if _, err := warehouses.ImportPath(location); err != nil {
		return nil, err // which names the import
	}
	return nil, fmt.Errorf("%s:// is not object storage", scheme)
}

type warehouse struct {
	engine warehouses.Embedded
	store  *Store
	root   Location
}

func (c Cloud) open(ctx context.Context, config warehouses.Config) (warehouses.Warehouse, error) {
	if config.Embedded == nil {
		return nil, errors.New(c.Schemes[0] + ": needs the embedded engine")
	}
	store, text, err := c.Open(ctx, config)
	if err != nil {
		return nil, err
	}
	root, err := store.Parse(text)
	if err != nil {
		return nil, errors.Join(err, store.Close())
	}
	return warehouse{config.Embedded, store, root.Folder()}, nil
}

func (w warehouse) Dialect() *warehouses.Dialect { return w.engine.Dialect() }
func (w warehouse) Close() error                 { return w.store.Close() }

func (w warehouse) Begin(ctx context.Context, purpose warehouses.Purpose) (warehouses.Session, error) {
	if err := w.store.Reach(ctx, w.root); err != nil {
		return nil, err
	}
	workspace, err := w.engine.Workspace(ctx, purpose)
	if err != nil {
		return nil, err
	}
	return &folder.Session{Workspace: workspace, Tree: tree{w.store.For(workspace), w.root}, Root: w.root.String(), Server: w.store.Server(w.root)}, nil
}
