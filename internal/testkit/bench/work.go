package main

import (
	"fmt"
	"os"
	"strings"
)

// work measures the targets that have no peer tool: scans, scale and small scenarios.
func (b *bench) work() {
	fmt.Print("\n| Case | Result | Target |\n|---|---|---|\n")
	for _, measure := range []struct {
		name, target string
		run          func() (figure string, held bool)
	}{
		{"Count, schema and single-pass statistics", "one scan a side", b.sharedScan},
		{"Distributions of all columns", "3× faster than a GROUP BY per column", b.distributions},
		{"One small scenario", "under 0.2 s", func() (string, bool) { return b.small(1, 0.2) }},
		{"200 small scenarios", "under 5 s", func() (string, bool) { return b.small(200, 5) }},
		{"Scale 10, same", "at most 12× the time, under 500 MB", func() (string, bool) { return b.tenfold(variants[0], 500) }},
		{"Scale 10, sparse", "at most 12× the time, under 500 MB", func() (string, bool) { return b.tenfold(variants[1], 500) }},
		{"Scale 10, dense", "at most 12× the time, under 2,000 MB", func() (string, bool) { return b.tenfold(variants[2], 2000) }},
	} {
		if b.wanted.MatchString(measure.name) {
			figure, held := measure.run()
			fmt.Printf("| %s | %s | %s |\n", measure.name, b.target(held, figure, measure.name), measure.target)
		}
	}
}

func (b *bench) equalFiles(steps string) job {
	return job{sides: [2]side{{file: b.parquet("source", 1)}, {file: b.parquet("same", 1)}}, steps: steps, status: "passed"}
}

func (b *bench) sharedScan() (string, bool) {
	j := b.equalFiles(`Then the row counts match
		And the schemas match
		And the column statistics match
		And the sum of "l_quantity, l_extendedprice" matches
		And the standard deviation of "l_tax" matches
		And the maximum of "l_shipdate" matches
		And the total length of "l_comment" matches`)
	var found report
	ours := inTurn(b.parity(j, false, &found))[0]
	return fmt.Sprintf("%d scan, %.2f s", found.scans(j.sides[0]), ours.seconds), found.scans(j.sides[0]) == 1
}

func (b *bench) distributions() (string, bool) {
	j := b.equalFiles("Then the distributions match")
	outcomes := inTurn(b.parity(j, false, &report{}), func() outcome {
		groups := "SELECT count(*) FROM (SELECT %s, count(*) FROM 'FILE' GROUP BY ALL)"
		return b.sql("%s", eachColumn(strings.Replace(groups, "FILE", j.sides[0].file, 1)+"; "+strings.Replace(groups, "FILE", j.sides[1].file, 1), "; "))
	})
	ratio := outcomes[1].seconds / outcomes[0].seconds
	return fmt.Sprintf("%.2f s against %.2f s, %.1f×", outcomes[0].seconds, outcomes[1].seconds, ratio), ratio >= 3
}

func (b *bench) small(copies int, limit float64) (string, bool) {
	j := job{copies: copies, status: "passed", steps: "And the key \"id\"\nThen the rows match\nAnd the row counts match\nAnd the schemas match"}
	for i, name := range []string{"small_source.csv", "small_target.csv"} {
		j.sides[i].file = b.path(name)
		check(os.WriteFile(b.path(name), []byte("id,name,amount,day\n1,Ada,9.5,2024-03-01\n2,Grace,12.25,2024-03-02\n"), 0o600))
	}
	outcomes := inTurn(b.parity(j, false, &report{}), b.parity(j, true, &report{}))
	return fmt.Sprintf("%.2f s; %.2f s under `go test`", outcomes[0].seconds, outcomes[1].seconds), max(outcomes[0].seconds, outcomes[1].seconds) < limit
}

func (b *bench) tenfold(v variant, megabytes int64) (string, bool) {
	at := func(scale int) func() outcome {
		return b.parity(rowsMatch(side{file: b.parquet("source", scale)}, side{file: b.parquet(v.name, scale)}, b.planted(v, scale)), false, &report{})
	}
	outcomes := inTurn(at(1), at(10))
	ratio := outcomes[1].seconds / outcomes[0].seconds
	return fmt.Sprintf("%.1f s, %.1f× the time, %d MB", outcomes[1].seconds, ratio, outcomes[1].megabytes), ratio <= 12 && outcomes[1].megabytes < megabytes
}
