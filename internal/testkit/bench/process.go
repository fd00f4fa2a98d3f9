package main

import (
	"bytes"
	"cmp"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	_ "github.com/duckdb/duckdb-go/v2"
)

// outcome is what one process printed and cost.
type outcome struct {
	output    string
	seconds   float64
	megabytes int64
}

// execute runs a process. A child's peak memory starts at its parent's, so this
// process stays small: even its own SQL runs in a child.
func execute(dir string, arguments ...string) (outcome, error) {
	var stdout, stderr bytes.Buffer
	command := exec.Command(arguments[0], arguments[1:]...)
	command.Dir, command.Stdout, command.Stderr = dir, &stdout, &stderr
	command.Env = append(command.Environ(), "PARITY_CACHE="+filepath.Join(dir, ".cache"))
	started := time.Now()
	err := command.Run()
	if err != nil {
		err = fmt.Errorf("%s: %w\n%.2000s%.2000s", arguments[0], err, &stdout, &stderr)
	}
	if command.ProcessState == nil {
		return outcome{}, err
	}
	return outcome{stdout.String(), time.Since(started).Seconds(), command.ProcessState.SysUsage().(*syscall.Rusage).Maxrss >> 10}, err
}

// median gives the middle one by time, with the largest memory of them all.
func median(outcomes []outcome) outcome {
	slices.SortFunc(outcomes, func(a, b outcome) int { return cmp.Compare(a.seconds, b.seconds) })
	middle := outcomes[len(outcomes)/2]
	for _, o := range outcomes {
		middle.megabytes = max(middle.megabytes, o.megabytes)
	}
	return middle
}

// inTurn runs the contenders one after another, round by round, and gives each one's median.
func inTurn(contenders ...func() outcome) []outcome {
	outcomes := make([][]outcome, len(contenders))
	for range *runs {
		for i, run := range contenders {
			const longRun = 15 // seconds, beyond which noise matters little
			if len(outcomes[i]) == 0 || outcomes[i][0].seconds < longRun {
				outcomes[i] = append(outcomes[i], run())
			}
		}
	}
	medians := make([]outcome, len(contenders))
	for i := range medians {
		medians[i] = median(outcomes[i])
	}
	return medians
}

// sql runs statements on DuckDB, in the folder of generated files.
func (b *bench) sql(format string, arguments ...any) outcome {
	return must(execute(b.dir, must(os.Executable()), "-sql", fmt.Sprintf(format, arguments...)))
}

// runSQL prints the first column of the last statement's rows.
func runSQL(statements string) error {
	db, err := sql.Open("duckdb", "?autoinstall_known_extensions=false&autoload_known_extensions=false")
	if err != nil {
		return err
	}
	rows, err := db.Query(statements)
	if err != nil {
		return err
	}
	var lines []string
	for err == nil && rows.Next() {
		var line sql.NullString
		err = rows.Scan(&line)
		lines = append(lines, line.String)
	}
	fmt.Print(strings.Join(lines, "\n"))
	return errors.Join(err, rows.Err(), db.Close())
}
