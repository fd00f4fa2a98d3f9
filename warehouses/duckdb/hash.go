package duckdb

import (
	"context"
	"crypto/md5"
	"crypto/sha256"
	"database/sql"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"strings"
	"sync"
	"unsafe"

	"github.com/duckdb/duckdb-go/v2"
	"github.com/duckdb/duckdb-go/v2/mapping"
	"github.com/zeebo/xxh3"

	"github.com/parity/parity/warehouses"
)

// DuckDB's own hash collides on ordinary text, and its MD5 is slow, so the engine hashes in Go.
const (
	rowHashName = "parity_hash"
	md5Name     = "parity_md5"
	sha256Name  = "parity_sha256"
)

func nativeHash(values []warehouses.Expr) string {
	arguments := make([]string, len(values))
	for i, e := range values {
		arguments[i] = e.SQL
		if !isStoredPlainly(e.Type) {
			arguments[i] = "CAST(" + e.SQL + " AS VARCHAR)"
		}
	}
	return rowHashName + "(" + strings.Join(arguments, ", ") + ")"
}

// isStoredPlainly reports whether the hash can read a type's stored form. A Text may be
// stored as a UUID, or as its number in an enumeration.
func isStoredPlainly(t warehouses.Type) bool {
	switch t.Kind {
	case warehouses.Integer:
		_, bounded := t.Digits()
		return bounded
	case warehouses.TimestampTZ:
		return t.Scale <= 6
	}
	return t.Kind != warehouses.Text
}

// hashFunction is a scalar function that gives a BIGINT for each row of a chunk.
type hashFunction struct {
	config duckdb.ScalarFuncConfig
	hash   func(arguments []vector, hashes []int64) error
}

func (f *hashFunction) Config() duckdb.ScalarFuncConfig { return f.config }

func (f *hashFunction) Executor() duckdb.ScalarFuncExecutor {
	return duckdb.ScalarFuncExecutor{ChunkContextExecutor: func(_ context.Context, call *duckdb.ChunkIteratorState) error {
		return f.hash(vectorsOf(call))
	}}
}

func registerHashes(conn *sql.Conn) error {
	integer, integerErr := duckdb.NewTypeInfo(duckdb.TYPE_BIGINT)
	text, textErr := duckdb.NewTypeInfo(duckdb.TYPE_VARCHAR)
	anything, anythingErr := duckdb.NewTypeInfo(duckdb.TYPE_ANY)
	if err := errors.Join(integerErr, textErr, anythingErr); err != nil {
		return err
	}
	ofRow := duckdb.ScalarFuncConfig{VariadicTypeInfo: anything, ResultTypeInfo: integer, SpecialNullHandling: true}
	ofText := duckdb.ScalarFuncConfig{InputTypeInfos: []duckdb.TypeInfo{text}, ResultTypeInfo: integer}
	return errors.Join(
		duckdb.RegisterScalarUDF(conn, rowHashName, &hashFunction{ofRow, hashRows}),
		duckdb.RegisterScalarUDF(conn, md5Name, &hashFunction{ofText, digestTexts(func(text []byte) uint64 {
			sum := md5.Sum(text)
			return binary.BigEndian.Uint64(sum[md5.Size-8:])
		})}),
		duckdb.RegisterScalarUDF(conn, sha256Name, &hashFunction{ofText, digestTexts(func(text []byte) uint64 {
			sum := sha256.Sum256(text)
			return binary.BigEndian.Uint64(sum[sha256.Size-8:])
		})}))
}

// digestTexts keeps the last 15 hex digits of a digest, given its last 16. The driver makes NULL of NULL.
func digestTexts(digest func([]byte) uint64) func([]vector, []int64) error {
	return func(arguments []vector, hashes []int64) error {
		texts := valuesOf[storedText](arguments[0])
		for row := range hashes {
			if !arguments[0].isNull(row) {
				hashes[row] = int64(digest(texts[row].bytes()) & (1<<60 - 1))
			}
		}
		return nil
	}
}

// records holds a chunk's rows, each as the same number of words.
type records struct {
	words []uint64
	width int
}

var recordPool = sync.Pool{New: func() any { return new(records) }}

// hashRows gives the XXH3 of each row's record. A record has a bit for each NULL, and
// then each value at a place of its own: a number as it is stored, and a text as its XXH3.
// So the records of two rows that differ are equal only where XXH3 collides.
func hashRows(arguments []vector, hashes []int64) error {
	r := recordPool.Get().(*records)
	defer recordPool.Put(r)
	nullWords := (len(arguments) + 63) / 64
	r.width = nullWords
	for _, v := range arguments {
		r.width += wordsOf(v)
	}
	r.words = append(r.words[:0], make([]uint64, r.width*len(hashes))...)
	at := nullWords
	for column, v := range arguments {
		if err := r.write(at, v); err != nil {
			return err
		}
		for row := 0; v.validity != nil && row < v.rows; row++ {
			if v.isNull(row) {
				record := r.words[row*r.width:]
				record[column/64] |= 1 << (column % 64)
				clear(record[at : at+wordsOf(v)])
			}
		}
		at += wordsOf(v)
	}
	for row := range hashes {
		hashes[row] = int64(xxh3.Hash(unsafe.Slice((*byte)(unsafe.Pointer(&r.words[row*r.width])), 8*r.width)) >> 1)
	}
	return nil
}

func wordsOf(v vector) int {
	if v.storage == mapping.TypeHugeInt || v.storage == mapping.TypeUHugeInt {
		return 2
	}
	return 1
}

// write puts a vector's values at one place of each record.
func (r *records) write(at int, v vector) error {
	switch v.storage {
	case mapping.TypeSQLNull:
	case mapping.TypeBoolean, mapping.TypeTinyInt, mapping.TypeUTinyInt:
		writeIntegers(r, at, valuesOf[uint8](v))
	case mapping.TypeSmallInt, mapping.TypeUSmallInt:
		writeIntegers(r, at, valuesOf[uint16](v))
	case mapping.TypeInteger, mapping.TypeUInteger, mapping.TypeDate:
		writeIntegers(r, at, valuesOf[uint32](v))
	case mapping.TypeBigInt, mapping.TypeUBigInt, mapping.TypeTime, mapping.TypeTimeNS, mapping.TypeTimestamp,
		mapping.TypeTimestampS, mapping.TypeTimestampMS, mapping.TypeTimestampNS, mapping.TypeTimestampTZ:
		writeIntegers(r, at, valuesOf[uint64](v))
	case mapping.TypeHugeInt, mapping.TypeUHugeInt:
		for row, halves := range valuesOf[[2]uint64](v) {
			copy(r.words[row*r.width+at:], halves[:])
		}
	case mapping.TypeFloat:
		writeFloats(r, at, valuesOf[float32](v))
	case mapping.TypeDouble:
		writeFloats(r, at, valuesOf[float64](v))
	case mapping.TypeVarchar, mapping.TypeBlob:
		texts := valuesOf[storedText](v)
		for row := range texts {
			if !v.isNull(row) { // whose pointer may lead anywhere
				r.words[row*r.width+at] = xxh3.Hash(texts[row].bytes())
			}
		}
	default:
		return fmt.Errorf("%s cannot hash values of DuckDB's type number %d", rowHashName, v.storage)
	}
	return nil
}

func writeIntegers[T uint8 | uint16 | uint32 | uint64](r *records, at int, values []T) {
	for row, n := range values {
		r.words[row*r.width+at] = uint64(n)
	}
}

// writeFloats writes -0 as 0, and every NaN alike.
func writeFloats[T float32 | float64](r *records, at int, values []T) {
	for row, f := range values {
		switch wide := float64(f); {
		case math.IsNaN(wide):
			r.words[row*r.width+at] = math.MaxUint64
		case wide != 0:
			r.words[row*r.width+at] = math.Float64bits(wide)
		}
	}
}
