// Package network tells the ways in which a connection fails, by the types of its errors.
package network

import (
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"

	"github.com/parity/parity/warehouses"
)

// Fault is a class of errors.
type Fault int

// The classes. Only Lost may pass by itself.
const (
	None        Fault = iota // not an error of the network
	Lost                     // a connection was refused, cut or silent
	UnknownHost              // the name does not resolve
	Untrusted                // the server's certificate was not accepted
	NotTLS                   // the server answered a TLS handshake in plain text
	Rejected                 // the server ended a TLS handshake with an alert
)

// Classify finds the class of an error. Check the context first: a cancelled request may look Lost.
func Classify(err error) Fault {
	lookup, isLookup := errors.AsType[*net.DNSError](err)
	operation, isOperation := errors.AsType[*net.OpError](err)
	timed, isTimed := errors.AsType[net.Error](err)
	switch {
	case isLookup && lookup.IsNotFound:
		return UnknownHost
	case has[*tls.CertificateVerificationError](err):
		return Untrusted
	case has[tls.RecordHeaderError](err), errors.Is(err, http.ErrSchemeMismatch):
		return NotTLS
	case isOperation && operation.Op == "remote error": // how crypto/tls reports an alert
		return Rejected
	case isLookup, isOperation, isTimed && timed.Timeout(), has[*url.Error](err), has[cutBody](err),
		errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF), errors.Is(err, net.ErrClosed):
		return Lost
	}
	return None
}

func has[E error](err error) bool {
	_, found := errors.AsType[E](err)
	return found
}

// Transient marks an error as [warehouses.ErrTransient].
func Transient(err error) error { return fmt.Errorf("%w: %w", warehouses.ErrTransient, err) }

// Explain words the failure of a connection to an address. It marks the failure
// as transient unless its class says that it will last.
func Explain(address string, err error) error {
	switch Classify(err) {
	case UnknownHost:
		return fmt.Errorf("connecting to %s: no such host", address)
	case Untrusted, NotTLS, Rejected:
		return fmt.Errorf("connecting to %s: %w", address, err)
	default:
		return Transient(fmt.Errorf("the connection to %s failed: %w", address, err))
	}
}

// IsLoopback reports whether a host, given without a port, is this machine.
func IsLoopback(host string) bool {
	return strings.EqualFold(host, "localhost") || net.ParseIP(host).IsLoopback()
}
