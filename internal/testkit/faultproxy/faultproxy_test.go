package faultproxy_test

import (
	"errors"
	"io"
	"net"
	"os"
	"testing"
	"time"

	"github.com/parity/parity/internal/testkit/faultproxy"
)

func startEcho(t *testing.T) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = listener.Close() })
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			go func() { _, _ = io.Copy(conn, conn); _ = conn.Close() }()
		}
	}()
	return listener.Addr().String()
}

func dial(t *testing.T, proxy *faultproxy.Proxy) net.Conn {
	conn, err := net.Dial("tcp", proxy.Address)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = conn.Close() })
	return conn
}

// say sends a text and reads as many bytes as it wants back.
func say(t *testing.T, conn net.Conn, text, want string) {
	t.Helper()
	_, _ = io.WriteString(conn, text)
	got := make([]byte, len(want))
	if _, err := io.ReadFull(conn, got); err != nil || string(got) != want {
		t.Fatalf("%q came back as %q (%v), want %q", text, got, err, want)
	}
}

func TestCutStrikesAtTheChosenByteAndOnlySoOften(t *testing.T) {
	proxy := faultproxy.Start(t, startEcho(t), faultproxy.Fault{Request: "select", After: 5, Times: 1})
	conn := dial(t, proxy)
	say(t, conn, "hello, se", "hello, se")
	say(t, conn, "lect rows", "lect ")
	if n, err := conn.Read(make([]byte, 1)); n > 0 || err == nil {
		t.Error("the connection went on after the cut")
	}
	say(t, dial(t, proxy), "select rows", "select rows")
	if proxy.Struck() != 1 {
		t.Errorf("struck %d connections, want 1", proxy.Struck())
	}
}

func TestStallKeepsTheConnectionOpen(t *testing.T) {
	conn := dial(t, faultproxy.Start(t, startEcho(t), faultproxy.Fault{After: 2, Action: faultproxy.Stall}))
	say(t, conn, "rows", "ro")
	_ = conn.SetReadDeadline(time.Now().Add(50 * time.Millisecond))
	if _, err := conn.Read(make([]byte, 1)); !errors.Is(err, os.ErrDeadlineExceeded) {
		t.Errorf("reading gave %v, want a timeout", err)
	}
}

func TestPassCallsDoAndLosesNothing(t *testing.T) {
	called := make(chan struct{})
	fault := faultproxy.Fault{After: 2, Action: faultproxy.Pass, Do: func() { close(called) }}
	say(t, dial(t, faultproxy.Start(t, startEcho(t), fault)), "rows", "rows")
	select {
	case <-called:
	default:
		t.Error("Do was not called")
	}
}

func TestRestartHangsUpOnEveryConnection(t *testing.T) {
	proxy := faultproxy.Start(t, startEcho(t), faultproxy.Fault{Request: "select", After: 2, Action: faultproxy.Restart})
	idle := dial(t, proxy)
	say(t, idle, "hello", "hello")
	say(t, dial(t, proxy), "select", "se")
	if n, err := idle.Read(make([]byte, 1)); n > 0 || err == nil {
		t.Error("another connection outlived the restart")
	}
}
