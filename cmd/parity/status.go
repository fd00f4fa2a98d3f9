package main

import (
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"github.com/parity/parity/internal/history"
	"github.com/parity/parity/internal/report"
)

func statusCommand() *cobra.Command {
	var path, markdown, html string
	var passes int
	command := &cobra.Command{
		Use:     "status --history FILE",
		Short:   "Track the migration: each table's last result, streak and waivers",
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
			var tracker history.Tracker
			cutShort, err := history.Read(file, tracker.Add)
			if err != nil {
				return fmt.Errorf("%s: %w", path, err)
			}
			title, rows := tracker.Table(passes)
			if cutShort > 0 {
				title += fmt.Sprintf(" (%s cut short and left out)", english.Plural(cutShort, "run was", "runs were"))
			}
			err = errors.Join(
				report.WriteFile(html, func(out io.Writer) error { return report.HTMLTable(out, title, rows) }),
				report.WriteFile(markdown, func(out io.Writer) error {
					_, err := fmt.Fprintf(out, "## %s\n\n%s", title, report.MarkdownTable(rows))
					return err
				}))
			fmt.Fprintf(command.OutOrStdout(), "%s\n%s\n", report.Table(rows), title)
			return err
		},
	}
	command.Flags().StringVar(&path, "history", "", "the `FILE` that runs have appended to")
	command.Flags().IntVar(&passes, "passes", 7, "the passes in a row, of the same steps, after which a table is ready to retire")
	command.Flags().StringVar(&markdown, "markdown", "", "also write the tracker as Markdown to `FILE`")
	command.Flags().StringVar(&html, "html", "", "also write the tracker as HTML to `FILE`")
	return command
}
