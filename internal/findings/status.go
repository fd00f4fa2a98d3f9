// Package findings is what checks find, as typed values. The reports word them.
package findings

// Status is the outcome of a check.
type Status string

// The statuses, from best to worst.
const (
	Passed  Status = "passed"
	Failed  Status = "failed"
	Errored Status = "error" // it could not be checked
)

// Worst gives the worse of two statuses.
func (s Status) Worst(other Status) Status {
	if s == Errored || other == Passed {
		return s
	}
	return other
}
