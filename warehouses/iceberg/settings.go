package iceberg

import (
	"context"
	"errors"
	"net/url"
	"strings"

	"github.com/apache/iceberg-go/catalog/rest"

	"github.com/parity/parity/internal/network"
	"github.com/parity/parity/warehouses/internal/amazon"
	"github.com/parity/parity/warehouses/internal/objects"
)

// settings is a URL of the form iceberg://HOST[:PORT][/PATH][?PARAMETERS].
type settings struct {
	server     url.URL
	namespace  []string
	parameters url.Values
	// storage holds the URL's storage properties, which outrank the catalog's.
	storage map[string]string
}

// storageProperties are spelt as Iceberg's own clients spell them.
var storageProperties = []string{"s3.endpoint", "s3.region", "s3.access-key-id", "s3.secret-access-key", "s3.session-token",
	"gcs.service.host", "gcs.oauth2.token", "adls.endpoint", "adls.account-key", "adls.sas-token"}

func parse(text string) (settings, error) {
	location, parameters, err := objects.SplitURL(text, append([]string{"namespace", "warehouse", "tls", "token", "credential", "scope", "oauth2-server-uri", "signing-name"}, storageProperties...)...)
	if err != nil {
		return settings{}, err
	}
	server, err := url.Parse(location)
	if err != nil || server.Host == "" || server.User != nil {
		return settings{}, errors.New("the URL must look like iceberg://HOST/PATH?namespace=NAME")
	}
	s := settings{server: *server, parameters: parameters, storage: map[string]string{}}
	switch parameters.Get("tls") {
	case "", "true":
		s.server.Scheme = "https"
	case "false":
		s.server.Scheme = "http"
	default:
		return settings{}, errors.New("the URL's tls must be true or false")
	}
	if parameters.Has("token") || parameters.Has("credential") {
		for _, address := range []string{s.server.String(), parameters.Get("oauth2-server-uri")} {
			if to, err := url.Parse(address); err != nil || to.Scheme == "http" && !network.IsLoopback(to.Hostname()) {
				return settings{}, errors.New("a token or a credential is never sent to another machine without TLS")
			}
		}
	}
	if namespace := parameters.Get("namespace"); namespace != "" {
		s.namespace = strings.Split(namespace, ".")
	}
	for _, name := range storageProperties {
		if parameters.Has(name) {
			s.storage[name] = parameters.Get(name)
		}
	}
	return s, nil
}

func (s settings) options(ctx context.Context) ([]rest.Option, error) {
	options := []rest.Option{rest.WithWarehouseLocation(s.parameters.Get("warehouse")), rest.WithOAuthToken(s.parameters.Get("token")),
		rest.WithCredential(s.parameters.Get("credential")), rest.WithScope(s.parameters.Get("scope"))}
	if server, err := url.Parse(s.parameters.Get("oauth2-server-uri")); err == nil && server.Host != "" {
		options = append(options, rest.WithAuthURI(server))
	}
	if !s.parameters.Has("signing-name") {
		return options, nil
	}
	account, err := amazon.AddressOf(s.storage).SignIn(ctx)
	return append(options, rest.WithAwsConfig(account), rest.WithSigV4RegionSvc(account.Region, s.parameters.Get("signing-name"))), err
}
