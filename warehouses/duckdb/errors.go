package duckdb

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/duckdb/duckdb-go/v2"

	"github.com/parity/parity/warehouses"
)

// DuckDB's errors have a broad type and a message, so their details are read here, and nowhere else.
var (
	// quotedStatement is the excerpt of our own SQL that ends a message.
	quotedStatement = regexp.MustCompile(`(?s)\s*\nLINE \d+:.*`)
	unknownTable    = regexp.MustCompile(`Table with name "?(.+?)"? does not exist!`)
	// csvFault finds the line, the cause and the file in the CSV reader's message.
	// The rest quotes the row, and advises options that drop rows.
	csvFault = regexp.MustCompile(`(?s)CSV Error on Line: (\d+)\n.*\n(Expected Number|Value with unterminated|Invalid unicode|Maximum line size).*\n  file = ([^\n]*)`)
)

var rowFaults = map[string]warehouses.RowFault{
	"Expected Number":         warehouses.WrongWidth,
	"Value with unterminated": warehouses.OpenQuote,
	"Invalid unicode":         warehouses.NotUTF8,
	"Maximum line size":       warehouses.RowTooLong,
}

func explain(ctx context.Context, err error) error {
	if err == nil {
		return nil
	}
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	message := err.Error()
	if fault := csvFault.FindStringSubmatch(message); fault != nil {
		line, _ := strconv.Atoi(fault[1])
		return &warehouses.RowError{Path: fault[3], Line: line, Fault: rowFaults[fault[2]]}
	}
	if strings.Contains(message, "CSV Parser state machine") {
		return &warehouses.RowError{Fault: warehouses.StrayReturn}
	}
	brief := errors.New(quotedStatement.ReplaceAllString(message, ""))
	if name := unknownTable.FindStringSubmatch(message); name != nil {
		return &warehouses.UnknownTableError{Name: name[1], Err: brief}
	}
	if failure, ok := errors.AsType[*duckdb.Error](err); ok && failure.Type == duckdb.ErrorTypeOutOfRange {
		return fmt.Errorf("%w: %w", warehouses.ErrOverflow, brief)
	}
	return brief
}
