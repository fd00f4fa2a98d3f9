package objects

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/parity/parity/internal/network"
)

// Attempts bounds the tries of a request, and of a download that is cut short.
const Attempts = 4

// Limits are shortened by tests.
var Limits = struct {
	Silence, Backoff time.Duration
	PartSize         int64 // how much of an object one request asks for
}{Silence: time.Minute, Backoff: 5 * time.Second, PartSize: 16 << 20}

// Tune fits a transport to downloads, and makes its connections fail once silent for too long. The SDKs would wait for ever.
func Tune(transport *http.Transport) {
	transport.MaxIdleConnsPerHost = parallelRequests
	dial, timeout := transport.DialContext, Limits.Silence
	transport.DialContext = func(ctx context.Context, network, address string) (net.Conn, error) {
		conn, err := dial(ctx, network, address)
		if err != nil {
			return nil, err
		}
		return watchedConn{conn, timeout}, nil
	}
}

// NewTransport gives a tuned transport that never unpacks an object.
func NewTransport() *http.Transport {
	transport := &http.Transport{Proxy: http.ProxyFromEnvironment, DisableCompression: true, IdleConnTimeout: 30 * time.Second,
		DialContext: (&net.Dialer{Timeout: 30 * time.Second}).DialContext}
	Tune(transport)
	return transport
}

type watchedConn struct {
	net.Conn
	timeout time.Duration
}

func (c watchedConn) Read(buffer []byte) (int, error) {
	_ = c.SetDeadline(time.Now().Add(c.timeout)) // if this fails, so does the read
	return c.Conn.Read(buffer)
}

func (c watchedConn) Write(buffer []byte) (int, error) {
	_ = c.SetDeadline(time.Now().Add(c.timeout))
	return c.Conn.Write(buffer)
}

// Explain words the failure of a request, given the status of its reply, if it had one.
func Explain(ctx context.Context, doing string, status int, err error) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	// The error of a request quotes its URL, which may be signed.
	lost := network.Classify(err) == network.Lost
	if request, ok := errors.AsType[*url.Error](err); ok {
		err = request.Err
	}
	if lost || network.IsPassingStatus(status) {
		err = network.Transient(err)
	}
	return fmt.Errorf("%s: %w", doing, err)
}

// OffsetOf reads the start of a Content-Range header. A reply with none starts at zero.
func OffsetOf(contentRange *string) (offset int64) {
	if contentRange == nil {
		return 0
	}
	if _, err := fmt.Sscanf(*contentRange, "bytes %d-", &offset); err != nil {
		return -1
	}
	return offset
}

// SplitURL parts a warehouse's URL into its location, as written, and the parameters, which must be known ones.
func SplitURL(text string, known ...string) (location string, parameters url.Values, err error) {
	location, query, _ := strings.Cut(text, "?")
	if parameters, err = url.ParseQuery(query); err != nil {
		return "", nil, errors.New("the URL's parameters are not percent-encoded")
	}
	for name := range parameters {
		if !slices.Contains(known, name) {
			return "", nil, fmt.Errorf("the URL has the unknown parameter %.20q; it takes %s", name, strings.Join(known, ", "))
		}
	}
	return location, parameters, nil
}
