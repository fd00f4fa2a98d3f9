package assertions

import "testing"

// GlanceAtEveryTable lowers the size from which tables are glanced at, until the test ends.
func GlanceAtEveryTable(t *testing.T) {
	usual := glanceFrom
	glanceFrom = 1
	t.Cleanup(func() { glanceFrom = usual })
}
