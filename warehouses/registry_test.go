package warehouses_test

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/parity/parity/warehouses"
)

func TestOpenChoosesTheEngineByScheme(t *testing.T) {
	warehouses.Register(warehouses.Engine{Schemes: []string{"abacus", "counting"},
		Open: func(context.Context, warehouses.Config) (warehouses.Warehouse, error) {
			return nil, errors.New("opened")
		}})
	for config, want := range map[warehouses.Config]string{
		{URL: "Counting://u:hunter2@host"}:           "opened",
		{URL: "abacus:x", MaxBytesBilled: 1}:         "abacus cannot enforce max_bytes_billed",
		{URL: "postgresql://u:hunter2@host"}:         `import _ "github.com/parity/parity/warehouses/postgres"`,
		{URL: "host=db password=hunter2 user=a:b"}:   "does not start with a scheme",
		{URL: "snowflake://u:hunter2@account/DB/IN"}: `import _ "github.com/parity/parity/warehouses/snowflake"`,
	} {
		if _, err := warehouses.Open(t.Context(), config); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: got %v, want %s", config.URL, err, want)
		}
	}
}

func TestAnUnknownSchemeListsThoseThatExist(t *testing.T) {
	_, err := warehouses.Open(t.Context(), warehouses.Config{URL: "sqlite:orders.db"})
	if err == nil || strings.Contains(err.Error(), "import") || !strings.Contains(err.Error(), "postgres, postgresql, redshift") {
		t.Errorf("got %v, want the schemes and no advice to import", err)
	}
}
