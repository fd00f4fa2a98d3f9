package spark

import (
	"bytes"
	"context"
	"crypto/tls"
	"encoding/binary"
	"encoding/pem"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"
)

// The fronts give the test server, which speaks only SASL PLAIN over TCP, the
// other transports and a password check.

const user, password = "ann", "p@ss:w/rd"

// The kinds of a SASL message.
const saslStart, saslOK, saslBad = 1, 2, 3

func frame(prefix []byte, payload string) []byte {
	return append(binary.BigEndian.AppendUint32(prefix, uint32(len(payload))), payload...)
}

// readFrame reads a payload that follows its length, after skipping some bytes.
func readFrame(from io.Reader, skip int) (string, error) {
	header := make([]byte, skip+4)
	if _, err := io.ReadFull(from, header); err != nil {
		return "", err
	}
	payload := make([]byte, binary.BigEndian.Uint32(header[skip:]))
	_, err := io.ReadFull(from, payload)
	return string(payload), err
}

// signIn connects to the test server, and reads nothing yet.
func signIn(t *testing.T, server string) (net.Conn, error) {
	upstream, err := net.Dial("tcp", server)
	if err != nil {
		return nil, err
	}
	context.AfterFunc(t.Context(), func() { upstream.Close() })
	_, err = upstream.Write(append(frame([]byte{saslStart}, "PLAIN"), frame([]byte{saslOK}, "\x00test\x00test")...))
	return upstream, err
}

// binaryFront checks a password as an LDAP server would, then relays.
type binaryFront struct {
	address string
	// budget counts down the bytes sent to clients. The connection that exhausts it is cut, or stalls.
	budget atomic.Int64
	stall  atomic.Bool
}

func startBinaryFront(t *testing.T, server string, secure *tls.Config) *binaryFront {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { listener.Close() })
	if secure != nil {
		listener = tls.NewListener(listener, secure)
	}
	front := &binaryFront{address: listener.Addr().String()}
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			go front.relay(t, client, server)
		}
	}()
	return front
}

func (f *binaryFront) relay(t *testing.T, client net.Conn, server string) {
	defer client.Close()
	_, _ = readFrame(client, 1)
	if credentials, _ := readFrame(client, 1); credentials != "\x00"+user+"\x00"+password {
		_, _ = client.Write(frame([]byte{saslBad}, "Error validating the login"))
		return
	}
	upstream, err := signIn(t, server)
	if err != nil {
		return
	}
	go func() { _, _ = io.Copy(upstream, client) }()
	for chunk := make([]byte, 4096); ; {
		n, err := upstream.Read(chunk)
		if left := f.budget.Add(-int64(n)); left <= 0 && left > -int64(n) {
			if f.stall.Load() {
				<-t.Context().Done()
			}
			return
		}
		if _, writeErr := client.Write(chunk[:n]); err != nil || writeErr != nil {
			return
		}
	}
}

// httpFront carries each request to the test server as one SASL frame.
type httpFront struct {
	t      *testing.T
	server string
	// status, if set, answers every fetch.
	status atomic.Int64
	mutex  sync.Mutex
	idle   []net.Conn
}

func (f *httpFront) ServeHTTP(response http.ResponseWriter, request *http.Request) {
	call, _ := io.ReadAll(request.Body)
	switch name, secret, _ := request.BasicAuth(); {
	case request.URL.Path != "/gateway/hive":
		http.NotFound(response, request)
	case name != user || secret != password:
		response.WriteHeader(http.StatusUnauthorized)
	case f.status.Load() != 0 && bytes.Contains(call, []byte("FetchResults")):
		response.WriteHeader(int(f.status.Load()))
	default:
		reply, err := f.forward(string(call))
		if err != nil {
			response.WriteHeader(http.StatusBadGateway)
		}
		_, _ = io.WriteString(response, reply)
	}
}

func (f *httpFront) forward(call string) (reply string, err error) {
	var upstream net.Conn
	f.mutex.Lock()
	if len(f.idle) > 0 {
		upstream, f.idle = f.idle[0], f.idle[1:]
	}
	f.mutex.Unlock()
	if upstream == nil {
		if upstream, err = signIn(f.t, f.server); err != nil {
			return "", err
		}
		_, _ = readFrame(upstream, 1)
	}
	_, _ = upstream.Write(frame(nil, call))
	reply, err = readFrame(upstream, 0)
	f.mutex.Lock()
	defer f.mutex.Unlock()
	f.idle = append(f.idle, upstream)
	return reply, err
}

// writeAuthority saves the certificate that a test server signed itself.
func writeAuthority(t *testing.T, server *httptest.Server) (dir, file string) {
	dir, file = t.TempDir(), "authority.pem"
	encoded := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})
	if err := os.WriteFile(filepath.Join(dir, file), encoded, 0o600); err != nil {
		t.Fatal(err)
	}
	return dir, file
}
