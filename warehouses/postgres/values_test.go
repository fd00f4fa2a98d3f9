package postgres_test

import (
	"cmp"
	"fmt"
	"strings"
	"testing"

	"github.com/parity/parity/internal/value"
	"github.com/parity/parity/warehouses"
)

const ownTypes = `CREATE EXTENSION citext; CREATE EXTENSION hstore;
	CREATE COLLATION loose (provider = icu, locale = 'und-u-ks-level1', deterministic = false);
	CREATE TYPE mood AS ENUM ('sad', 'happy');
	CREATE DOMAIN price AS numeric(10,2);
	CREATE DOMAIN prices AS price[];
	CREATE TYPE place AS (city text, zip integer);
	CREATE TYPE parcel AS ("co""de" char(4), cost money, note json, "to" place)`

// column describes the column v of a query.
func column(t *testing.T, session warehouses.Session, query string) warehouses.Expr {
	t.Helper()
	columns, err := session.Describe(t.Context(), query)
	must(t, err)
	return warehouses.Expr{SQL: "v", Type: columns[0].Type}
}

func TestValuesArriveWhole(t *testing.T) {
	session, d := newServer(t, ownTypes).begin(), dialect(t)
	long := strings.Repeat("9", 90) + "." + strings.Repeat("1", 90)
	for _, c := range []struct{ sql, kind, printed, fetched string }{
		{`true`, "boolean", "true", ""},
		{`(-32768)::int2`, "integer(16 bits)", "-32768", ""},
		{`1.50::numeric(5,3)`, "decimal(5,3)", "1.5", ""},
		{`100::numeric`, "decimal", "100", ""},
		{long, "decimal", long, "9." + strings.ReplaceAll(long[1:], ".", "") + "e89"},
		{`'NaN'::numeric(5,2)`, "decimal(5,2)", "NaN", ""},
		{`'-Infinity'::numeric`, "decimal", "-Infinity", ""},
		{`1200::numeric(2,-2)`, "decimal(2,-2)", "1200", ""},
		{`0.0012::numeric(2,4)`, "decimal(2,4)", "0.0012", ""},
		{`(-1234.5)::money`, "decimal(19,2)", "-1234.5", ""},
		{`7.1::price`, "decimal(10,2)", "7.1", ""},
		{`'-0'::float8`, "float(64 bits)", "0", ""},
		{`-('NaN'::float8)`, "float(64 bits)", "9221120237041090560", "NaN"},
		{`0.1::float4`, "float(32 bits)", "4591870180174331904", "0.1"},
		{`' a'::char(5)`, "char(5)", " a", ""},
		{`'a\ '::varchar(5)`, "text(5)", `a\ `, ""},
		{`'Ab'::citext`, "text", "Ab", ""},
		{`'sad'::mood`, "enum('sad', 'happy')", "sad", ""},
		{`'A0EEBC99-9C0B-4EF8-BB6D-6BB9BD380A11'::uuid`, "uuid", "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11", ""},
		{`'\x00Ff'::bytea`, "binary", `\x00ff`, ""},
		{`'0044-03-15 BC'::date`, "date", "0044-03-15 BC", "-0043-03-15"},
		{`'5874897-12-31'::date`, "date", "5874897-12-31", ""},
		{`'-infinity'::date`, "date", "-infinity", "-Infinity"},
		{`'24:00'::time(0)`, "time(0)", "24:00:00", ""},
		{`'infinity'::timestamp`, "timestamp(6)", "infinity", "Infinity"},
		{`'-infinity'::timestamptz`, "timestamptz(6)", "-infinity", "-Infinity"},
		{`'0001-01-01 01:00:00.5+02'::timestamptz(3)`, "timestamptz(3)", "0001-12-31 23:00:00.5 BC", "0000-12-31 23:00:00.5"},
		{`'26 hours'::interval`, "interval", "26:00:00", ""},
		{`'{"b \" ": 1.0, "a" : [ "\\", "\u0000 " ], "a": 2}'::json`, "json",
			`{"b \" ":1.0,"a":["\\","\u0000 "],"a":2}`, `{"a":["\\","\u0000 "],"a":2,"b \" ":1}`},
		{`'{"b": 1, "a": null}'::jsonb`, "json", `{"a":null,"b":1}`, ""},
		{`'{{1,2},{NULL,4}}'::int[]`, "integer(32 bits)[]", `[[1,2],[null,4]]`, ""},
		{`'{NaN,0.30000000000000004}'::float8[]`, "float(64 bits)[]", `["NaN",0.30000000000000004]`, ""},
		{`'{a}'::char(3)[]`, "char(3)[]", `["a"]`, ""},
		{`'{1.5,100,0,10.05,NaN}'::prices`, "decimal(10,2)[]", `[1.5,100,0,10.05,"NaN"]`, ""},
		{`ARRAY['\x01'::bytea]`, "binary[]", `["\\x01"]`, ""},
		{`ARRAY['0044-03-15 10:00+00 BC'::timestamptz]`, "timestamptz(6)[]", `["0044-03-15 10:00:00 BC"]`, `["-0043-03-15 10:00:00"]`},
		{`ARRAY['"1"', '1', NULL]::json[]`, "json[]", `["\"1\"","1",null]`, `["1",1,null]`},
		{`ARRAY['a=>1'::hstore]`, "hstore[]", `["\"a\"=>\"1\""]`, ""},
		{`ROW(NULL, NULL)::place`, `struct("city" text, "zip" integer(32 bits))`, `{"zip":null,"city":null}`, ""},
		{`'{}'::parcel[]`, "", `[]`, ""},
		{`ARRAY[[ROW('%s', 1, '{}', NULL)::parcel], [NULL::parcel], [ROW(NULL, NULL, NULL, NULL)::parcel]]`, "",
			`[[{"to":null,"cost":1,"note":"{}","co\"de":"%s"}],[null],[{"to":null,"cost":null,"note":null,"co\"de":null}]]`,
			`[[{"to":null,"cost":1,"note":{},"co\"de":"%s"}],[null],[{"to":null,"cost":null,"note":null,"co\"de":null}]]`},
	} {
		from := "(SELECT " + c.sql + " AS v) r"
		v := column(t, session, "SELECT v FROM "+from)
		if c.kind != "" && v.Type.String() != c.kind {
			t.Errorf("%s has the type %s, want %s", c.sql, v.Type, c.kind)
		}
		if got := read(t, session, "SELECT "+d.Print(v)+" FROM "+from)[0][0]; got != c.printed {
			t.Errorf("%s prints as %s, want %s", c.sql, got, c.printed)
		}
		if got := read(t, session, "SELECT "+d.Print(v)+" IS NULL FROM (SELECT 1) one LEFT JOIN "+from+" ON false")[0][0]; got != "true" {
			t.Errorf("a NULL like %s does not print as NULL", c.sql)
		}
		rows, err := session.Query(t.Context(), "SELECT "+d.Fetch(v)+" FROM "+from)
		must(t, err)
		if !rows.Next() {
			t.Fatalf("fetching %s: %v", c.sql, rows.Err())
		}
		got := value.FromArrow(rows.RecordBatch().Column(0), 0, v.Type).String()
		rows.Release()
		if want := cmp.Or(c.fetched, c.printed); got != want {
			t.Errorf("%s arrives as %s, want %s", c.sql, got, want)
		}
	}
}

func TestTimestampBeyondArrowIsRefused(t *testing.T) {
	_, err := warehouses.ReadStrings(newServer(t, "").begin().Query(t.Context(), "SELECT '294276-12-31'::timestamp"))
	wantError(t, err, "after the year 294246")
}

func TestTextComparesByCodePoint(t *testing.T) {
	session, d := newServer(t, ownTypes).begin(), dialect(t)
	for _, from := range []string{
		`(SELECT unnest('{happy,sad,Sad}'::citext[]) AS v) r`,
		`(SELECT unnest('{happy,sad,Sad}'::text[]) COLLATE loose AS v) r`,
		`(SELECT unnest('{happy,sad,Sad}'::char(9)[]) COLLATE "en-x-icu" AS v) r`,
	} {
		v := column(t, session, "SELECT v FROM "+from)
		exact := d.Exact(v)
		got := read(t, session, fmt.Sprintf("SELECT COUNT(DISTINCT %s), MIN(%[1]s), COUNT(DISTINCT %s), COUNT(DISTINCT %s) FROM %s",
			exact, d.NativeHash([]warehouses.Expr{v}), d.Concat(d.Lower.Of(exact), d.Length.Of(exact)+"::text", d.Print(v)), from))
		wantEqual(t, got, [][]string{{"3", "Sad", "3", "3"}})
	}
}

func TestZoneThatIsAlsoAnAbbreviationKeepsSummerTime(t *testing.T) {
	session, d := newServer(t, "").begin(), dialect(t)
	instant := warehouses.Expr{SQL: d.InZone.Of("TIMESTAMP '2024-07-01 12:00'", d.Text("CET")), Type: warehouses.Type{Kind: warehouses.TimestampTZ}}
	wantEqual(t, read(t, session, "SELECT "+d.Print(instant)), [][]string{{"2024-07-01 10:00:00"}})
}

func TestNativeHashHasNoBlindSpot(t *testing.T) {
	session, d := newServer(t, ownTypes).begin(), dialect(t)
	for name, values := range map[string]string{
		"numeric":     `NULL, 0, 1, (-1), 10000, 0.0001, 'NaN', 'Infinity', '-Infinity'`,
		"price":       `NULL, 0, 1, (-1), 10000, 0.01, 100, 'NaN'`,
		"money":       `NULL, 0, 1, (-1)`,
		"bigint":      `NULL, 0, (-1), 4294967297, 4294967296, 1`,
		"float8":      `NULL, 0, 'NaN', 1, (-1), 5e-324`,
		"timestamp":   `NULL, '2000-01-01', '2000-01-01 01:11:34.967297', 'infinity'`,
		"date":        `NULL, '2000-01-01', '1999-12-31', 'infinity', '-infinity'`,
		"text":        `NULL, '', ' ', 'a', 'a ', 'aa'`,
		"boolean":     `NULL, true, false`,
		"bytea":       `NULL, '', '\x00', '\x0000'`,
		"interval":    `NULL, '1 day', '24 hours'`,
		"mood":        `NULL, 'sad', 'happy'`,
		"timestamptz": `NULL, '2000-01-01', '2000-01-01 01:11:34.967297'`,
	} {
		from := "unnest(ARRAY[" + strings.ReplaceAll(values, ",", "::"+name+",") + "::" + name + "])"
		a := column(t, session, "SELECT v FROM "+from+" v")
		b := warehouses.Expr{SQL: "w", Type: a.Type}
		hash := d.NativeHash([]warehouses.Expr{a, b})
		got := read(t, session, "SELECT COUNT(*) - COUNT(DISTINCT "+hash+"), MIN("+hash+") >= 0 FROM "+from+" v, "+from+" w")
		if got[0][0] != "0" || got[0][1] != "true" {
			t.Errorf("%s: %s pairs share a hash; none is negative: %s", name, got[0][0], got[0][1])
		}
	}
}

// The same bytes are "Ã©" in one database and "é" in the other.
func TestHashesDoNotDependOnTheDatabaseEncoding(t *testing.T) {
	d := dialect(t)
	hashes := func(session warehouses.Session, text string) []string {
		e := warehouses.Expr{SQL: d.Constant(text, warehouses.TextType), Type: warehouses.TextType}
		return read(t, session, "SELECT "+d.Digest.Of(d.Print(e))+", "+d.NativeHash([]warehouses.Expr{e}))[0]
	}
	latin, unicode := newServerWith(t, "ENCODING LATIN1 LOCALE 'C' TEMPLATE template0", "").begin(), newServer(t, "").begin()
	wantEqual(t, hashes(latin, "é"), hashes(unicode, "é"))
	if garbled, right := hashes(latin, "Ã©"), hashes(unicode, "é"); garbled[0] == right[0] || garbled[1] == right[1] {
		t.Errorf("garbled text hashes to %v, and the right text to %v", garbled, right)
	}
}

func TestWidestRowIsHashed(t *testing.T) {
	session, d := newServer(t, "").begin(), dialect(t)
	var values []warehouses.Expr
	var parts []string
	for range d.MaxColumns {
		v := warehouses.Expr{SQL: "v", Type: warehouses.Int64Type}
		values, parts = append(values, v), append(parts, d.Print(v), "'|'")
	}
	got := read(t, session, "SELECT COUNT(DISTINCT "+d.NativeHash(values)+"), COUNT(DISTINCT "+d.Digest.Of(d.Concat(parts...))+") FROM generate_series(1, 9) v")
	wantEqual(t, got, [][]string{{"9", "9"}})
}
