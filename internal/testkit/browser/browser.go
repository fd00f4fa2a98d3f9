//go:build unix

// Package browser shows local files in Chromium, which it drives through the DevTools protocol on a pipe.
package browser

import (
	"bufio"
	"encoding/json"
	"os"
	"os/exec"
	"syscall"
	"testing"
	"time"

	"github.com/parity/parity/warehouses/warehousetest"
)

// Page is the one tab of a browser that can resolve no name.
type Page struct {
	t       testing.TB
	in      *os.File
	out     *os.File
	replies *bufio.Reader
	calls   int
	session string
	// events counts those that have come, by name.
	events map[string]int
}

// Start runs Chromium until the test ends. It skips the test if there is none.
func Start(t testing.TB) *Page {
	program := warehousetest.URL(t, "chromium")
	profile, err := os.MkdirTemp("", "chromium")
	check(t, err)
	commands, in, err := os.Pipe()
	check(t, err)
	out, replies, err := os.Pipe()
	check(t, err)
	chromium := exec.Command(program, "--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
		"--disable-component-update", "--disable-sync", "--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND",
		"--remote-debugging-pipe", "--user-data-dir="+profile, "about:blank")
	if os.Geteuid() == 0 { // it does not start as root otherwise
		chromium.Args = append(chromium.Args, "--no-sandbox")
	}
	chromium.Env = append(chromium.Environ(), "TMPDIR="+profile)
	chromium.ExtraFiles = []*os.File{commands, replies}
	chromium.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	check(t, chromium.Start())
	_, _ = commands.Close(), replies.Close()
	t.Cleanup(func() {
		_, _ = syscall.Kill(-chromium.Process.Pid, syscall.SIGKILL), chromium.Wait()
		_, _, _ = in.Close(), out.Close(), os.RemoveAll(profile)
	})

	p := &Page{t: t, in: in, out: out, replies: bufio.NewReader(out), events: map[string]int{}}
	var tab struct{ TargetID, SessionID string }
	p.Call("Target.createTarget", Arguments{"url": "about:blank"}, &tab)
	p.Call("Target.attachToTarget", Arguments{"targetId": tab.TargetID, "flatten": true}, &tab)
	p.session = tab.SessionID
	p.Call("Page.enable", nil, nil)
	p.Call("Runtime.enable", nil, nil)
	return p
}

// In gives the page to a subtest, until that ends.
func (p *Page) In(t testing.TB) *Page {
	outer := p.t
	p.t = t
	t.Cleanup(func() { p.t = outer })
	return p
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Arguments are those of a method of the protocol.
type Arguments map[string]any

type message struct {
	ID      int             `json:"id,omitempty"`
	Session string          `json:"sessionId,omitempty"`
	Method  string          `json:"method,omitempty"`
	Params  Arguments       `json:"params,omitempty"`
	Result  json.RawMessage `json:"result,omitempty"`
	Error   json.RawMessage `json:"error,omitempty"`
}

// Call calls a method of the protocol, and decodes its result unless that is nil.
func (p *Page) Call(method string, arguments Arguments, result any) {
	p.t.Helper()
	p.calls++
	request, err := json.Marshal(message{ID: p.calls, Session: p.session, Method: method, Params: arguments})
	check(p.t, err)
	_, err = p.in.Write(append(request, 0))
	check(p.t, err)
	reply := p.receive()
	for reply.ID != p.calls {
		reply = p.receive()
	}
	if reply.Error != nil {
		p.t.Fatalf("%s: %s", method, reply.Error)
	}
	if result != nil {
		check(p.t, json.Unmarshal(reply.Result, result))
	}
}

func (p *Page) receive() (received message) {
	p.t.Helper()
	check(p.t, p.out.SetReadDeadline(time.Now().Add(2*time.Minute)))
	content, err := p.replies.ReadBytes(0)
	check(p.t, err)
	check(p.t, json.Unmarshal(content[:len(content)-1], &received))
	if received.Method == "Runtime.exceptionThrown" {
		p.t.Errorf("the page's script failed: %v", received.Params)
	}
	p.events[received.Method]++
	return received
}

// Open loads a file afresh. Its path is absolute, and may end with a fragment.
func (p *Page) Open(path string) {
	p.t.Helper()
	const loaded = "Page.loadEventFired"
	for _, url := range []string{"about:blank", "file://" + path} {
		before := p.events[loaded]
		p.Call("Page.navigate", Arguments{"url": url}, nil)
		for p.events[loaded] == before {
			p.receive()
		}
	}
}

// Medium is what a page is laid out for.
type Medium struct {
	Name, Media string
	Width       int
}

// The media. Paper is A4 less its margins.
var (
	Desk  = Medium{"desk", "screen", 1200}
	Phone = Medium{"phone", "screen", 360}
	Paper = Medium{"paper", "print", 688}
)

// Use lays pages out for a medium.
func (p *Page) Use(medium Medium) {
	p.Call("Emulation.setEmulatedMedia", Arguments{"media": medium.Media}, nil)
	p.Call("Emulation.setDeviceMetricsOverride", Arguments{"width": medium.Width, "height": 800, "deviceScaleFactor": 1, "mobile": false}, nil)
}

// Ask gives the value of a script's last statement, as text. The script has one(selector) and all(selector).
func (p *Page) Ask(script string) string {
	p.t.Helper()
	const helpers = `var one = s => document.querySelector(s), all = s => [...document.querySelectorAll(s)];`
	quoted, _ := json.Marshal(script)
	var answer struct {
		Result           struct{ Value string }
		ExceptionDetails json.RawMessage
	}
	p.Call("Runtime.evaluate", Arguments{"expression": helpers + "String(eval(" + string(quoted) + "))"}, &answer)
	if answer.ExceptionDetails != nil {
		p.t.Fatalf("%s: %s", script, answer.ExceptionDetails)
	}
	return answer.Result.Value
}
