// Package ledger keeps, from run to run, which tables and partitions passed, and the evidence that they rested on.
package ledger

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/gofrs/flock"
	"github.com/natefinch/atomic"
)

// Format is the version of the file that this package writes.
const Format = 1

// Entry is what one check has proved.
type Entry struct {
	// Basis digests what the check meant. An entry of another basis is void.
	Basis string `json:"basis"`
	// Whole digests the evidence for both sides, if all of them passed.
	Whole  string          `json:"whole,omitempty"`
	Passes map[string]Pass `json:"passes"` // by partition
}

// Pass is one partition that matched.
type Pass struct {
	Evidence string    `json:"evidence"`
	Rows     int64     `json:"rows"`
	Time     time.Time `json:"time"`
}

// Digest gives a short text that differs whenever any of some texts does.
func Digest(texts ...string) string {
	digest := sha256.New()
	for _, text := range texts {
		fmt.Fprintf(digest, "%d:%s", len(text), text)
	}
	return fmt.Sprintf("%.16x", digest.Sum(nil))
}

// header is the file's first line. Each other line is a record, which replaces any earlier one with its key.
type header struct {
	Format int `json:"parity_ledger"`
}

type record struct {
	Key string `json:"key"`
	// Used is when a run last asked for the entry.
	Used time.Time `json:"used"`
	Entry
}

// unusedFor is how long an entry is kept that no run asks for.
const unusedFor = 90 * 24 * time.Hour

// Ledger is an open file. It is safe for concurrent use, also by several runs.
type Ledger struct {
	path  string
	mutex sync.Mutex
	known map[string]record
}

// Open reads a ledger, or starts one, and drops the lines that later ones replace.
func Open(path string, now time.Time) (*Ledger, error) {
	l := &Ledger{path: path}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		l.path = target
	}
	err := l.locked(func() (err error) {
		if l.known, err = read(l.path); err != nil {
			return err
		}
		text := line(header{Format})
		for _, key := range slices.Sorted(maps.Keys(l.known)) {
			if now.Sub(l.known[key].Used) < unusedFor {
				text = append(text, line(l.known[key])...)
			}
		}
		return atomic.WriteFile(l.path, bytes.NewReader(text))
	})
	return l, err
}

func read(path string) (map[string]record, error) {
	known := map[string]record{}
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) || err == nil && len(text) == 0 {
		return known, nil
	}
	if err != nil {
		return nil, err
	}
	first, rest, _ := bytes.Cut(text, []byte("\n"))
	var h header
	if json.Unmarshal(first, &h) != nil || h.Format == 0 {
		return nil, errors.New("it is not a Parity ledger, so it was left as it is")
	}
	if h.Format > Format {
		return nil, fmt.Errorf("it has format %d, and this Parity reads format %d; upgrade Parity", h.Format, Format)
	}
	for text := range bytes.Lines(rest) {
		// A line that a kill cut short only costs a scan.
		var r record
		if json.Unmarshal(text, &r) == nil {
			known[r.Key] = r
		}
	}
	return known, nil
}

func line[T header | record](content T) []byte {
	text, _ := json.Marshal(content) // these types always encode
	return append(text, '\n')
}

// locked runs work while no other run changes the file.
func (l *Ledger) locked(work func() error) error {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	err := os.MkdirAll(filepath.Dir(l.path), 0o777)
	lock := flock.New(l.path + ".lock")
	if err == nil {
		err = lock.Lock()
	}
	if err == nil {
		err = errors.Join(work(), lock.Unlock())
	}
	if err != nil {
		return fmt.Errorf("the ledger %s: %w", l.path, err)
	}
	return nil
}

// Page is the entries of one scenario's checks.
type Page struct {
	ledger   *Ledger
	scenario string
}

// Page gives the entries of the scenario that these texts identify.
func (l *Ledger) Page(identity ...string) *Page { return &Page{l, Digest(identity...)} }

func (p *Page) key(check int) string { return p.scenario + "/" + strconv.Itoa(check) }

// Entry gives what the nth check proved on this basis, which may be nothing.
func (p *Page) Entry(check int, basis string) Entry {
	p.ledger.mutex.Lock()
	defer p.ledger.mutex.Unlock()
	if r := p.ledger.known[p.key(check)]; r.Basis == basis {
		return r.Entry
	}
	return Entry{Basis: basis}
}

// Record replaces the nth check's entry, at once, so that a run which is killed keeps it.
func (p *Page) Record(check int, entry Entry, now time.Time) error {
	r := record{Key: p.key(check), Used: now, Entry: entry}
	return p.ledger.locked(func() error {
		p.ledger.known[r.Key] = r
		file, err := os.OpenFile(p.ledger.path, os.O_WRONLY|os.O_APPEND, 0)
		if err != nil {
			return err
		}
		_, err = file.Write(line(r))
		return errors.Join(err, file.Close())
	})
}
