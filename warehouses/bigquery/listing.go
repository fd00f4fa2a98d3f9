package bigquery

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"

	"golang.org/x/sync/errgroup"
	api "google.golang.org/api/bigquery/v2"

	"github.com/parity/parity/warehouses"
)

// parallelRequests keeps within BigQuery's hundred requests a second for one method.
const parallelRequests = 16

// Identify implements [warehouses.Identifier]. BigQuery has no version.
func (s *session) Identify(ctx context.Context) (warehouses.Server, error) {
	endpoint, err := url.Parse(s.endpoint)
	if err != nil {
		return warehouses.Server{}, err
	}
	plan, err := s.dryRun(ctx, "SELECT 1")
	return warehouses.Server{Engine: "BigQuery", Host: endpoint.Hostname(), Database: s.project, User: plan.user,
		Encrypted: !s.plaintext, Verified: !s.plaintext}, err
}

// Schemas implements [warehouses.Catalog] with the datasets of the URL's project.
func (s *session) Schemas(ctx context.Context) ([]warehouses.Schema, error) {
	names, err := s.datasetsOf(ctx, s.project)
	if err != nil {
		return nil, err
	}
	named, err := warehouses.Resolve(s.dataset, names)
	if err != nil {
		return nil, err
	}
	schemas := make([]warehouses.Schema, len(names))
	for i, name := range names {
		schemas[i] = warehouses.Schema{Name: name, Default: i == named, Named: i == named}
	}
	if s.dataset != "" && named < 0 { // hidden, or absent: listing its tables will tell
		schemas = append(schemas, warehouses.Schema{Name: s.dataset, Default: true, Named: true})
	}
	return schemas, nil
}

// TablesIn implements [warehouses.Catalog]. It takes a request for each table, which
// is free, where a query of the information schema is billed. A view has the columns that it was created with.
func (s *session) TablesIn(ctx context.Context, datasets []string) ([]warehouses.Table, error) {
	var references []*api.TableReference
	for _, dataset := range datasets {
		if !datasetID.MatchString(dataset) {
			return nil, fmt.Errorf("%q is not the name of a dataset", dataset)
		}
		names, err := s.tablesOf(ctx, s.project, dataset)
		if err != nil {
			return nil, fmt.Errorf("listing the dataset %s: %w", dataset, err)
		}
		for _, name := range slices.DeleteFunc(names, stagedName.MatchString) {
			references = append(references, &api.TableReference{ProjectId: s.project, DatasetId: dataset, TableId: name})
		}
	}
	tables := make([]warehouses.Table, len(references))
	requests, ctx := errgroup.WithContext(ctx)
	requests.SetLimit(parallelRequests)
	for i, reference := range references {
		requests.Go(func() error {
			table, err := s.table(ctx, reference)
			switch {
			case hasCode(err, http.StatusNotFound): // dropped since it was listed
				return nil
			case err != nil:
				return fmt.Errorf("describing %s: %w", quoteTable(reference), err)
			}
			tables[i] = entryOf(reference, table)
			return nil
		})
	}
	if err := requests.Wait(); err != nil {
		return nil, err
	}
	return slices.DeleteFunc(tables, func(table warehouses.Table) bool { return table.Name == "" }), nil
}

func entryOf(reference *api.TableReference, table *api.Table) warehouses.Table {
	entry := warehouses.Table{Schema: reference.DatasetId, Name: reference.TableId, PrimaryKey: primaryKeyOf(table),
		View:       table.Type == "VIEW" || table.Type == "MATERIALIZED_VIEW",
		MayBeEmpty: table.Type == "TABLE" && table.NumRows == 0 && table.StreamingBuffer == nil}
	if table.Schema != nil {
		entry.Columns = columnsOf(table.Schema.Fields)
	}
	if column := partitionColumn(table); column != "" {
		entry.PartitionedBy = []string{column}
	}
	if table.TableConstraints == nil {
		return entry
	}
	for _, declared := range table.TableConstraints.ForeignKeys {
		if declared.ReferencedTable == nil || declared.ReferencedTable.ProjectId != reference.ProjectId {
			continue
		}
		key := warehouses.ForeignKey{Schema: declared.ReferencedTable.DatasetId, Table: declared.ReferencedTable.TableId}
		for _, pair := range declared.ColumnReferences {
			key.Columns, key.References = append(key.Columns, pair.ReferencingColumn), append(key.References, pair.ReferencedColumn)
		}
		entry.ForeignKeys = append(entry.ForeignKeys, key)
	}
	return entry
}

func primaryKeyOf(table *api.Table) []string {
	if table.TableConstraints == nil || table.TableConstraints.PrimaryKey == nil {
		return nil
	}
	return table.TableConstraints.PrimaryKey.Columns
}
