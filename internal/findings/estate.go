package findings

import "github.com/parity/parity/internal/value"

// Relationship is the rows of a side that refer to no row of another table.
type Relationship struct {
	Side  value.Side
	Table string
	// Orphans of the side's Rows have one of so many Values that the table lacks.
	Rows, Orphans, Values int64
	Examples              []RepeatedKey
}

// Tables is what a check of every table of the source found.
type Tables struct {
	// NeedScenarios says that each table must have a scenario, and not only a counterpart.
	NeedScenarios bool
	// InScope counts the tables that are not LeftOut. Views counts those that nothing asks for.
	InScope, LeftOut, Views int
	Absent                  []AbsentTable
	Unchecked, OnlyInTarget []string
}

// AbsentTable is a table that the target lacks under the Expected name.
type AbsentTable struct {
	Name, Expected string
	// Taken says that the target's table of that name stands for another.
	Taken bool
}

func (Relationship) isResult() {}
func (Tables) isResult()       {}
