package bigquery

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	api "google.golang.org/api/bigquery/v2"

	"github.com/parity/parity/internal/testkit/standins/bigquery/googlesql"
)

const namesPerPage = 2 // few, so that every listing is paged

var legacyNames = map[string]string{"BOOL": "BOOLEAN", "INT64": "INTEGER", "FLOAT64": "FLOAT", "STRUCT": "RECORD"}

func schemaOf(columns []googlesql.Column) *api.TableSchema {
	if columns == nil {
		return nil
	}
	schema := &api.TableSchema{}
	for _, column := range columns {
		t, mode := column.Type, "NULLABLE"
		if t.Element != nil {
			t, mode = *t.Element, "REPEATED"
		} else if column.Required {
			mode = "REQUIRED"
		}
		field := &api.TableFieldSchema{Name: column.Name, Type: cmp.Or(legacyNames[t.Name], t.Name), Mode: mode,
			Precision: column.Precision, Scale: column.Scale, MaxLength: column.Length}
		if t.Fields != nil {
			field.Fields = schemaOf(t.Fields).Fields
		}
		schema.Fields = append(schema.Fields, field)
	}
	return schema
}

// Expiries gives the tables of a dataset, and when each expires.
func (s *Server) Expiries(dataset string) map[string]time.Time {
	expiries := map[string]time.Time{}
	for name, table := range s.database.Tables() {
		if name.ID == dataset {
			expiries[name.Table] = table.Expires
		}
	}
	return expiries
}

func (e *exchange) tableName() (googlesql.Name, error) {
	name := googlesql.Name{Dataset: googlesql.Dataset{Project: e.PathValue("project"), ID: e.PathValue("dataset")}, Table: e.PathValue("table")}
	if name.Project != Project || !slices.Contains(e.server.datasets(), name.ID) {
		return name, refusal("notFound", "Not found: Dataset "+name.Project+":"+name.ID)
	}
	return name, nil
}

// getTable calls a table external if its name starts with external_.
func (s *Server) getTable(e *exchange) (*api.Table, error) {
	name, err := e.tableName()
	if err != nil {
		return nil, err
	}
	table, err := s.database.Table(name)
	if err != nil {
		return nil, err
	}
	rows, bytes := table.Size()
	described := &api.Table{Type: "TABLE", Location: location, Schema: schemaOf(table.Columns), NumRows: uint64(rows), NumBytes: bytes,
		CreationTime: table.Created.UnixMilli(), LastModifiedTime: uint64(max(table.Modified().UnixMilli(), 0)), TableConstraints: constraintsOf(table),
		TableReference: &api.TableReference{ProjectId: name.Project, DatasetId: name.ID, TableId: name.Table}}
	if table.IsView() {
		described.Type = "VIEW"
	} else if strings.HasPrefix(name.Table, "external_") {
		described.Type = "EXTERNAL"
	}
	if _, held := s.streaming.Load(name.Table); held {
		described.StreamingBuffer = &api.Streamingbuffer{EstimatedRows: 1}
	}
	p := table.Partitioning
	described.RequirePartitionFilter = p.RequiresFilter
	if p.Unit != "" {
		described.TimePartitioning = &api.TimePartitioning{Field: p.Column, Type: p.Unit, ExpirationMs: p.Lifetime.Milliseconds()}
	} else if p.Column != "" {
		described.RangePartitioning = &api.RangePartitioning{Field: p.Column, Range: &api.RangePartitioningRange{Start: p.Start, End: p.End, Interval: p.Interval}}
	}
	return described, nil
}

// HoldInStreamingBuffer makes the tables of this name announce rows that are not in storage yet.
func (s *Server) HoldInStreamingBuffer(table string) { s.streaming.Store(table, true) }

func constraintsOf(table googlesql.Table) *api.TableConstraints {
	if table.PrimaryKey == nil && table.ForeignKeys == nil {
		return nil
	}
	constraints := &api.TableConstraints{}
	if table.PrimaryKey != nil {
		constraints.PrimaryKey = &api.TableConstraintsPrimaryKey{Columns: table.PrimaryKey}
	}
	for _, key := range table.ForeignKeys {
		described := &api.TableConstraintsForeignKeys{ReferencedTable: &api.TableConstraintsForeignKeysReferencedTable{
			ProjectId: key.Table.Project, DatasetId: key.Table.ID, TableId: key.Table.Table}}
		for i, column := range key.Columns {
			described.ColumnReferences = append(described.ColumnReferences,
				&api.TableConstraintsForeignKeysColumnReferences{ReferencingColumn: column, ReferencedColumn: key.References[i]})
		}
		constraints.ForeignKeys = append(constraints.ForeignKeys, described)
	}
	return constraints
}

// datasets lists the two that always exist, and any other that holds a table.
func (s *Server) datasets() []string {
	names := []string{Dataset, Scratch}
	for name := range s.database.Tables() {
		names = append(names, name.ID)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// insertTable takes scalar columns only.
func (s *Server) insertTable(e *exchange) (*api.Table, error) {
	var request api.Table
	name, err := e.tableName()
	if err = cmp.Or(err, json.NewDecoder(e.Body).Decode(&request)); err != nil {
		return nil, err
	}
	var table googlesql.Table
	if request.ExpirationTime != 0 {
		table.Expires = time.UnixMilli(request.ExpirationTime)
	}
	for _, field := range request.Schema.Fields {
		table.Columns = append(table.Columns, googlesql.Column{Name: field.Name, Type: googlesql.Type{Name: field.Type}})
	}
	name.Table = request.TableReference.TableId
	return &request, s.database.Create(e.Context(), name, table)
}

func (s *Server) deleteTable(e *exchange) (struct{}, error) {
	name, err := e.tableName()
	if err == nil {
		err = s.database.Drop(name)
	}
	return struct{}{}, err
}

func (e *exchange) pageOf(names []string) (page []string, nextToken string) {
	from := min(e.number("pageToken"), len(names))
	if from+namesPerPage >= len(names) {
		return names[from:], ""
	}
	return names[from : from+namesPerPage], strconv.Itoa(from + namesPerPage)
}

func (s *Server) listTables(e *exchange) (*api.TableList, error) {
	dataset, err := e.tableName()
	names, next := e.pageOf(slices.Sorted(maps.Keys(s.Expiries(dataset.ID))))
	list := &api.TableList{NextPageToken: next}
	for _, name := range names {
		list.Tables = append(list.Tables, &api.TableListTables{TableReference: &api.TableReference{TableId: name}})
	}
	return list, err
}

func (s *Server) listDatasets(e *exchange) (*api.DatasetList, error) {
	if e.PathValue("project") != Project {
		return nil, refusal("notFound", "Not found: Project "+e.PathValue("project"))
	}
	names, next := e.pageOf(s.datasets())
	list := &api.DatasetList{NextPageToken: next}
	for _, name := range names {
		list.Datasets = append(list.Datasets, &api.DatasetListDatasets{DatasetReference: &api.DatasetReference{DatasetId: name}})
	}
	return list, nil
}
