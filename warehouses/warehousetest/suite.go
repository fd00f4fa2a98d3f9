package warehousetest

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/parity/parity/assertions"
	"github.com/parity/parity/internal/conformance"
	"github.com/parity/parity/warehouses"
	"github.com/parity/parity/warehouses/duckdb"
)

type suite struct {
	Harness
	tuning            assertions.Tuning
	t                 *testing.T
	prefix            string
	dialect, embedded *warehouses.Dialect
	selectOnly        bool
	held              []conformance.Kind
	// The tables' names.
	hard, shifted, orders, planted, noisy string
}

// Run tests an engine against the embedded one and against itself. It creates
// tables whose names start with parity_test_, and drops them.
func Run(t *testing.T, h Harness) {
	s := &suite{Harness: h, t: t, prefix: "parity_test_" + strings.ToLower(rand.Text()[:6]) + "_"}
	// The warehouse is closed again before tables are made, since a file may not be open twice.
	var closers []func()
	warehouse, embedded := s.open(t, func(closer func()) { closers = append(closers, closer) })
	s.dialect, s.embedded = cmp.Or(h.Writer, warehouse.Dialect()), embedded.Dialect()
	s.selectOnly = warehouse.Dialect().SelectOnly
	for _, closer := range slices.Backward(closers) {
		closer()
	}
	s.held = conformance.HeldBy(s.dialect)
	s.hard, s.shifted = s.create("hard", conformance.HardValues(s.held, 0)), s.create("shifted", conformance.HardValues(s.held, 1))
	s.orders, s.planted, s.noisy = s.create("orders", conformance.Orders(conformance.Original)), s.create("planted", conformance.Orders(conformance.Planted)), s.create("noisy", conformance.Orders(conformance.Noisy))
	for _, test := range []struct {
		name string
		run  func(*testing.T)
	}{
		{"proof", s.proof}, {"catalog", s.catalog}, {"listing", s.listing}, {"identity", s.identity}, {"server", s.server}, {"cancel", s.cancel},
		{"kinds", s.kinds}, {"one bucket", s.oneBucket}, {"nested", s.nested}, {"json leaves", s.jsonLeaves}, {"planted", s.plantedRows}, {"rules", s.rules},
		{"join", s.join}, {"statistics", s.statistics}, {"distributions", s.distributions}, {"one side", s.oneSide}, {"bad input", s.badInput}, {"staging", s.staging},
		{"partitions", s.partitions}, {"row snapshots", s.rowSnapshots},
	} {
		t.Run(test.name, func(t *testing.T) {
			s.skipLimited(t, test.name)
			test.run(t)
		})
	}
}

func (s *suite) skipLimited(t *testing.T, name string) {
	if limit := s.Limits[name]; limit != "" {
		t.Skip("a stated limit: " + limit)
	}
}

// open opens the warehouse, and gives atEnd what closes it.
func (s *suite) open(t *testing.T, atEnd func(func())) (warehouses.Warehouse, *duckdb.Engine) {
	t.Helper()
	embedded, err := duckdb.Start(t.Context(), "")
	if err != nil {
		t.Fatal(err)
	}
	atEnd(func() { _ = embedded.Close() })
	config := s.Config
	config.Embedded = embedded
	warehouse, err := warehouses.Open(t.Context(), config)
	if err != nil {
		t.Fatal(err)
	}
	atEnd(func() { _ = warehouse.Close() })
	return warehouse, embedded
}

func (s *suite) session(t *testing.T) warehouses.Session {
	t.Helper()
	warehouse, _ := s.open(t, t.Cleanup)
	session, err := warehouse.Begin(t.Context(), warehouses.Purpose{Label: "the suite's \"label\"; é"})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = session.Close() })
	return session
}

// proof expects the engine to get right all that its dialect claims. Limits may excuse "proof/SUBJECT".
func (s *suite) proof(t *testing.T) {
	if s.selectOnly {
		t.Skip("the engine only selects, and claims nothing")
	}
	abilities, err := assertions.Abilities(t.Context(), &assertions.Link{Session: s.session(t), Proof: assertions.NewProof(s.dialect)})
	if err != nil {
		t.Fatal(err)
	}
	for _, ability := range abilities {
		t.Run(ability.Subject, func(t *testing.T) {
			s.skipLimited(t, "proof/"+ability.Subject)
			essential := slices.Contains([]string{"integer", "decimal", "text", "date", "timestamp"}, ability.Subject)
			if ability.Wrong != "" || essential && !ability.Fingerprinted {
				t.Errorf("%+v", ability)
			}
		})
	}
}

func (s *suite) catalog(t *testing.T) {
	session := s.session(t)
	relation, err := session.Table(t.Context(), warehouses.Name{{Text: strings.ToUpper(s.orders[:1]) + s.orders[1:]}})
	if err != nil {
		t.Fatal(err)
	}
	var shapes []string
	for _, column := range relation.Columns {
		shapes = append(shapes, strings.ToLower(column.Name)+" "+column.Type.Shape())
	}
	if got, want := strings.Join(shapes, ", "), "id integer, region text, amount decimal, ratio float, label text, placed timestamp"; strings.TrimSuffix(got, "tz") != want {
		t.Errorf("the columns are %s, want %s", got, want)
	}
	if _, err := session.Table(t.Context(), warehouses.Name{{Text: s.prefix + "absent"}}); !errors.Is(err, warehouses.ErrNoTable) {
		t.Errorf("an absent table gives %v, want ErrNoTable", err)
	}
	tables, err := TableNames(t.Context(), session)
	if at, _ := warehouses.Resolve(s.orders, tables); err != nil || at < 0 {
		t.Errorf("the tables are %v, %v; want %s among them", tables, err, s.orders)
	}
	if _, err := warehouses.ReadStrings(session.Query(t.Context(), "SELECT no_such_column FROM "+relation.From)); err == nil {
		t.Error("wrong SQL gives no error")
	}
	rows, err := warehouses.ReadStrings(session.Query(t.Context(), "SELECT id FROM "+relation.From))
	if err != nil || len(rows) != conformance.OrderRows {
		t.Errorf("after a failed statement, a query gives %d rows, %v; want %d", len(rows), err, conformance.OrderRows)
	}
}

func (s *suite) cancel(t *testing.T) {
	session := s.session(t)
	ctx, cancel := context.WithTimeout(t.Context(), time.Second)
	defer cancel()
	if rows, err := warehouses.ReadStrings(session.Query(ctx, s.Slow)); err == nil || ctx.Err() == nil {
		t.Errorf("the slow query gives %d rows, %v; want it to be cancelled", len(rows), err)
	}
}
