package spec

import (
	"strings"

	"github.com/parity/parity/internal/value"
)

// Window keeps the rows where a column lies between two bounds. One with
// no lower bound leaves out only what is recent, and so keeps NULL.
type Window struct {
	Line
	Column string
	// From and To are inclusive. One that is NULL is no bound.
	From, To value.Value
	// Open leaves out To itself.
	Open bool
}

func (w Window) String() string {
	var bounds []string
	for _, bound := range w.Bounds() {
		bounds = append(bounds, w.Column+" "+bound.Operator+" "+bound.Value.String())
	}
	return strings.Join(bounds, " and ")
}

// Bound is one end of a window.
type Bound struct {
	Operator string
	Value    value.Value
}

// Bounds lists the ends that the window has.
func (w Window) Bounds() (bounds []Bound) {
	if !w.From.IsNull() {
		bounds = append(bounds, Bound{">=", w.From})
	}
	switch {
	case w.To.IsNull():
		return bounds
	case w.Open:
		return append(bounds, Bound{"<", w.To})
	}
	return append(bounds, Bound{"<=", w.To})
}

// Holds reports whether a value lies in the window.
func (w Window) Holds(v value.Value) bool {
	toEnd := value.Compare(v, w.To)
	return (w.From.IsNull() || value.Compare(v, w.From) >= 0) && (w.To.IsNull() || toEnd < 0 || toEnd == 0 && !w.Open)
}
