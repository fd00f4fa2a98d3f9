package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/parity/parity/internal/history"
	"github.com/parity/parity/internal/report"
)

func statusCommand() *cobra.Command {
	var path, markdown, html string
	var passes int
	command := &cobra.Command{
		Use:     "status --history FILE",
		Short:   "Track the migration: each table's recent results, and whether it is ready to retire",
		Example: "  parity status --history history.jsonl --passes 14 --html tracker.html",
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			if path == "" || passes < 1 {
				return errors.New("status needs --history FILE, as written by parity run --history FILE, and --passes of 1 or more")
			}
			if err := report.CheckTrackerPages(html, markdown); err != nil {
				return err
			}
			file, err := os.Open(path)
			if err != nil {
				return err
			}
			defer file.Close()
			tracker := history.NewTracker(passes)
			cutShort, err := history.Read(file, tracker.Add)
			if err != nil {
				return fmt.Errorf("%s: %w", path, err)
			}
			standing := tracker.Report()
			standing.CutShort = cutShort
			fmt.Fprint(command.OutOrStdout(), standing.Text())
			return errors.Join(report.WriteFile(html, standing.WriteHTML), report.WriteFile(markdown, standing.WriteMarkdown))
		},
	}
	command.Flags().StringVar(&path, "history", "", "the `FILE` that runs have appended to")
	command.Flags().IntVar(&passes, "passes", 7, "a table is ready to retire once all its scenarios have passed on `N` different days in a row")
	command.Flags().StringVar(&markdown, "markdown", "", "also write the tracker as Markdown to `FILE`")
	command.Flags().StringVar(&html, "html", "", "also write the tracker as HTML to `FILE`")
	return command
}
