// Package faulttest runs whole features on an engine while a proxy breaks its
// connections. It holds every run to the same promises: exact counts or status 2,
// no secret in the report, and nothing left on the server.
package faulttest

import (
	"context"
	"encoding/json"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/parity/parity/internal/report"
	"github.com/parity/parity/internal/runner"
	"github.com/parity/parity/internal/settings"
	"github.com/parity/parity/internal/testkit/faultproxy"
	"github.com/parity/parity/internal/testkit/featuretest"
	"github.com/parity/parity/warehouses"
)

// Server is a server of one test's own. It has the table orders, whose integers
// id and amount both run from 1 to 10,000.
type Server struct {
	// Config opens it without TLS. With a Scratch, staging is tested too.
	Config warehouses.Config
	// Address is the host and port, and Secret the password or token, as Config spells them.
	Address, Secret string
	// Midway is a number of bytes that ends within what the server sends back on the
	// connection that a query came by.
	Midway int
	// Exec runs a statement outside Parity.
	Exec func(ctx context.Context, statement string) error
	// Busy counts Parity's sessions and running queries, and Staged its tables in the scratch place.
	Busy, Staged func() int
}

// Run runs each test on a new server.
func Run(t *testing.T, start func(*testing.T) Server) {
	run := func(name string, test func(subject)) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(subject{t, start(t)})
		})
	}
	for stage, request := range stages {
		for name, test := range map[string]func(subject, faultproxy.Fault){
			"one cut": oneCut, "lasting cut": lastingCut, "restart": restart, "stall": stall, "interrupt": interrupt, "write": write,
		} {
			run(name+" in the "+stage, func(s subject) { test(s, faultproxy.Fault{Request: request, After: s.Midway}) })
		}
	}
	run("staged and cut once", stagedAndCutOnce)
	run("staged and cut for good", stagedAndCutForGood)
	run("staged and interrupted", stagedAndInterrupted)
	run("read-only", readOnly)
	run("wrong secret", wrongSecret)
}

type subject struct {
	t *testing.T
	Server
}

// through gives the subject as it is reached through a faulty proxy.
func (s subject) through(fault faultproxy.Fault) (subject, *faultproxy.Proxy) {
	proxy := faultproxy.Start(s.t, s.Address, fault)
	s.Config.URL = strings.Replace(s.Config.URL, s.Address, proxy.Address, 1)
	s.Config.Endpoint = strings.Replace(s.Config.Endpoint, s.Address, proxy.Address, 1)
	return s, proxy
}

// run runs the steps of a scenario, in which the server is the target.
func (s subject) run(ctx context.Context, steps string) report.Run {
	s.t.Helper()
	text := "Feature: faults\nScenario: s\n" + steps
	run, err := runner.Run(ctx, nil, runner.Options{FS: fstest.MapFS{"test.feature": {Data: []byte(text)}},
		Warehouses: map[string]settings.Warehouse{"target": {Config: s.Config, Concurrency: settings.DefaultConcurrency}}})
	if err != nil {
		s.t.Fatal(err)
	}
	featuretest.Expect(s.t, text, run)
	if encoded, err := json.Marshal(run); err != nil || strings.Contains(string(encoded), s.Secret) {
		s.t.Errorf("the report shows the secret (%v): %s", err, encoded)
	}
	if s.Staged != nil && s.Staged() > 0 {
		s.t.Error("a staged table was left behind")
	}
	// A server may notice a moment later that its client has gone.
	for deadline := time.Now().Add(time.Minute); s.Busy() > 0; time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			s.t.Fatal("a session or a query was left behind")
		}
	}
	return run
}

func (s subject) want(what string, got, want int) {
	s.t.Helper()
	if got != want {
		s.t.Errorf("%s: %d, want %d", what, got, want)
	}
}
