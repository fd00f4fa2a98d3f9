package network_test

import (
	"crypto/tls"
	"errors"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"github.com/parity/parity/internal/network"
	"github.com/parity/parity/warehouses"
)

func server(t *testing.T, secure *tls.Config) *httptest.Server {
	s := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, "half a reply")
		w.(http.Flusher).Flush()
		panic(http.ErrAbortHandler)
	}))
	s.Config.ErrorLog = log.New(io.Discard, "", 0)
	t.Cleanup(s.Close)
	if secure == nil {
		s.Start()
		return s
	}
	s.TLS, s.EnableHTTP2 = secure, true
	s.StartTLS()
	return s
}

func read(transport http.RoundTripper, url string) error {
	response, err := (&http.Client{Transport: network.MarkCuts(transport)}).Get(url)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	_, err = io.ReadAll(response.Body)
	return err
}

func TestErrorsAreClassedByWhatWentWrong(t *testing.T) {
	plain, secure, closed := server(t, nil), server(t, &tls.Config{}), server(t, nil)
	demanding := server(t, &tls.Config{ClientAuth: tls.RequireAnyClientCert, MaxVersion: tls.VersionTLS12})
	closed.Close()
	_, noFile := os.Open("no such file")
	for name, c := range map[string]struct {
		err  error
		want network.Fault
	}{
		"a missing file":        {noFile, network.None},
		"a closed port":         {read(&http.Transport{}, closed.URL), network.Lost},
		"a cut HTTP/1 body":     {read(&http.Transport{}, plain.URL), network.Lost},
		"a cut HTTP/2 body":     {read(secure.Client().Transport, secure.URL), network.Lost},
		"a slow name server":    {&net.DNSError{IsTimeout: true}, network.Lost},
		"an unknown name":       {&net.OpError{Op: "dial", Err: &net.DNSError{IsNotFound: true}}, network.UnknownHost},
		"an unknown authority":  {read(&http.Transport{}, secure.URL), network.Untrusted},
		"a server without TLS":  {read(&http.Transport{}, strings.Replace(plain.URL, "http", "https", 1)), network.NotTLS},
		"no client certificate": {read(demanding.Client().Transport, demanding.URL), network.Rejected},
	} {
		if got := network.Classify(c.err); got != c.want {
			t.Errorf("%s: %v has the class %d, want %d", name, c.err, got, c.want)
		}
		if transient := errors.Is(network.Explain("db:1", c.err), warehouses.ErrTransient); transient != (c.want <= network.Lost) {
			t.Errorf("%s: transient is %t", name, transient)
		}
	}
}

func TestOnlyThisMachineIsLoopback(t *testing.T) {
	for host, want := range map[string]bool{"localhost": true, "127.0.0.2": true, "::1": true, "localhost.example": false, "10.0.0.1": false, "": false} {
		if network.IsLoopback(host) != want {
			t.Errorf("IsLoopback(%q) is not %t", host, want)
		}
	}
}
