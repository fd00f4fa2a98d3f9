package mysql

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/parity/parity/internal/testkit/faultproxy"
	"github.com/parity/parity/warehouses"
)

func wantAnswer(t *testing.T, s *session, query, want string) {
	t.Helper()
	if got, err := ask(t.Context(), s, query); err != nil || got != want {
		t.Errorf("%s gives %q, %v; want %q", query, got, err, want)
	}
}

func wantError(t *testing.T, err error, part string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), part) {
		t.Errorf("got %v, want an error that says %q", err, part)
	}
}

func TestASessionKeepsOneSnapshotThroughFailureAndCancellation(t *testing.T) {
	onEachServer(t, func(t *testing.T, s *server) {
		s.exec("CREATE TABLE t AS SELECT n FROM " + numbers("1"))
		session := s.session()
		s.exec("DELETE FROM t")
		_, err := ask(t.Context(), session, "SELECT absent FROM t")
		wantError(t, err, "absent")

		ctx, cancel := context.WithCancel(t.Context())
		failed := make(chan error)
		go func() {
			_, err := ask(ctx, session, slow)
			failed <- err
		}()
		const running = "info LIKE '%BENCHMARK%'"
		s.await("the query ran", func() bool { return s.others(running) == 1 })
		cancel()
		if err := <-failed; !errors.Is(err, context.Canceled) {
			t.Errorf("got %v, want the cancellation", err)
		}
		s.await("the query stopped", func() bool { return s.others(running) == 0 })

		abandoned, err := session.Query(t.Context(), "SELECT a.n, REPEAT('x', 10000) FROM t a, t b")
		must(t, err)
		abandoned.Next()
		abandoned.Release()
		wantAnswer(t, session, "SELECT COUNT(*) FROM t", "1000")
	})
}

func TestASessionCannotWrite(t *testing.T) {
	onEachServer(t, func(t *testing.T, s *server) {
		s.exec("CREATE TABLE t AS SELECT 1 AS n; CREATE FUNCTION wipe() RETURNS INT BEGIN DELETE FROM t; RETURN 1; END")
		session := s.session()
		for _, statement := range []string{"SELECT wipe()", "DELETE FROM t", "DROP TABLE t"} {
			_, err := ask(t.Context(), session, statement)
			wantError(t, err, "READ ONLY")
		}
	})
}

func TestErrorsAreClassedByTheirNumbers(t *testing.T) {
	onEachServer(t, func(t *testing.T, s *server) {
		s.exec("CREATE TABLE t AS SELECT 9223372036854775807 AS n")
		session, err := s.begin("lock_wait_timeout=1")
		must(t, err)
		s.exec("LOCK TABLES t WRITE")
		_, err = ask(t.Context(), session, "SELECT n FROM t")
		wantError(t, err, "add lock_wait_timeout=SECONDS")
		s.exec("UNLOCK TABLES")
		for _, query := range []string{"SELECT n + 1 FROM t", "SELECT CAST(n AS DECIMAL(3,0)) FROM t"} {
			if _, err := ask(t.Context(), session, query); !errors.Is(err, warehouses.ErrOverflow) {
				t.Errorf("%s gives %v, want ErrOverflow", query, err)
			}
		}
		s.exec("CREATE TABLE later AS SELECT 1 AS n")
		for _, query := range []string{"SELECT n FROM later", "SELECT 1"} {
			if _, err := ask(t.Context(), session, query); !errors.Is(err, warehouses.ErrTransient) {
				t.Errorf("%s gives %v, want ErrTransient", query, err)
			}
		}
	})
}

func TestATableWithoutTransactionsSaysThatItChanged(t *testing.T) {
	onEachServer(t, func(t *testing.T, s *server) {
		s.exec("CREATE TABLE t ENGINE = MyISAM AS SELECT 1 AS n")
		relation, err := s.session().Table(t.Context(), warehouses.Name{{Text: "t"}})
		must(t, err)
		must(t, relation.Unchanged(t.Context()))
		s.exec("INSERT INTO t VALUES (2)")
		wantError(t, relation.Unchanged(t.Context()), "changed while it was read")
	})
}

func TestTheCatalog(t *testing.T) {
	onEachServer(t, func(t *testing.T, s *server) {
		s.exec(`CREATE TABLE parent (a INT UNSIGNED, b CHAR(3), hidden DECIMAL(9,2) INVISIBLE, PRIMARY KEY (b, a));
			CREATE TABLE Parent (other BIT(3), mood ENUM('a', 'b''s'));
			CREATE TABLE child (x CHAR(3), y INT UNSIGNED, FOREIGN KEY (x, y) REFERENCES parent (b, a));
			CREATE TABLE days (day DATETIME(3) NOT NULL, note VARCHAR(9)) PARTITION BY HASH (YEAR(day)) PARTITIONS 3;
			CREATE VIEW seen AS SELECT note FROM days`)
		session := s.session()
		tables, err := session.TablesIn(t.Context(), []string{s.database})
		must(t, err)
		got := map[string]string{}
		for _, table := range tables {
			var columns []string
			for _, column := range table.Columns {
				columns = append(columns, fmt.Sprint(column.Name, " ", column.Type, " ", column.NotNull))
			}
			got[table.Name] = strings.ReplaceAll(fmt.Sprint(columns, table.View, table.PrimaryKey, table.ForeignKeys, table.PartitionedBy), s.database, "db")
		}
		if difference := cmp.Diff(map[string]string{
			"parent": "[a unsigned(32 bits) true b char(3) true hidden decimal(9,2) false] false [b a] [] []",
			"Parent": "[other unsigned(3 bits) false mood enum('a', 'b''s') false] false [] [] []",
			"child":  "[x char(3) false y unsigned(32 bits) false] false [] [{[x y] db parent [b a]}] []",
			"days":   "[day timestamp(3) true note text(9) false] false [] [] [day]",
			"seen":   "[note text(9) false] true [] [] []",
		}, got); difference != "" {
			t.Error(difference)
		}
		schemas, err := session.Schemas(t.Context())
		if listed := fmt.Sprint(schemas); err != nil || !strings.Contains(listed, "{"+s.database+" true true}") || strings.Contains(listed, "{mysql ") {
			t.Errorf("the schemas are %s, %v", listed, err)
		}

		identity := func(text string) string {
			name, _ := warehouses.ParseName(text)
			relation, err := s.session().Table(t.Context(), name)
			must(t, err)
			return relation.Identity
		}
		if identity("CHILD") != identity(strings.ToUpper(s.database)+".child") || identity("parent") == identity("Parent") {
			t.Error("an identity does not follow its table")
		}
		_, err = session.Table(t.Context(), warehouses.Name{{Text: "PARENT"}})
		wantError(t, err, "spell it exactly")
	})
}

func TestAColumnThatTheUserMayNotReadIsNotLeftOut(t *testing.T) {
	onEachServer(t, func(t *testing.T, s *server) {
		user := s.database + "@localhost"
		s.exec("CREATE TABLE t AS SELECT 1 AS id, 2 AS salary; CREATE USER " + user + " IDENTIFIED BY 'p@ss/é'; GRANT SELECT (id) ON t TO " + user)
		defer s.exec("DROP USER " + user)
		address, err := url.Parse(s.config.URL)
		must(t, err)
		address.User = url.UserPassword(s.database, "p@ss/é")
		s.config.URL = address.String()
		_, err = s.session().Table(t.Context(), warehouses.Name{{Text: "t"}})
		wantError(t, err, "denied")
	})
}

func TestTLS(t *testing.T) {
	s := newServer(t, "mysql8") // which has made a certificate for itself
	var datadir string
	must(t, s.admin.QueryRow("SELECT @@datadir").Scan(&datadir))
	authority := "&ssl-ca=" + filepath.Join(datadir, "ca.pem")
	for parameters, want := range map[string]string{
		"":                               "MySQL encrypted true, verified false",
		"ssl-mode=disabled":              "MySQL encrypted false, verified false",
		"ssl-mode=VERIFY_CA" + authority: "MySQL encrypted true, verified true",
		"ssl-mode=VERIFY_IDENTITY":       "add ssl-ca=FILE",
		authority:                        "ssl-mode=VERIFY_CA if the certificate lacks the host's name",
		"ssl-mode=VERIFY_CA&ssl-ca=" + filepath.Join(datadir, "client-cert.pem"): "unknown authority",
	} {
		session, err := s.begin(parameters)
		if err != nil {
			wantError(t, err, want)
			continue
		}
		server, err := session.Identify(t.Context())
		if got := fmt.Sprintf("%s encrypted %t, verified %t", server.Engine, server.Encrypted, server.Verified); err != nil || got != want {
			t.Errorf("%s: got %s, %v; want %s", parameters, got, err, want)
		}
	}
	_, err := newServer(t, "mariadb").begin("ssl-mode=REQUIRED")
	wantError(t, err, "add ssl-mode=DISABLED")
}

func TestAWaitOnAFrozenServerEnds(t *testing.T) {
	defer func(before time.Duration) { silence = before }(silence)
	silence = 300 * time.Millisecond
	s := newServer(t, "mysql9")
	wantAnswer(t, s.session(), "SELECT SLEEP(1.5)", "0") // a busy one is left alone

	address, err := url.Parse(s.config.URL)
	must(t, err)
	var frozen atomic.Bool
	s.config.URL = strings.Replace(s.config.URL, address.Host, faultproxy.Freezable(t, address.Host, &frozen), 1)
	session := s.session()
	frozen.Store(true)
	if _, err := ask(t.Context(), session, "SELECT 1"); !errors.Is(err, warehouses.ErrTransient) {
		t.Errorf("got %v, want ErrTransient", err)
	}
}

func TestURLs(t *testing.T) {
	remote, err := parseURL(warehouses.Config{URL: "mysql://u:p@db.example/shop"})
	if d := remote.driver; err != nil || d.Addr != "db.example:3306" || d.TLS.InsecureSkipVerify || d.AllowFallbackToPlaintext || d.TLS.ServerName != "db.example" {
		t.Errorf("another machine does not get verified TLS: %+v, %v", d, err)
	}
	for address, want := range map[string]string{
		"mysql://u:hunter2@tcp(db:3306)/shop":           "must look like",
		"mysql://u:hunter2#@db/shop":                    "percent-encoded",
		"mysql://u:hunter2@db/shop?tls=false":           "takes ssl-mode",
		"mysql://u:hunter2@db/shop?ssl-mode=off":        "must be VERIFY_IDENTITY",
		"mysql://u:hunter2@db/shop?ssl-mode=VERIFY_CA":  "needs ssl-ca",
		"mysql://u:hunter2@db/shop?ssl-ca=absent.pem":   "absent.pem",
		"mysql://u:hunter2@db/shop?lock_wait_timeout=x": "whole number",
	} {
		_, err := parseURL(warehouses.Config{URL: address})
		if wantError(t, err, want); strings.Contains(fmt.Sprint(err), "hunter2") {
			t.Errorf("%v shows the password", err)
		}
	}
}
