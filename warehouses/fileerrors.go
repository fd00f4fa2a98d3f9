package warehouses

import "fmt"

// UnknownTableError is a [Workspace]'s refusal of a query that names a table which it lacks.
type UnknownTableError struct {
	Name string
	Err  error
}

func (e *UnknownTableError) Error() string { return e.Err.Error() }
func (e *UnknownTableError) Unwrap() error { return e.Err }

// RowError is a broken row of a delimited file. It does not quote the row, which may hold masked values.
type RowError struct {
	Path  string
	Line  int // zero if it is not known
	Fault RowFault
}

func (e *RowError) Error() string {
	if e.Line == 0 {
		return string(e.Fault)
	}
	return fmt.Sprintf("%s, line %d: %s", e.Path, e.Line, e.Fault)
}

// RowFault says what is wrong with a row.
type RowFault string

// The faults of a row.
const (
	WrongWidth  RowFault = "the row has too few or too many cells"
	OpenQuote   RowFault = "a quote is left open, or text follows a closing quote"
	NotUTF8     RowFault = "the text is not utf-8"
	RowTooLong  RowFault = "the row is too long to read; a quote may be left open"
	StrayReturn RowFault = "it has a carriage return in a cell that is not in quotes"
)
