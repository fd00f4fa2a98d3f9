package objects

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/parity/parity/fixtures"
	"github.com/parity/parity/warehouses"
)

// tree is the folder of a warehouse on object storage.
type tree struct {
	*Copies
	root Location
}

func (t tree) Entries(ctx context.Context, text string) (entries []fs.DirEntry, _ error) {
	folder, err := t.store.Parse(text)
	if err != nil {
		return nil, err
	}
	objects, folders, err := t.store.Children(ctx, folder.Folder())
	for _, below := range folders {
		entries = append(entries, entry{strings.TrimSuffix(below.Below(folder), "/"), fs.ModeDir})
	}
	for _, object := range objects {
		entries = append(entries, entry{name: object.Below(folder)})
	}
	slices.SortFunc(entries, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	return entries, err
}

// entry is an object or a folder, as an [fs.DirEntry].
type entry struct {
	name string
	mode fs.FileMode
}

func (e entry) Name() string               { return e.name }
func (e entry) IsDir() bool                { return e.mode.IsDir() }
func (e entry) Type() fs.FileMode          { return e.mode }
func (e entry) Info() (fs.FileInfo, error) { return nil, errors.ErrUnsupported }

// Files takes a whole location, or a key below the warehouse's prefix.
func (t tree) Files(ctx context.Context, text string, format warehouses.FileFormat) (warehouses.Relation, error) {
	if !strings.Contains(text, "://") {
		text = t.root.String() + text
	}
	location, err := t.store.Parse(text)
	if err != nil {
		return warehouses.Relation{}, err
	}
	relation, err := fixtures.ReadLakehouse(ctx, t.w, t.Copies, location.String(), format.AsOf)
	if errors.Is(err, fixtures.ErrLooseFiles) && format.AsOf.IsZero() {
		return t.loose(ctx, location, format)
	}
	return relation, err
}

// loose reads objects that no table format governs.
func (t tree) loose(ctx context.Context, location Location, format warehouses.FileFormat) (warehouses.Relation, error) {
	found, err := t.match(ctx, location)
	if err != nil {
		return warehouses.Relation{}, err
	}
	if len(found.objects) == 0 {
		return warehouses.Relation{}, fmt.Errorf("no object matches %s", location)
	}
	dir, err := t.w.TempDir()
	if err != nil {
		return warehouses.Relation{}, err
	}
	// The copies keep their paths, which name formats and partitions.
	copies := make([]Copy, len(found.objects))
	for i, object := range found.objects {
		below := strings.TrimLeft(object.Below(found.folder), "/")
		if !filepath.IsLocal(below) || slices.Contains(strings.Split(below, "/"), "..") {
			return warehouses.Relation{}, fmt.Errorf("the key of %s cannot be the path of a file", object.Location)
		}
		copies[i] = Copy{Object: object, Path: filepath.Join(dir, below)}
	}
	relation, err := t.store.Read(ctx, t.w, copies, filepath.Join(dir, found.pattern), location.String(), format)
	if err != nil {
		return warehouses.Relation{}, err
	}
	Track(&relation, found.objects, func(ctx context.Context) ([]Object, error) {
		now, err := t.match(ctx, location)
		return now.objects, err
	})
	return relation, nil
}

// matches are the data objects of a location, which is split into a folder and a pattern below it.
type matches struct {
	folder  Location
	pattern string
	objects []Object
}

// match takes a location for a folder, else for an object, and else for a glob.
func (t tree) match(ctx context.Context, location Location) (matches, error) {
	objects, err := t.store.Under(ctx, location)
	wildcard := strings.IndexAny(location.Key, "*?[{")
	split := func(at int) matches {
		folder, _ := path.Split(location.Key[:at])
		return matches{folder: location.At(folder), pattern: strings.TrimSuffix(location.Key[len(folder):], "/")}
	}
	switch {
	case err != nil:
		return matches{}, err
	case len(objects) == 1 && objects[0].Location == location:
		single := split(len(location.Key))
		single.objects = objects
		return single, nil
	case len(objects) > 0 || wildcard < 0:
		return matches{folder: location.Folder()}.among(objects)
	}
	glob := split(wildcard)
	if !doublestar.ValidatePattern(glob.pattern) {
		return matches{}, fmt.Errorf("%s is neither an object nor a well-formed glob", location)
	}
	if objects, err = t.store.List(ctx, glob.folder); err != nil {
		return matches{}, err
	}
	return glob.among(objects)
}

// among picks what the pattern matches, and all that is in a folder that it
// matches. It passes over hidden names, unless the pattern spells one out.
func (m matches) among(objects []Object) (matches, error) {
	for _, object := range objects {
		below := path.Clean(object.Below(m.folder))
		matched := m.pattern == "" || doublestar.MatchUnvalidated(m.pattern, below) || doublestar.MatchUnvalidated(m.pattern+"/**", below)
		if matched && (!IsHidden(object.Below(m.folder)) || IsHidden(m.pattern)) {
			m.objects = append(m.objects, object)
		}
	}
	cleared := map[Location]bool{}
	for _, object := range objects {
		table, err := object.RefuseTableFormat()
		if err == nil || cleared[table] {
			continue
		}
		if slices.ContainsFunc(m.objects, func(o Object) bool { return strings.HasPrefix(o.Key, table.Key) }) {
			return matches{}, err
		}
		cleared[table] = true
	}
	return m, nil
}
