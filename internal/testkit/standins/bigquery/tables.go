package bigquery

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"time"

	api "google.golang.org/api/bigquery/v2"

	"github.com/parity/parity/internal/testkit/standins/bigquery/googlesql"
)

const namesPerPage = 2 // few, so that every listing is paged

var (
	datasets    = []string{Dataset, Scratch}
	legacyNames = map[string]string{"BOOL": "BOOLEAN", "INT64": "INTEGER", "FLOAT64": "FLOAT", "STRUCT": "RECORD"}
)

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
	if name.Project != Project || !slices.Contains(datasets, name.ID) {
		return name, refusal("notFound", "Not found: Dataset "+name.Project+":"+name.ID)
	}
	return name, nil
}

func (s *Server) getTable(e *exchange) (*api.Table, error) {
	name, err := e.tableName()
	if err != nil {
		return nil, err
	}
	table, err := s.database.Table(name)
	if err != nil {
		return nil, err
	}
	described := &api.Table{Type: "TABLE", Location: location, Schema: schemaOf(table.Columns), NumBytes: table.Bytes(),
		TableReference: &api.TableReference{ProjectId: name.Project, DatasetId: name.ID, TableId: name.Table}}
	if table.IsView() {
		described.Type = "VIEW"
	}
	if table.PrimaryKey != nil {
		described.TableConstraints = &api.TableConstraints{PrimaryKey: &api.TableConstraintsPrimaryKey{Columns: table.PrimaryKey}}
	}
	return described, nil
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
	names, next := e.pageOf(datasets)
	list := &api.DatasetList{NextPageToken: next}
	for _, name := range names {
		list.Datasets = append(list.Datasets, &api.DatasetListDatasets{DatasetReference: &api.DatasetReference{DatasetId: name}})
	}
	return list, nil
}
