package objects

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/parity/parity/fixtures"
	"github.com/parity/parity/fixtures/storage"
	"github.com/parity/parity/warehouses"
)

// Copies is a store as a [storage.Store], whose copies last as long as a workspace.
type Copies struct {
	store  *Store
	w      warehouses.Workspace
	listed sync.Map // each Object, by the storage.File that stands for it
}

// For gives the store as one workspace reads it.
func (s *Store) For(w warehouses.Workspace) *Copies { return &Copies{store: s, w: w} }

func (c *Copies) remember(object Object) storage.File {
	file := c.store.File(object)
	c.listed.Store(file, object)
	return file
}

// List implements [storage.Store].
func (c *Copies) List(ctx context.Context, folder string) ([]storage.File, error) {
	location, err := c.store.Parse(folder)
	if err != nil {
		return nil, err
	}
	objects, _, err := c.store.Children(ctx, location.Folder())
	files := make([]storage.File, len(objects))
	for i, object := range objects {
		files[i] = c.remember(object)
	}
	return files, err
}

// Find implements [storage.Store]. It lists each folder once, however many of its objects are wanted.
func (c *Copies) Find(ctx context.Context, locations ...string) ([]storage.File, error) {
	wanted := make([]Location, len(locations))
	prefixes := map[Location]Location{} // what to list, by folder
	for i, text := range locations {
		location, err := c.store.Parse(text)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", text, err)
		}
		folderKey, _ := path.Split(location.Key)
		folder := location.At(folderKey)
		wanted[i] = location
		if _, several := prefixes[folder]; several {
			prefixes[folder] = folder
		} else {
			prefixes[folder] = location
		}
	}
	var found sync.Map
	group, running := errgroup.WithContext(ctx)
	group.SetLimit(parallelRequests)
	for _, prefix := range prefixes {
		group.Go(func() error {
			objects, _, err := c.store.Children(running, prefix)
			for _, object := range objects {
				found.Store(object.Location, object)
			}
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	files := make([]storage.File, len(wanted))
	for i, location := range wanted {
		object, ok := found.Load(location)
		if !ok {
			return nil, fmt.Errorf("%s: %w", location, fs.ErrNotExist)
		}
		files[i] = c.remember(object.(Object))
	}
	return files, nil
}

// Fetch implements [storage.Store], for files that List or Find gave.
func (c *Copies) Fetch(ctx context.Context, files ...storage.File) ([]string, error) {
	dir, err := c.w.TempDir()
	if err != nil {
		return nil, err
	}
	copies, paths := make([]Copy, len(files)), make([]string, len(files))
	for i, file := range files {
		object, ok := c.listed.Load(file)
		if !ok {
			return nil, fmt.Errorf("%s was never listed", file.Location)
		}
		paths[i] = filepath.Join(dir, strconv.Itoa(i)+".copy")
		copies[i] = Copy{Object: object.(Object), Path: paths[i]}
	}
	return paths, c.store.Download(ctx, copies)
}

// Identity implements [storage.Store].
func (c *Copies) Identity(text string) string {
	location, err := c.store.Parse(text)
	if err != nil {
		return ""
	}
	return strings.TrimSpace(strings.TrimSuffix(location.String(), "/") + " " + c.store.endpoint)
}

// Read downloads the copies and reads those that the local pattern matches as one
// table. Its error names the objects rather than their copies, and the pattern by name.
func (s *Store) Read(ctx context.Context, w warehouses.Workspace, copies []Copy, pattern, name string, format warehouses.FileFormat) (warehouses.Relation, error) {
	if err := s.Download(ctx, copies); err != nil {
		return warehouses.Relation{}, err
	}
	var names []string
	marks := map[string]string{}
	for _, copied := range copies {
		names, marks[copied.Path] = append(names, copied.Path, copied.String()), s.File(copied.Object).Mark()
	}
	relation, err := fixtures.Copies(ctx, w, pattern, format, marks)
	if err == nil || ctx.Err() != nil {
		return relation, err
	}
	return warehouses.Relation{}, errors.New(strings.NewReplacer(append(names, pattern, name)...).Replace(err.Error()))
}
