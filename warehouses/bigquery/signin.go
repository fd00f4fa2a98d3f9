package bigquery

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"sync"
	"time"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/google"
	api "google.golang.org/api/bigquery/v2"
)

var errSignIn = errors.New("signing in to BigQuery failed")

// signIn gives access tokens to both clients. It looks for credentials only
// when the first token is needed.
type signIn struct {
	settings  settings
	transport http.RoundTripper

	mutex  sync.Mutex
	source oauth2.TokenSource
}

func (s *signIn) Token() (token *oauth2.Token, err error) {
	source, err := s.current()
	if err == nil {
		token, err = source.Token()
	}
	if err != nil {
		return nil, fmt.Errorf("%w: %w", errSignIn, err)
	}
	return token, nil
}

func (s *signIn) current() (source oauth2.TokenSource, err error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.source == nil {
		s.source, err = s.find()
	}
	return s.source, err
}

func (s *signIn) find() (oauth2.TokenSource, error) {
	// A token source takes no context per call, so a timeout has to bound it.
	ctx := context.WithValue(context.Background(), oauth2.HTTPClient, &http.Client{Transport: s.transport, Timeout: 15 * time.Second})
	switch {
	case s.settings.token != "":
		return oauth2.StaticTokenSource(&oauth2.Token{AccessToken: s.settings.token}), nil
	case s.settings.keyFile != "":
		key, err := os.ReadFile(s.settings.keyFile)
		if err != nil {
			return nil, err
		}
		account, err := google.JWTConfigFromJSON(key, api.BigqueryScope)
		if err != nil {
			return nil, fmt.Errorf("%s is not the key file of a service account", s.settings.keyFile)
		}
		return account.TokenSource(ctx), nil
	case s.settings.plaintext:
		return nil, errors.New("default credentials are never sent without TLS; give the URL a token or credentials")
	}
	return google.DefaultTokenSource(ctx, api.BigqueryScope)
}

// renew drops a token that the server has refused, and reports whether another can be had.
func (s *signIn) renew() bool {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.source = nil
	return s.settings.token == ""
}

// GetRequestMetadata and RequireTransportSecurity make it gRPC's credentials.
func (s *signIn) GetRequestMetadata(context.Context, ...string) (map[string]string, error) {
	token, err := s.Token()
	if err != nil {
		return nil, err
	}
	return map[string]string{"authorization": "Bearer " + token.AccessToken}, nil
}

func (s *signIn) RequireTransportSecurity() bool { return !s.settings.plaintext }
