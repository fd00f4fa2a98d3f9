package runner

import (
	"cmp"
	"fmt"
	"os"
	"sync"
	"time"

	"github.com/parity/parity/internal/value"
)

// defaultReminder is how long a scenario may be silent.
const defaultReminder = 30 * time.Second

// Reminder says at intervals what a piece of work is waiting for.
type Reminder struct {
	mutex   sync.Mutex
	subject func() string
	timer   *time.Timer // nil once stopped
}

// Remind starts reminding of the work with this name. The caller stops it.
func (p *Pool) Remind(work string) *Reminder {
	interval, started := cmp.Or(p.options.RemindEvery, defaultReminder), time.Now()
	say := p.options.Waiting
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
	r.follow(func() string { return fmt.Sprintf(format, arguments...) })
}

// follow is WaitsFor for a subject that changes. It is called from another goroutine.
func (r *Reminder) follow(subject func() string) {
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
