package googlesql

import (
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Partitioning is a table's PARTITION BY. The zero value is none.
type Partitioning struct {
	Column               string
	Unit                 string // HOUR, DAY, MONTH or YEAR; empty for ranges of integers
	Start, End, Interval int64
	RequiresFilter       bool
	Lifetime             time.Duration // is announced, and removes nothing
}

// partition is what INFORMATION_SCHEMA.PARTITIONS knows.
type partition struct {
	rows, bytes int64
	content     string // a hash of the rows
	modified    time.Time
}

var unitFormats = map[string]string{"HOUR": "%Y%m%d%H", "DAY": "%Y%m%d", "MONTH": "%Y%m", "YEAR": "%Y"}

// readPartitioning reads PARTITION BY and OPTIONS, where they come next.
func readPartitioning(c *cursor) (p Partitioning) {
	if !c.take("PARTITION BY") {
		return p
	}
	switch c.takeOne("DATE", "DATE_TRUNC", "DATETIME_TRUNC", "TIMESTAMP_TRUNC", "RANGE_BUCKET") {
	case "":
		p = Partitioning{Column: c.name(), Unit: "DAY"}
	case "DATE":
		p = Partitioning{Column: within(c, (*cursor).name), Unit: "DAY"}
	case "RANGE_BUCKET":
		p = within(c, func(c *cursor) Partitioning {
			column := c.name()
			c.expect(", GENERATE_ARRAY")
			numbers := within(c, commas((*cursor).integer))
			return Partitioning{Column: column, Start: numbers[0], End: numbers[1], Interval: numbers[2]}
		})
	default:
		p = within(c, func(c *cursor) Partitioning {
			column := c.name()
			c.expect(",")
			return Partitioning{Column: column, Unit: c.takeOne("HOUR", "DAY", "MONTH", "YEAR")}
		})
	}
	if c.take("OPTIONS") {
		within(c, commas(func(c *cursor) bool {
			if c.take("partition_expiration_days =") {
				p.Lifetime = time.Duration(c.integer()) * 24 * time.Hour
			} else {
				c.expect("require_partition_filter = TRUE")
				p.RequiresFilter = true
			}
			return true
		}))
	}
	return p
}

// partitionColumn is the place of that column, or -1.
func (t Table) partitionColumn() int {
	return slices.IndexFunc(t.Columns, func(c Column) bool { return strings.EqualFold(c.Name, t.Partitioning.Column) })
}

// partitionID is DuckDB's SQL for the id of a stored row's partition.
func (t Table) partitionID() string {
	p, column := t.Partitioning, position(t.partitionColumn())
	id := fmt.Sprintf("CASE WHEN %[1]s >= %[2]d AND %[1]s < %[3]d THEN CAST(%[1]s - (%[1]s - %[2]d) %% %[4]d AS VARCHAR) END", column, p.Start, p.End, p.Interval)
	switch {
	case p.Column == "":
		return "''"
	case p.Unit != "":
		id = fmt.Sprintf("CASE WHEN year(%[1]s) BETWEEN 1960 AND 2159 THEN strftime(%[1]s, '%[2]s') END", column, unitFormats[p.Unit])
	}
	return "CASE WHEN " + column + " IS NULL THEN '__NULL__' ELSE coalesce(" + id + ", '__UNPARTITIONED__') END"
}

// measure lists the partitions of a new version; a table that has none gets one, with no
// id. A partition keeps its time if its rows are the same, or if some were only deleted.
func (d *Database) measure(ctx context.Context, table Table, stored string, deletion bool) (map[string]partition, error) {
	rows, err := d.texts(ctx, "SELECT "+table.partitionID()+", count(*), coalesce(sum(list_sum(["+listed(table.Columns, logicalSize)+
		"])), 0)::BIGINT, sum(md5_number_lower(r::VARCHAR))::VARCHAR FROM "+stored+" r GROUP BY 1")
	partitions := map[string]partition{}
	for _, row := range rows {
		next := partition{content: *row[3], modified: time.Now().Truncate(time.Microsecond)}
		next.rows, _ = strconv.ParseInt(*row[1], 10, 64)
		next.bytes, _ = strconv.ParseInt(*row[2], 10, 64)
		if before, existed := table.latest().partitions[*row[0]]; existed && (deletion || before.content == next.content) {
			next.modified = before.modified
		}
		partitions[*row[0]] = next
	}
	return partitions, err
}

// partitionsView is INFORMATION_SCHEMA.PARTITIONS of a dataset.
func (t *translation) partitionsView(dataset Dataset) relation {
	rows := []string{"SELECT '' AS c0, '' AS c1, 0::BIGINT AS c2, 0::BIGINT AS c3, now()::TIMESTAMP AS c4 WHERE false"}
	var values []string
	for name, table := range t.Tables() {
		for id, p := range table.latest().partitions {
			if name.Dataset == dataset {
				values = append(values, fmt.Sprintf("(%s, nullif('%s', ''), %d, %d, %s)", textConstant(name.Table).sql, id, p.rows, p.bytes, instant(p.modified).sql))
			}
		}
	}
	if len(values) > 0 {
		rows = append(rows, "VALUES "+strings.Join(values, ", "))
	}
	return relation{strings.Join(rows, " UNION ALL "), []expr{{alias: "table_name", Type: text}, {alias: "partition_id", Type: text},
		{alias: "total_rows", Type: integer}, {alias: "total_logical_bytes", Type: integer}, {alias: "last_modified_time", Type: timestamp}}}
}

// scan is one reading of a table in a statement.
type scan struct {
	name    Name
	table   Table
	version version
	filters []string // DuckDB's conditions on the stored partition column
}

// pruning is what an expression says about the partitions that a statement needs.
type pruning struct {
	// scan is set where the expression is that scan's partition column, perhaps cast or
	// truncated. onStored is then the same expression of the stored column.
	scan     *scan
	onStored string
	// filters is set where the expression is a condition that implies these.
	filters map[*scan]string
}

// derived keeps track of a partition column through a function that BigQuery can prune by.
func (e expr) derived(from expr) expr {
	if from.scan != nil {
		e.pruning = pruning{scan: from.scan, onStored: strings.ReplaceAll(e.sql, from.sql, from.onStored)}
	}
	return e
}

var columnReference = regexp.MustCompile(`\w\.c\d`)

// testing marks a condition that compares a partition column with constants.
func (e expr) testing(subject expr) expr {
	if subject.scan == nil {
		return e
	}
	if filter := strings.ReplaceAll(e.sql, subject.sql, subject.onStored); !columnReference.MatchString(filter) {
		e.filters = map[*scan]string{subject.scan: filter}
	}
	return e
}

// joinFilters gives what AND or OR of two conditions implies.
func joinFilters(left map[*scan]string, operator string, right map[*scan]string) map[*scan]string {
	joined := map[*scan]string{}
	if operator == "AND" {
		maps.Copy(joined, left)
		maps.Copy(joined, right)
	}
	for read, filter := range left {
		if other, both := right[read]; both {
			joined[read] = "(" + filter + " " + operator + " " + other + ")"
		}
	}
	return joined
}

// bytesRead adds up, once each, the partitions with a row that some scan's filters accept.
func (t *translation) bytesRead() (bytes int64) {
	needed := map[[2]string]int64{} // by the stored table and the partition's id
	for _, read := range t.scans {
		ids := slices.Collect(maps.Keys(read.version.partitions))
		if len(read.filters) > 0 {
			rows, err := t.texts(context.Background(), "SELECT DISTINCT "+read.table.partitionID()+" FROM "+read.version.stored+" WHERE "+strings.Join(read.filters, " AND "))
			if err != nil {
				refuse("%s", err)
			}
			ids = mapped(rows, func(_ int, row []*string) string { return *row[0] })
		} else if p := read.table.Partitioning; p.RequiresFilter {
			refuse("%s", fmt.Sprintf("Cannot query over table '%s' without a filter over column(s) '%s' that can be used for partition elimination", read.name, p.Column))
		}
		for _, id := range ids {
			needed[[2]string{read.version.stored, id}] = read.version.partitions[id].bytes
		}
	}
	for _, size := range needed {
		bytes += size
	}
	return bytes
}
