package trino

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/parity/parity/warehouses"
)

// precision says how each catalog reads timestamps. The Hive connector rounds
// them to milliseconds unless a session asks for more, so that tables which differ would match.
type precision struct {
	// properties go with each statement.
	properties []string
	// rounding lists the catalogs that this user may not ask.
	rounding []string
}

// askPrecision tries the property of each catalog that has it, unless the URL sets it.
func (s *session) askPrecision(ctx context.Context) (*precision, error) {
	rows, err := s.texts(ctx, "SHOW SESSION LIKE '%.timestamp_precision'")
	if err != nil {
		return nil, err
	}
	var found precision
	for _, row := range rows {
		catalog, has := strings.CutSuffix(row[0], ".timestamp_precision")
		if _, chosen := s.warehouse.properties[row[0]]; !has || chosen || slices.Contains(row, "NANOSECONDS") {
			continue
		}
		property := row[0] + "=NANOSECONDS"
		trial := &session{warehouse: s.warehouse, label: s.label, precision: precision{properties: []string{property}}}
		switch _, err := trial.texts(ctx, "SELECT 1"); {
		case err == nil:
			found.properties = append(found.properties, property)
		case isNamed(err, "PERMISSION_DENIED"):
			found.rounding = append(found.rounding, catalog)
		default:
			return nil, err
		}
	}
	return &found, nil
}

// check refuses a table whose timestamps would be rounded.
func (p precision) check(catalog string, columns []warehouses.Column) error {
	for _, column := range columns {
		if slices.Contains(p.rounding, catalog) && column.Type.Contains(func(t warehouses.Type) bool { return t.Kind == warehouses.Timestamp }) {
			return fmt.Errorf("the server would round the column %q, since this user may not set the session property %s.timestamp_precision; "+
				"ask for that right, or accept the rounding by giving a query instead of the table", column.Name, catalog)
		}
	}
	return nil
}
