// Package s3 serves s3://BUCKET/PREFIX, a folder whose objects and subfolders
// are tables. They are downloaded and read by the embedded engine.
package s3

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/parity/parity/fixtures"
	"github.com/parity/parity/warehouses"
	"github.com/parity/parity/warehouses/internal/amazon"
)

func init() {
	warehouses.Register(warehouses.Engine{Schemes: []string{"s3"}, Open: open})
}

type bucket struct {
	engine warehouses.Embedded
	store  *amazon.Store
	root   amazon.Location
}

func open(ctx context.Context, config warehouses.Config) (warehouses.Warehouse, error) {
	if config.Embedded == nil {
		return nil, errors.New("s3: needs the embedded engine")
	}
	address, err := amazon.ParseAddress(config.URL, "s3://BUCKET/PREFIX")
	if err != nil {
		return nil, err
	}
	root, err := amazon.ParseLocation("s3://" + address.Path)
	if err != nil {
		return nil, err
	}
	account, err := address.SignIn(ctx)
	if err != nil {
		return nil, err
	}
	return bucket{config.Embedded, amazon.NewStore(account, config.Endpoint), root.Folder()}, nil
}

func (b bucket) Dialect() *warehouses.Dialect { return b.engine.Dialect() }
func (b bucket) Close() error                 { return b.store.Close() }

func (b bucket) Begin(ctx context.Context, purpose warehouses.Purpose) (warehouses.Session, error) {
	if err := b.store.Reach(ctx, b.root); err != nil {
		return nil, err
	}
	workspace, err := b.engine.Workspace(ctx, purpose)
	if err != nil {
		return nil, err
	}
	return &session{workspace, b.store, b.root}, nil
}

type session struct {
	warehouses.Workspace
	store *amazon.Store
	root  amazon.Location
}

// Table takes sales.orders for a table of that whole name, or else for orders in the folder sales.
func (s *session) Table(ctx context.Context, name warehouses.Name) (warehouses.Relation, error) {
	for folder := s.root; ; name = name[1:] {
		entries, err := s.entries(ctx, folder)
		if err != nil {
			return warehouses.Relation{}, err
		}
		switch found := named(entries, name.String()); {
		case len(found) == 1:
			return s.read(ctx, found[0].Location, warehouses.FileFormat{})
		case len(found) > 1:
			return warehouses.Relation{}, fmt.Errorf("the table %q could be %s or %s; name the file in full", name, found[0], found[1])
		}
		found := named(entries, name[0].Text)
		if len(name) == 1 || len(found) != 1 || !found[0].IsDir() {
			return warehouses.Relation{}, warehouses.ErrNoTable
		}
		folder = found[0].Location
	}
}

func (s *session) Describe(ctx context.Context, query string) ([]warehouses.Column, error) {
	return fixtures.Describe(ctx, s.Workspace, s.Table, query)
}

func (s *session) Tables(ctx context.Context) ([]string, error) {
	entries, err := s.entries(ctx, s.root)
	return fixtures.TableNames(entries), err
}

func (s *session) entries(ctx context.Context, folder amazon.Location) ([]entry, error) {
	objects, locations, err := s.store.Children(ctx, folder)
	for _, object := range objects {
		locations = append(locations, object.Location)
	}
	entries := make([]entry, len(locations))
	for i, location := range locations {
		entries[i] = entry{location, strings.TrimSuffix(location.Below(folder), "/")}
	}
	return entries, err
}

// named also takes an object's full name, which tells orders.csv from orders.parquet.
func named(entries []entry, wanted string) []entry {
	return slices.DeleteFunc(slices.Clone(entries), func(e entry) bool {
		table, ok := fixtures.TableName(e)
		return !ok || !strings.EqualFold(table, wanted) && !strings.EqualFold(e.name, wanted)
	})
}

// entry is an object or a folder, as an [fs.DirEntry].
type entry struct {
	amazon.Location
	name string
}

func (e entry) Name() string               { return e.name }
func (e entry) IsDir() bool                { return strings.HasSuffix(e.Key, "/") }
func (e entry) Info() (fs.FileInfo, error) { return nil, errors.ErrUnsupported }

func (e entry) Type() fs.FileMode {
	if e.IsDir() {
		return fs.ModeDir
	}
	return 0
}
