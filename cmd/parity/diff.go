package main

import (
	"errors"
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing/fstest"

	"github.com/spf13/cobra"

	"github.com/parity/parity/internal/runner"
	"github.com/parity/parity/internal/value"
)

func diffCommand() *cobra.Command {
	var options runner.Options
	var key, ignore, where string
	var quick bool
	command := &cobra.Command{
		Use:   "diff SOURCE TARGET",
		Short: "Compare two files or tables, with no feature file",
		Long:  "Compare the rows of two sides. A side is a file, a glob, a folder, or WAREHOUSE:TABLE with a warehouse of parity.yaml or PARITY_<NAME>.",
		Example: `  parity diff old.csv new.parquet --key id
  parity diff source:sales.orders target:orders --key region,id --ignore "etl_*"`,
		Args: cobra.ExactArgs(2),
		RunE: func(command *cobra.Command, sides []string) error {
			steps := append(sideSteps(value.Source, sides[0]), sideSteps(value.Target, sides[1])...)
			for i, given := range []string{key, ignore, where} {
				if given != "" {
					steps = append(steps, fmt.Sprintf([]string{`the key "%s"`, `the columns "%s" are ignored`, `only rows where "%s"`}[i], given))
				}
			}
			if quick {
				steps = append(steps, "a sample is enough to explain a failure")
			}
			if strings.ContainsAny(strings.Join(steps, ""), "\r\n") {
				return errors.New("an argument holds a line break")
			}
			feature := "Feature: diff\nScenario: " + sides[0] + " against " + sides[1] + "\nGiven " + strings.Join(steps, "\nAnd ") + "\nThen the rows match\n"
			options.FS, options.Paths = fstest.MapFS{"diff": {Data: []byte(feature)}}, []string{"diff"}
			options.Generated = true
			return runAndPrint(command, options, true)
		},
	}
	command.Flags().StringVar(&key, "key", "", "the `COLUMNS` that pair rows (default: the primary key, else the whole row)")
	command.Flags().StringVar(&ignore, "ignore", "", "`COLUMNS` to leave out")
	command.Flags().StringVar(&where, "where", "", "compare only the rows that meet `SQL`")
	command.Flags().BoolVar(&quick, "quick", false, "stop at a small sample if that proves a difference, and estimate the counts")
	options.ConfigFlag(command.Flags())
	options.OutputFlags(command.Flags())
	return command
}

// warehouseTable needs two letters before the colon, since one is a Windows drive.
var warehouseTable = regexp.MustCompile(`^([\w-]{2,}):([^/].*)$`)

func sideSteps(side value.Side, argument string) []string {
	match := warehouseTable.FindStringSubmatch(argument)
	if _, err := os.Stat(argument); err == nil || match == nil {
		return []string{fmt.Sprintf(`the %s file "%s"`, side, argument)}
	}
	return []string{fmt.Sprintf(`the %s warehouse "%s"`, side, match[1]), fmt.Sprintf(`the %s table "%s"`, side, match[2])}
}
