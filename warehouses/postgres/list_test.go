package postgres_test

import (
	"net/url"
	"strings"
	"testing"

	"github.com/parity/parity/internal/testkit/faultproxy"
	"github.com/parity/parity/warehouses"
)

func TestTablesAreListedInBulk(t *testing.T) {
	s := newServer(t, `CREATE SCHEMA "it's"; CREATE TYPE mood AS ENUM ('sad', 'happy'); CREATE EXTENSION pg_buffercache;
		CREATE TABLE events (gone int, id int, day date, PRIMARY KEY (day, id)) PARTITION BY RANGE (day); ALTER TABLE events DROP gone;
		CREATE TABLE "it's".rest PARTITION OF events DEFAULT;
		CREATE TABLE "it's"."Notes" (event int, "on" date, mood mood NOT NULL, FOREIGN KEY (event, "on") REFERENCES events (id, day));
		INSERT INTO "it's"."Notes" VALUES (NULL, NULL, 'sad'); ANALYZE "it's"."Notes"; CREATE VIEW one AS SELECT 1 AS id`)
	s.exec(`BEGIN; LOCK events`)
	catalog := s.begin().(warehouses.Catalog)
	schemas, err := catalog.Schemas(t.Context())
	must(t, err)
	wantEqual(t, schemas, []warehouses.Schema{{Name: "it's"}, {Name: "public", Default: true}, {Name: "scratch"}})
	tables, err := catalog.TablesIn(t.Context(), []string{"public", "it's"})
	must(t, err)
	s.exec("ROLLBACK")
	integer, date := warehouses.Type{Name: "integer", Kind: warehouses.Integer, Bits: 32}, warehouses.Type{Name: "date", Kind: warehouses.Date}
	mood := warehouses.Type{Name: "mood", Kind: warehouses.Text, Only: warehouses.Enum, Labels: []string{"sad", "happy"}}
	wantEqual(t, tables, []warehouses.Table{
		{Schema: "it's", Name: "Notes", Columns: []warehouses.Column{{Name: "event", Type: integer}, {Name: "on", Type: date}, {Name: "mood", Type: mood, NotNull: true}},
			ForeignKeys: []warehouses.ForeignKey{{Columns: []string{"event", "on"}, Schema: "public", Table: "events", References: []string{"id", "day"}}}},
		{Schema: "public", Name: "events", Columns: []warehouses.Column{{Name: "id", Type: integer, NotNull: true}, {Name: "day", Type: date, NotNull: true}},
			PrimaryKey: []string{"day", "id"}, PartitionedBy: []string{"day"}, MayBeEmpty: true},
		{Schema: "public", Name: "one", View: true, Columns: []warehouses.Column{{Name: "id", Type: integer}}},
	})

	s.config.URL += "&search_path=scratch,public"
	schemas, err = s.begin().(warehouses.Catalog).Schemas(t.Context())
	must(t, err)
	wantEqual(t, schemas, []warehouses.Schema{{Name: "it's"}, {Name: "public", Named: true}, {Name: "scratch", Default: true, Named: true}})
}

func TestATableKeepsItsIdentityThroughAnotherURL(t *testing.T) {
	s := newServer(t, numbers+"; GRANT SELECT ON numbers TO PUBLIC")
	s.exec("CREATE ROLE " + s.name + " LOGIN PASSWORD 'reader'")
	identity := func(config warehouses.Config, name string) string {
		relation, err := table(t, begin(t, config), name)
		must(t, err)
		return relation.Identity
	}
	direct := identity(s.config, "numbers")
	s.config, _ = s.through(faultproxy.Fault{Action: faultproxy.Pass})
	other := s.edit(func(u *url.URL) {
		u.User, u.RawQuery = url.UserPassword(s.name, "reader"), u.RawQuery+"&timezone=Asia/Tokyo"
	})
	wantEqual(t, identity(other, "PUBLIC.numbers"), direct)
	if twin := identity(newServer(t, numbers).config, "numbers"); twin == direct {
		t.Errorf("the tables of two databases share the identity %q", twin)
	}
}

func TestIdentify(t *testing.T) {
	s := newServer(t, "")
	address, err := url.Parse(s.config.URL)
	must(t, err)
	server, err := s.begin().(warehouses.Identifier).Identify(t.Context())
	must(t, err)
	wantEqual(t, server, warehouses.Server{Engine: "PostgreSQL", Version: s.ask("SHOW server_version"), Host: address.Host, Database: s.name, User: address.User.Username()})
}

func TestALockWaitEndsAndNamesTheLock(t *testing.T) {
	s := newServer(t, numbers)
	wantEqual(t, read(t, s.begin(), "SELECT current_setting('lock_timeout')"), [][]string{{"2min"}})
	s.config.URL += "&lock_timeout=50ms"
	s.exec("BEGIN; LOCK numbers")
	holder := "process_" + s.ask("SELECT pg_backend_pid()") + "_has_locked_numbers"
	s.run(s.config, "Given the source table \"numbers\"\n# expect: error says="+holder+" never=temporary\nThen the source has 1000 rows")
	s.exec("ROLLBACK")
}

func TestSchemasMatchOnlyWhereThereIsRoom(t *testing.T) {
	s := newServer(t, `CREATE TYPE few AS ENUM ('a'); CREATE TYPE more AS ENUM ('b', 'a'); CREATE DOMAIN id AS uuid;
		CREATE TYPE loose AS (v text); CREATE TYPE strict AS (v uuid)`)
	side := func(side, typeName string) string {
		return "Given the " + side + " warehouse \"source\"\nAnd the " + side + " query:\n\"\"\"\nSELECT CAST(NULL AS " + typeName + ") AS v\n\"\"\"\n"
	}
	var scenarios []string
	for narrow, wide := range map[string]string{"uuid": "text", "id": "varchar(36)", "name": "varchar(63)", `"char"`: "text", "few": "more", "more[]": "text[]",
		"strict[]": "loose[]", "numeric(5,-2)": "numeric(7,0)", "numeric(2,5)": "numeric(5,5)", "money": "numeric(19,2)"} {
		scenarios = append(scenarios, side("source", narrow)+side("target", wide)+"# expect: passed\nThen the schemas match",
			side("source", wide)+side("target", narrow)+"# expect: failed says=no_room\nThen the schemas match")
	}
	s.run(s.config, strings.Join(scenarios, "\nScenario: s\n"))
}
