package databricks

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/apache/arrow-go/v18/arrow/array"
)

// Delta gives one table of an engine the history of a Delta table, whose last commit was a while ago.
type Delta struct {
	Engine
	// Table is the table's name in backticks. Committed is another table, which holds its last version.
	Table, Committed string
}

const lastVersion = 7

// Query implements [Engine].
func (d Delta) Query(ctx context.Context, statement string) (array.RecordReader, error) {
	switch {
	case strings.HasPrefix(statement, "DESCRIBE HISTORY "+d.Table):
		statement = fmt.Sprintf("SELECT %d AS version", lastVersion)
	case strings.HasPrefix(statement, "DESCRIBE HISTORY"):
		return nil, errors.New("[DELTA_ONLY_OPERATION] DESCRIBE HISTORY is only supported for Delta tables")
	case strings.Contains(statement, d.Table+" TIMESTAMP AS OF"):
		return nil, errors.New("[DELTA_TIMESTAMP_GREATER_THAN_COMMIT] The provided timestamp is after the latest version available to this table")
	}
	pinned := regexp.MustCompile(fmt.Sprintf(`%s VERSION AS OF %d\b`, regexp.QuoteMeta(d.Table), lastVersion))
	return d.Engine.Query(ctx, pinned.ReplaceAllLiteralString(statement, d.Committed))
}
