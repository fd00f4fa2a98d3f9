package mysql

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/parity/parity/warehouses"
	"github.com/parity/parity/warehouses/internal/sqlarrow"
)

// session is one connection, in one read-only transaction.
type session struct {
	warehouse  *warehouse
	conn       *sql.Conn
	id, label  string
	statements int
	// lost is set once the snapshot may be gone, so that nothing reads later data in its place.
	lost error
}

func (s *session) Close() error {
	if err := s.conn.Close(); !errors.Is(err, sql.ErrConnDone) {
		return err
	}
	return nil
}

func (s *session) explain(ctx context.Context, err error) error {
	err = s.warehouse.explain(ctx, err)
	if errors.Is(err, warehouses.ErrTransient) {
		s.lost = err
	}
	return err
}

func (s *session) Describe(ctx context.Context, query string) ([]warehouses.Column, error) {
	described, err := s.start(ctx, "SELECT * FROM ("+query+"\n) parity_described LIMIT 0")
	if err != nil {
		return nil, err
	}
	defer described.finish()
	described.rows.Next()
	if err := described.rows.Err(); err != nil {
		return nil, s.explain(ctx, err)
	}
	return described.columns, nil
}

func (s *session) Query(ctx context.Context, query string) (array.RecordReader, error) {
	rows, err := s.stream(ctx, query)
	if err != nil {
		return nil, err
	}
	return warehouses.Stream(rows.Schema(), func() (arrow.RecordBatch, error) {
		batch, err := warehouses.NextBatch(rows)
		if err == io.EOF { //nolint:errorlint // an EOF within another error is a cut connection
			if err := s.checkWarnings(ctx, strings.Contains(query, digestStart)); err != nil {
				return nil, err
			}
		}
		return batch, err
	}, rows.Release), nil
}

func (s *session) stream(ctx context.Context, query string) (array.RecordReader, error) {
	running, err := s.start(ctx, query)
	if err != nil {
		return nil, err
	}
	explain := func(err error) error { return s.explain(ctx, err) }
	return sqlarrow.Result{Rows: running.rows, Columns: running.columns, Explain: explain, Finish: running.finish}.Stream(ctx), nil
}

// texts runs a small query of our own.
func (s *session) texts(ctx context.Context, query string) ([][]string, error) {
	return warehouses.ReadStrings(s.stream(ctx, query))
}

// checkWarnings fails if the last statement gave a value that is not the stored one.
func (s *session) checkWarnings(ctx context.Context, inFingerprint bool) error {
	warnings, err := s.texts(ctx, "SHOW WARNINGS")
	if err != nil {
		return err
	}
	for _, row := range warnings {
		warning := serverError{number: uint16(number(row[1])), message: row[2]}
		if err := lostValue(warning, inFingerprint); err != nil {
			return err
		}
	}
	return nil
}

func (s *session) Identify(ctx context.Context) (warehouses.Server, error) {
	about, err := s.texts(ctx, "SELECT "+onMySQL("'MySQL'")+onMariaDB("'MariaDB'")+", VERSION()")
	if err != nil {
		return warehouses.Server{}, err
	}
	cipher, err := s.texts(ctx, "SHOW SESSION STATUS LIKE 'Ssl_cipher'")
	if err != nil {
		return warehouses.Server{}, err
	}
	if len(about) != 1 {
		return warehouses.Server{}, fmt.Errorf("the server sent %d rows for one", len(about))
	}
	driver := s.warehouse.driver
	return warehouses.Server{Engine: about[0][0], Version: about[0][1], Host: driver.Addr, Database: driver.DBName, User: driver.User,
		Encrypted: len(cipher) == 1 && cipher[0][1] != "", Verified: s.warehouse.verified}, nil
}
