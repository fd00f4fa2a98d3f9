package bigquery

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	api "google.golang.org/api/bigquery/v2"

	"github.com/parity/parity/warehouses"
)

func (s *session) Table(ctx context.Context, name warehouses.Name) (warehouses.Relation, error) {
	reference, err := s.reference(name)
	if err != nil {
		return warehouses.Relation{}, err
	}
	table, err := s.table(ctx, reference)
	if hasCode(err, http.StatusNotFound) {
		if err = s.respell(ctx, reference); err == nil {
			table, err = s.table(ctx, reference)
		}
	}
	if hasCode(err, http.StatusNotFound) {
		err = warehouses.ErrNoTable
	}
	if err != nil {
		return warehouses.Relation{}, err
	}
	return s.relation(ctx, reference, table)
}

func (s *session) relation(ctx context.Context, reference *api.TableReference, table *api.Table) (warehouses.Relation, error) {
	relation := warehouses.Relation{From: quoteTable(reference), PrimaryKey: primaryKeyOf(table), Identity: identityOf(table),
		Versions: func(ctx context.Context, column string) ([]warehouses.Version, error) {
			return s.versions(ctx, reference, column)
		}}
	if table.Type == "TABLE" {
		relation.Writable = relation.From
	}
	if table.Type != "VIEW" && table.Type != "EXTERNAL" {
		relation.Size = func(ctx context.Context) (int64, error) { return s.size(ctx, reference) }
	}
	var err error
	switch {
	case table.Type == "VIEW":
		// The parentheses tell AsOf that there is no history to read.
		relation.From = "(SELECT * FROM " + relation.From + ")"
		err = s.describeView(ctx, &relation, table)
	case table.Schema == nil:
		relation.Columns, err = s.Describe(ctx, "SELECT * FROM "+relation.From)
	default:
		relation.Columns = columnsOf(table.Schema.Fields)
	}
	if err == nil && (table.Type == "VIEW" || demandsFilter(table)) {
		s.nullRows[relation.From] = nullRow(relation.Columns)
	}
	return relation, err
}

// identityOf takes the name as BigQuery spells it. The time tells a table from one that it replaced.
func identityOf(table *api.Table) string {
	return fmt.Sprintf("bigquery %s %d", quoteTable(table.TableReference), table.CreationTime)
}

// reference splits at every dot, since GoogleSQL lets one pair of backticks hold a whole path.
func (s *session) reference(name warehouses.Name) (*api.TableReference, error) {
	parts := strings.Split(name.String(), ".")
	last := len(parts) - 1
	reference := &api.TableReference{ProjectId: s.project, DatasetId: s.dataset, TableId: parts[last]}
	if last > 0 {
		reference.DatasetId = parts[last-1]
	}
	if last > 1 {
		reference.ProjectId = strings.ToLower(strings.Join(parts[:last-1], "."))
	}
	switch {
	case reference.DatasetId == "":
		return nil, fmt.Errorf("%w: the URL names no dataset, so write DATASET.%s", warehouses.ErrNoTable, name)
	case !projectID.MatchString(reference.ProjectId) || !datasetID.MatchString(reference.DatasetId) || !tableID.MatchString(reference.TableId):
		return nil, fmt.Errorf("%w: BigQuery allows no such name; a wildcard or a partition needs a query", warehouses.ErrNoTable)
	}
	return reference, nil
}

func quoteTable(table *api.TableReference) string {
	return dialect.Name(table.ProjectId) + "." + dialect.Name(table.DatasetId) + "." + dialect.Name(table.TableId)
}

func (s *session) table(ctx context.Context, table *api.TableReference) (*api.Table, error) {
	described, err := call(ctx, s.warehouse, func(ctx context.Context) (*api.Table, error) {
		return s.rest.Tables.Get(table.ProjectId, table.DatasetId, table.TableId).Context(ctx).Do()
	})
	if err == nil && described.TableReference == nil {
		return nil, errors.New("BigQuery did not describe the table")
	}
	return described, err
}

// respell corrects the letter case of a reference, which BigQuery does not forgive.
func (s *session) respell(ctx context.Context, reference *api.TableReference) error {
	tables, err := s.tablesOf(ctx, reference.ProjectId, reference.DatasetId)
	if hasCode(err, http.StatusNotFound) {
		var datasets []string
		if datasets, err = s.datasetsOf(ctx, reference.ProjectId); err != nil {
			return err
		}
		if reference.DatasetId, err = spelling(reference.DatasetId, datasets); err != nil {
			return err
		}
		tables, err = s.tablesOf(ctx, reference.ProjectId, reference.DatasetId)
	}
	if err == nil {
		reference.TableId, err = spelling(reference.TableId, tables)
	}
	return err
}

func spelling(wanted string, names []string) (string, error) {
	found, err := warehouses.Resolve(wanted, names)
	switch {
	case err != nil:
		return "", err
	case found < 0:
		return "", warehouses.ErrNoTable
	}
	return names[found], nil
}

// size gives logical bytes, with the rows that are still in the streaming buffer.
func (s *session) size(ctx context.Context, reference *api.TableReference) (int64, error) {
	table, err := s.table(ctx, reference)
	if err != nil {
		return 0, err
	}
	if table.StreamingBuffer != nil {
		return table.NumBytes + int64(table.StreamingBuffer.EstimatedBytes), nil
	}
	return table.NumBytes, nil
}

const namesPerPage = 1000

func (s *session) tablesOf(ctx context.Context, project, dataset string) ([]string, error) {
	return call(ctx, s.warehouse, func(ctx context.Context) (names []string, err error) {
		err = s.rest.Tables.List(project, dataset).MaxResults(namesPerPage).Pages(ctx, func(page *api.TableList) error {
			for _, table := range page.Tables {
				names = append(names, table.TableReference.TableId)
			}
			return nil
		})
		return names, err
	})
}

func (s *session) datasetsOf(ctx context.Context, project string) ([]string, error) {
	return call(ctx, s.warehouse, func(ctx context.Context) (names []string, err error) {
		err = s.rest.Datasets.List(project).MaxResults(namesPerPage).Pages(ctx, func(page *api.DatasetList) error {
			for _, dataset := range page.Datasets {
				names = append(names, dataset.DatasetReference.DatasetId)
			}
			return nil
		})
		return names, err
	})
}

func (s *session) Now(ctx context.Context) (time.Time, error) {
	rows, err := s.Query(ctx, "SELECT CURRENT_TIMESTAMP()")
	if err != nil {
		return time.Time{}, err
	}
	defer rows.Release()
	if rows.Next() {
		if clock, ok := rows.RecordBatch().Column(0).(*array.Timestamp); ok {
			return clock.Value(0).ToTime(arrow.Microsecond), nil
		}
	}
	return time.Time{}, errors.Join(errors.New("BigQuery did not tell the time"), rows.Err())
}

// AsOf writes a subquery, because an alias would have to stand before the clause.
// It gives the offset, because the clause reads a bare time as that of Los Angeles.
func (s *session) AsOf(from string, at time.Time) string {
	if strings.HasPrefix(from, "(") {
		return ""
	}
	past := "(SELECT * FROM " + from + " FOR SYSTEM_TIME AS OF TIMESTAMP '" + at.UTC().Format("2006-01-02 15:04:05.999999") + "+00')"
	if row, replaced := s.nullRows[from]; replaced {
		s.nullRows[past] = row
	}
	return past
}

var pastTable = regexp.MustCompile("(?i)([\\pL\\pM\\pN_]+)`?\\s+FOR\\s+SYSTEM_TIME\\b")

// readsPastOf reports whether a relation travels in time on a table that the other may name.
// A statement can read a table at only one time.
func readsPastOf(from, other string) bool {
	return slices.ContainsFunc(pastTable.FindAllStringSubmatch(from, -1), func(table []string) bool {
		return regexp.MustCompile(`(?i)(^|\W)` + table[1] + `($|\W)`).MatchString(other)
	})
}
