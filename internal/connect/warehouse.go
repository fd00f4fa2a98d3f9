package connect

import (
	"cmp"
	"context"
	"net/url"
	"os"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/semaphore"

	"github.com/parity/parity/assertions"
	"github.com/parity/parity/internal/estate"
	"github.com/parity/parity/internal/settings"
	"github.com/parity/parity/internal/value"
	"github.com/parity/parity/warehouses"
)

// Warehouse is an open warehouse.
type Warehouse struct {
	warehouses.Warehouse
	Settings settings.Warehouse
	Proof    *assertions.Proof
	sessions *semaphore.Weighted
	// rank orders the taking of sessions, so that scenarios cannot wait on one another.
	rank int

	Listing    estate.Listing
	identified sync.Once
	server     warehouses.Server
}

// Scheme names the kind of warehouse, as its URL does.
func (w *Warehouse) Scheme() string {
	scheme, _, _ := strings.Cut(w.Settings.URL, ":")
	return scheme
}

// Link opens a session under the warehouse's limits. The caller closes it.
func (w *Warehouse) Link(ctx context.Context, purpose warehouses.Purpose) (*assertions.Link, error) {
	session, err := w.Begin(ctx, purpose)
	if err != nil {
		return nil, err
	}
	return &assertions.Link{Session: session, Proof: w.Proof, Timeout: w.Settings.Timeout, MaxRows: w.Settings.MaxRows,
		Billed: warehouses.Bills(w.Settings.URL)}, nil
}

// Identify says what the warehouse is, asking it once. What it cannot tell is taken from its URL.
func (w *Warehouse) Identify(ctx context.Context, session warehouses.Session) warehouses.Server {
	w.identified.Do(func() {
		if identifier, ok := session.(warehouses.Identifier); ok {
			if server, err := identifier.Identify(ctx); err == nil {
				w.server = server
				return
			}
		}
		w.server = warehouses.Server{Engine: w.Scheme()}
		if address, err := url.Parse(w.Settings.Scrub(w.Settings.URL)); err == nil {
			w.server.Host, w.server.Database = address.Host, cmp.Or(address.Opaque, address.Path)
		}
	})
	return w.server
}

// SameAddress reports whether two warehouses have one URL. Either may be nil.
func (w *Warehouse) SameAddress(other *Warehouse) bool {
	if w == nil || other == nil {
		return false
	}
	a, b := w.Settings, other.Settings
	isPath := !strings.Contains(a.URL, "://")
	return a.URL == b.URL && a.Endpoint == b.Endpoint && (!isPath || SameFile(cmp.Or(a.Dir, "."), cmp.Or(b.Dir, ".")))
}

// SameFile reports whether two paths lead to one file.
func SameFile(a, b string) bool {
	first, firstErr := os.Stat(a)
	second, secondErr := os.Stat(b)
	return a == b || firstErr == nil && secondErr == nil && os.SameFile(first, second)
}

// Reserve waits until the warehouses' limits leave room for a session on each side, and tells waiting which it waits for.
// The caller releases them, also after an error.
func Reserve(ctx context.Context, homes [2]*Warehouse, waiting func(value.Side)) (releases []func() error, err error) {
	limited := slices.DeleteFunc(slices.Clone(homes[:]), func(home *Warehouse) bool { return home == nil || home.sessions == nil })
	slices.SortFunc(limited, func(a, b *Warehouse) int { return a.rank - b.rank })
	sessions := int64(1)
	if len(limited) == 2 && limited[0] == limited[1] {
		limited, sessions = limited[:1], min(2, limited[0].Settings.Concurrency)
	}
	for _, home := range limited {
		waiting(value.Side(slices.Index(homes[:], home)))
		if home.sessions.Acquire(ctx, sessions) != nil {
			return releases, context.Cause(ctx)
		}
		releases = append(releases, func() error {
			home.sessions.Release(sessions)
			return nil
		})
	}
	return releases, nil
}
