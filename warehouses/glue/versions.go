package glue

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/parity/parity/fixtures/storage"
	"github.com/parity/parity/warehouses"
)

// versions makes a [warehouses.Relation.Versions] for a table of loose files. A partition key is
// bounded by the catalog, and a column that is read as it is stored by the files' footers.
func (t table) versions(parts []part, files, declared warehouses.Relation) func(context.Context, string) ([]warehouses.Version, error) {
	columns := declared.Columns
	// An object gives other rows if the catalog lays it out, or picks its columns, in another way.
	reading := storage.Digest(fmt.Sprint(t.layout), strings.Replace(declared.From, files.From, "", 1))
	return func(ctx context.Context, column string) ([]warehouses.Version, error) {
		var footers []warehouses.Version
		if at := slices.Index(warehouses.ColumnNames(columns), column); at >= 0 && columns[at].Written == nil && files.Versions != nil {
			var err error
			if footers, err = files.Versions(ctx, column); err != nil {
				return nil, err
			}
		}
		bounds := map[string]warehouses.Version{}
		for _, version := range footers {
			bounds[version.Mark] = version
		}
		key := slices.Index(namesOf(t.entry.PartitionKeys), column)
		versions := make([]warehouses.Version, len(parts))
		for i, p := range parts {
			mark := t.catalog.store.File(p.Object).Mark()
			switch {
			case mark == "":
				return nil, nil
			case key < 0:
				versions[i] = bounds[mark]
			case p.values[key] == nullPartition:
				versions[i] = storage.Only(nil)
			default:
				versions[i] = storage.Only(&p.values[key])
			}
			versions[i].Mark = storage.Digest(append([]string{mark, reading}, p.values...)...)
		}
		return versions, nil
	}
}
