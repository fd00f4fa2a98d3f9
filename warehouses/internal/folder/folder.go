// Package folder is the session of a warehouse whose tables are the files and
// subfolders of a folder, on disk or on object storage.
package folder

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"time"

	"github.com/parity/parity/fixtures"
	"github.com/parity/parity/fixtures/storage"
	"github.com/parity/parity/warehouses"
)

// Tree is a store whose folders can be browsed.
type Tree interface {
	storage.Store
	// Entries lists the files and the folders directly in a folder.
	Entries(ctx context.Context, folder string) ([]fs.DirEntry, error)
	// Files takes a location, which may be relative to the warehouse's folder.
	warehouses.FileReader
}

// Session reads the tables below Root.
type Session struct {
	warehouses.Workspace
	Tree   Tree
	Root   string
	Server warehouses.Server
}

// Files implements [warehouses.FileReader].
func (s *Session) Files(ctx context.Context, location string, format warehouses.FileFormat) (warehouses.Relation, error) {
	return s.Tree.Files(ctx, location, format)
}

// Table takes sales.orders for a table of that whole name, or else for orders in the folder sales.
func (s *Session) Table(ctx context.Context, name warehouses.Name) (warehouses.Relation, error) {
	return s.TableAsOf(ctx, name, time.Time{})
}

// TableAsOf implements [warehouses.VersionReader].
func (s *Session) TableAsOf(ctx context.Context, name warehouses.Name, at time.Time) (warehouses.Relation, error) {
	location, err := s.find(ctx, s.Root, name)
	if err != nil {
		return warehouses.Relation{}, err
	}
	relation, err := s.Files(ctx, location, warehouses.FileFormat{AsOf: at})
	relation.Identity = s.Tree.Identity(location)
	return relation, err
}

func (s *Session) find(ctx context.Context, folder string, name warehouses.Name) (string, error) {
	entries, err := s.Tree.Entries(ctx, folder)
	if err != nil {
		return "", err
	}
	found, err := named(entries, name.String(), folder)
	if err == nil {
		return locationOf(folder, found), nil
	}
	if len(name) == 1 || !errors.Is(err, warehouses.ErrNoTable) {
		return "", err
	}
	if found, err = named(entries, name[0].Text, folder); err != nil {
		return "", err
	}
	if found.Type().IsRegular() {
		return "", warehouses.ErrNoTable
	}
	return s.find(ctx, locationOf(folder, found), name[1:])
}

func locationOf(folder string, entry fs.DirEntry) string { return storage.Join(folder, entry.Name()) }

// named also takes a file's full name, which tells orders.csv from orders.parquet.
func named(entries []fs.DirEntry, wanted, folder string) (fs.DirEntry, error) {
	candidates := slices.DeleteFunc(slices.Clone(entries), func(entry fs.DirEntry) bool {
		table, ok := fixtures.TableName(entry)
		return !ok || !strings.EqualFold(table, wanted) && !strings.EqualFold(entry.Name(), wanted)
	})
	switch len(candidates) {
	case 0:
		return nil, warehouses.ErrNoTable
	case 1:
		return candidates[0], nil
	}
	return nil, fmt.Errorf("the table %q could be %s or %s in %s; remove one, or name the file in full", wanted, candidates[0].Name(), candidates[1].Name(), folder)
}

// Describe lets a query name the tables at the top level.
func (s *Session) Describe(ctx context.Context, query string) ([]warehouses.Column, error) {
	return fixtures.Describe(ctx, s.Workspace, s.Table, query)
}

// Identify implements [warehouses.Identifier].
func (s *Session) Identify(context.Context) (warehouses.Server, error) { return s.Server, nil }
