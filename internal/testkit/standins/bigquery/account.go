package bigquery

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"sync"

	"github.com/golang-jwt/jwt/v5"

	"github.com/parity/parity/warehouses"
)

var accountKey = sync.OnceValues(func() (*rsa.PrivateKey, error) { return rsa.GenerateKey(rand.Reader, 2048) })

// AccountConfig opens the stand-in with the key file of a service account, whose tokens it issues itself.
func (s *Server) AccountConfig() warehouses.Config {
	key, err := accountKey()
	if err != nil {
		s.t.Fatal(err)
	}
	file, _ := json.Marshal(map[string]string{"type": "service_account", "client_email": "reader@stand-in.invalid", "token_uri": s.rest.URL + "/token",
		"private_key": string(pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(key)}))})
	config := s.config("", "credentials=key.json&")
	config.Dir = s.t.TempDir()
	if err := os.WriteFile(filepath.Join(config.Dir, "key.json"), file, 0o600); err != nil {
		s.t.Fatal(err)
	}
	return config
}

func (s *Server) exchangeKey(w http.ResponseWriter, request *http.Request) {
	key, err := accountKey()
	if err == nil {
		_, err = jwt.Parse(request.FormValue("assertion"), jwt.Keyfunc(func(*jwt.Token) (any, error) { return key.Public(), nil }))
	}
	if err == nil {
		err = s.nextFault(SignIn).strike(request.Context())
	}
	if err != nil {
		writeError(w, err)
		return
	}
	fmt.Fprintf(w, `{"access_token": %q, "token_type": "Bearer", "expires_in": 3600}`, s.newToken())
}
