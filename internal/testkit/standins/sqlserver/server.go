// Package sqlserver is a small stand-in for SQL Server, on loopback. It speaks
// enough of TDS for the real driver, and executes SELECTs on DuckDB.
//
// A type that DuckDB lacks is a struct of one text, named after the type, such
// as {money: '1.5'}. An ENUM stands for a VARCHAR in a UTF-8 collation.
package sqlserver

import (
	"context"
	"database/sql"
	"encoding/binary"
	"errors"
	"io"
	"math/bits"
	"net"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"unicode/utf16"

	"github.com/duckdb/duckdb-go/v2"

	"github.com/parity/parity/internal/testkit/standins/duckstand"
)

// Password is the only one that the stand-in takes.
const Password = "stand-in-secret"

// Server is a running stand-in.
type Server struct {
	Address string
	db      *sql.DB
	// Rewrite, if set, changes each statement first. Set it before any connection.
	Rewrite func(statement string) string

	mutex      sync.Mutex
	statements []string
}

// Start serves until the test ends. The statements of setup, in T-SQL as far as the stand-in knows it, make its tables.
func Start(t testing.TB, setup string) *Server {
	t.Helper()
	s := &Server{db: duckstand.Open(t)}
	if _, err := s.db.Exec(functions + translate(setup)); err != nil {
		t.Fatal(err)
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	s.Address = listener.Addr().String()
	var serving sync.WaitGroup
	t.Cleanup(func() {
		_ = listener.Close()
		serving.Wait()
	})
	serving.Go(func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			serving.Go(func() { s.serve(t.Context(), conn) })
		}
	})
	return s
}

// Statements lists all that was received.
func (s *Server) Statements() []string {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return slices.Clone(s.statements)
}

// functions are T-SQL's. RAISE(n) fails with that number.
const functions = `CREATE MACRO schema_name() AS 'main'; CREATE MACRO db_name() AS 'shop'; CREATE MACRO serverproperty(name) AS 'stand-in';
	CREATE MACRO unicode_char(n) AS chr(n); CREATE MACRO raise(n) AS error('number ' || n);`

var rewrites = []struct {
	pattern     *regexp.Regexp
	replacement string
}{
	{regexp.MustCompile(`\bN'`), "'"},
	{regexp.MustCompile(`\[([^\]]*)\]`), `"$1"`},
	{regexp.MustCompile(` COLLATE \w+`), ""},
	{regexp.MustCompile(`AS N(VAR)?CHAR\(\w+\)`), "AS VARCHAR"},
	{regexp.MustCompile(`NCHAR\(`), "unicode_char("},
	{regexp.MustCompile(` \+ '`), " || '"},
	{regexp.MustCompile(`UNIQUEIDENTIFIER`), "UUID"},
	{regexp.MustCompile(`CAST\(('[^']*') AS (\w*MONEY|\w*DATETIME\w*|TIME|SQL_VARIANT)(\(7\))?\)`), "{$2: $1}"},
}

func translate(statement string) string {
	for _, rewrite := range rewrites {
		statement = rewrite.pattern.ReplaceAllString(statement, rewrite.replacement)
	}
	return statement
}

// The kinds of message.
const (
	sqlBatch  = 1
	reply     = 4
	attention = 6
	login     = 16
	prelogin  = 18
)

func (s *Server) serve(ctx context.Context, conn net.Conn) {
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	for {
		kind, message, err := readMessage(conn)
		if err != nil || writeMessage(conn, s.answer(ctx, kind, message)) != nil {
			return
		}
	}
}

func (s *Server) answer(ctx context.Context, kind byte, message []byte) []byte {
	switch kind {
	case prelogin: // one option, at offset 6: encryption is not supported
		return []byte{1, 0, 6, 0, 1, 0xff, 2}
	case login:
		if passwordOf(message) != Password {
			return failure(18456, "Login failed for user.")
		}
		// An acknowledgement of TDS 7.4, from a program with no name.
		return slices.Concat([]byte{0xad, 10, 0, 1, 0x74, 0, 0, 4, 0, 16, 0, 0, 0}, done(0))
	case attention:
		return done(doneAttention)
	case sqlBatch:
		headers := binary.LittleEndian.Uint32(message)
		return s.execute(ctx, fromUTF16(message[headers:]))
	}
	return failure(50000, "the stand-in takes only plain batches")
}

func (s *Server) execute(ctx context.Context, statement string) []byte {
	s.mutex.Lock()
	s.statements = append(s.statements, statement)
	s.mutex.Unlock()
	if strings.HasPrefix(statement, "SET ") {
		return done(0)
	}
	if s.Rewrite != nil {
		statement = s.Rewrite(statement)
	}
	result, err := s.query(ctx, translate(statement))
	if err != nil {
		return failure(numberOf(err), err.Error())
	}
	return result
}

var raised = regexp.MustCompile(`number (\d+)`)

func numberOf(err error) uint32 {
	if match := raised.FindStringSubmatch(err.Error()); match != nil {
		number, _ := strconv.ParseUint(match[1], 10, 32)
		return uint32(number)
	}
	if refusal, ok := errors.AsType[*duckdb.Error](err); ok && refusal.Type == duckdb.ErrorTypeCatalog {
		return 208
	}
	return 102
}

// passwordOf undoes the scrambling of LOGIN7, whose table of offsets has the password at 44.
func passwordOf(message []byte) string {
	offset, characters := binary.LittleEndian.Uint16(message[44:]), binary.LittleEndian.Uint16(message[46:])
	password := slices.Clone(message[offset : offset+2*characters])
	for i, b := range password {
		password[i] = bits.RotateLeft8(b^0xa5, 4)
	}
	return fromUTF16(password)
}

const headerSize, packetSize, lastPacket = 8, 4096, 1

func readMessage(conn io.Reader) (kind byte, message []byte, err error) {
	for header := make([]byte, headerSize); header[1]&lastPacket == 0; {
		if _, err := io.ReadFull(conn, header); err != nil {
			return 0, nil, err
		}
		body := make([]byte, binary.BigEndian.Uint16(header[2:])-headerSize)
		if _, err := io.ReadFull(conn, body); err != nil {
			return 0, nil, err
		}
		kind, message = header[0], append(message, body...)
	}
	return kind, message, nil
}

func writeMessage(conn io.Writer, message []byte) error {
	var packets []byte
	var start int
	for body := range slices.Chunk(message, packetSize-headerSize) {
		start = len(packets)
		packets = binary.BigEndian.AppendUint16(append(packets, reply, 0), uint16(headerSize+len(body)))
		packets = append(append(packets, 0, 0, 0, 0), body...)
	}
	packets[start+1] = lastPacket
	_, err := conn.Write(packets)
	return err
}

func fromUTF16(data []byte) string {
	units := make([]uint16, len(data)/2)
	_, _ = binary.Decode(data, binary.LittleEndian, units) // the sizes fit
	return string(utf16.Decode(units))
}
