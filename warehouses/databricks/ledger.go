package databricks

import (
	"errors"
	"fmt"
	"time"

	"github.com/parity/parity/internal/thrifttree"
	"github.com/parity/parity/warehouses"
	"github.com/parity/parity/warehouses/internal/hiveql"
)

// Field numbers of the Thrift replies, as in the driver's cli_service package.
const (
	fieldStatus, fieldStatusCode, fieldErrorMessage          = 1, 1, 5
	fieldDirectResults, fieldDirectMetadata, fieldDirectPage = 1281, 2, 3
	fieldArrowSchema                                         = 1283
	fieldHasMoreRows, fieldRowSet                            = 2, 3
	fieldStartRow, fieldBatches, fieldRowCount               = 1, 1281, 2

	fieldOperationState = 2

	statusError, statusInvalidHandle = 3, 4
	statePending                     = 7
)

// ledger holds what the server has announced of a result. The driver's Arrow
// iterator reports a failed fetch as the end of the result, so each batch, and
// the end, are held against it.
type ledger struct {
	submitted time.Time
	schema    []byte
	nextRow   int64   // where the first of the batches starts
	batches   []int64 // the rows of each batch that is left of the latest page
	lastPage  bool
}

var errIncomplete = fmt.Errorf("%w: the result that arrived is not the one that the server announced", warehouses.ErrTransient)

var errQueued = errors.New("the statement waited too long in the warehouse's queue; run fewer at once, or let the warehouse scale")

// note takes in a reply, and returns its method and the error that it reports.
func (l *ledger) note(encoded []byte) (method string, err error) {
	reply, err := thrifttree.Decode(encoded)
	if err != nil {
		return "", errors.New("the server's answer is not Thrift; check the URL's host and HTTP path")
	}
	var metadata, page thrifttree.Value
	response := reply.Body.At(0)
	switch status := response.At(fieldStatus); {
	case status.At(fieldStatusCode).Int == statusInvalidHandle:
		return reply.Method, hiveql.ErrForgotten
	case status.At(fieldStatusCode).Int == statusError:
		return reply.Method, failure(status.At(fieldErrorMessage).Text)
	case reply.Method == "ExecuteStatement":
		*l = ledger{submitted: time.Now()}
		metadata, page = response.At(fieldDirectResults, fieldDirectMetadata), response.At(fieldDirectResults, fieldDirectPage)
	case reply.Method == "GetOperationStatus" && response.At(fieldOperationState).Int == statePending && time.Since(l.submitted) >= patience.queue:
		return reply.Method, errQueued
	case reply.Method == "GetResultSetMetadata":
		metadata = response
	case reply.Method == "FetchResults":
		page = response
	}
	if metadata.Present() {
		l.schema = []byte(metadata.At(fieldArrowSchema).Text)
	}
	if rows := page.At(fieldRowSet); rows.Present() {
		l.nextRow, l.batches, l.lastPage = rows.At(fieldStartRow).Int, nil, page.At(fieldHasMoreRows).Int == 0
		for _, batch := range rows.At(fieldBatches).Items {
			l.batches = append(l.batches, batch.At(fieldRowCount).Int)
		}
	}
	return reply.Method, nil
}

// take gives the announced rows of the batch that follows rowsRead.
func (l *ledger) take(rowsRead int64) (int64, error) {
	if len(l.batches) == 0 || l.nextRow != rowsRead {
		return 0, errIncomplete
	}
	rows := l.batches[0]
	l.nextRow, l.batches = l.nextRow+rows, l.batches[1:]
	return rows, nil
}

// settled reports whether rowsRead is the whole result.
func (l *ledger) settled(rowsRead int64) bool {
	return l.lastPage && len(l.batches) == 0 && l.nextRow <= rowsRead
}
