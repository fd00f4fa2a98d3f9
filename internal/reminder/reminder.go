// Package reminder says at intervals what slow work is waiting for.
package reminder

import (
	"cmp"
	"fmt"
	"os"
	"sync"
	"time"

	"github.com/parity/parity/internal/value"
)

// defaultInterval is how long a scenario may be silent.
const defaultInterval = 30 * time.Second

// Reminder says at intervals what a piece of work is waiting for.
type Reminder struct {
	mutex   sync.Mutex
	subject func() string
	timer   *time.Timer // nil once stopped
}

// Start starts reminding of the work with this name, by default on the standard error. The caller stops it.
func Start(work string, every time.Duration, say func(line string)) *Reminder {
	interval, started := cmp.Or(every, defaultInterval), time.Now()
	if say == nil {
		say = func(line string) { fmt.Fprintln(os.Stderr, line) }
	}
	r := &Reminder{}
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.timer = time.AfterFunc(interval, func() {
		r.mutex.Lock()
		defer r.mutex.Unlock()
		if r.timer == nil {
			return
		}
		if r.subject != nil {
			say(value.Visible(fmt.Sprintf("after %s, %s is waiting for %s", time.Since(started).Round(time.Second), work, r.subject())))
		}
		r.timer.Reset(interval)
	})
	return r
}

// WaitsFor sets what the work is now waiting for.
func (r *Reminder) WaitsFor(format string, arguments ...any) {
	r.Follow(func() string { return fmt.Sprintf(format, arguments...) })
}

// Follow is WaitsFor for a subject that changes. It is called from another goroutine.
func (r *Reminder) Follow(subject func() string) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.subject = subject
}

// Stop ends the reminders.
func (r *Reminder) Stop() {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if r.timer != nil {
		r.timer.Stop()
		r.timer = nil
	}
}
