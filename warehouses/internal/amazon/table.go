package amazon

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/parity/parity/fixtures"
	"github.com/parity/parity/warehouses"
)

// Under lists the folder at a location or, if there is none, the object.
func (s *Store) Under(ctx context.Context, location Location) ([]Object, error) {
	objects, err := s.List(ctx, location.Folder())
	if err != nil || len(objects) > 0 || location == location.Folder() {
		return objects, err
	}
	objects, _, err = s.Children(ctx, location)
	return slices.DeleteFunc(objects, func(object Object) bool { return object.Location != location }), err
}

// Below gives the rest of the key after a folder's; "" if the object is at that very location.
func (l Location) Below(folder Location) string {
	if l == folder {
		return ""
	}
	return strings.TrimPrefix(l.Key, folder.Folder().Key)
}

// IsHidden reports whether a path has a part such as _SUCCESS or _temporary.
func IsHidden(path string) bool {
	return slices.ContainsFunc(strings.Split(path, "/"), fixtures.IsHidden)
}

// tableLog matches the keys where a table format records which files count.
var tableLog = regexp.MustCompile(`^(.*?/)??(?:(_delta_log/)|(\.hoodie/)|(metadata/[^/]*\.metadata\.json$))`)

// RefuseTableFormat fails if the location shows its folder to be a Delta Lake, Hudi or Iceberg table.
func (l Location) RefuseTableFormat() (folder Location, err error) {
	match := tableLog.FindStringSubmatch(l.Key)
	for i, format := range []string{"a Delta Lake", "a Hudi", "an Iceberg"} {
		if match != nil && match[i+2] != "" {
			folder = Location{l.Bucket, match[1]}
			return folder, NeedsEngine(folder.String(), format+" table")
		}
	}
	return Location{}, nil
}

// NeedsEngine refuses a table whose rows are not simply those of its files.
func NeedsEngine(subject, what string) error {
	return fmt.Errorf("%s is %s, which Parity cannot read as loose files; read it through trino:// or spark://", subject, what)
}

// Read downloads the copies and reads those that the local pattern matches as one
// table. Its error names the objects rather than their copies, and the pattern by name.
func (s *Store) Read(ctx context.Context, w warehouses.Workspace, copies []Copy, pattern, name string, format warehouses.FileFormat) (warehouses.Relation, error) {
	if err := s.Download(ctx, copies); err != nil {
		return warehouses.Relation{}, err
	}
	relation, err := fixtures.Files(ctx, w, pattern, format)
	if err == nil || ctx.Err() != nil {
		return relation, err
	}
	var names []string
	for _, copied := range copies {
		names = append(names, copied.Path, copied.String())
	}
	return warehouses.Relation{}, errors.New(strings.NewReplacer(append(names, pattern, name)...).Replace(err.Error()))
}
