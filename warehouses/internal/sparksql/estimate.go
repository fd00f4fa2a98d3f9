package sparksql

import (
	"context"
	"regexp"
	"strings"

	"github.com/parity/parity/warehouses/internal/hiveql"
)

// Session adds the optimizer's estimates to a session.
type Session struct{ hiveql.Session }

var tableSize = regexp.MustCompile(`Relation.*Statistics\(sizeInBytes=([^,)]+)`)

// Estimate implements [warehouses.Estimator].
func (s Session) Estimate(ctx context.Context, query string) (string, error) {
	if _, err := s.Syntax.Enclose(query); err != nil {
		return "", err
	}
	plan, err := hiveql.ReadValue(ctx, s.Connection, "EXPLAIN COST "+query)
	if err != nil {
		return "", err
	}
	const unknown = "8.0 EiB" // what Spark assumes of a table that has no statistics
	var sizes []string
	for _, match := range tableSize.FindAllStringSubmatch(plan, -1) {
		sizes = append(sizes, match[1])
	}
	if total := strings.Join(sizes, " + "); total != "" && !strings.Contains(total, unknown) {
		return "up to " + total + " scanned", nil
	}
	return "no size is known", nil
}
