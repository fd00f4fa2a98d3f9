// Package streamed makes a warehouse of any *sql.DB. It sends only plain
// SELECTs, and the embedded engine does the rest. A suite uses it through parity.Database.
package streamed

import (
	"cmp"
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/parity/parity/internal/network"
	"github.com/parity/parity/warehouses"
	"github.com/parity/parity/warehouses/internal/selectonly"
)

const scheme = "streamed"

// handedOver holds the databases, each at the index that its URL gives.
var handedOver struct {
	sync.Mutex
	databases []*sql.DB
}

// URL returns a URL that opens db within this process. Closing the warehouse leaves db open.
func URL(db *sql.DB) string {
	warehouses.Register(warehouses.Engine{Schemes: []string{scheme}, Open: open})
	handedOver.Lock()
	defer handedOver.Unlock()
	if !slices.Contains(handedOver.databases, db) {
		handedOver.databases = append(handedOver.databases, db)
	}
	return scheme + ":" + strconv.Itoa(slices.Index(handedOver.databases, db))
}

func databaseAt(url string) (*sql.DB, error) {
	handedOver.Lock()
	defer handedOver.Unlock()
	index, err := strconv.Atoi(strings.TrimPrefix(url, scheme+":"))
	if err != nil || index < 0 || index >= len(handedOver.databases) || handedOver.databases[index] == nil {
		return nil, errors.New("no open *sql.DB was handed over for it")
	}
	return handedOver.databases[index], nil
}

type warehouse struct{ session session }

// session keeps no state, so one serves every scenario.
type session struct {
	selectonly.Catalog
	url string
}

func open(ctx context.Context, config warehouses.Config) (warehouses.Warehouse, error) {
	db, err := databaseAt(config.URL)
	if err != nil {
		return nil, err
	}
	if config.Timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, config.Timeout)
		defer cancel()
	}
	if err := db.PingContext(ctx); err != nil {
		return nil, fmt.Errorf("signing in: %w", err)
	}
	base := selectonly.Session{DB: db, Convert: convert, Explain: explain}
	found, err := askHabits(ctx, base)
	if err != nil {
		return nil, err
	}
	base.Dialect, base.TypeOf = found.dialect(), found.typeOf
	return warehouse{session{selectonly.Catalog{Session: base, Schema: found.schema}, config.URL}}, nil
}

func (w warehouse) Dialect() *warehouses.Dialect { return w.session.Dialect }
func (w warehouse) Close() error                 { return nil }

func (w warehouse) Begin(context.Context, warehouses.Purpose) (warehouses.Session, error) {
	return w.session, nil
}

// Identify names the driver, since no query tells every database's name.
func (s session) Identify(context.Context) (warehouses.Server, error) {
	return warehouses.Server{Engine: strings.TrimPrefix(fmt.Sprintf("%T", s.DB.Driver()), "*"), Database: s.Schema}, nil
}

// Table asks the catalog, and else the database itself, which also knows synonyms and may have no standard catalog.
func (s session) Table(ctx context.Context, name warehouses.Name) (relation warehouses.Relation, err error) {
	table, err := s.Find(ctx, name)
	switch {
	case err == nil:
		relation, err = s.Relation(ctx, table)
	case !selectonly.MayPass(ctx, err):
		relation, err = s.asWritten(ctx, name)
	}
	relation.Identity = s.url + " " + relation.From
	return relation, err
}

var plainWord = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]*$`)

// asWritten leaves a plain word unquoted at first, so that the database folds its case as it always does.
func (s session) asWritten(ctx context.Context, name warehouses.Name) (warehouses.Relation, error) {
	quoted := func(part warehouses.NamePart) string { return s.Dialect.Name(part.Text) }
	bare := func(part warehouses.NamePart) string {
		if !part.Quoted && plainWord.MatchString(part.Text) {
			return part.Text
		}
		return quoted(part)
	}
	var refusal error
	for _, from := range slices.Compact([]string{name.Join(bare), name.Join(quoted)}) {
		columns, err := s.ColumnsOf(ctx, from)
		if err == nil || selectonly.MayPass(ctx, err) {
			return warehouses.Relation{From: from, Columns: columns}, err
		}
		refusal = cmp.Or(refusal, err)
	}
	return warehouses.Relation{}, fmt.Errorf("%w that can be read: %w", warehouses.ErrNoTable, refusal)
}

// explain classes an error by what every driver shares: database/sql's own errors, the network's, and SQLSTATE.
func explain(err error) error {
	var state string
	if coded, ok := errors.AsType[interface {
		error
		SQLState() string
	}](err); ok {
		state = coded.SQLState()
	}
	const overflow, connectionClass, rollbackClass = "22003", "08", "40"
	switch {
	case state == overflow:
		return fmt.Errorf("%w: %w", warehouses.ErrOverflow, err)
	case strings.HasPrefix(state, connectionClass), strings.HasPrefix(state, rollbackClass),
		errors.Is(err, driver.ErrBadConn), network.Classify(err) == network.Lost:
		return network.Transient(err)
	}
	return err
}
