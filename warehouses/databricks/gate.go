package databricks

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"time"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"

	"github.com/parity/parity/warehouses"
)

// gate carries the requests of one driver connection. It signs them, keeps
// telemetry in, lets them be cut off, and shows each reply to the ledger.
type gate struct {
	settings    *settings
	connections *http.Transport
	tokens      oauth2.TokenSource
	// life ends every request, also those that the driver makes uncancellable.
	life context.Context
	shut context.CancelFunc

	ledger ledger
	// fault is why the latest request failed. The driver drops or flattens such errors.
	fault error
}

func newGate(s *settings) *gate {
	g := &gate{settings: s, connections: &http.Transport{Proxy: http.ProxyFromEnvironment, ForceAttemptHTTP2: true, IdleConnTimeout: time.Minute}}
	g.life, g.shut = context.WithCancel(context.Background())
	g.tokens = oauth2.StaticTokenSource(&oauth2.Token{AccessToken: s.secret})
	if s.user != tokenUser {
		principal := clientcredentials.Config{ClientID: s.user, ClientSecret: s.secret, Scopes: []string{"all-apis"},
			TokenURL: s.workspace.JoinPath("oidc/v1/token").String(), AuthStyle: oauth2.AuthStyleInHeader}
		g.tokens = principal.TokenSource(context.WithValue(g.life, oauth2.HTTPClient, &http.Client{Transport: g.connections}))
	}
	return g
}

func (g *gate) RoundTrip(request *http.Request) (*http.Response, error) {
	// No option of the driver switches off its feature flags and telemetry.
	if request.URL.Path != g.settings.path || request.URL.Hostname() != g.settings.workspace.Hostname() {
		return refuse(request), nil
	}
	response, err := g.exchange(request)
	if err == nil {
		return response, nil
	}
	g.fault = err
	if !errors.Is(err, warehouses.ErrTransient) || g.life.Err() != nil {
		return refuse(request), nil
	}
	if response != nil {
		return response, nil
	}
	return nil, err
}

// refuse gives an empty answer, on which the driver fails without retrying or logging.
func refuse(request *http.Request) *http.Response {
	if request.Body != nil {
		_ = request.Body.Close()
	}
	return &http.Response{StatusCode: http.StatusOK, Header: http.Header{}, Body: http.NoBody, Request: request}
}

// exchange returns a response with its error if the server sent one.
func (g *gate) exchange(request *http.Request) (*http.Response, error) {
	token, err := g.tokens.Token()
	if rejected, ok := errors.AsType[*oauth2.RetrieveError](err); ok {
		return nil, g.judge(rejected.Response, false)
	} else if err != nil {
		return nil, g.lost(err)
	}
	ctx, cancel := context.WithCancel(request.Context())
	defer cancel()
	defer context.AfterFunc(g.life, cancel)()
	request = request.Clone(ctx)
	token.SetAuthHeader(request)
	response, err := g.connections.RoundTrip(request)
	if err != nil {
		return nil, g.lost(err)
	}
	reply, err := io.ReadAll(response.Body)
	if err = errors.Join(err, response.Body.Close()); err != nil {
		return nil, g.lost(err)
	}
	response.Body = io.NopCloser(bytes.NewReader(reply))
	if response.StatusCode != http.StatusOK {
		// The driver would sleep for as long as it is told, past any cancellation.
		if seconds, _ := strconv.Atoi(response.Header.Get("Retry-After")); seconds > 30 {
			response.Header.Set("Retry-After", "30")
		}
		return response, g.judge(response, g.settings.user != tokenUser)
	}
	method, err := g.ledger.note(reply)
	if method != "CloseOperation" { // which follows a failed fetch
		g.fault = nil
	}
	return response, err
}

// judge explains an HTTP status. renewable says that a new session would bring a new token.
func (g *gate) judge(response *http.Response, renewable bool) error {
	host, status := g.settings.workspace.Host, response.StatusCode
	switch unsigned := status == http.StatusUnauthorized || status == http.StatusForbidden; {
	case unsigned && renewable:
		return fmt.Errorf("%w: %s refused the OAuth token (HTTP %s); it has expired, or the principal may not use the warehouse",
			warehouses.ErrTransient, host, response.Status)
	case unsigned:
		return fmt.Errorf("%s refused the sign-in (HTTP %s); the credentials are wrong or have expired, or may not use the warehouse", host, response.Status)
	case status == http.StatusTooManyRequests || status >= http.StatusInternalServerError:
		return fmt.Errorf("%w: %s answered HTTP %s", warehouses.ErrTransient, host, response.Status)
	}
	return fmt.Errorf("%s answered HTTP %s; check the URL's host and HTTP path", host, response.Status)
}

func (g *gate) lost(err error) error {
	if untrusted, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return fmt.Errorf("%s: %w", g.settings.workspace.Host, untrusted)
	}
	return fmt.Errorf("%w: the connection to %s failed: %w", warehouses.ErrTransient, g.settings.workspace.Host, err)
}
