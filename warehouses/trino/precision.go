package trino

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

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

// markRounded sets a fault on each column of a query that may hold rounded timestamps.
// A view reads its tables at the catalog's own precision, whatever the session asks.
func (s *session) markRounded(ctx context.Context, query string, columns []warehouses.Column) error {
	if len(s.precision.properties)+len(s.precision.rounding) == 0 {
		return nil
	}
	numbered := make([]string, len(columns))
	for i := range columns {
		numbered[i] = fmt.Sprintf("c%d", i)
	}
	for i, column := range columns {
		if !column.Type.Contains(isTimestamp) {
			continue
		}
		plan, err := s.text(ctx, fmt.Sprintf("EXPLAIN (FORMAT JSON) SELECT %s FROM (%s\n) q (%s)", numbered[i], query, strings.Join(numbered, ", ")))
		if err != nil {
			return err
		}
		columns[i].Fault = s.precision.fault(column, plan)
	}
	return nil
}

func isTimestamp(t warehouses.Type) bool {
	return t.Kind == warehouses.Timestamp || t.Kind == warehouses.TimestampTZ
}

// fault reads the plan of one column. A plan does not say at which precision a table is read. Where
// the session has nanoseconds, a view shows in a result that has fewer digits, or is cast back to nine.
func (p precision) fault(column warehouses.Column, plan string) error {
	isCoarse := func(t warehouses.Type) bool { return isTimestamp(t) && t.Scale < 9 }
	throughView := column.Type.Contains(isCoarse) || castToNanoseconds.MatchString(plan)
	for _, catalog := range timestampsScanned(gjson.Parse(plan)) {
		property := catalog + ".timestamp_precision"
		switch {
		case slices.Contains(p.rounding, catalog):
			return fmt.Errorf("the server would round the column %q, since this user may not set the session property %s; "+
				"ask for that right, or accept the rounding with a query that casts the column to varchar", column.Name, property)
		case throughView && slices.Contains(p.properties, property+"=NANOSECONDS"):
			return fmt.Errorf("the column %q has timestamps of the catalog %s, which a view or a cast rounds; read them straight from the table, "+
				"or accept the rounding with session_properties=%s:MILLISECONDS in the URL", column.Name, catalog, property)
		}
	}
	return nil
}

var (
	castToNanoseconds = regexp.MustCompile(`AS [^"]*timestamp\((9|1\d)\)`)
	// hiveTimestamp matches how a plan shows a column of a Hive table: NAME := NAME:TYPE:ROLE.
	hiveTimestamp = regexp.MustCompile(` := .*[:<,]timestamp[:>,]`)
)

func isHiveTimestamp(detail gjson.Result) bool { return hiveTimestamp.MatchString(detail.Str) }

// timestampsScanned lists the catalogs from whose Hive tables a plan, or a part of one, reads a timestamp.
func timestampsScanned(node gjson.Result) (catalogs []string) {
	if table := node.Get("descriptor.table"); table.Exists() && slices.ContainsFunc(node.Get("details").Array(), isHiveTimestamp) {
		catalog, _, _ := strings.Cut(table.Str, ":")
		catalogs = append(catalogs, catalog)
	}
	node.ForEach(func(_, part gjson.Result) bool {
		if part.Type == gjson.JSON {
			catalogs = append(catalogs, timestampsScanned(part)...)
		}
		return true
	})
	return catalogs
}
