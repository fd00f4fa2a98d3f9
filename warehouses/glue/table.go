package glue

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/glue/types"
	"golang.org/x/sync/errgroup"

	"github.com/parity/parity/fixtures"
	"github.com/parity/parity/fixtures/delta"
	"github.com/parity/parity/fixtures/iceberg"
	"github.com/parity/parity/fixtures/lakehouse"
	"github.com/parity/parity/fixtures/storage"
	"github.com/parity/parity/warehouses"
	"github.com/parity/parity/warehouses/internal/objects"
)

// table is an entry of the catalog whose files can be read directly.
type table struct {
	catalog        *catalog
	database, name string
	entry          *types.Table
	layout         layout
}

func (t table) String() string { return t.database + "." + t.name }

// part is a data object, and the values of the partition that holds it.
type part struct {
	objects.Object
	values []string
}

// nullPartition is the value of the partition that holds a key's NULLs.
const nullPartition = "__HIVE_DEFAULT_PARTITION__"

// keyColumn names a partition key among the columns of the files, which may have one of the key's own name.
func keyColumn(at int) string { return "parity_key" + strconv.Itoa(at) }

func (s *session) Table(ctx context.Context, name warehouses.Name) (warehouses.Relation, error) {
	return s.TableAsOf(ctx, name, time.Time{})
}

func (s *session) TableAsOf(ctx context.Context, name warehouses.Name, at time.Time) (warehouses.Relation, error) {
	t, err := s.catalog.lookUp(ctx, name)
	if err != nil {
		return warehouses.Relation{}, err
	}
	store := s.catalog.store.For(s.Workspace)
	version, err := t.lakehouse(ctx, s.Workspace, store, at)
	if errors.Is(err, fixtures.ErrLooseFiles) && at.IsZero() {
		return s.looseFiles(ctx, t)
	}
	var relation warehouses.Relation
	if err == nil {
		relation, err = version.Relation(ctx, s.Workspace, store)
	}
	if err != nil {
		return warehouses.Relation{}, fmt.Errorf("reading %s: %w", t, err)
	}
	relation.Identity = store.Identity(version.Location)
	return relation, nil
}

// lakehouse finds the version of an Iceberg or Delta table. For any other it gives [fixtures.ErrLooseFiles].
func (t table) lakehouse(ctx context.Context, w warehouses.Workspace, store storage.Store, at time.Time) (lakehouse.Table, error) {
	said := properties(t.entry, t.entry.StorageDescriptor)
	switch kind := managedKind(t.entry, t.entry.StorageDescriptor, said); {
	case kind == icebergTable && said["metadata_location"] != "":
		return iceberg.Catalogued(ctx, store, said["metadata_location"], at)
	case kind == deltaTable && t.entry.StorageDescriptor != nil:
		// Spark keeps the location in a property, and a placeholder in its usual place.
		location := cmp.Or(said["path"], aws.ToString(t.entry.StorageDescriptor.Location))
		version, err := fixtures.Lakehouse(ctx, w, store, storage.Join(location, delta.LogFolder), at)
		if errors.Is(err, fixtures.ErrLooseFiles) {
			err = fmt.Errorf("the catalog has it as %s, but there is no log in %s", kind, location)
		}
		return version, err
	}
	return lakehouse.Table{}, fixtures.ErrLooseFiles
}

func (s *session) looseFiles(ctx context.Context, t table) (_ warehouses.Relation, err error) {
	if t.layout, err = layoutOf(t.entry, t.entry.StorageDescriptor); err != nil {
		return warehouses.Relation{}, objects.NeedsEngine(t.String(), err.Error())
	}
	if err := t.refuseUndeclaredFormat(ctx); err != nil {
		return warehouses.Relation{}, err
	}
	parts, err := t.parts(ctx)
	if err != nil {
		return warehouses.Relation{}, err
	}
	files, err := t.read(ctx, s.Workspace, parts)
	if err != nil {
		return warehouses.Relation{}, err
	}
	relation, err := t.declare(s.Dialect(), files)
	if err != nil {
		return warehouses.Relation{}, fmt.Errorf("reading %s: %w", t, err)
	}
	relation.Identity = fmt.Sprint("glue ", t.catalog.server.Host, " ", aws.ToString(t.entry.CatalogId), " ", t, " ", aws.ToString(t.entry.StorageDescriptor.Location))
	relation.Versions = t.versions(parts, files, relation)
	objects.Track(&relation, objectsOf(parts), func(ctx context.Context) ([]objects.Object, error) {
		now, err := t.parts(ctx)
		return objectsOf(now), err
	})
	return relation, nil
}

func objectsOf(parts []part) []objects.Object {
	all := make([]objects.Object, len(parts))
	for i, p := range parts {
		all[i] = p.Object
	}
	return all
}

// refuseUndeclaredFormat looks beside the partitions for the log of a table
// format, since a crawler may have taken its files for a plain table.
func (t table) refuseUndeclaredFormat(ctx context.Context) error {
	root, err := t.catalog.store.Parse(aws.ToString(t.entry.StorageDescriptor.Location))
	if err != nil {
		return fmt.Errorf("%s: %w", t, err)
	}
	_, found, err := t.catalog.store.Children(ctx, root.Folder())
	if at := slices.IndexFunc(found, func(folder objects.Location) bool { return folder.Below(root) == "metadata/" }); at >= 0 {
		var metadata []objects.Object
		metadata, err = t.catalog.store.List(ctx, found[at])
		for _, object := range metadata {
			found = append(found, object.Location)
		}
	}
	for _, location := range found {
		if _, err := location.RefuseTableFormat(); err != nil {
			return err
		}
	}
	return err
}

// parts lists the data objects of the partitions that the catalog has, and no others.
func (t table) parts(ctx context.Context) ([]part, error) {
	const parallelListings = 16
	partitions, err := t.partitions(ctx)
	if err != nil {
		return nil, err
	}
	found := make([][]part, len(partitions))
	group, running := errgroup.WithContext(ctx)
	group.SetLimit(parallelListings)
	for i, partition := range partitions {
		group.Go(func() (err error) {
			found[i], err = t.partsOf(running, partition)
			return err
		})
	}
	err = group.Wait()
	return slices.Concat(found...), err
}

func (t table) partsOf(ctx context.Context, partition types.Partition) ([]part, error) {
	subject, storage := fmt.Sprintf("the partition %q of %s", partition.Values, t), partition.StorageDescriptor
	if storage == nil || len(partition.Values) != len(t.entry.PartitionKeys) {
		return nil, fmt.Errorf("%s lacks its location or a value for each key", subject)
	}
	if storage.SerdeInfo != nil && storage.SerdeInfo.SerializationLibrary != nil {
		if own, err := layoutOf(t.entry, storage); err != nil || own != t.layout {
			return nil, objects.NeedsEngine(subject, "stored in another way than its table")
		}
	}
	location, err := t.catalog.store.Parse(aws.ToString(storage.Location))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", subject, err)
	}
	listed, err := t.catalog.store.Under(ctx, location)
	var parts []part
	for _, object := range listed {
		if _, err := object.RefuseTableFormat(); err != nil {
			return nil, err
		}
		if object.Size > 0 && !objects.IsHidden(object.Below(location)) {
			parts = append(parts, part{object, partition.Values})
		}
	}
	return parts, err
}

// unreadCodecs are the extensions by which Hadoop knows the compressions of text, other than gzip.
var unreadCodecs = []string{".bz2", ".deflate", ".lz4", ".lzo", ".lzo_deflate", ".snappy", ".zst", ".zstd"}

// read gives the columns that the files have, and one for each partition key.
func (t table) read(ctx context.Context, w warehouses.Workspace, parts []part) (warehouses.Relation, error) {
	if len(parts) == 0 {
		return warehouses.Relation{From: "(SELECT 1 WHERE false)"}, nil
	}
	dir, err := w.TempDir()
	if err != nil {
		return warehouses.Relation{}, err
	}
	copies := make([]objects.Copy, len(parts))
	for i, p := range parts {
		if codec := strings.ToLower(path.Ext(p.Key)); t.layout.format != parquet && slices.Contains(unreadCodecs, codec) {
			return warehouses.Relation{}, objects.NeedsEngine(p.String(), "text compressed as "+codec)
		}
		local := []string{dir}
		for at, value := range p.values {
			local = append(local, keyColumn(at)+"="+url.PathEscape(value))
		}
		copies[i] = objects.Copy{Object: p.Object, Path: filepath.Join(append(local, fmt.Sprintf("part%06d%s", i, t.layout.format))...)}
	}
	if t.layout.format == hiveText {
		if err := t.catalog.store.Download(ctx, copies); err != nil {
			return warehouses.Relation{}, err
		}
		return t.loadHiveText(ctx, w, parts, copies)
	}
	format := warehouses.FileFormat{Separator: t.layout.separator, KeepEmptyRows: true}
	if t.layout.format == csv && t.layout.headerLines == 0 {
		format.Columns = namesOf(t.entry.StorageDescriptor.Columns)
	}
	return t.catalog.store.Read(ctx, w, copies, dir, t.String(), format)
}

func namesOf(columns []types.Column) []string {
	names := make([]string, len(columns))
	for i, column := range columns {
		names[i] = aws.ToString(column.Name)
	}
	return names
}
