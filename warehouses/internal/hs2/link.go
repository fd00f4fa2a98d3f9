package hs2

import (
	"cmp"
	"context"
	"crypto/tls"
	"encoding/base64"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"strings"
	"time"

	"github.com/apache/thrift/lib/go/thrift"
	"github.com/beltran/gohive"
	"github.com/beltran/gohive/hiveserver"
	"github.com/beltran/gosasl"

	"github.com/parity/parity/internal/network"
)

const maxMessageBytes = 1 << 30

// checkTransport is the advice for a server that hangs up, or says nothing, at the sign-in.
const checkTransport = "check the URL's transport, auth and tls"

const plainTextAdvice = "if the server has no TLS, write tls=false in the URL"

// link is a signed-in transport. It carries one call at a time, and is of no
// use after one has failed.
type link struct {
	*hiveserver.TCLIServiceClient
	// cut ends the transport, and with it any call in flight.
	cut func()
}

// refusal is a failure of the transport that trying again would not mend.
type refusal struct{ error }

func (s *Server) dial(ctx context.Context) (*link, error) {
	open := s.openBinary
	if s.httpPath != "" {
		open = s.openHTTP
	}
	transport, cut, err := open(ctx)
	if err != nil {
		return nil, s.lost(ctx, err)
	}
	protocol := thrift.NewTBinaryProtocolFactoryConf(&thrift.TConfiguration{MaxMessageSize: maxMessageBytes})
	return &link{hiveserver.NewTCLIServiceClientFactory(transport, protocol), cut}, nil
}

// lost explains a failure of the transport.
func (s *Server) lost(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if refused, ok := errors.AsType[refusal](err); ok {
		return fmt.Errorf("%s: %w", s.address, refused)
	}
	explained := network.Explain(s.address, err)
	switch network.Classify(err) {
	case network.Untrusted:
		return fmt.Errorf("%w; name its authority with tls_ca=FILE in the URL", explained)
	case network.NotTLS:
		return fmt.Errorf("%w; %s", explained, plainTextAdvice)
	default:
		return explained
	}
}

// probe fails if the server does not answer a call on a new link. An error is an answer too.
func (s *Server) probe(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, s.probeTime)
	defer cancel()
	fresh, err := s.dial(ctx)
	if err == nil {
		defer fresh.cut()
		defer context.AfterFunc(ctx, fresh.cut)()
		// A call on the session itself could queue behind its statement.
		none := &hiveserver.THandleIdentifier{GUID: make([]byte, 16), Secret: make([]byte, 16)}
		_, err = fresh.GetInfo(ctx, &hiveserver.TGetInfoReq{SessionHandle: &hiveserver.TSessionHandle{SessionId: none}})
	}
	if err != nil && ctx.Err() != nil {
		return fmt.Errorf("%s does not answer a new connection either", s.address)
	}
	return nil
}

func (s *Server) host() string {
	host, _, _ := net.SplitHostPort(s.address)
	return host
}

// secret is never empty: even a server that checks no password wants one.
func (s *Server) secret() string { return cmp.Or(s.password, "anonymous") }

func (s *Server) openBinary(ctx context.Context) (thrift.TTransport, func(), error) {
	socket, err := new(net.Dialer).DialContext(ctx, "tcp", s.address)
	if err != nil {
		return nil, nil, err
	}
	cut := func() { _ = socket.Close() }
	defer context.AfterFunc(ctx, cut)()
	stream := thrift.NewStreamTransportRW(socket)
	if s.tls != nil {
		secured := tls.Client(socket, s.tls)
		if err := secured.Handshake(); err != nil {
			cut()
			if network.Classify(err) == network.Lost { // a server without TLS may just hang up
				err = fmt.Errorf("%w (%s; %s)", err, checkTransport, plainTextAdvice)
			}
			return nil, nil, err
		}
		stream = thrift.NewStreamTransportRW(secured)
	}
	if s.auth == authNoSASL {
		return stream, cut, nil
	}
	mechanism := "PLAIN"
	if s.auth == authKerberos {
		mechanism = "GSSAPI"
	}
	credentials := map[string]string{"username": s.user, "password": s.secret(), "service": s.service}
	sasl, err := gohive.NewTSaslTransport(stream, s.host(), mechanism, credentials, maxMessageBytes)
	if err == nil {
		err = sasl.Open()
	}
	if err == nil {
		return sasl, cut, nil
	}
	cut()
	if _, reason, refused := strings.Cut(err.Error(), fmt.Sprintf("status: %d ", gohive.BAD)); refused {
		return nil, nil, refusal{fmt.Errorf("the server refused the sign-in of %q %s", s.user, reason)}
	}
	return nil, nil, fmt.Errorf("%w (%s)", err, checkTransport)
}

func (s *Server) openHTTP(context.Context) (thrift.TTransport, func(), error) {
	address := url.URL{Scheme: "http", Host: s.address, Path: s.httpPath}
	if s.tls != nil {
		address.Scheme = "https"
	}
	cookies, _ := cookiejar.New(nil) // cannot fail without options
	connections := &http.Transport{Proxy: http.ProxyFromEnvironment, TLSClientConfig: s.tls, IdleConnTimeout: time.Minute}
	client := &http.Client{Jar: cookies, Transport: signedRequests{connections, s.authorization}}
	transport, err := thrift.NewTHttpClientWithOptions(address.String(), thrift.THttpClientOptions{Client: client})
	return transport, connections.CloseIdleConnections, err
}

// authorization signs one request: a server refuses a Kerberos token that it has seen before.
func (s *Server) authorization() (string, error) {
	if s.auth != authKerberos {
		return "Basic " + base64.StdEncoding.EncodeToString([]byte(s.user+":"+s.secret())), nil
	}
	mechanism, err := gosasl.NewGSSAPIMechanism(s.service)
	if err != nil {
		return "", err
	}
	client := gosasl.NewSaslClient(s.host(), mechanism)
	defer client.Dispose()
	ticket, err := client.Start()
	return "Negotiate " + base64.StdEncoding.EncodeToString(ticket), err
}

// signedRequests makes an error of every status but 200, so no redirect can
// carry the credentials elsewhere.
type signedRequests struct {
	next          http.RoundTripper
	authorization func() (string, error)
}

func (s signedRequests) RoundTrip(request *http.Request) (*http.Response, error) {
	authorization, err := s.authorization()
	if err != nil {
		return nil, refusal{err}
	}
	request = request.Clone(request.Context())
	request.Header.Set("Authorization", authorization)
	request.Header.Set("X-XSRF-HEADER", "true")
	response, err := s.next.RoundTrip(request)
	if err != nil || response.StatusCode == http.StatusOK {
		return response, err
	}
	_ = response.Body.Close()
	switch status := response.StatusCode; {
	case status == http.StatusUnauthorized || status == http.StatusForbidden:
		return nil, refusal{fmt.Errorf("the server refused the sign-in (HTTP %s)", response.Status)}
	case network.IsPassingStatus(status):
		return nil, fmt.Errorf("HTTP %s", response.Status)
	}
	return nil, refusal{fmt.Errorf("the server answered HTTP %s; check http_path", response.Status)}
}
