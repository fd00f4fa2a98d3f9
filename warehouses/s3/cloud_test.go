package s3_test

import (
	"fmt"
	"testing"

	_ "github.com/parity/parity/fixtures/iceberg"
	"github.com/parity/parity/internal/testkit/awstest"
	"github.com/parity/parity/internal/testkit/cloudtest"
	"github.com/parity/parity/internal/testkit/laketest"
	"github.com/parity/parity/warehouses"
)

func TestCloud(t *testing.T) {
	cloudtest.Run(t, func(t *testing.T) cloudtest.Bucket { return awstest.NewBucket(t) })
}

func TestAnIcebergTableCopiedToABucket(t *testing.T) {
	bucket, dir := awstest.NewBucket(t), t.TempDir()
	before := laketest.Write(t, "pyiceberg", "uri=sqlite:///"+t.TempDir()+"/catalog.db", "warehouse=file://"+dir)
	bucket.Put(laketest.Objects(t, dir, ""))
	laketest.CheckOrders(t, fmt.Sprintf("file %q", bucket.Location("shop/orders")), before, map[string]warehouses.Config{"lake": bucket.Config("")})
}
