package trinosql

import (
	"errors"
	"regexp"
	"time"
)

var reading = regexp.MustCompile(`(?i)^\s*(\(|(SELECT|WITH|VALUES|TABLE)\b)`)

// CheckReads fails unless a statement starts as a query does. The server takes one statement
// at a time, and its grammar has no write within a query, so this keeps a session read-only.
func CheckReads(statement string) error {
	if !reading.MatchString(statement) {
		return errors.New("the statement is not a query; Parity only reads")
	}
	return nil
}

// Now is a query of the server's clock, in the layout [time.RFC3339].
const Now = "SELECT to_iso8601(current_timestamp)"

// AsOf reads an Iceberg table as it was.
func AsOf(from string, at time.Time) string {
	return "(SELECT * FROM " + from + " FOR TIMESTAMP AS OF TIMESTAMP '" + at.UTC().Format("2006-01-02 15:04:05.000") + " UTC')"
}
