package soak

import (
	"fmt"
	"maps"
	"math/big"
	"slices"
	"strings"
)

// The reference is the contract, written as plainly as possible. A row's first cell is its key.

type row []cell

func (r row) String() string { return fmt.Sprintf("%#v", []cell(r)) }

func counts(rows []row, of func(row) string) map[string]int {
	found := map[string]int{}
	for _, r := range rows {
		found[of(r)]++
	}
	return found
}

// without drops from rows one copy for each copy in others.
func without(rows, others []row) []row {
	copies := counts(others, row.String)
	return slices.DeleteFunc(slices.Clone(rows), func(r row) bool {
		copies[r.String()]--
		return copies[r.String()] >= 0
	})
}

func status(holds bool) string { return map[bool]string{true: "passed", false: "failed"}[holds] }

// expectRows needs at most one row a key on each side once identical rows have cancelled, or copies of one.
func expectRows(source, target []row, names []string, keyed bool, matches func(column int, a, b cell) bool) string {
	source, target = without(source, target), without(target, source)
	missing, changed, columns := 0, 0, map[string]int{}
	for _, s := range source {
		at := slices.IndexFunc(target, func(t row) bool { return keyed && t[0] == s[0] })
		if at < 0 {
			missing++
			continue
		}
		differs := false
		for i := range s {
			if !matches(i, s[i], target[at][i]) {
				differs = true
				columns[names[i]]++
			}
		}
		if target = slices.Delete(target, at, at+1); differs {
			changed++
		}
	}
	var listed []string
	for _, name := range slices.Sorted(maps.Keys(columns)) {
		listed = append(listed, fmt.Sprintf("%s:%d", name, columns[name]))
	}
	return fmt.Sprintf("%s missing=%d extra=%d changed=%d columns=%s", status(missing+len(target)+changed == 0), missing, len(target), changed, strings.Join(listed, ","))
}

func sameDistribution(source, target []row, column int) bool {
	of := func(r row) string { return r[column : column+1].String() }
	return maps.Equal(counts(source, of), counts(target, of))
}

// statistic writes a figure of a column, for comparing with the other side's.
func statistic(name string, rows []row, column int) string {
	var values []string
	for _, r := range rows {
		if !r[column].null {
			values = append(values, r[column].text)
		}
	}
	switch name {
	case "null count":
		return fmt.Sprint(len(rows) - len(values))
	case "distinct count":
		slices.Sort(values)
		return fmt.Sprint(len(slices.Compact(values)))
	}
	if values == nil {
		return "NULL"
	}
	slices.SortFunc(values, func(a, b string) int { return ratOf(a).Cmp(ratOf(b)) })
	if name == "median" {
		values = []string{values[(len(values)-1)/2], values[len(values)/2]}
	}
	if name == "maximum" {
		values = values[len(values)-1:]
	}
	sum := new(big.Rat)
	for _, text := range values {
		sum.Add(sum, ratOf(text))
	}
	if name == "average" {
		sum.Quo(sum, big.NewRat(int64(len(values)), 1))
	}
	return sum.String()
}
