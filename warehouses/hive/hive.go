// Package hive serves hive://, Apache Hive through HiveServer2.
package hive

import (
	"context"
	"regexp"

	"github.com/parity/parity/warehouses"
	"github.com/parity/parity/warehouses/internal/hiveql"
	"github.com/parity/parity/warehouses/internal/hs2"
)

func init() {
	warehouses.Register(warehouses.Engine{Schemes: []string{"hive"}, Open: open})
}

// required keeps Hive from answering with stale statistics, from splitting a
// text at its line breaks, and from reading a quoted name as a pattern.
var required = map[string]string{
	"hive.compute.query.using.stats":         "false",
	"hive.optimize.metadataonly":             "false",
	"hive.query.result.fileformat":           "SequenceFile",
	"hive.resultset.use.unique.column.names": "false",
	"hive.support.quoted.identifiers":        "column",
}

type warehouse struct{ server *hs2.Server }

func open(_ context.Context, config warehouses.Config) (warehouses.Warehouse, error) {
	server, err := hs2.NewServer(config, nil, required)
	return warehouse{server}, err
}

func (warehouse) Dialect() *warehouses.Dialect { return dialect }
func (warehouse) Close() error                 { return nil }

func (w warehouse) Begin(ctx context.Context, purpose warehouses.Purpose) (warehouses.Session, error) {
	session, err := w.server.Connect(ctx, workInUTC)
	if err != nil {
		return nil, err
	}
	return hiveql.Session{Connection: connection{session}, Catalog: catalog{session}, Syntax: dialect.Syntax, Label: purpose.Label}, nil
}

const setUTC = "SET hive.local.time.zone=UTC"

// noZoneSetting matches the refusal of Hive 2, which lacks the setting, and of a
// secured Hive 3, whose default list of settings for users lacks it.
var noZoneSetting = regexp.MustCompile(`does not exist|Cannot modify`)

// workInUTC goes on after a refusal. [catalog.checkZone] stops the columns that the zone would change.
func workInUTC(ctx context.Context, session *hs2.Session) error {
	err := session.Exec(ctx, setUTC)
	if err != nil && noZoneSetting.MatchString(err.Error()) {
		return nil
	}
	return err
}
