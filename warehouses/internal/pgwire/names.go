package pgwire

import (
	"slices"
	"strings"

	"github.com/parity/parity/warehouses"
)

// ResolveTable picks the row that a name means. Each row starts with a
// database, a schema and a table, of which the name gives the last few.
func ResolveTable(name warehouses.Name, rows [][]string) ([]string, error) {
	first := 3 - len(name)
	if first < 0 {
		return nil, warehouses.ErrNoTable
	}
	rows = slices.DeleteFunc(rows, func(row []string) bool {
		return !slices.EqualFunc(name, row[first:3], func(part warehouses.NamePart, text string) bool {
			return strings.EqualFold(strings.TrimSpace(part.Text), strings.TrimSpace(text))
		})
	})
	if len(rows) == 0 {
		return nil, warehouses.ErrNoTable
	}
	for i, part := range name {
		var spellings []string
		for _, row := range rows {
			if !slices.Contains(spellings, row[first+i]) {
				spellings = append(spellings, row[first+i])
			}
		}
		meant, err := warehouses.Resolve(part.Text, spellings)
		if err != nil {
			return nil, err
		}
		rows = slices.DeleteFunc(rows, func(row []string) bool { return row[first+i] != spellings[meant] })
	}
	return rows[0], nil
}
