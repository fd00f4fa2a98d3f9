package redshift

import (
	"bufio"
	"encoding/binary"
	"errors"
	"io"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"
)

var errSHA256 = errors.New("the user's password is stored as SHA-256, which only Amazon's own drivers can sign in with; " +
	"set it again in clear text or as an MD5 hash, or use a temporary password from IAM")

// explainDigest makes a sign-in by Redshift's own digest fail with advice. The driver would only call it unknown.
func explainDigest(config *pgconn.Config) {
	build := config.BuildFrontend
	config.BuildFrontend = func(replies io.Reader, requests io.Writer) *pgproto3.Frontend {
		return build(&firstReply{rest: bufio.NewReader(replies)}, requests)
	}
}

// firstReply looks at the server's first message, which says how to sign in.
type firstReply struct {
	rest    *bufio.Reader
	checked bool
}

func (r *firstReply) Read(p []byte) (int, error) {
	const size, digestMethod = 9, 13 // of a letter, a length and a method
	if !r.checked {
		start, err := r.rest.Peek(size)
		if err != nil {
			return 0, err
		}
		if start[0] == 'R' && binary.BigEndian.Uint32(start[size-4:]) == digestMethod {
			return 0, errSHA256
		}
		r.checked = true
	}
	return r.rest.Read(p)
}
