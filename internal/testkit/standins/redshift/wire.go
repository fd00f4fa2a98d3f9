package redshift

import (
	"bufio"
	"cmp"
	"encoding/binary"
	"io"
	"net"

	"github.com/jackc/pgx/v5/pgproto3"
)

// SHA256User is asked to sign in by Redshift's own digest, as a user with a SHA-256 password is.
const SHA256User = "hashed"

func translateRequests(server, client net.Conn) {
	requests := pgproto3.NewBackend(client, io.Discard)
	var state session
	for request, err := requests.ReceiveStartupMessage(); err == nil; request, err = requests.Receive() {
		switch request := request.(type) {
		case *pgproto3.StartupMessage:
			if request.Parameters["user"] == SHA256User {
				_, _ = client.Write([]byte("R\x00\x00\x00\x08\x00\x00\x00\x0d")) // the method 13
				return
			}
			// Any answer to a challenge then passes as it is.
			_ = requests.SetAuthType(pgproto3.AuthTypeSASLContinue)
		case *pgproto3.Query:
			request.String = state.translate(request.String)
		case *pgproto3.Parse:
			request.Query = state.translate(request.Query)
		}
		encoded, err := request.Encode(nil)
		if err == nil {
			_, err = server.Write(encoded)
		}
		if err != nil {
			return
		}
	}
}

// renumberTypes passes on the replies, with Redshift's numbers for its own types.
func renumberTypes(client io.Writer, server io.Reader, numbers map[uint32]uint32) {
	const header = 5 // a letter, then a length that counts itself
	in, out := bufio.NewReader(server), bufio.NewWriter(client)
	defer out.Flush()
	for start, err := in.Peek(header); err == nil; start, err = in.Peek(header) {
		message := make([]byte, 1+binary.BigEndian.Uint32(start[1:]))
		if _, err := io.ReadFull(in, message); err != nil {
			return
		}
		var columns pgproto3.RowDescription
		if message[0] == 'T' && columns.Decode(message[header:]) == nil {
			for i, field := range columns.Fields {
				columns.Fields[i].DataTypeOID = cmp.Or(numbers[field.DataTypeOID], field.DataTypeOID)
			}
			message, _ = columns.Encode(nil)
		}
		if _, err := out.Write(message); err != nil || in.Buffered() == 0 && out.Flush() != nil {
			return
		}
	}
}
