package main

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"log"
	"os"
	"os/exec"
	"strings"
)

// peer is another way to compare two tables. It prints an answer, which must be the right one.
type peer struct {
	name   string
	run    func(b *bench, source, target side) outcome
	answer func(counts) string
}

func allCounts(c counts) string { return fmt.Sprint(c.Missing, c.Extra, c.Changed) }

func eachColumn(format, separator string) string {
	var items []string
	for _, column := range lineitemColumns {
		items = append(items, strings.ReplaceAll(format, "%s", column))
	}
	return strings.Join(items, separator)
}

var fullJoin = peer{"FULL JOIN", func(b *bench, source, target side) outcome {
	return b.sql(`SELECT concat_ws(' ', count(*) FILTER (t.l_orderkey IS NULL), count(*) FILTER (s.l_orderkey IS NULL),
		count(*) FILTER (s.l_orderkey IS NOT NULL AND t.l_orderkey IS NOT NULL)) FROM '%s' s FULL JOIN '%s' t USING (%s) WHERE %s`,
		source.file, target.file, lineitemKey, eachColumn("s.%s IS DISTINCT FROM t.%s", " OR "))
}, allCounts}

// checksum says only whether the tables are equal.
var checksum = peer{"MD5 checksum", func(b *bench, source, target side) outcome {
	sum := "(SELECT sum(md5_number_lower(concat_ws('|', " + eachColumn("%s", ", ") + "))) FROM '%s')"
	return b.sql("SELECT "+sum+" = "+sum, source.file, target.file)
}, func(c counts) string { return fmt.Sprint(c == counts{}) }}

//go:embed compare.py
var datacompyScript string

var datacompy = peer{"datacompy", func(b *bench, source, target side) outcome {
	return must(execute(b.dir, os.Getenv("PARITY_TEST_PEERS"), "-c", datacompyScript, source.file, target.file, lineitemKey))
}, allCounts}

// reladiff only counts, which is far quicker than its printing of rows.
var reladiff = peer{"reladiff", func(b *bench, source, target side) outcome {
	arguments := strings.Fields("reladiff --stats --json -c % -j 2 --bisection-factor 2048 --assume-unique-key -k l_orderkey -k l_linenumber")
	if strings.HasPrefix(source.url, "duckdb:") { // in one database it joins, which is quicker
		arguments = append(arguments, "duckdb://main:@"+b.undated(), source.name, target.name)
	} else if arguments = append(arguments, strings.Replace(source.url, "postgres:", "postgresql:", 1), "lineitem"); strings.HasPrefix(target.url, "duckdb:") {
		arguments = append(arguments, "duckdb://main:@"+b.undated(), target.name)
	} else {
		arguments = append(arguments, strings.Replace(target.url, "postgres:", "postgresql:", 1), "lineitem")
	}
	result := must(execute(b.dir, arguments...))
	var found struct {
		Missing int64 `json:"exclusive_A"`
		Extra   int64 `json:"exclusive_B"`
		Changed int64 `json:"updated"`
	}
	// It wraps its JSON to the terminal's width. An error has the status 0, and is no JSON.
	if json.Unmarshal([]byte(strings.ReplaceAll(result.output, "\n", "")), &found) == nil {
		result.output = allCounts(counts(found))
	}
	return result
}, allCounts}

func (p peer) isPresent() bool {
	_, err := exec.LookPath("reladiff")
	return !*alone && (p.name != reladiff.name || err == nil)
}

func (p peer) contender(b *bench, j job) func() outcome {
	return func() outcome {
		result := p.run(b, j.sides[0], j.sides[1])
		if got := strings.TrimSpace(result.output); got != p.answer(j.rows) {
			log.Panicf("%s answered %q, not %q", p.name, got, p.answer(j.rows))
		}
		return result
	}
}
