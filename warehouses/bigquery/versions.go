package bigquery

import (
	"context"
	"crypto/sha256"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	api "google.golang.org/api/bigquery/v2"

	"github.com/parity/parity/warehouses"
)

// The ids of the partitions that stand for no range of values.
const (
	nullPartition      = "__NULL__"
	streamingPartition = "__STREAMING_UNPARTITIONED__"
)

// partitionColumn is empty for a table that is not partitioned, or is so by the time of ingestion.
func partitionColumn(table *api.Table) string {
	switch {
	case table.TimePartitioning != nil:
		return table.TimePartitioning.Field
	case table.RangePartitioning != nil:
		return table.RangePartitioning.Field
	}
	return ""
}

// isSettled reports whether a table's metadata accounts for all the rows that a query sees.
func isSettled(table *api.Table) bool {
	return (table.Type == "TABLE" || table.Type == "SNAPSHOT") && table.Schema != nil &&
		table.StreamingBuffer == nil && table.BiglakeConfiguration == nil && table.MaxStaleness == ""
}

// versions gives a mark for each partition, or one for the table. A mark holds the rows
// and bytes beside the time, since BigQuery may leave a partition's time alone on a deletion.
func (s *session) versions(ctx context.Context, reference *api.TableReference, column string) ([]warehouses.Version, error) {
	table, err := s.table(ctx, reference)
	if err != nil || !isSettled(table) {
		return nil, err
	}
	// Renaming a column changes no partition.
	columns := warehouses.Type{Kind: warehouses.Struct, Fields: columnsOf(table.Schema.Fields)}.String()
	origin := fmt.Sprintf("%s %x", identityOf(table), sha256.Sum256([]byte(columns)))
	if table.TimePartitioning == nil && table.RangePartitioning == nil {
		return []warehouses.Version{{Mark: fmt.Sprint(origin, " ", table.LastModifiedTime, table.NumRows, table.NumBytes)}}, nil
	}
	rows, err := warehouses.ReadStrings(s.Query(ctx, fmt.Sprintf(
		"SELECT partition_id, UNIX_MICROS(last_modified_time), total_rows, total_logical_bytes FROM %s.%s.INFORMATION_SCHEMA.PARTITIONS WHERE table_name = %s ORDER BY 1, 2",
		dialect.Name(reference.ProjectId), dialect.Name(reference.DatasetId), dialect.Text(table.TableReference.TableId))))
	if err != nil {
		return nil, fmt.Errorf("listing the partitions of %s: %w", quoteTable(reference), err)
	}
	versions := []warehouses.Version{}
	var listed uint64
	for _, row := range rows {
		count, err := strconv.ParseUint(row[2], 10, 64)
		if err != nil || row[0] == streamingPartition || slices.Contains(row, "") {
			return nil, nil //nolint:nilerr // a partition that is not accounted for leaves no evidence
		}
		listed += count
		var version warehouses.Version
		if column != "" && strings.EqualFold(column, partitionColumn(table)) {
			version = boundsOf(table, row[0])
		}
		version.Mark = origin + " " + strings.Join(row, " ")
		if now := time.Now(); mayHaveExpired(table, row[0], now) {
			version.Mark += " at " + now.Format(time.RFC3339Nano) // equal to no other
		}
		versions = append(versions, version)
	}
	if listed != table.NumRows { // the table is being written, or the view lags behind it
		return nil, nil
	}
	return versions, nil
}

// period reads the id of a partition by hour, day, month or year, such as 20250303.
func period(id string) (start, end time.Time, ok bool) {
	const layout = "2006010215"
	start, err := time.Parse(layout[:min(len(id), len(layout))], id)
	switch len(id) {
	case len("2006"):
		end = start.AddDate(1, 0, 0)
	case len("200601"):
		end = start.AddDate(0, 1, 0)
	case len("20060102"):
		end = start.AddDate(0, 0, 1)
	case len(layout):
		end = start.Add(time.Hour)
	}
	return start, end, err == nil && !end.IsZero()
}

// mayHaveExpired finds a partition that queries may no longer see, though it is still listed.
func mayHaveExpired(table *api.Table, id string, now time.Time) bool {
	if table.TimePartitioning == nil || table.TimePartitioning.ExpirationMs <= 0 {
		return false
	}
	start, _, ok := period(id)
	return ok && now.UnixMilli()-start.UnixMilli() >= table.TimePartitioning.ExpirationMs
}

// boundsOf gives the values that a partition holds of the partition column.
func boundsOf(table *api.Table, id string) warehouses.Version {
	if id == nullPartition {
		return warehouses.Version{Bounded: true, Nulls: true, OnlyNulls: true}
	}
	if ranges := table.RangePartitioning; ranges != nil {
		least, err := strconv.ParseInt(id, 10, 64)
		if err != nil || ranges.Range == nil || least > math.MaxInt64-ranges.Range.Interval {
			return warehouses.Version{}
		}
		return warehouses.Version{Bounded: true, Least: id, Greatest: strconv.FormatInt(least+ranges.Range.Interval-1, 10)}
	}
	start, end, ok := period(id)
	if !ok {
		return warehouses.Version{}
	}
	layout := "2006-01-02 15:04:05.999999"
	if slices.ContainsFunc(table.Schema.Fields, func(field *api.TableFieldSchema) bool {
		return strings.EqualFold(field.Name, partitionColumn(table)) && field.Type == "DATE"
	}) {
		layout = time.DateOnly
	}
	return warehouses.Version{Bounded: true, Least: start.Format(layout), Greatest: end.Add(-time.Microsecond).Format(layout)}
}
