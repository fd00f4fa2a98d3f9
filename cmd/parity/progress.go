package main

import (
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	"golang.org/x/term"
)

func isTerminal(out io.Writer) bool {
	file, ok := out.(*os.File)
	return ok && term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb"
}

// progress prints results, and on a terminal keeps a live line below them.
type progress struct {
	out     io.Writer
	started time.Time

	mutex    sync.Mutex
	clock    *time.Timer // nil unless the line is shown
	done, of int
}

const clearLine = "\r\x1b[K"

func startProgress(out io.Writer) *progress {
	p := &progress{out: out, started: time.Now()}
	if isTerminal(out) {
		p.update(func() { p.clock = time.AfterFunc(time.Second, func() { p.update(func() {}) }) })
	}
	return p
}

// update clears the line, makes a change, and draws the line again.
func (p *progress) update(change func()) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.clock != nil {
		fmt.Fprint(p.out, clearLine)
	}
	if change(); p.clock == nil {
		return
	}
	fmt.Fprint(p.out, "checking… ", time.Since(p.started).Round(time.Second))
	if p.of > 0 {
		fmt.Fprintf(p.out, ", %d of %d done", p.done, p.of)
	}
	p.clock.Reset(time.Second)
}

// finished prints one of a number of results.
func (p *progress) finished(result string, of int) {
	p.update(func() {
		fmt.Fprint(p.out, result)
		p.done, p.of = p.done+1, of
	})
}

func (p *progress) stop() { p.update(func() { p.clock = nil }) }
