// Package sqlserver serves sqlserver:// and mssql://. Import it for that effect.
// It sends only plain SELECTs, and the embedded engine does the rest.
package sqlserver

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	mssql "github.com/microsoft/go-mssqldb"
	"github.com/microsoft/go-mssqldb/msdsn"

	"github.com/parity/parity/warehouses"
	"github.com/parity/parity/warehouses/internal/liveness"
	"github.com/parity/parity/warehouses/internal/selectonly"
)

func init() {
	warehouses.Register(warehouses.Engine{Schemes: []string{"sqlserver", "mssql"}, Open: open})
}

// silence is a variable so that tests can shorten it.
var silence = liveness.Silence

type warehouse struct {
	settings
	db *sql.DB

	mutex sync.Mutex
	// session is nil until a sign-in has worked. It keeps no state, so one serves every scenario.
	session *session
}

type session struct {
	selectonly.Catalog
	server warehouses.Server
	// place names the server and the database in their own words.
	place string
}

func open(_ context.Context, config warehouses.Config) (warehouses.Warehouse, error) {
	parsed, err := parseURL(config)
	if err != nil {
		return nil, err
	}
	probing := parsed.driver
	probing.ConnTimeout = silence + time.Second // the driver's first exchange heeds no context
	connector := mssql.NewConnectorConfig(parsed.driver)
	connector.Dialer = liveness.Dialer{Probe: mssql.NewConnectorConfig(probing), Silence: silence}
	// A server's own TEXTSIZE or ROWCOUNT would cut values and results without a word.
	connector.SessionInitSQL = fmt.Sprintf("SET TEXTSIZE 2147483647; SET ROWCOUNT 0; SET QUOTED_IDENTIFIER ON; SET LOCK_TIMEOUT %d", parsed.lockWait.Milliseconds())
	return &warehouse{settings: parsed, db: sql.OpenDB(connector)}, nil
}

func (w *warehouse) Dialect() *warehouses.Dialect { return dialect }
func (w *warehouse) Close() error                 { return w.db.Close() }

func (w *warehouse) Begin(ctx context.Context, _ warehouses.Purpose) (warehouses.Session, error) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if w.session == nil {
		signedIn, err := w.signIn(ctx)
		if err != nil {
			return nil, err
		}
		w.session = signedIn
	}
	return w.session, nil
}

const aboutServer = "SELECT SCHEMA_NAME(), DB_NAME(), CAST(SERVERPROPERTY('ServerName') AS NVARCHAR(128)), CAST(SERVERPROPERTY('ProductVersion') AS NVARCHAR(128))"

func (w *warehouse) signIn(ctx context.Context) (*session, error) {
	if err := w.db.PingContext(ctx); err != nil {
		return nil, w.explainSignIn(ctx, err)
	}
	base := selectonly.Session{DB: w.db, Dialect: dialect, TypeOf: refuted{}.typeOf, Convert: convert, Explain: w.explain}
	about, err := base.Texts(ctx, aboutServer)
	if err != nil {
		return nil, err
	}
	if len(about) != 1 {
		return nil, fmt.Errorf("the server sent %d rows for one", len(about))
	}
	wrong, err := prove(ctx, base)
	if err != nil {
		return nil, err
	}
	base.TypeOf = wrong.typeOf
	schema, database, name, version := about[0][0], about[0][1], about[0][2], about[0][3]
	encrypted := w.driver.Encryption == msdsn.EncryptionRequired || w.driver.Encryption == msdsn.EncryptionStrict
	return &session{
		Catalog: selectonly.Catalog{Session: base, Schema: schema},
		place:   "sqlserver " + name + " " + dialect.Name(database),
		server: warehouses.Server{Engine: "SQL Server", Version: version, Host: w.address(), Database: database, User: w.driver.User,
			Encrypted: encrypted, Verified: encrypted && !w.driver.TrustServerCertificate},
	}, nil
}

func (s *session) Identify(context.Context) (warehouses.Server, error) { return s.server, nil }

// Table asks the catalog, and else the server itself, which also knows synonyms and other databases.
func (s *session) Table(ctx context.Context, name warehouses.Name) (warehouses.Relation, error) {
	name = withoutBrackets(name)
	table, err := s.Find(ctx, name)
	if errors.Is(err, warehouses.ErrNoTable) {
		from := name.Join(func(part warehouses.NamePart) string { return dialect.Name(part.Text) })
		columns, err := s.ColumnsOf(ctx, from)
		return warehouses.Relation{From: from, Columns: columns}, asNoTable(err)
	}
	if err != nil {
		return warehouses.Relation{}, err
	}
	relation, err := s.Relation(ctx, table)
	relation.Identity = s.place + "." + relation.From
	return relation, err
}

// withoutBrackets reads [dbo].[Order Details] as T-SQL does.
func withoutBrackets(name warehouses.Name) warehouses.Name {
	plain := slices.Clone(name)
	for i, part := range name {
		if !part.Quoted && strings.HasPrefix(part.Text, "[") && strings.HasSuffix(part.Text, "]") {
			plain[i].Text = strings.ReplaceAll(part.Text[1:len(part.Text)-1], "]]", "]")
		}
	}
	return plain
}
