package sqlserver

import (
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/microsoft/go-mssqldb/msdsn"

	"github.com/parity/parity/internal/testkit/faultproxy"
	"github.com/parity/parity/internal/testkit/featuretest"
	standin "github.com/parity/parity/internal/testkit/standins/sqlserver"
	"github.com/parity/parity/warehouses"
)

const orders = `CREATE TABLE [Order Lines] AS SELECT * FROM (VALUES
	(1, CAST('6F9619FF-8B86-D011-B42D-00C04FC964FF' AS UNIQUEIDENTIFIER), CAST('922337203685477.5807' AS MONEY),
		CAST('2024-03-01T10:00:00.007' AS DATETIME), CAST('2024-03-01T10:00:00.0000001' AS DATETIME2(7)),
		CAST('2024-03-01T00:10:00-03:30' AS DATETIMEOFFSET(7)), CAST('Zoë' AS ENUM('Zoë')), N'�a ', true, CAST(0.1 AS REAL), CAST('\x00' AS BLOB)),
	(2, NULL, NULL, NULL, NULL, NULL, NULL, N'', NULL, NULL, NULL)) t (id, guid, price, placed, fine, zoned, coded, note, paid, ratio, bytes);
	ALTER TABLE [Order Lines] ADD PRIMARY KEY (id);
	CREATE TABLE odd AS SELECT 1 AS id, CAST('x' AS SQL_VARIANT) AS anything;
	CREATE TABLE broken AS SELECT N'` + string(standin.HalfPair) + `' AS note`

func configOf(server *standin.Server) warehouses.Config {
	return warehouses.Config{URL: "sqlserver://sa:" + standin.Password + "@" + server.Address + "/shop"}
}

func begin(t *testing.T, config warehouses.Config) (warehouses.Session, error) {
	opened, err := open(t.Context(), config)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = opened.Close() })
	return opened.Begin(t.Context(), warehouses.Purpose{})
}

func run(t *testing.T, server *standin.Server, steps string) {
	t.Helper()
	featuretest.Run(t, "Feature: f\nScenario: s\n"+steps, map[string]warehouses.Config{"source": configOf(server)})
}

// copied compares the order lines with a copy, in which pairs of texts are replaced.
func copied(changes ...string) string {
	return `Given the source table "[order lines]"
		And the target query:
			"""
			FROM (VALUES ` + strings.NewReplacer(changes...).Replace(`(1, UUID '6f9619ff-8b86-d011-b42d-00c04fc964ff', 922337203685477.5807,
				TIMESTAMP '2024-03-01 10:00:00.007', TIMESTAMP_NS '2024-03-01 10:00:00.0000001', TIMESTAMPTZ '2024-03-01 03:40:00Z',
				'Zoë', '�a ', true, 0.1, '\x00'::BLOB)`) + `,
				(2, NULL, NULL, NULL, NULL, NULL, NULL, '', NULL, NULL, NULL)) t (id, guid, price, placed, fine, zoned, coded, note, paid, ratio, bytes)
			"""
		`
}

func TestValuesArriveWholeAndOnlySelectsAreSent(t *testing.T) {
	server := standin.Start(t, orders)
	run(t, server, copied()+`# expect: passed source=2
		Then the rows match
	Scenario: each value is a little off
		`+copied("6f9619ff-8b86-d011", "ff19966f-868b-11d0", ".5807", ".5806", ".007", ".006", ".0000001", "", "03:40", "00:10", "Zoë", "ZoÃ«", "a '", "a'")+`
		# expect: failed changed=1 columns=coded:1,fine:1,guid:1,note:1,placed:1,price:1,zoned:1
		Then the rows match
	Scenario: a condition is not selected as a value
		Given the source table "Order Lines"
		And only rows where "[id] > 1"
		# expect: passed
		Then the source has 1 row`)
	for _, statement := range server.Statements() {
		upper := strings.ToUpper(statement)
		if !strings.HasPrefix(upper, "SELECT ") && !strings.HasPrefix(upper, "SET TEXTSIZE") || strings.Contains(upper, "GROUP BY") || strings.Contains(upper, "SELECT ([ID] > 1)") {
			t.Errorf("the server was sent %s", statement)
		}
	}
}

func TestWhatCannotArriveWholeIsRefused(t *testing.T) {
	against := func(table, query string) string {
		return fmt.Sprintf("Given the source table %q\nAnd the target query:\n\"\"\"\n%s\n\"\"\"\n", table, query)
	}
	odd := against("odd", "SELECT 1 AS id, 'x' AS anything")
	run(t, standin.Start(t, orders), odd+`# expect: error says=SQL_VARIANT says=is_computed_as
		Then the rows match
	Scenario: as advised
		`+odd+`And the source column "anything" is computed as "anything.SQL_VARIANT"
		# expect: passed
		Then the rows match
	Scenario: half a character
		`+against("broken", "SELECT '\ufffd' AS note")+`# expect: error says=surrogate says=note
		Then the rows match`)
}

func TestATypeWhoseConstantArrivesWrongIsRefusedAlone(t *testing.T) {
	server := standin.Start(t, orders)
	server.Rewrite = strings.NewReplacer("00112233-4455-6677", "33221100-5544-7766", "AS MONEY", "AS UNHEARD").Replace
	session, err := begin(t, configOf(server))
	if err != nil {
		t.Fatal(err)
	}
	relation, err := session.Table(t.Context(), warehouses.Name{{Text: "Order Lines"}})
	var refused []string
	for _, column := range relation.Columns {
		if column.Fault != nil {
			refused = append(refused, column.Name)
		}
	}
	if err != nil || fmt.Sprint(refused, relation.PrimaryKey) != "[guid price] [id]" {
		t.Errorf("the columns %v are refused and the key is %v (%v)", refused, relation.PrimaryKey, err)
	}
}

func TestErrorsAreClassedByTheirNumbers(t *testing.T) {
	server := standin.Start(t, orders)
	session, err := begin(t, configOf(server))
	if err != nil {
		t.Fatal(err)
	}
	for number, want := range map[int]string{1205: warehouses.ErrTransient.Error(), 8115: warehouses.ErrOverflow.Error(), 1222: "another session holds a lock"} {
		if _, err := session.Query(t.Context(), fmt.Sprintf("SELECT RAISE(%d)", number)); !strings.HasPrefix(fmt.Sprint(err), want) {
			t.Errorf("%d gives %v, want %s", number, err, want)
		}
	}
	if _, err := session.Table(t.Context(), warehouses.Name{{Text: "absent"}}); !errors.Is(err, warehouses.ErrNoTable) {
		t.Errorf("an absent table gives %v", err)
	}
	url := configOf(server).URL
	for url, want := range map[string]string{strings.Replace(url, standin.Password, "wrong", 1): "Login failed", url + "?encrypt=true": "or encrypt=disable"} {
		if _, err := begin(t, warehouses.Config{URL: url}); !strings.Contains(fmt.Sprint(err), want) || errors.Is(err, warehouses.ErrTransient) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestAWaitOnAFrozenServerEnds(t *testing.T) {
	defer func(before time.Duration) { silence = before }(silence)
	silence = 100 * time.Millisecond
	server := standin.Start(t, orders)
	var frozen atomic.Bool
	frozen.Store(true)
	server.Address = faultproxy.Freezable(t, server.Address, &frozen)
	if _, err := begin(t, configOf(server)); !errors.Is(err, warehouses.ErrTransient) {
		t.Errorf("got %v, want ErrTransient", err)
	}
}

func TestURLs(t *testing.T) {
	for url, want := range map[string]string{
		"mssql://u:hunter2@db.example/shop":                                 "db.example:1433 shop verified=true",
		"sqlserver://u:hunter2@db.example/SQLEXPRESS?Database=shop":         `db.example\SQLEXPRESS shop verified=true`,
		"sqlserver://u:hunter2@db.example/shop?TrustServerCertificate=true": "db.example:1433 shop verified=false",
		"sqlserver://u:hunter2@localhost:14/shop":                           "localhost:14 shop verified=false",
		"sqlserver://u:hunter2@db.example/shop?timezone=Europe/Paris":       `unknown parameter "timezone"`,
		"sqlserver://u:hunter2@db.example/shop?lock_timeout=-1":             "whole number of seconds",
		"sqlserver://db.example:1433;user=u;password=hunter2":               "must look like",
	} {
		s, err := parseURL(warehouses.Config{URL: url})
		got := fmt.Sprint(err)
		if err == nil {
			got = fmt.Sprintf("%s %s verified=%t", s.address(), s.driver.Database, s.driver.Encryption == msdsn.EncryptionRequired && !s.driver.TLSConfig.InsecureSkipVerify)
		}
		if !strings.Contains(got, want) || strings.Contains(got, "hunter2") {
			t.Errorf("%s: got %s, want %s", url, got, want)
		}
	}
}
