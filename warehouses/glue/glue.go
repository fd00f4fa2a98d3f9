// Package glue serves glue://DATABASE, the tables of an AWS Glue Data Catalog.
// Their objects are downloaded from S3 and read by the embedded engine.
package glue

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/glue"
	"github.com/aws/aws-sdk-go-v2/service/glue/types"

	"github.com/parity/parity/fixtures"
	"github.com/parity/parity/warehouses"
	"github.com/parity/parity/warehouses/internal/amazon"
	"github.com/parity/parity/warehouses/internal/objects"
)

func init() {
	warehouses.Register(warehouses.Engine{Schemes: []string{"glue"}, Open: open})
}

type catalog struct {
	engine   warehouses.Embedded
	client   *glue.Client
	store    *objects.Store
	id       *string // nil: the caller's own account
	database string
	server   warehouses.Server
}

func open(ctx context.Context, config warehouses.Config) (warehouses.Warehouse, error) {
	if config.Embedded == nil {
		return nil, errors.New("glue: needs the embedded engine")
	}
	address, err := amazon.ParseAddress(config.URL, "glue://DATABASE?region=REGION", "catalog_id", "s3_endpoint")
	if err != nil {
		return nil, err
	}
	account, err := address.SignIn(ctx)
	if err != nil {
		return nil, err
	}
	if account.Region == "" {
		return nil, errors.New("no AWS region is set; add one to the URL, as in glue://DATABASE?region=eu-west-1")
	}
	c := &catalog{engine: config.Embedded, database: strings.ToLower(strings.TrimSuffix(address.Path, "/")),
		store: amazon.NewStore(account, cmp.Or(address.Parameters.Get("s3_endpoint"), config.Endpoint))}
	c.client = glue.NewFromConfig(account, func(options *glue.Options) {
		if config.Endpoint != "" {
			options.BaseEndpoint = &config.Endpoint
		}
	})
	if id := address.Parameters.Get("catalog_id"); id != "" {
		c.id = &id
	}
	c.server = serverOf(c.client.Options(), c.database)
	return c, nil
}

func (c *catalog) Dialect() *warehouses.Dialect { return c.engine.Dialect() }
func (c *catalog) Close() error                 { return c.store.Close() }

func (c *catalog) Begin(ctx context.Context, purpose warehouses.Purpose) (warehouses.Session, error) {
	if _, err := c.client.GetDatabase(ctx, &glue.GetDatabaseInput{CatalogId: c.id, Name: &c.database}); err != nil {
		return nil, amazon.Explain(ctx, "opening the Glue database "+c.database, err)
	}
	workspace, err := c.engine.Workspace(ctx, purpose)
	if err != nil {
		return nil, err
	}
	return &session{workspace, c}, nil
}

type session struct {
	warehouses.Workspace
	catalog *catalog
}

func (s *session) Describe(ctx context.Context, query string) ([]warehouses.Column, error) {
	return fixtures.Describe(ctx, s.Workspace, s.Table, query)
}

// lookUp finds TABLE or DATABASE.TABLE. The catalog keeps names in lower case.
func (c *catalog) lookUp(ctx context.Context, name warehouses.Name) (table, error) {
	found := table{catalog: c, database: c.database, name: strings.ToLower(name[len(name)-1].Text)}
	if len(name) > 2 {
		return table{}, fmt.Errorf("%w: a name has at most a database and a table", warehouses.ErrNoTable)
	}
	if len(name) == 2 {
		found.database = strings.ToLower(name[0].Text)
	}
	reply, err := c.client.GetTable(ctx, &glue.GetTableInput{CatalogId: c.id, DatabaseName: &found.database, Name: &found.name})
	if amazon.HasCode(err, "EntityNotFoundException") {
		return table{}, warehouses.ErrNoTable
	}
	if err == nil && reply.Table == nil {
		err = errBrokenReply
	}
	if err != nil {
		return table{}, amazon.Explain(ctx, "looking up "+found.String(), err)
	}
	found.entry = reply.Table
	return found, nil
}

func (t table) partitions(ctx context.Context) ([]types.Partition, error) {
	if len(t.entry.PartitionKeys) == 0 {
		return []types.Partition{{StorageDescriptor: t.entry.StorageDescriptor}}, nil
	}
	partitions, err := allPages(func(token *string) ([]types.Partition, *string, error) {
		page, err := t.catalog.client.GetPartitions(ctx, &glue.GetPartitionsInput{CatalogId: t.catalog.id,
			DatabaseName: &t.database, TableName: &t.name, ExcludeColumnSchema: new(true), NextToken: token})
		if err != nil {
			return nil, nil, err
		}
		return page.Partitions, page.NextToken, nil
	})
	if err != nil {
		return nil, amazon.Explain(ctx, "listing the partitions of "+t.String(), err)
	}
	return partitions, nil
}

var errBrokenReply = fmt.Errorf("%w: the catalog's reply is incomplete", warehouses.ErrTransient)

// allPages follows the tokens, past empty pages too. The SDK's paginators
// would take a reply with no list at all for the last page.
func allPages[Item any](page func(token *string) ([]Item, *string, error)) ([]Item, error) {
	var all []Item
	var token *string
	for seen := map[string]bool{}; ; seen[*token] = true {
		items, next, err := page(token)
		if err != nil {
			return nil, err
		}
		switch all, token = append(all, items...), next; {
		case items == nil && aws.ToString(next) == "", seen[aws.ToString(next)]:
			return nil, errBrokenReply
		case aws.ToString(next) == "":
			return all, nil
		}
	}
}
