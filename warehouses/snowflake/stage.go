package snowflake

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/parity/parity/internal/scratch"
	"github.com/parity/parity/internal/staging"
	"github.com/parity/parity/warehouses"
)

const stagedPrefix = "PARITY_STAGED_"

// partBytes bounds the disk that staging takes. Snowflake loads the parts in parallel.
var partBytes uint64 = 128 << 20

// loadOptions replace the defaults that would misread timestamps, read bytes as text and turn \N into NULL.
const loadOptions = " FILE_FORMAT = (TYPE = PARQUET USE_LOGICAL_TYPE = TRUE BINARY_AS_TEXT = FALSE NULL_IF = () TRIM_SPACE = FALSE)" +
	" MATCH_BY_COLUMN_NAME = CASE_INSENSITIVE ON_ERROR = ABORT_STATEMENT PURGE = TRUE"

// Stage loads Parquet files through a temporary table's own stage. Snowflake
// drops both with the session, so even a killed run leaves nothing for long.
func (s *session) Stage(ctx context.Context, rows array.RecordReader) (warehouses.Relation, error) {
	if s.account.scratch == nil {
		return warehouses.Relation{}, errors.New("no scratch schema is set for this warehouse, so Parity may not write to it")
	}
	schema, _, err := s.qualify(ctx, s.account.scratch, 2)
	if err != nil {
		return warehouses.Relation{}, err
	}
	definitions, err := columnDefinitions(rows.Schema())
	if err != nil {
		return warehouses.Relation{}, err
	}
	name := stagedPrefix + rand.Text()
	table := schema.String() + "." + dialect.Name(name)
	s.staged = append(s.staged, table)
	if _, err := s.run(ctx, "CREATE TEMPORARY TABLE "+table+" ("+definitions+")"); err != nil {
		return warehouses.Relation{}, err
	}
	sent, err := s.upload(ctx, rows, "@"+schema.String()+".%"+name)
	if err == nil && sent > 0 {
		err = s.load(ctx, table, sent)
	}
	if err != nil {
		return warehouses.Relation{}, err
	}
	columns, err := s.Describe(ctx, "SELECT * FROM "+table)
	return warehouses.Relation{From: table, Columns: columns}, err
}

// columnDefinitions names the columns in upper case, so that SQL need not quote them.
func columnDefinitions(schema *arrow.Schema) (string, error) {
	folding := *dialect
	folding.Name = func(name string) string { return dialect.Name(strings.ToUpper(name)) }
	return staging.Definitions(schema, &folding)
}

func (s *session) upload(ctx context.Context, rows array.RecordReader, stage string) (sent int64, err error) {
	dir, err := scratch.New()
	if err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, dir.Remove()) }()
	for part := 0; ; part++ {
		file := filepath.Join(dir.Path, "part"+strconv.Itoa(part)+".parquet")
		count, err := staging.WritePart(ctx, file, rows, partBytes)
		if err != nil || count == 0 {
			return sent, err
		}
		put := "PUT " + dialect.Text("file://"+filepath.ToSlash(file)) + " " + dialect.Text(stage) + " AUTO_COMPRESS = FALSE"
		if _, err := s.run(ctx, put); err != nil {
			return 0, err
		}
		if err := os.Remove(file); err != nil {
			return 0, err
		}
		sent += count
	}
}

func (s *session) load(ctx context.Context, table string, sent int64) error {
	if _, err := s.run(ctx, "COPY INTO "+table+loadOptions); err != nil {
		return err
	}
	stored, err := s.one(ctx, "SELECT COUNT(*) AS N FROM "+table, "N")
	if err == nil && stored[0] != strconv.FormatInt(sent, 10) {
		return fmt.Errorf("of %d rows sent to Snowflake, it stored %s", sent, stored[0])
	}
	return err
}
