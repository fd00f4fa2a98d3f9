// Package file serves file:DIR, a folder whose files and subfolders are tables.
package file

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/parity/parity/fixtures"
	"github.com/parity/parity/fixtures/storage"
	"github.com/parity/parity/warehouses"
	"github.com/parity/parity/warehouses/internal/folder"
)

func init() {
	warehouses.Register(warehouses.Engine{Schemes: []string{"file"}, Open: open})
}

type warehouse struct {
	engine warehouses.Embedded
	dir    string
}

func open(_ context.Context, config warehouses.Config) (warehouses.Warehouse, error) {
	if config.Embedded == nil {
		return nil, errors.New("file: needs the embedded engine")
	}
	_, dir, _ := strings.Cut(config.URL, ":")
	if dir = strings.TrimPrefix(dir, "//"); !filepath.IsAbs(dir) {
		dir = filepath.Join(config.Dir, dir)
	}
	dir, err := filepath.Abs(dir)
	if err == nil {
		_, err = os.ReadDir(dir)
	}
	if err != nil {
		return nil, fmt.Errorf("opening the folder: %w", err)
	}
	return warehouse{config.Embedded, dir}, nil
}

func (f warehouse) Dialect() *warehouses.Dialect { return f.engine.Dialect() }
func (f warehouse) Close() error                 { return nil }

func (f warehouse) Begin(ctx context.Context, purpose warehouses.Purpose) (warehouses.Session, error) {
	purpose.Dir = f.dir
	workspace, err := f.engine.Workspace(ctx, purpose)
	if err != nil {
		return nil, err
	}
	return &folder.Session{Workspace: workspace, Tree: disk{w: workspace, dir: f.dir}, Root: f.dir,
		Server: warehouses.Server{Engine: "file", Database: f.dir}}, nil
}

type disk struct {
	storage.Disk
	w   warehouses.Workspace
	dir string
}

func (disk) Entries(_ context.Context, folder string) ([]fs.DirEntry, error) {
	entries, err := os.ReadDir(folder)
	if errors.Is(err, syscall.ENOTDIR) { // a link to a file
		return nil, nil
	}
	return entries, err
}

func (d disk) Files(ctx context.Context, location string, format warehouses.FileFormat) (warehouses.Relation, error) {
	if !filepath.IsAbs(location) {
		location = filepath.Join(d.dir, location)
	}
	return fixtures.Files(ctx, d.w, location, format)
}
