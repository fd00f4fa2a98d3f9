package snowflake

import (
	"cmp"
	"crypto/rsa"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"
	"github.com/youmark/pkcs8"
)

// namedConnection reads an entry of connections.toml. The driver's own reader
// takes the entry's name only from the environment, and no encrypted key.
func namedConnection(name string) (settings, error) {
	path, err := connectionsFile()
	if err != nil {
		return nil, err
	}
	var entries map[string]map[string]any
	if _, err := toml.DecodeFile(path, &entries); err != nil {
		if syntax, ok := errors.AsType[toml.ParseError](err); ok { // its message may quote a secret
			return nil, fmt.Errorf("line %d of %s is not TOML", syntax.Position.Line, path)
		}
		return nil, fmt.Errorf("reading %s: %w", path, err)
	}
	if entries[name] == nil {
		return nil, fmt.Errorf("%s has no connection %q (it has: %s)", path, name, strings.Join(slices.Sorted(maps.Keys(entries)), ", "))
	}
	s := settings{}
	for key, value := range entries[name] {
		s.set(key, fmt.Sprint(value))
	}
	// The file is shared with other clients, whose settings mean nothing here.
	maps.DeleteFunc(s, func(key, _ string) bool { return key == "connection" || !slices.Contains(knownNames, key) })
	s.resolvePaths(filepath.Dir(path))
	return s, nil
}

func connectionsFile() (string, error) {
	path := filepath.Join(absolute(cmp.Or(os.Getenv("SNOWFLAKE_HOME"), "~/.snowflake"), ""), "connections.toml")
	info, err := os.Stat(path)
	if err != nil {
		return "", fmt.Errorf("looking for named connections: %w", err)
	}
	if runtime.GOOS != "windows" && info.Mode()&0o022 != 0 {
		return "", fmt.Errorf("other users can change %s; run chmod 600 on it", path)
	}
	return path, nil
}

func (s settings) resolvePaths(dir string) {
	for _, name := range []string{"privateKeyFile", "tokenFilePath"} {
		if s[name] != "" {
			s[name] = absolute(s[name], dir)
		}
	}
}

func absolute(path, dir string) string {
	if home, err := os.UserHomeDir(); err == nil && strings.HasPrefix(path, "~/") {
		return filepath.Join(home, path[2:])
	}
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}

// takeKey reads the private key's file, if one is named.
func (s settings) takeKey() (*rsa.PrivateKey, error) {
	path, passphrase := s.take("privateKeyFile"), cmp.Or(s.take("privateKeyFilePwd"), os.Getenv("PRIVATE_KEY_PASSPHRASE"))
	if path == "" {
		return nil, nil
	}
	if strings.Contains(path, "PRIVATE KEY") {
		return nil, errors.New("private_key_file takes the path of a key, not the key itself")
	}
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("reading the private key: %w", err)
	}
	key, err := parseKey(text, passphrase)
	if err != nil {
		return nil, fmt.Errorf("the private key %s %w", path, err)
	}
	return key, nil
}

func parseKey(text []byte, passphrase string) (key *rsa.PrivateKey, err error) {
	block, _ := pem.Decode(text)
	switch {
	case block == nil:
		return nil, errors.New("is not a PEM file")
	case block.Type == "RSA PRIVATE KEY":
		key, err = x509.ParsePKCS1PrivateKey(block.Bytes)
	case block.Type != "ENCRYPTED PRIVATE KEY":
		key, err = pkcs8.ParsePKCS8PrivateKeyRSA(block.Bytes)
	case passphrase == "":
		return nil, errors.New("is encrypted: set PRIVATE_KEY_PASSPHRASE or private_key_file_pwd")
	default:
		if key, err = pkcs8.ParsePKCS8PrivateKeyRSA(block.Bytes, []byte(passphrase)); err != nil {
			return nil, fmt.Errorf("does not open with this passphrase (%w)", err)
		}
	}
	if err != nil {
		return nil, errors.New("is not an RSA key in PKCS #8 form")
	}
	return key, nil
}
