package main

import (
	_ "embed"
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

// countSigns counts reladiff's lines, one for each side of a row that differs. Its errors have the status 0.
const countSigns = `"$@" 2>&1 | awk '/ERROR - / {print; exit 1} {n[$1]++} END {print n["-"]+0, n["+"]+0}'`

var reladiff = peer{"reladiff", func(b *bench, source, target side) outcome {
	arguments := []string{"reladiff", "-c", "%", "-j", "2", "--bisection-factor", "2048", "--assume-unique-key"}
	for key := range strings.SplitSeq(lineitemKey, ", ") {
		arguments = append(arguments, "-k", key)
	}
	for _, s := range []side{source, target} {
		if path, ok := strings.CutPrefix(s.url, "duckdb:"); ok {
			arguments = append(arguments, "duckdb://main:@"+path, "undated")
		} else {
			arguments = append(arguments, strings.Replace(s.url, "postgres:", "postgresql:", 1), "lineitem")
		}
	}
	return must(execute(b.dir, append([]string{"bash", "-o", "pipefail", "-c", countSigns, "-"}, arguments...)...))
}, func(c counts) string { return fmt.Sprint(c.Missing+c.Changed, c.Extra+c.Changed) }}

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
