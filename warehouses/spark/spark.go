// Package spark serves spark://, Apache Spark through its Thrift server.
package spark

import (
	"context"
	"strconv"
	"strings"

	"github.com/parity/parity/warehouses"
	"github.com/parity/parity/warehouses/internal/hiveql"
	"github.com/parity/parity/warehouses/internal/hs2"
	"github.com/parity/parity/warehouses/internal/sparksql"
)

func init() {
	warehouses.Register(warehouses.Engine{Schemes: []string{"spark"}, Open: open})
}

var dialect = sparksql.Dialect("spark")

// defaults may be overridden in the URL, for queries written for another mode.
var defaults = map[string]string{"spark.sql.ansi.enabled": "true"}

// required keeps Spark from skipping data, and from reading our SQL another way.
var required = map[string]string{
	"spark.sql.session.timeZone":              "UTC",
	"spark.sql.timestampType":                 "TIMESTAMP_LTZ",
	"spark.sql.datetime.java8API.enabled":     "true",
	"spark.sql.files.ignoreCorruptFiles":      "false",
	"spark.sql.files.ignoreMissingFiles":      "false",
	"spark.sql.optimizer.metadataOnly":        "false",
	"spark.sql.parser.escapedStringLiterals":  "false",
	"spark.sql.parser.quotedRegexColumnNames": "false",
	"spark.sql.ansi.doubleQuotedIdentifiers":  "false",
}

type warehouse struct{ server *hs2.Server }

func open(_ context.Context, config warehouses.Config) (warehouses.Warehouse, error) {
	server, err := hs2.NewServer(config, defaults, required)
	return warehouse{server}, err
}

func (warehouse) Dialect() *warehouses.Dialect { return dialect }
func (warehouse) Close() error                 { return nil }

func (w warehouse) Begin(ctx context.Context, purpose warehouses.Purpose) (warehouses.Session, error) {
	connection, err := w.server.Connect(ctx, nil)
	if err != nil {
		return nil, err
	}
	common := hiveql.Session{Connection: connection, Catalog: catalog{sparksql.Catalog{Connection: connection}}, Syntax: dialect.Syntax, Label: purpose.Label}
	return session{sparksql.Session{Session: common}, hiveql.Listing{Statements: common, Database: w.server.Database()}, connection}, nil
}

type session struct {
	sparksql.Session
	hiveql.Listing
	connection *hs2.Session
}

// Identify implements [warehouses.Identifier].
func (s session) Identify(ctx context.Context) (warehouses.Server, error) {
	return s.connection.Identify(ctx, "Spark")
}

// Table tells servers apart by the id and the start of their Spark application.
func (s session) Table(ctx context.Context, name warehouses.Name) (warehouses.Relation, error) {
	relation, err := s.Session.Table(ctx, name)
	if err == nil {
		relation.Identity, err = hiveql.Identity(ctx, s.connection, name, []string{"Catalog", "Database"}, "spark.app.id", "spark.app.startTime")
	}
	return relation, err
}

type catalog struct{ sparksql.Catalog }

// Describe asks the protocol which texts are CHAR, since Spark pads those.
func (c catalog) Describe(ctx context.Context, query string) ([]warehouses.Column, error) {
	columns, err := c.Catalog.Describe(ctx, query)
	var texts []*warehouses.Type
	var names []string
	for i := range columns {
		if columns[i].Type.Kind == warehouses.Text {
			texts, names = append(texts, &columns[i].Type), append(names, "c"+strconv.Itoa(i))
		}
	}
	if err != nil || texts == nil {
		return columns, err
	}
	empty, err := c.Connection.Query(ctx, "SELECT "+strings.Join(names, ", ")+" FROM "+sparksql.Numbered(query, len(columns))+" LIMIT 0")
	if err != nil {
		return nil, err
	}
	defer empty.Release()
	for i, field := range empty.Schema().Fields() {
		*texts[i] = hiveql.ParseType(hs2.TypeName(field), nil)
	}
	return columns, nil
}
