// Package s3 serves s3://BUCKET/PREFIX, a folder whose objects and subfolders
// are tables. They are downloaded and read by the embedded engine.
package s3

import (
	"context"

	"github.com/parity/parity/warehouses"
	"github.com/parity/parity/warehouses/internal/amazon"
	"github.com/parity/parity/warehouses/internal/objects"
)

func init() {
	objects.Register(objects.Cloud{Schemes: amazon.Schemes, Open: open, OpenWith: openWith})
}

func open(ctx context.Context, config warehouses.Config) (*objects.Store, string, error) {
	address, err := amazon.ParseAddress(config.URL, "s3://BUCKET/PREFIX")
	if err != nil {
		return nil, "", err
	}
	store, err := signIn(ctx, address, config.Endpoint)
	return store, "s3://" + address.Path, err
}

func openWith(ctx context.Context, _ string, properties map[string]string) (*objects.Store, error) {
	return signIn(ctx, amazon.AddressOf(properties), properties["s3.endpoint"])
}

func signIn(ctx context.Context, address amazon.Address, endpoint string) (*objects.Store, error) {
	account, err := address.SignIn(ctx)
	if err != nil {
		return nil, err
	}
	return amazon.NewStore(account, endpoint), nil
}
