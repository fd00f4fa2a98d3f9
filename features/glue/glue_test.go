// Package glue_test runs payments.feature on the s3 and glue test servers and the Snowflake stand-in:
//
//	internal/testkit/testservers/with s3 glue -- go test ./features/glue
package glue_test

import (
	"cmp"
	_ "embed"
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/parity/parity/internal/testkit/awstest"
	"github.com/parity/parity/internal/testkit/featuretest"
	"github.com/parity/parity/internal/testkit/standins/snowflake"
	"github.com/parity/parity/warehouses"
	_ "github.com/parity/parity/warehouses/glue"
	_ "github.com/parity/parity/warehouses/snowflake"
)

//go:embed payments.feature
var feature string

type record struct{ year, provider int }

// The planted faults.
var (
	unreadableIDs = map[record]string{{2011, 10006}: "ID:10006", {2011, 10120}: "ID:10120", {2012, 10042}: "n/a"}
	copiedCities  = map[record]string{{2012, 10007}: "Dothan"}
	copiedCents   = map[record]string{{2011, 10150}: "00"}
)

func TestPayments(t *testing.T) {
	t.Setenv("SNOWFLAKE_DISABLE_PLATFORM_DETECTION", "true")
	t.Setenv("AWS_EC2_METADATA_DISABLED", "true")
	catalog := awstest.NewDatabase(t)
	table := awstest.Table{
		Name: "medicare", SerDe: awstest.Text, Keys: []string{"year:int"}, Partitions: map[string][]string{},
		Columns:    []string{"provider id:bigint", "provider street:string", "provider city:string", "total charges:string"},
		Properties: map[string]string{"classification": "csv", "field.delim": ",", "skip.header.line.count": "1"},
	}
	var copied []string
	for year := 2011; year <= 2013; year++ {
		csv := "Provider Id,Provider Street,Provider City,Total Charges\n"
		for provider := 10001; provider <= 10200; provider++ {
			r, street, dollars := record{year, provider}, fmt.Sprintf("%d Main St, Suite 2", provider%97), provider+year
			csv += fmt.Sprintf("%s,%q,DOTHAN,$%d.25\n", cmp.Or(unreadableIDs[r], strconv.Itoa(provider)), street, dollars)
			if unreadableIDs[r] == "" {
				copied = append(copied, fmt.Sprintf("(%d, %d, '%s', '%s', %d.%s)",
					provider, year, street, cmp.Or(copiedCities[r], "DOTHAN"), dollars, cmp.Or(copiedCents[r], "25")))
			}
		}
		folder := fmt.Sprint("medicare/year=", year)
		table.Partitions[folder] = []string{strconv.Itoa(year)}
		catalog.Bucket.Put(map[string]string{folder + "/part-0.csv": csv})
	}
	catalog.Create(table)

	target := snowflake.Start(t)
	for _, statement := range []string{
		"CREATE TABLE flat (id NUMBER(10,0), fiscal_year NUMBER(4,0), street VARCHAR, city VARCHAR, charges NUMBER(12,2))",
		"INSERT INTO flat VALUES " + strings.Join(copied, ", "),
		"CREATE TABLE payments (provider_id NUMBER(10,0), fiscal_year NUMBER(4,0), address OBJECT, charges NUMBER(12,2))",
		"INSERT INTO payments SELECT id, fiscal_year, OBJECT_CONSTRUCT('street', street, 'city', city), charges FROM flat",
	} {
		if err := target.Exec(t.Context(), statement); err != nil {
			t.Fatal(err)
		}
	}
	featuretest.Run(t, feature, map[string]warehouses.Config{"source": catalog.Config(), "target": {URL: target.URL()}})
}
