package abfss_test

import (
	"crypto/rand"
	"encoding/base64"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/container"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/sas"

	"github.com/parity/parity/internal/testkit/awstest"
	"github.com/parity/parity/internal/testkit/cloudtest"
	"github.com/parity/parity/internal/testkit/laketest"
	"github.com/parity/parity/warehouses"
	_ "github.com/parity/parity/warehouses/abfss"
	"github.com/parity/parity/warehouses/warehousetest"
)

var key = base64.StdEncoding.EncodeToString([]byte("parity-test"))

// bucket is a container of Azurite. Every request goes to that endpoint, whatever host a location names.
type bucket struct {
	t              *testing.T
	name, endpoint string
	client         *container.Client
}

func newBucket(t *testing.T) bucket {
	b := bucket{t: t, name: strings.ToLower(rand.Text()), endpoint: warehousetest.URL(t, "azurite")}
	credential, err := container.NewSharedKeyCredential("parity", key)
	laketest.Must(t, err)
	b.client, err = container.NewClientWithSharedKeyCredential(b.endpoint+"/"+b.name, credential, nil)
	laketest.Must(t, err)
	_, err = b.client.Create(t.Context(), nil)
	laketest.Must(t, err)
	return b
}

func (b bucket) Location(key string) string {
	return "abfss://" + b.name + "@parity.dfs.core.windows.net/" + key
}

func (b bucket) Config(prefix string) warehouses.Config {
	return warehouses.Config{URL: b.Location(prefix) + "?account_key=" + key, Endpoint: b.endpoint}
}

func (b bucket) Put(objects map[string]string) {
	for key, content := range objects {
		_, err := b.client.NewBlockBlobClient(key).UploadBuffer(b.t.Context(), []byte(content), nil)
		laketest.Must(b.t, err)
	}
}

func (b bucket) Delete(key string) {
	_, err := b.client.NewBlobClient(key).Delete(b.t.Context(), nil)
	laketest.Must(b.t, err)
}

func TestCloud(t *testing.T) {
	cloudtest.Run(t, func(t *testing.T) cloudtest.Bucket { return newBucket(t) })
}

// An account with a hierarchical namespace lists each folder as an empty blob.
func TestASharedAccessSignatureAndFoldersThatAreBlobs(t *testing.T) {
	b := newBucket(t)
	b.Put(map[string]string{"t": "", "t/day=1": "", "t/day=1/a.csv": "id\n7\n"})
	signed, err := b.client.GetSASURL(sas.ContainerPermissions{Read: true, List: true}, time.Now().Add(time.Hour), nil)
	laketest.Must(t, err)
	_, token, _ := strings.Cut(signed, "?")
	w := awstest.Begin(t, warehouses.Config{URL: b.Location("") + "?sas_token=" + url.QueryEscape(token), Endpoint: b.endpoint})
	relation, err := w.Table(t.Context(), warehouses.Name{{Text: "t"}})
	laketest.Must(t, err)
	laketest.Want(t, awstest.Show(t, w, relation), "id:integer|day:integer\n7|1")
	_, err = w.(warehouses.FileReader).Files(t.Context(), "abfss://c@other.dfs.core.windows.net/t", warehouses.FileFormat{})
	if err == nil || !strings.Contains(err.Error(), "not in the storage account parity") {
		t.Errorf("another account: got %v, want a refusal", err)
	}
}

func TestAReplyThatIsNoListing(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	defer server.Close()
	laketest.Want(t, cloudtest.Refusal(t, bucket{name: "c", endpoint: server.URL}.Config("")), "error: the listing broke off")
}

func TestSignIn(t *testing.T) {
	b := newBucket(t)
	for address, want := range map[string]string{
		b.Location("") + "?account_key=d3Jvbmc=":                        "AuthorizationFailure (status 403)",
		b.Location("") + "?account_key=!":                               "not base64",
		b.Location("") + "?sas_token=sv=1&sig=x":                        `unknown parameter "sig"`,
		"abfss://absent@parity.dfs.core.windows.net?account_key=" + key: "ContainerNotFound",
		"abfss://container/t?account_key=" + key:                        "must look like",
	} {
		laketest.Want(t, cloudtest.Refusal(t, warehouses.Config{URL: address, Endpoint: b.endpoint}), "error: "+want)
	}
}
