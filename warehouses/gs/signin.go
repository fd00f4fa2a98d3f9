package gs

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"sync"
	"time"

	"cloud.google.com/go/storage"
	"golang.org/x/oauth2"
	"golang.org/x/oauth2/google"

	"github.com/parity/parity/internal/network"
)

// signIn is at most one way of signing in. With none, Google's default credentials serve.
type signIn struct {
	keyFile, token string
	anonymous      bool
}

// sign adds access tokens to requests. A server without TLS is taken for an
// emulator: it never gets the default credentials, nor any unless it is on this machine.
func (in signIn) sign(base http.RoundTripper, endpoint string) (http.RoundTripper, error) {
	server, err := url.Parse(endpoint)
	if err != nil {
		return nil, errors.New("the endpoint is not a URL")
	}
	plaintext, given := server.Scheme == "http", in.keyFile != "" || in.token != ""
	switch {
	case in.anonymous, plaintext && !given:
		return base, nil
	case plaintext && !network.IsLoopback(server.Hostname()):
		return nil, errors.New("credentials are never sent to another machine without TLS; give an https endpoint")
	}
	// A token source takes no context for each call, so a timeout has to bound it.
	ctx := context.WithValue(context.Background(), oauth2.HTTPClient, &http.Client{Transport: base, Timeout: 15 * time.Second})
	return &oauth2.Transport{Base: base, Source: lazySource(sync.OnceValues(func() (oauth2.TokenSource, error) { return in.source(ctx) }))}, nil
}

func (in signIn) source(ctx context.Context) (oauth2.TokenSource, error) {
	if in.token != "" {
		return oauth2.StaticTokenSource(&oauth2.Token{AccessToken: in.token}), nil
	}
	if in.keyFile == "" {
		return google.DefaultTokenSource(ctx, storage.ScopeReadOnly)
	}
	key, err := os.ReadFile(in.keyFile)
	if err != nil {
		return nil, err
	}
	account, err := google.JWTConfigFromJSON(key, storage.ScopeReadOnly)
	if err != nil {
		return nil, fmt.Errorf("%s is not the key file of a service account", in.keyFile)
	}
	return account.TokenSource(ctx), nil
}

// lazySource looks for credentials only once a request needs them.
type lazySource func() (oauth2.TokenSource, error)

func (find lazySource) Token() (*oauth2.Token, error) {
	source, err := find()
	if err != nil {
		return nil, signInError{err}
	}
	token, err := source.Token()
	if err != nil {
		return nil, signInError{err}
	}
	return token, nil
}

type signInError struct{ cause error }

func (e signInError) Error() string { return "signing in: " + e.cause.Error() }
