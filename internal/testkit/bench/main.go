// Command bench generates tables, runs Parity and its peers on them as whole
// processes, checks every answer, and prints times and peak memory as Markdown.
// make bench starts it from the repository's root.
package main

import (
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"regexp"
)

var (
	only   = flag.String("only", "", "run only the cases whose names match this `expression`")
	runs   = flag.Int("runs", 3, "report the median of this many runs")
	keep   = flag.String("keep", "", "keep the generated files in this `folder`, and reuse those that are there")
	alone  = flag.Bool("alone", false, "leave out the peers")
	script = flag.String("sql", "", "run this `SQL` on DuckDB and exit: the benchmark calls itself so")
)

// bench is one run of the benchmark.
type bench struct {
	dir     string
	wanted  *regexp.Regexp
	command string // Parity's command
	suite   string // a compiled Go test that calls parity.Run
	// missed lists the targets that did not hold.
	missed []string
}

func main() {
	flag.Parse()
	log.SetFlags(0)
	if *script != "" {
		check(runSQL(*script))
		return
	}
	b := &bench{dir: *keep, wanted: regexp.MustCompile(*only), command: must(filepath.Abs("bin/parity"))}
	if b.dir == "" {
		b.dir = must(os.MkdirTemp("", "parity-bench-"))
		defer os.RemoveAll(b.dir)
	}
	b.suite = b.path("suite.test")
	must(execute(".", "go", "test", "-c", "-o", b.suite, "./internal/testkit/bench/testdata/suite"))
	b.race()
	b.work()
	b.features()
	for _, target := range b.missed {
		fmt.Println("Missed:", target)
	}
}

func (b *bench) path(name string) string { return filepath.Join(b.dir, name) }

// lacks reports whether a generated file has yet to be made.
func (b *bench) lacks(name string) bool {
	_, err := os.Stat(b.path(name))
	return errors.Is(err, os.ErrNotExist)
}

// target marks a figure that misses its target, and remembers it.
func (b *bench) target(held bool, figure, subject string) string {
	if held {
		return figure
	}
	b.missed = append(b.missed, subject+": "+figure)
	return "**" + figure + "**"
}

// check panics, so that the generated files are removed.
func check(err error) {
	if err != nil {
		log.Panic(err)
	}
}

func must[T any](result T, err error) T {
	check(err)
	return result
}
