package duckdb

import (
	"reflect"
	"unsafe"

	"github.com/duckdb/duckdb-go/v2"
	"github.com/duckdb/duckdb-go/v2/mapping"
)

// vector is one argument of a function call for a chunk of rows, laid out as duckdb.h documents.
type vector struct {
	// storage is the type of the stored values: for a decimal, that of its integer.
	storage mapping.Type
	rows    int
	data    unsafe.Pointer
	// validity has a bit for each row that is not NULL. It is nil if no row is.
	validity []uint64
}

// vectorsOf gives the arguments of a call, and its result, which must be a BIGINT.
// The driver hands out numbers only one boxed value at a time, which would cost
// more than the scan, so its two handles are read by reflection.
func vectorsOf(call *duckdb.ChunkIteratorState) (arguments []vector, result []int64) {
	state := reflect.ValueOf(call).Elem()
	output := mapping.Vector{Ptr: state.FieldByName("output").Elem().FieldByName("vec").FieldByName("Ptr").UnsafePointer()}
	input := mapping.DataChunk{Ptr: reflect.ValueOf(call.GetInputChunk()).Elem().FieldByName("chunk").FieldByName("Ptr").UnsafePointer()}
	rows := int(mapping.DataChunkGetSize(input))
	for i := range mapping.DataChunkGetColumnCount(input) {
		arguments = append(arguments, newVector(mapping.DataChunkGetVector(input, i), rows))
	}
	return arguments, unsafe.Slice((*int64)(mapping.VectorGetData(output)), rows)
}

func newVector(handle mapping.Vector, rows int) vector {
	logical := mapping.VectorGetColumnType(handle)
	defer mapping.DestroyLogicalType(&logical)
	v := vector{storage: mapping.GetTypeId(logical), rows: rows, data: mapping.VectorGetData(handle)}
	if v.storage == mapping.TypeDecimal {
		v.storage = mapping.DecimalInternalType(logical)
	}
	if validity := mapping.VectorGetValidity(handle); validity != nil {
		v.validity = unsafe.Slice((*uint64)(validity), (rows+63)/64)
	}
	return v
}

func (v vector) isNull(row int) bool {
	return v.validity != nil && v.validity[row/64]&(1<<(row%64)) == 0
}

func valuesOf[T any](v vector) []T { return unsafe.Slice((*T)(v.data), v.rows) }

// storedText is a duckdb_string_t: a length, then the bytes themselves if they fit,
// or else four of them and a pointer to all.
type storedText struct {
	length uint32
	inline [12]byte
}

func (t *storedText) bytes() []byte {
	if int(t.length) <= len(t.inline) {
		return t.inline[:t.length]
	}
	return unsafe.Slice(*(**byte)(unsafe.Pointer(&t.inline[4])), t.length)
}
