package warehousetest

import (
	"fmt"
	"strings"
	"testing"

	"github.com/parity/parity/internal/conformance"
	"github.com/parity/parity/warehouses"
)

// embeddedJSONLeaves is [Harness.JSONLeaves] for the embedded engine.
const embeddedJSONLeaves warehouses.Template = "[CAST($1 AS JSON)] AS items, {'j': CAST($1 AS JSON)} AS fields"

// jsonLeaves sets each of some JSON values, inside an array and a struct, against each other one.
func (s *suite) jsonLeaves(t *testing.T) {
	if s.JSONLeaves == "" {
		t.Skip("the engine has no JSON inside arrays and structs")
	}
	values := []string{`'1'`, `'"1"'`, `'null'`, `'"null"'`, `'[1]'`, `'"[1]"'`, "NULL"}
	var tested, embedded []string
	for i, first := range values {
		for j, second := range values {
			id := fmt.Sprintf("SELECT %d AS id, ", i*len(values)+j)
			tested = append(tested, id+s.JSONLeaves.Of(s.dialect.Cast(first, warehouses.TextType)))
			embedded = append(embedded, id+embeddedJSONLeaves.Of(second))
		}
	}
	s.run(t, "Given the source warehouse \"tested\"\n"+conformance.QuerySteps("source", strings.Join(tested, " UNION ALL "))+
		conformance.QuerySteps("target", strings.Join(embedded, " UNION ALL "))+byID+
		fmt.Sprintf("# expect: failed missing=0 extra=0 changed=%[1]d columns=fields:%[1]d,items:%[1]d\nThen the rows match", len(values)*(len(values)-1)))
}
