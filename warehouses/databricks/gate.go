package databricks

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"time"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"

	"github.com/parity/parity/internal/network"
	"github.com/parity/parity/internal/retry"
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
	g := &gate{settings: s, connections: http.DefaultTransport.(*http.Transport).Clone()}
	g.life, g.shut = context.WithCancel(context.Background())
	g.tokens = oauth2.StaticTokenSource(&oauth2.Token{AccessToken: s.secret})
	if s.user != tokenUser {
		principal := clientcredentials.Config{ClientID: s.user, ClientSecret: s.secret, Scopes: []string{"all-apis"},
			TokenURL: s.workspace.JoinPath("oidc/v1/token").String(), AuthStyle: oauth2.AuthStyleInHeader}
		g.tokens = principal.TokenSource(context.WithValue(g.life, oauth2.HTTPClient, &http.Client{Transport: g.connections, Timeout: patience.silence}))
	}
	return g
}

func (g *gate) RoundTrip(request *http.Request) (*http.Response, error) {
	// No option of the driver switches off its feature flags and telemetry.
	if request.URL.Path != g.settings.path || request.URL.Hostname() != g.settings.workspace.Hostname() {
		return refuse(request), nil
	}
	call, err := io.ReadAll(request.Body)
	if err = errors.Join(err, request.Body.Close()); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancel(request.Context())
	defer cancel()
	defer context.AfterFunc(g.life, cancel)()
	// The driver is shown no HTTP status: it would sleep past a cancellation, and print to stderr on giving up.
	pauses := retry.Policy{First: retryPause, Longest: 30 * retryPause, Attempts: retries + 1}.Start()
	for {
		response, err := g.exchange(request.Clone(ctx), call)
		if err == nil {
			return response, nil
		}
		g.fault = err
		switch wait, throttled := retryAfter(response); {
		case throttled && pauses.WaitAtLeast(ctx, wait) == nil:
		case request.Context().Err() != nil:
			return nil, err
		case throttled, !errors.Is(err, warehouses.ErrTransient), ctx.Err() != nil:
			return refuse(request), nil
		default:
			return nil, err // which the driver retries, if the call is safe to repeat
		}
	}
}

// retryAfter says whether a response asks for the call to be made again, and when.
func retryAfter(response *http.Response) (wait time.Duration, throttled bool) {
	if response == nil || response.StatusCode != http.StatusTooManyRequests && response.StatusCode != http.StatusServiceUnavailable {
		return 0, false
	}
	seconds, _ := strconv.Atoi(response.Header.Get("Retry-After"))
	return time.Duration(seconds) * time.Second, true
}

// refuse gives an empty answer, on which the driver fails without retrying or logging.
func refuse(request *http.Request) *http.Response {
	if request.Body != nil {
		_ = request.Body.Close()
	}
	return &http.Response{StatusCode: http.StatusOK, Header: http.Header{}, Body: http.NoBody, Request: request}
}

// exchange returns a response with its error if the server sent one.
func (g *gate) exchange(request *http.Request, call []byte) (*http.Response, error) {
	token, err := g.tokens.Token()
	if rejected, ok := errors.AsType[*oauth2.RetrieveError](err); ok {
		return nil, g.judge(rejected.Response, false)
	} else if err != nil {
		return nil, g.lost(err)
	}
	ctx, cancel := context.WithTimeout(request.Context(), patience.silence)
	defer cancel()
	request = request.WithContext(ctx)
	request.Body = io.NopCloser(bytes.NewReader(call))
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
	answer := host + " answered HTTP " + response.Status
	if reason := cmp.Or(response.Header.Get("X-Databricks-Reason-Phrase"), response.Header.Get("X-Thriftserver-Error-Message")); reason != "" {
		answer += fmt.Sprintf(" (%.200s)", reason)
	}
	switch unsigned := status == http.StatusUnauthorized || status == http.StatusForbidden; {
	case unsigned && renewable:
		return fmt.Errorf("%w: %s refused the OAuth token (HTTP %s); it has expired, or the principal may not use the warehouse",
			warehouses.ErrTransient, host, response.Status)
	case unsigned:
		return fmt.Errorf("%s refused the sign-in (HTTP %s); the credentials are wrong or have expired, or may not use the warehouse", host, response.Status)
	case status == http.StatusServiceUnavailable:
		return starting{answer}
	case network.IsPassingStatus(status):
		return fmt.Errorf("%w: %s", warehouses.ErrTransient, answer)
	}
	return fmt.Errorf("%s; check the URL's host and HTTP path", answer)
}

func (g *gate) lost(err error) error { return network.Explain(g.settings.workspace.Host, err) }
