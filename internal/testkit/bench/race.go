package main

import (
	"fmt"
	"slices"
	"strings"
)

// rival is a peer, and how many times faster than it we mean to be on each variant.
type rival struct {
	peer
	goals [3]float64
}

// race compares LINEITEM with each variant, on each pair of engines, beside the peers.
func (b *bench) race() {
	parquet := func(name string) side { return side{file: b.parquet(name, 1)} }
	duckDB := func(name string) side { return side{name: name, url: "duckdb:" + b.duckDB(name)} }
	postgres := func(name string) side { return side{url: b.postgres(name)} }
	mysql := func(name string) side { return side{url: b.mysql(name)} }
	fmt.Print("| Pair | Copy | Command | `go test` | Memory | Scans | Fetched | Peers: time, memory, times slower (goal) |\n|---|---|--:|--:|--:|--:|--:|---|\n")
	for _, pair := range []struct {
		name           string
		source, target func(name string) side
		rivals         []rival
	}{
		{"Parquet to Parquet", parquet, parquet, []rival{{datacompy, [3]float64{8, 5, 3}}, {fullJoin, [3]float64{2, 1.1, 0.8}}, {peer: checksum}}},
		{"DuckDB tables", duckDB, duckDB, []rival{{reladiff, [3]float64{5, 3, 4}}}},
		{"PostgreSQL to PostgreSQL", postgres, postgres, []rival{{reladiff, [3]float64{3, 3, 5}}}},
		{"PostgreSQL to DuckDB", postgres, duckDB, []rival{{reladiff, [3]float64{2.5, 2.5, 5}}}},
		{"MySQL to PostgreSQL", mysql, postgres, []rival{{reladiff, [3]float64{3, 3, 3}}}},
		{"PostgreSQL to Parquet", postgres, parquet, nil},
	} {
		rivals := slices.DeleteFunc(pair.rivals, func(r rival) bool { return !r.isPresent() })
		for i, v := range variants {
			if name := pair.name + " | " + v.name; b.wanted.MatchString(name) {
				b.heat(name, rowsMatch(pair.source("source"), pair.target(v.name), b.planted(v, 1)), rivals, i)
			}
		}
	}
}

// heat prints one line of the race.
func (b *bench) heat(name string, j job, rivals []rival, variant int) {
	var found report
	contenders := []func() outcome{b.parity(j, false, &found), b.parity(j, true, &found)}
	for _, r := range rivals {
		contenders = append(contenders, r.contender(b, j))
	}
	outcomes := inTurn(contenders...)
	ours, dense := outcomes[0], variants[variant].name == "dense"
	var peers []string
	for i, r := range rivals {
		theirs, goal := outcomes[2+i], r.goals[variant]
		figure := fmt.Sprintf("%s %.1f s, %d MB, %.1f×", r.name, theirs.seconds, theirs.megabytes, theirs.seconds/ours.seconds)
		if goal > 0 {
			figure += fmt.Sprintf(" (%g)", goal)
		}
		peers = append(peers, b.target(theirs.seconds >= goal*ours.seconds, figure, name))
	}
	servers := float64(strings.Count(j.sides[0].url+j.sides[1].url, "://"))
	fetched := 100 * float64(found.Cost.RowsFetched) / max(1, servers) / float64(found.Scenarios[0].Checks[0].Rows.Source)
	scans, megabytes := found.scans(j.sides[0]), max(ours.megabytes, outcomes[1].megabytes)
	fmt.Printf("| %s | %.2f s | %.2f s | %s | %s | %s | %s |\n", name, ours.seconds, outcomes[1].seconds,
		b.target(dense || megabytes < 500, fmt.Sprint(megabytes, " MB"), name),
		b.target(scans == 1 || scans <= 3 && j.status == "failed", fmt.Sprint(scans), name),
		b.target(dense || fetched <= 3, fmt.Sprintf("%.2f%%", fetched), name), strings.Join(peers, "; "))
}
