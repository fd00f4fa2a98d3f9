package settings_test

import (
	"net/url"
	"testing"

	"github.com/parity/parity/internal/settings"
)

func TestReplaceSecrets(t *testing.T) {
	for address, want := range map[string]string{
		"postgres://reader:hunter2@db:5432/shop":           "postgres://reader:*@db:5432/shop",
		"postgres://reader:p@ss/w#rd@db/shop":              "postgres://reader:*@db/shop",
		"snowflake://ana@example.com:hunter2@account/DB":   "snowflake://ana@example.com:*@account/DB",
		"bigquery://:token@project/dataset":                "bigquery://:*@project/dataset",
		"postgres://db/shop?password=a@b&sslmode=require":  "postgres://db/shop?password=*&sslmode=require",
		"trino://u:pw@host?accessToken=abc&source=parity":  "trino://u:*@host?accessToken=*&source=parity",
		"snowflake://u@account?private_key_file_pwd=abc":   "snowflake://u@account?private_key_file_pwd=*",
		"postgres://reader@db:5432/shop":                   "postgres://reader@db:5432/shop",
		"postgres://db:5432/shop?user=ana@example.com":     "postgres://db:5432/shop?user=ana@example.com",
		"trino://ana@host:8443/hive?source=me@example.com": "trino://ana@host:8443/hive?source=me@example.com",
		"file:exports": "file:exports",
	} {
		if got := settings.ReplaceSecrets(address, func(string) string { return "*" }); got != want {
			t.Errorf("%s became %s, want %s", address, got, want)
		}
	}
}

func TestAPasswordInAVariableArrivesWholeAndIsScrubbed(t *testing.T) {
	const password = "p@ss/w:rd #?&%41+"
	t.Setenv("SECRET", password)
	for _, user := range []string{"reader", "ana@example.com"} {
		w, err := source(write(t, "parity.yaml", "warehouses:\n  source: postgres://"+user+":${SECRET}@db/shop?sslpassword=${SECRET}"), "")
		if err != nil {
			t.Fatal(err)
		}
		parsed, err := url.Parse(w.URL)
		if err != nil {
			t.Fatal(err)
		}
		if got, _ := parsed.User.Password(); got != password || parsed.Query().Get("sslpassword") != password {
			t.Errorf("the password arrived as %s", w.URL)
		}
		if got, want := w.Scrub(password+" for "+w.URL), "*** for postgres://"+user+":***@db/shop?sslpassword=***"; got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestScrubLeavesWordsThatHoldAShortPassword(t *testing.T) {
	var w settings.Warehouse
	w.URL = "postgres://reader:ab@db"
	if got := w.Scrub("no table at " + w.URL); got != "no table at postgres://reader:***@db" {
		t.Error(got)
	}
}
