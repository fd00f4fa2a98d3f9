package postgres_test

import (
	"errors"
	"net/url"
	"regexp"
	"strconv"
	"testing"

	"github.com/parity/parity/warehouses"
	"github.com/parity/parity/warehouses/warehousetest"
)

func TestNamesResolveWithoutRegardToCase(t *testing.T) {
	s := newServer(t, `CREATE SCHEMA "Sales"; CREATE TABLE "Sales"."Örders" (a int); CREATE TABLE "it's ""odd"". \" (a int);
		CREATE TABLE twin (a int); CREATE TABLE "Twin" (a int); CREATE VIEW seen AS SELECT 1 AS a; CREATE SEQUENCE counter`)
	session := s.begin()
	for name, want := range map[string]string{
		"sales.öRDERS":             `"Sales"."Örders"`,
		s.name + `."SALES".örders`: `"Sales"."Örders"`,
		`"IT'S ""odd"". \"`:        `"public"."it's ""odd"". \"`,
		"twin":                     `"public"."twin"`,
		"PUBLIC.Twin":              `"public"."Twin"`,
		"SEEN":                     `"public"."seen"`,
	} {
		if relation, err := table(t, session, name); err != nil || relation.From != want {
			t.Errorf("%s resolves to %s (%v), want %s", name, relation.From, err, want)
		}
	}
	for _, name := range []string{"örders", "counter", "elsewhere.public.twin", "a.b.c.d", "tw_n"} {
		if _, err := table(t, session, name); !errors.Is(err, warehouses.ErrNoTable) {
			t.Errorf("%s gives %v, want no such table", name, err)
		}
	}
	_, err := table(t, session, "TWIN")
	wantError(t, err, `"TWIN" could mean "Twin" or "twin"`)
}

func TestCatalogKnowsKeysSizesAndPartitions(t *testing.T) {
	s := newServer(t, `CREATE TABLE events (gone int, note text, id int, day int, kind text NOT NULL, PRIMARY KEY (day, id)) PARTITION BY LIST (day);
		ALTER TABLE events DROP gone;
		CREATE TABLE early PARTITION OF events FOR VALUES IN (0);
		CREATE TABLE late PARTITION OF events FOR VALUES IN (1) PARTITION BY LIST (id); CREATE TABLE latest PARTITION OF late DEFAULT;
		INSERT INTO events SELECT NULL, i, i % 2, 'x' FROM generate_series(1, 1000) i;
		CREATE VIEW recent AS SELECT * FROM events; CREATE EXTENSION pg_buffercache`)
	session := s.begin()
	events, err := table(t, session, "events")
	must(t, err)
	wantEqual(t, events.PrimaryKey, []string{"day", "id"})
	var required []bool
	for _, column := range events.Columns {
		required = append(required, column.NotNull)
	}
	wantEqual(t, required, []bool{false, true, true, true})

	size, err := events.Size(t.Context())
	must(t, err)
	wantEqual(t, strconv.FormatInt(size, 10), s.ask("SELECT pg_table_size('early') + pg_table_size('latest')"))
	if view, err := table(t, session, "recent"); err != nil || view.Size != nil {
		t.Errorf("a view has a size, or fails with %v", err)
	}

	names, err := warehousetest.TableNames(t.Context(), session)
	must(t, err)
	wantEqual(t, names, []string{"events", "recent"})

	estimate, err := session.(warehouses.Estimator).Estimate(t.Context(), "(SELECT 1 / (id - id) FROM events ORDER BY 1)")
	if err != nil || !regexp.MustCompile(`^planner cost [1-9]\d{0,5}$`).MatchString(estimate) {
		t.Errorf("the estimate is %q (%v)", estimate, err)
	}
}

func TestRowSecurityNeverHidesRowsSilently(t *testing.T) {
	s := newServer(t, `CREATE TABLE pay AS SELECT generate_series(1, 10) AS id; GRANT SELECT ON pay TO PUBLIC;
		ALTER TABLE pay ENABLE ROW LEVEL SECURITY; CREATE POLICY few ON pay USING (id < 3)`)
	s.exec("CREATE ROLE " + s.name + " LOGIN PASSWORD 'reader'")
	s.config = s.edit(func(u *url.URL) { u.User = url.UserPassword(s.name, "reader") })
	_, err := table(t, s.begin(), "pay")
	wantError(t, err, "BYPASSRLS")
	_, err = s.begin().Query(t.Context(), "SELECT COUNT(*) FROM pay")
	wantError(t, err, "BYPASSRLS")

	s.config.URL += "&row_security=on"
	wantEqual(t, read(t, s.begin(), "SELECT COUNT(*) FROM pay"), [][]string{{"2"}})
}
