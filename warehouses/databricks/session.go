package databricks

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"time"

	"github.com/parity/parity/warehouses"
	"github.com/parity/parity/warehouses/internal/hiveql"
	"github.com/parity/parity/warehouses/internal/sparksql"
)

// session adds Delta's time travel to Spark's SQL.
type session struct {
	sparksql.Session
	hiveql.Listing
	settings *settings
}

// Table knows a table by its place in storage, which is the same from every workspace of a metastore.
func (s session) Table(ctx context.Context, name warehouses.Name) (warehouses.Relation, error) {
	relation, err := s.Session.Table(ctx, name)
	if err == nil {
		relation.Identity, err = hiveql.Identity(ctx, s.Connection, name, []string{"Catalog", "Database", "Location", "Created Time"})
	}
	return relation, err
}

// Identify implements [warehouses.Identifier]. It gives the version of Spark, which a SQL warehouse and a cluster both have.
func (s session) Identify(ctx context.Context) (warehouses.Server, error) {
	rows, err := warehouses.ReadStrings(s.Connection.Query(ctx, "SELECT current_catalog(), current_user(), substring_index(version(), ' ', 1)"))
	if err != nil || len(rows) != 1 {
		return warehouses.Server{}, cmp.Or(err, fmt.Errorf("the server sent %d rows where one was due", len(rows)))
	}
	secure := s.settings.workspace.Scheme == "https"
	return warehouses.Server{Engine: "Databricks", Version: "Spark " + rows[0][2], Host: s.settings.workspace.Hostname(),
		Database: rows[0][0], User: rows[0][1], Encrypted: secure, Verified: secure}, nil
}

func (s session) Now(ctx context.Context) (time.Time, error) {
	text, err := hiveql.ReadValue(ctx, s.Connection, "SELECT unix_micros(current_timestamp())")
	if err != nil {
		return time.Time{}, err
	}
	microseconds, err := strconv.ParseInt(text, 10, 64)
	return time.UnixMicro(microseconds).UTC(), err
}

func (session) AsOf(from string, at time.Time) string {
	return from + " TIMESTAMP AS OF " + dialect.Text(at.UTC().Format("2006-01-02 15:04:05.999999"))
}

// Pin implements [warehouses.Pinner], since Delta refuses a time after its last commit.
func (s session) Pin(ctx context.Context, from string) (string, error) {
	rows, err := warehouses.ReadStrings(s.Connection.Query(ctx, "DESCRIBE HISTORY "+from+" LIMIT 1"))
	if err != nil || len(rows) == 0 {
		return "", hiveql.UnlessRefusal(err) // a view, or a table that is not Delta
	}
	version, err := strconv.ParseUint(rows[0][0], 10, 64)
	if err != nil {
		return "", fmt.Errorf("the history of %s does not start with a version", from)
	}
	return fmt.Sprintf("%s VERSION AS OF %d", from, version), nil
}
