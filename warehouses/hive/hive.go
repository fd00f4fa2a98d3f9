// Package hive serves hive://, Apache Hive through HiveServer2.
package hive

import (
	"context"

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
	link, err := w.server.Connect(ctx, w.prepare)
	if err != nil {
		return nil, err
	}
	c := &connection{Session: link}
	common := hiveql.Session{Connection: c, Catalog: catalog{link}, Syntax: dialect.Syntax, Label: purpose.Label}
	return session{common, hiveql.Listing{Statements: common, Database: w.server.Database()}, c}, nil
}

const setUTC = "SET hive.local.time.zone=UTC"

// lockRetries bounds the wait for a lock. Hive's own 100 tries can take over an hour.
const lockRetries = "hive.lock.numretries"

// prepare goes on after a refusal: Hive 2 has no zone setting, and a secured server lets
// users change neither. [catalog.checkZone] stops the columns that the zone would change.
func (w warehouse) prepare(ctx context.Context, link *hs2.Session) error {
	if err := hiveql.UnlessRefusal(link.Exec(ctx, setUTC)); err != nil || w.server.Sets(lockRetries) {
		return err
	}
	return hiveql.UnlessRefusal(link.Exec(ctx, "SET "+lockRetries+"=10"))
}

type session struct {
	hiveql.Session
	hiveql.Listing
	connection *connection
}

// Identify implements [warehouses.Identifier].
func (s session) Identify(ctx context.Context) (warehouses.Server, error) {
	return s.connection.Identify(ctx, "Hive")
}

// Table tells tables apart by their metastore, their folder and the second of their creation.
func (s session) Table(ctx context.Context, name warehouses.Name) (warehouses.Relation, error) {
	relation, err := s.Session.Table(ctx, name)
	if err != nil {
		return warehouses.Relation{}, err
	}
	s.connection.remember(relation.From, relation.Columns)
	relation.Identity, err = hiveql.Identity(ctx, s.connection, name, []string{"Database", "CreateTime", "Location"}, "hive.metastore.uris")
	return relation, err
}

func (s session) Describe(ctx context.Context, query string) ([]warehouses.Column, error) {
	columns, err := s.Session.Describe(ctx, query)
	if err != nil {
		return nil, err
	}
	enclosed, err := s.Syntax.Enclose(query)
	s.connection.remember(enclosed, columns)
	return columns, err
}
