// Package file serves file:DIR, a folder whose files and subfolders are tables.
package file

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/parity/parity/fixtures"
	"github.com/parity/parity/warehouses"
)

func init() {
	warehouses.Register(warehouses.Engine{Schemes: []string{"file"}, Open: open})
}

type folder struct {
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
	return folder{config.Embedded, dir}, nil
}

func (f folder) Dialect() *warehouses.Dialect { return f.engine.Dialect() }
func (f folder) Close() error                 { return nil }

func (f folder) Begin(ctx context.Context, purpose warehouses.Purpose) (warehouses.Session, error) {
	purpose.Dir = f.dir
	workspace, err := f.engine.Workspace(ctx, purpose)
	if err != nil {
		return nil, err
	}
	return &session{Workspace: workspace, dir: f.dir}, nil
}

type session struct {
	warehouses.Workspace
	dir string
}

func (s *session) Files(ctx context.Context, location string, format warehouses.FileFormat) (warehouses.Relation, error) {
	if !filepath.IsAbs(location) {
		location = filepath.Join(s.dir, location)
	}
	return fixtures.Files(ctx, s.Workspace, location, format)
}

// Table takes sales.orders for a table of that whole name, or else for orders in the folder sales.
func (s *session) Table(ctx context.Context, name warehouses.Name) (warehouses.Relation, error) {
	path, err := find(s.dir, name)
	if err != nil {
		return warehouses.Relation{}, err
	}
	return s.Files(ctx, path, warehouses.FileFormat{})
}

func (s *session) Describe(ctx context.Context, query string) ([]warehouses.Column, error) {
	return fixtures.Describe(ctx, s.Workspace, s.Table, query)
}

func find(dir string, name warehouses.Name) (string, error) {
	path, err := findOne(dir, name.String())
	if len(name) == 1 || !errors.Is(err, warehouses.ErrNoTable) {
		return path, err
	}
	if dir, err = findOne(dir, name[0].Text); err != nil {
		return "", err
	}
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return "", warehouses.ErrNoTable
	}
	return find(dir, name[1:])
}

// findOne also takes a file's full name, which tells orders.csv from orders.parquet.
func findOne(dir, wanted string) (string, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return "", err
	}
	var candidates []string
	for _, entry := range entries {
		if table, ok := fixtures.TableName(entry); ok && (strings.EqualFold(table, wanted) || strings.EqualFold(entry.Name(), wanted)) {
			candidates = append(candidates, entry.Name())
		}
	}
	switch len(candidates) {
	case 0:
		return "", warehouses.ErrNoTable
	case 1:
		return filepath.Join(dir, candidates[0]), nil
	}
	return "", fmt.Errorf("the table %q could be %s in %s; remove one, or name the file in full", wanted, strings.Join(candidates, " or "), dir)
}

func (s *session) Tables(context.Context) ([]string, error) {
	entries, err := os.ReadDir(s.dir)
	return fixtures.TableNames(entries), err
}
