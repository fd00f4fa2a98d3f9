package network

import (
	"errors"
	"io"
	"net/http"
)

// IsPassingStatus reports whether an HTTP status says that the same request may succeed later.
func IsPassingStatus(code int) bool {
	return code == http.StatusTooManyRequests || code >= http.StatusInternalServerError && code != http.StatusNotImplemented
}

// MarkCuts makes every failure to read a response's body [Lost]. net/http does
// not export the errors of an HTTP/2 body that is cut.
func MarkCuts(next http.RoundTripper) http.RoundTripper { return markingTransport{next} }

type markingTransport struct{ next http.RoundTripper }

func (t markingTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := t.next.RoundTrip(request)
	if err == nil {
		response.Body = markingBody{response.Body}
	}
	return response, err
}

type markingBody struct{ io.ReadCloser }

func (b markingBody) Read(buffer []byte) (int, error) {
	n, err := b.ReadCloser.Read(buffer)
	if err != nil && !errors.Is(err, io.EOF) {
		err = cutBody{err}
	}
	return n, err
}

type cutBody struct{ error }

func (c cutBody) Unwrap() error { return c.error }
