package warehousetest

import (
	"context"
	"strings"

	"github.com/parity/parity/internal/conformance"
)

// create makes a table in the warehouse, and drops it when the suite ends.
func (s *suite) create(suffix string, t conformance.Table) string {
	s.t.Helper()
	name := s.prefix + suffix
	definitions := make([]string, len(t.Columns))
	for i, column := range t.Columns {
		definitions[i] = column.Name + " " + s.dialect.TypeName(conformance.TypeOf(column.TypeName))
	}
	s.exec("CREATE TABLE " + name + " (" + strings.Join(definitions, ", ") + ")")
	s.t.Cleanup(func() {
		if err := s.Exec(context.Background(), "DROP TABLE "+name); err != nil {
			s.t.Error(err)
		}
	})
	s.exec("INSERT INTO " + name + " SELECT * FROM (" + t.Rows(s.dialect) + ") made")
	return name
}

func (s *suite) exec(statement string) {
	s.t.Helper()
	if err := s.Exec(s.t.Context(), statement); err != nil {
		s.t.Fatalf("%.300s: %v", statement, err)
	}
}
