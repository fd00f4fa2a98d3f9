package hiveql

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/parity/parity/warehouses"
)

var (
	// preamble is the chain of Java exceptions that wraps a server's message.
	preamble = regexp.MustCompile(`^(?:(?:[a-z]\w*\.)+\w*(?:Exception|Error): |Error running query: |Error while \w+ statement: |FAILED: |\[[\w.]+\] (?:[a-z]\w*\.)+\w+: )+`)
	// appendix is a stack trace, a plan or an excerpt of our own SQL.
	appendix = regexp.MustCompile(`(?s)(?:\n\tat |;\n|\n+== SQL).*`)
	// code matches Hive's [Error 10001] and Spark's [ERROR_CLASS.SUBCLASS]. Each server puts
	// these in its messages, while the protocol's own fields are often empty or more general.
	code = regexp.MustCompile(`\[(?:Error (\d+)|([A-Z]+_[A-Z_]+)[A-Z_.]*)\]`)
)

// meanings lists the codes of the errors that callers tell apart.
var meanings = map[error][]string{
	warehouses.ErrNoTable:  {"10001", "10072", "TABLE_OR_VIEW_NOT_FOUND", "SCHEMA_NOT_FOUND", "CATALOG_NOT_FOUND", "NO_SUCH_CATALOG_EXCEPTION"},
	warehouses.ErrOverflow: {"ARITHMETIC_OVERFLOW", "BINARY_ARITHMETIC_OVERFLOW", "CAST_OVERFLOW", "NUMERIC_VALUE_OUT_OF_RANGE"},
}

// ErrForgotten is what a server reports of a session that it lost, as in a restart.
var ErrForgotten = fmt.Errorf("%w: the server no longer knows the session", warehouses.ErrTransient)

// Refusal is an error that the server sent.
type Refusal struct {
	// Code is Hive's number for the error or Spark's class of it, if it has one.
	Code    string
	message string
}

func (r Refusal) Error() string { return r.message }

// Is lets [errors.Is] see [warehouses.ErrNoTable] and [warehouses.ErrOverflow].
func (r Refusal) Is(target error) bool {
	for meaning, codes := range meanings {
		if meaning == target && slices.Contains(codes, r.Code) {
			return true
		}
	}
	return false
}

// UnlessRefusal drops a [Refusal], for a statement that Parity can do without.
func UnlessRefusal(err error) error {
	if _, refused := errors.AsType[Refusal](err); refused {
		return nil
	}
	return err
}

// Failure makes an error of a server's message, less what only its developers would read.
func Failure(message string) error {
	// These two have no code.
	if strings.Contains(message, "Invalid SessionHandle") || strings.Contains(message, "Invalid OperationHandle") {
		return ErrForgotten
	}
	var refusal Refusal
	if found := code.FindStringSubmatch(message); found != nil {
		refusal.Code = found[1] + found[2]
	}
	message = appendix.ReplaceAllString(preamble.ReplaceAllString(message, ""), "")
	refusal.message = fmt.Sprintf("%.1000s", strings.TrimSpace(message))
	return refusal
}
