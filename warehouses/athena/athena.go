// Package athena serves athena://DATABASE: Trino's dialect, over the API of
// Amazon Athena. Import it for that effect.
package athena

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/athena"

	"github.com/parity/parity/warehouses"
	"github.com/parity/parity/warehouses/internal/amazon"
	"github.com/parity/parity/warehouses/internal/trinosql"
)

func init() {
	warehouses.Register(warehouses.Engine{Schemes: []string{"athena"}, Open: open, Bills: true})
}

// engineVersion is asked of every query, since a workgroup may be set to an engine with another dialect.
const engineVersion = "Athena engine version 3"

type warehouse struct {
	client                       *athena.Client
	catalog, database, workgroup string
	output                       string // where results go, unless the workgroup says
	maxBytes                     int64
	dialect                      *warehouses.Dialect
}

func open(ctx context.Context, config warehouses.Config) (warehouses.Warehouse, error) {
	address, err := amazon.ParseAddress(config.URL, "athena://DATABASE?region=REGION&workgroup=WORKGROUP", "workgroup", "output", "catalog")
	if err != nil {
		return nil, err
	}
	w := &warehouse{
		catalog:   cmp.Or(address.Parameters.Get("catalog"), "AwsDataCatalog"),
		database:  strings.ToLower(strings.TrimSuffix(address.Path, "/")),
		workgroup: cmp.Or(address.Parameters.Get("workgroup"), "primary"),
		output:    address.Parameters.Get("output"),
		maxBytes:  config.MaxBytesBilled,
		dialect:   newDialect(),
	}
	if w.output != "" && !strings.HasPrefix(w.output, "s3://") {
		return nil, errors.New("the URL's output must look like s3://BUCKET/PREFIX/")
	}
	account, err := address.SignIn(ctx)
	if err != nil {
		return nil, err
	}
	if account.Region == "" {
		return nil, errors.New("no AWS region is set; add one to the URL, as in athena://DATABASE?region=eu-west-1")
	}
	w.client = athena.NewFromConfig(account, func(options *athena.Options) {
		if config.Endpoint != "" {
			options.BaseEndpoint = &config.Endpoint
		}
	})
	return w, nil
}

// newDialect fetches bytes as Parity prints them, since Athena does not document how it does.
func newDialect() *warehouses.Dialect {
	d := *trinosql.Dialect
	d.MaxListed = 8192 // so many numbers of 19 digits fill two thirds of a query
	d.Fetch = func(e warehouses.Expr) string {
		if e.Type.Kind == warehouses.Binary {
			return d.Print(e)
		}
		return trinosql.Dialect.Fetch(e)
	}
	return &d
}

func (w *warehouse) Dialect() *warehouses.Dialect { return w.dialect }

func (w *warehouse) Close() error {
	if client, ok := w.client.Options().HTTPClient.(*http.Client); ok {
		client.CloseIdleConnections()
	}
	return nil
}

// Begin looks the database up, which costs nothing and shows whether the keys work.
func (w *warehouse) Begin(ctx context.Context, purpose warehouses.Purpose) (warehouses.Session, error) {
	_, err := w.client.GetDatabase(ctx, &athena.GetDatabaseInput{CatalogName: &w.catalog, DatabaseName: &w.database, WorkGroup: &w.workgroup})
	if err != nil {
		return nil, amazon.Explain(ctx, "opening the Athena database "+w.database, err)
	}
	return &session{warehouse: w, label: purpose.Label, withHistory: map[string]bool{}}, nil
}

func (s *session) Identify(context.Context) (warehouses.Server, error) {
	options := s.client.Options()
	address := "https://athena." + options.Region + ".amazonaws.com"
	if options.BaseEndpoint != nil {
		address = *options.BaseEndpoint
	}
	scheme, host, _ := strings.Cut(address, "://")
	secure := scheme == "https"
	return warehouses.Server{Engine: "Athena", Version: engineVersion, Host: host, Database: s.database, Encrypted: secure, Verified: secure}, nil
}
