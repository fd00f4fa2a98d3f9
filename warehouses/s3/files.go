package s3

import (
	"context"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/parity/parity/warehouses"
	"github.com/parity/parity/warehouses/internal/amazon"
)

// Files takes a whole s3:// location, or a key below the warehouse's prefix.
func (s *session) Files(ctx context.Context, text string, format warehouses.FileFormat) (warehouses.Relation, error) {
	if !strings.Contains(text, "://") {
		text = s.root.String() + text
	}
	location, err := amazon.ParseLocation(text)
	if err != nil {
		return warehouses.Relation{}, err
	}
	return s.read(ctx, location, format)
}

func (s *session) read(ctx context.Context, location amazon.Location, format warehouses.FileFormat) (warehouses.Relation, error) {
	found, err := s.match(ctx, location)
	if err != nil {
		return warehouses.Relation{}, err
	}
	if len(found.objects) == 0 {
		return warehouses.Relation{}, fmt.Errorf("no object matches %s", location)
	}
	dir, err := s.TempDir()
	if err != nil {
		return warehouses.Relation{}, err
	}
	// The copies keep their paths, which name formats and partitions.
	copies := make([]amazon.Copy, len(found.objects))
	for i, object := range found.objects {
		below := strings.TrimLeft(object.Below(found.folder), "/")
		if !filepath.IsLocal(below) || slices.Contains(strings.Split(below, "/"), "..") {
			return warehouses.Relation{}, fmt.Errorf("the key of %s cannot be the path of a file", object.Location)
		}
		copies[i] = amazon.Copy{Object: object, Path: filepath.Join(dir, below)}
	}
	relation, err := s.store.Read(ctx, s.Workspace, copies, filepath.Join(dir, found.pattern), location.String(), format)
	if err != nil {
		return warehouses.Relation{}, err
	}
	amazon.Track(&relation, found.objects, func(ctx context.Context) ([]amazon.Object, error) {
		now, err := s.match(ctx, location)
		return now.objects, err
	})
	return relation, nil
}

// matches are the data objects of a location, which is split into a folder and a pattern below it.
type matches struct {
	folder  amazon.Location
	pattern string
	objects []amazon.Object
}

// match takes a location for a folder, else for an object, and else for a glob.
func (s *session) match(ctx context.Context, location amazon.Location) (matches, error) {
	objects, err := s.store.Under(ctx, location)
	wildcard := strings.IndexAny(location.Key, "*?[{")
	split := func(at int) matches {
		folder, _ := path.Split(location.Key[:at])
		return matches{folder: amazon.Location{Bucket: location.Bucket, Key: folder}, pattern: strings.TrimSuffix(location.Key[len(folder):], "/")}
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
	if objects, err = s.store.List(ctx, glob.folder); err != nil {
		return matches{}, err
	}
	return glob.among(objects)
}

// among picks what the pattern matches, and all that is in a folder that it
// matches. It passes over hidden names, unless the pattern spells one out.
func (m matches) among(objects []amazon.Object) (matches, error) {
	for _, object := range objects {
		below := path.Clean(object.Below(m.folder))
		matched := m.pattern == "" || doublestar.MatchUnvalidated(m.pattern, below) || doublestar.MatchUnvalidated(m.pattern+"/**", below)
		if matched && (!amazon.IsHidden(object.Below(m.folder)) || amazon.IsHidden(m.pattern)) {
			m.objects = append(m.objects, object)
		}
	}
	cleared := map[amazon.Location]bool{}
	for _, object := range objects {
		table, err := object.RefuseTableFormat()
		if err == nil || cleared[table] {
			continue
		}
		if slices.ContainsFunc(m.objects, func(o amazon.Object) bool { return strings.HasPrefix(o.Key, table.Key) }) {
			return matches{}, err
		}
		cleared[table] = true
	}
	return m, nil
}
