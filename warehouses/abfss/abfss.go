// Package abfss serves abfss://CONTAINER@ACCOUNT.dfs.core.windows.net/PREFIX, a folder on Azure Storage
// whose blobs and subfolders are tables. They are downloaded and read by the embedded engine.
package abfss

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strconv"
	"strings"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/runtime"
	"github.com/Azure/azure-sdk-for-go/sdk/azidentity"
	azblob "github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/blob"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/bloberror"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/container"
	azservice "github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/service"
	"gocloud.dev/blob"
	"gocloud.dev/blob/azureblob"

	"github.com/parity/parity/internal/network"
	"github.com/parity/parity/warehouses"
	"github.com/parity/parity/warehouses/internal/objects"
)

// All of Hadoop's spellings are read through the Blob service, with TLS.
var schemes = []string{"abfss", "abfs", "wasbs", "wasb"}

func init() {
	objects.Register(objects.Cloud{Schemes: schemes, Open: open, OpenWith: openWith})
}

// account is a storage account and at most one secret. With none, Azure's default credentials serve.
type account struct {
	name, domain  string
	endpoint      string
	key, sasToken string
}

// accountHost finds the account's name and its cloud's domain after a container.
var accountHost = regexp.MustCompile(`^(?:\w+://)?[^/@:]+@([a-z0-9]+)\.(?:dfs|blob)\.([a-z0-9.-]+)(?:/|$)`)

func accountOf(location string) (account, error) {
	host := accountHost.FindStringSubmatch(location)
	if host == nil {
		return account{}, errors.New("the URL must look like abfss://CONTAINER@ACCOUNT.dfs.core.windows.net/PREFIX")
	}
	return account{name: host[1], domain: host[2]}, nil
}

func open(_ context.Context, config warehouses.Config) (*objects.Store, string, error) {
	root, parameters, err := objects.SplitURL(config.URL, "account_key", "sas_token")
	if err != nil {
		return nil, "", err
	}
	if len(parameters) > 1 {
		return nil, "", errors.New("the URL has both an account_key and a sas_token; give one")
	}
	a, err := accountOf(root)
	if err != nil {
		return nil, "", err
	}
	// A key is base64, so a space in it was a plus sign.
	a.endpoint, a.key, a.sasToken = config.Endpoint, strings.ReplaceAll(parameters.Get("account_key"), " ", "+"), parameters.Get("sas_token")
	store, err := a.store()
	return store, root, err
}

func openWith(_ context.Context, location string, properties map[string]string) (*objects.Store, error) {
	a, err := accountOf(location)
	if err != nil {
		return nil, err
	}
	a.endpoint, a.key = properties["adls.endpoint"], properties["adls.account-key"]
	a.sasToken = cmp.Or(properties["adls.sas-token"], properties["adls.sas-token."+a.name+".dfs."+a.domain], properties["adls.sas-token."+a.name])
	return a.store()
}

func (a account) store() (*objects.Store, error) {
	transport := objects.NewTransport()
	client, err := a.signIn(&azservice.ClientOptions{ClientOptions: policy.ClientOptions{
		Transport: &http.Client{Transport: transport}, Telemetry: policy.TelemetryOptions{Disabled: true},
		Retry:           policy.RetryOptions{MaxRetries: objects.Attempts - 1, RetryDelay: objects.Limits.Backoff / 16, MaxRetryDelay: objects.Limits.Backoff},
		PerCallPolicies: []policy.Policy{plainNames{}, wholeListings{}},
	}})
	if err != nil {
		return nil, err
	}
	return objects.NewStore(service{a, client, transport}, schemes, a.endpoint), nil
}

func (a account) signIn(options *azservice.ClientOptions) (*azservice.Client, error) {
	address := cmp.Or(a.endpoint, "https://"+a.name+".blob."+a.domain)
	server, err := url.Parse(address)
	switch {
	case err != nil:
		return nil, errors.New("the endpoint is not a URL")
	case server.Scheme != "https" && (!network.IsLoopback(server.Hostname()) || a.key == "" && a.sasToken == ""):
		return nil, errors.New("an endpoint without TLS must be on this machine, and needs an account_key or a sas_token")
	case a.sasToken != "":
		return azservice.NewClientWithNoCredential(address+"?"+strings.TrimPrefix(a.sasToken, "?"), options)
	case a.key != "":
		key, err := azservice.NewSharedKeyCredential(a.name, a.key)
		if err != nil {
			return nil, errors.New("the account_key is not base64")
		}
		return azservice.NewClientWithSharedKeyCredential(address, key, options)
	}
	// This looks for nothing until a request needs a token.
	credential, err := azidentity.NewDefaultAzureCredential(nil)
	if err != nil {
		return nil, err
	}
	return azservice.NewClient(address, credential, options)
}

// plainNames undoes gocloud.dev's own escapes, such as __0x25__ for a percent
// sign. They suit the blobs that it wrote, but not a partition such as at=10%3A00.
type plainNames struct{}

var portableEscape = regexp.MustCompile(`__0x([0-9a-f]{1,2})__`)

func (plainNames) Do(request *policy.Request) (*http.Response, error) {
	address := request.Raw().URL
	plain := func(encoded string) string {
		return portableEscape.ReplaceAllStringFunc(encoded, func(escape string) string {
			character, _ := strconv.ParseUint(portableEscape.FindStringSubmatch(escape)[1], 16, 8)
			return fmt.Sprintf("%%%02X", character)
		})
	}
	address.RawQuery, address.RawPath = plain(address.RawQuery), plain(address.EscapedPath())
	var err error
	if address.Path, err = url.PathUnescape(address.RawPath); err != nil {
		return nil, err
	}
	return request.Next()
}

// wholeListings refuses a reply that is no listing, such as a proxy's notice, on which the libraries would panic.
type wholeListings struct{}

func (wholeListings) Do(request *policy.Request) (*http.Response, error) {
	reply, err := request.Next()
	if err != nil || reply.StatusCode != http.StatusOK || request.Raw().URL.Query().Get("comp") != "list" {
		return reply, err
	}
	if body, err := runtime.Payload(reply); err != nil || !bytes.Contains(body, []byte("<Blobs")) {
		return nil, network.Transient(errors.New("the listing broke off"))
	}
	return reply, nil
}

type service struct {
	account   account
	client    *azservice.Client
	transport *http.Transport
}

func (s service) Bucket(ctx context.Context, name string) (*blob.Bucket, error) {
	if a, err := accountOf(name); err != nil || a.name != s.account.name || a.domain != s.account.domain {
		return nil, fmt.Errorf("it is not in the storage account %s, to which Parity signed in", s.account.name)
	}
	name, _, _ = strings.Cut(name, "@")
	return azureblob.OpenBucket(ctx, s.client.NewContainerClient(name), nil)
}

// unquoted gives an ETag as a listing spells it. A header has it in quotes.
func unquoted(tag *azcore.ETag) string {
	if tag == nil {
		return ""
	}
	return strings.Trim(string(*tag), `"`)
}

func (service) Listed(listed *blob.ListObject) (key, version string) {
	var item container.BlobItem
	listed.As(&item)
	return listed.Key, unquoted(item.Properties.ETag)
}

func (service) Pin(as func(any) bool, object objects.Object) {
	var request *azblob.DownloadStreamOptions
	if as(&request) {
		request.AccessConditions = &azblob.AccessConditions{ModifiedAccessConditions: &azblob.ModifiedAccessConditions{
			IfMatch: new(azcore.ETag(`"` + object.Version + `"`))}}
	}
}

func (service) Served(reader *blob.Reader) (version string, offset int64) {
	var reply azblob.DownloadStreamResponse
	reader.As(&reply)
	return unquoted(reply.ETag), objects.OffsetOf(reply.ContentRange)
}

func (service) IsDenied(err error) bool {
	return bloberror.HasCode(err, bloberror.AuthorizationPermissionMismatch)
}

// Explain leaves out the SDK's copy of the request and the reply, which may hold a signature.
func (service) Explain(ctx context.Context, doing string, err error) error {
	if refusal, ok := errors.AsType[*azcore.ResponseError](err); ok {
		return objects.Explain(ctx, doing, refusal.StatusCode, fmt.Errorf("%s (status %d)", cmp.Or(refusal.ErrorCode, http.StatusText(refusal.StatusCode)), refusal.StatusCode))
	}
	return objects.Explain(ctx, doing, 0, err)
}

func (s service) Close() error {
	s.transport.CloseIdleConnections()
	return nil
}
