// Package awstest fills the s3 and glue test servers. It signs in with their
// fixed keys, and never looks for the machine's own.
package awstest

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"io"
	"net/url"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/glue"
	"github.com/aws/aws-sdk-go-v2/service/glue/types"
	"github.com/aws/aws-sdk-go-v2/service/s3"

	"github.com/parity/parity/warehouses"
	"github.com/parity/parity/warehouses/warehousetest"
)

const (
	key    = "parity-test"
	keys   = key + ":" + key + "@"
	region = "us-east-1"
)

func account(endpoint string) aws.Config {
	return aws.Config{Region: region, BaseEndpoint: &endpoint, Credentials: credentials.NewStaticCredentialsProvider(key, key, "")}
}

func newName() string { return "t" + strings.ToLower(rand.Text()[:12]) }

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Bucket is a new bucket of the s3 server. It lasts as long as the server.
type Bucket struct {
	Name     string
	t        testing.TB
	endpoint string
	client   *s3.Client
}

// NewBucket skips the test if there is no server.
func NewBucket(t testing.TB) *Bucket {
	t.Helper()
	b := &Bucket{Name: newName(), t: t, endpoint: warehousetest.URL(t, "s3")}
	b.client = s3.NewFromConfig(account(b.endpoint), func(options *s3.Options) { options.UsePathStyle = true })
	_, err := b.client.CreateBucket(context.Background(), &s3.CreateBucketInput{Bucket: &b.Name})
	must(t, err)
	return b
}

// Config opens a prefix of the bucket as a warehouse.
func (b *Bucket) Config(prefix string) warehouses.Config {
	return warehouses.Config{URL: "s3://" + keys + b.Name + "/" + prefix, Endpoint: b.endpoint}
}

// Location gives the s3:// name of a key.
func (b *Bucket) Location(key string) string { return "s3://" + b.Name + "/" + key }

// Put stores objects, given by their keys.
func (b *Bucket) Put(objects map[string]string) {
	b.t.Helper()
	for key, content := range objects {
		_, err := b.client.PutObject(context.Background(), &s3.PutObjectInput{Bucket: &b.Name, Key: &key, Body: strings.NewReader(content)})
		must(b.t, err)
	}
}

// Objects gives the content of the objects below a prefix, by their keys.
func (b *Bucket) Objects(prefix string) map[string]string {
	b.t.Helper()
	listing, err := b.client.ListObjectsV2(context.Background(), &s3.ListObjectsV2Input{Bucket: &b.Name, Prefix: &prefix})
	must(b.t, err)
	objects := map[string]string{}
	for _, object := range listing.Contents {
		reply, err := b.client.GetObject(context.Background(), &s3.GetObjectInput{Bucket: &b.Name, Key: object.Key})
		must(b.t, err)
		content, err := io.ReadAll(reply.Body)
		must(b.t, errors.Join(err, reply.Body.Close()))
		objects[*object.Key] = string(content)
	}
	return objects
}

// Properties signs in to an S3 server as Iceberg's clients do.
func Properties(endpoint string) map[string]string {
	return map[string]string{"s3.endpoint": endpoint, "s3.region": region, "s3.access-key-id": key, "s3.secret-access-key": key}
}

// Delete removes an object.
func (b *Bucket) Delete(key string) {
	b.t.Helper()
	_, err := b.client.DeleteObject(context.Background(), &s3.DeleteObjectInput{Bucket: &b.Name, Key: &key})
	must(b.t, err)
}

// Database is a new database of the glue server, with a bucket for its tables.
type Database struct {
	Name     string
	Bucket   *Bucket
	t        testing.TB
	endpoint string
	client   *glue.Client
}

// NewDatabase skips the test if either server is absent.
func NewDatabase(t testing.TB) *Database {
	t.Helper()
	d := &Database{Name: newName(), Bucket: NewBucket(t), t: t, endpoint: warehousetest.URL(t, "glue")}
	d.client = glue.NewFromConfig(account(d.endpoint))
	_, err := d.client.CreateDatabase(context.Background(), &glue.CreateDatabaseInput{DatabaseInput: &types.DatabaseInput{Name: &d.Name}})
	must(t, err)
	return d
}

// Config opens the database as a warehouse.
func (d *Database) Config() warehouses.Config {
	parameters := url.Values{"region": {region}, "s3_endpoint": {d.Bucket.endpoint}}
	return warehouses.Config{URL: "glue://" + keys + d.Name + "?" + parameters.Encode(), Endpoint: d.endpoint}
}

// The SerDes that Glue's crawlers and Athena give to tables.
const (
	Parquet = "org.apache.hadoop.hive.ql.io.parquet.serde.ParquetHiveSerDe"
	Text    = "org.apache.hadoop.hive.serde2.lazy.LazySimpleSerDe"
	CSV     = "org.apache.hadoop.hive.serde2.OpenCSVSerde"
	JSON    = "org.openx.data.jsonserde.JsonSerDe"
)

// Table is an entry of the catalog. Its location is the bucket's folder of its name.
type Table struct {
	Name          string
	SerDe         string
	Columns, Keys []string // each NAME:TYPE
	Properties    map[string]string
	Partitions    map[string][]string // the keys' values, by the bucket's folder
}

// Create adds a table and its partitions to the catalog.
func (d *Database) Create(table Table) {
	d.t.Helper()
	_, err := d.client.CreateTable(context.Background(), &glue.CreateTableInput{DatabaseName: &d.Name, TableInput: &types.TableInput{
		Name: &table.Name, Parameters: table.Properties, PartitionKeys: columns(table.Keys), StorageDescriptor: d.storage(table, table.Name)}})
	must(d.t, err)
	d.AddPartitions(table)
}

// AddPartitions adds the partitions of a table that the catalog has.
func (d *Database) AddPartitions(table Table) {
	d.t.Helper()
	for folder, values := range table.Partitions {
		_, err := d.client.CreatePartition(context.Background(), &glue.CreatePartitionInput{DatabaseName: &d.Name, TableName: &table.Name,
			PartitionInput: &types.PartitionInput{Values: values, StorageDescriptor: d.storage(table, folder)}})
		must(d.t, err)
	}
}

func (d *Database) storage(table Table, folder string) *types.StorageDescriptor {
	input := cmp.Or(map[string]string{Parquet: "org.apache.hadoop.hive.ql.io.parquet.MapredParquetInputFormat"}[table.SerDe],
		"org.apache.hadoop.mapred.TextInputFormat")
	return &types.StorageDescriptor{Location: new(d.Bucket.Location(folder)), Columns: columns(table.Columns),
		InputFormat: &input, SerdeInfo: &types.SerDeInfo{SerializationLibrary: &table.SerDe}}
}

func columns(declarations []string) (list []types.Column) {
	for _, declaration := range declarations {
		name, typeName, _ := strings.Cut(declaration, ":")
		list = append(list, types.Column{Name: &name, Type: &typeName})
	}
	return list
}
