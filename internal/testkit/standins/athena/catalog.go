package athena

import (
	"errors"
	"net/http"
	"strconv"
	"strings"

	"github.com/parity/parity/warehouses"
)

var quote = warehouses.QuoteWith("'")

// listPage gives two entries at a time, so that every listing is paged.
func listPage(r *http.Request, member string, entries []object) object {
	const size = 2
	first, _ := strconv.Atoi(r.FormValue("NextToken"))
	reply := object{member: entries[first:min(first+size, len(entries))]}
	if first+size < len(entries) {
		reply["NextToken"] = strconv.Itoa(first + size)
	}
	return reply
}

func (s *Server) databases(r *http.Request) (object, error) {
	found, err := s.engine(r.Context(), "", "SELECT schema_name FROM information_schema.schemata ORDER BY 1")
	var entries []object
	for _, row := range found.Rows {
		entries = append(entries, object{"Name": row[0]})
	}
	return listPage(r, "DatabaseList", entries), err
}

// database takes any name, since asking the engine would slow every session.
func (s *Server) database(r *http.Request) (object, error) {
	return object{"Database": object{"Name": r.PathValue("database")}}, nil
}

// hiveNames spells Trino's scalar types as the catalog does.
var hiveNames = strings.NewReplacer("integer", "int", "real", "float", "varbinary", "binary")

func (s *Server) entries(r *http.Request, condition string) ([]object, error) {
	database := r.PathValue("database")
	found, err := s.engine(r.Context(), database, "SELECT table_name, column_name, data_type FROM information_schema.columns"+
		" WHERE table_schema = "+quote(database)+condition+" ORDER BY table_name, ordinal_position")
	var entries []object
	var columns []object
	for i, row := range found.Rows {
		columns = append(columns, object{"Name": row[1], "Type": hiveNames.Replace(*row[2])})
		if i+1 == len(found.Rows) || *found.Rows[i+1][0] != *row[0] {
			entries = append(entries, object{"Name": row[0], "TableType": "EXTERNAL_TABLE", "Columns": columns,
				"Parameters": object{"location": "s3://lake/" + database + "/" + *row[0]}})
			columns = nil
		}
	}
	return entries, err
}

func (s *Server) tables(r *http.Request) (object, error) {
	entries, err := s.entries(r, "")
	return listPage(r, "TableMetadataList", entries), err
}

func (s *Server) table(r *http.Request) (object, error) {
	entries, err := s.entries(r, " AND table_name = "+quote(r.PathValue("table")))
	if len(entries) == 0 {
		return nil, errors.Join(errors.New("table not found"), err)
	}
	return object{"TableMetadata": entries[0]}, nil
}
