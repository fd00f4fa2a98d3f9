package report

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"time"
)

type trackerPage struct {
	Tracker
	Controls              controls
	Entries, OtherEntries []trackedEntry
}

type trackedEntry struct {
	TrackedTable
	Link    string
	IsOther bool
}

// Names is what a search looks in.
func (t trackedEntry) Names() string {
	names := []string{t.Name}
	for _, s := range t.Scenarios {
		names = append(names, s.Name, featureName(s.File))
	}
	return strings.Join(names, "\n")
}

// WriteHTML renders the tracker as one self-contained page.
func (t Tracker) WriteHTML(out io.Writer) error {
	page, taken := trackerPage{Tracker: t, Controls: controls{All: len(t.Tables)}}, links{}
	now := ProgressOf(time.Time{}, t.Tables)
	for _, stage := range stages {
		page.Controls.Choices = append(page.Controls.Choices, choice{string(stage), stageLabels[stage], now.Tables[stage]})
	}
	for _, table := range t.Tables {
		page.Controls.addTags(table.Tags)
		page.Entries = append(page.Entries, trackedEntry{TrackedTable: table, Link: taken.next(table.Name)})
	}
	for _, other := range t.Others {
		page.OtherEntries = append(page.OtherEntries, trackedEntry{TrackedTable: other, Link: taken.next(other.Name), IsOther: true})
	}
	slices.SortStableFunc(page.Entries, func(a, b trackedEntry) int {
		return slices.Index(stages, a.Stage()) - slices.Index(stages, b.Stage())
	})
	return pages().ExecuteTemplate(out, "tracker.html", page)
}

// progressChart stacks the tables of each day by their stage.
type progressChart struct {
	Top   int
	Days  []progressBar
	Ticks []Tick
}

type progressBar struct {
	Label string
	Parts []progressPart
}

type progressPart struct {
	Class   Stage
	Percent string
}

// Chart draws the progress, or gives nil if there has been only one day of it.
func (t trackerPage) Chart() *progressChart {
	if len(t.Progress) < 2 {
		return nil
	}
	chart := &progressChart{Top: 1}
	days := evenlySpaced(t.Progress)
	for _, day := range days {
		chart.Top = max(chart.Top, day.Total())
	}
	var dates []string
	for _, day := range days {
		date := day.Day.Format(time.DateOnly)
		bar := progressBar{Label: date}
		for _, stage := range slices.Backward(stages) {
			bar.Label += fmt.Sprintf(", %d %s", day.Tables[stage], strings.ToLower(stageLabels[stage]))
			bar.Parts = append(bar.Parts, progressPart{stage, percentOf(float64(day.Tables[stage]), float64(chart.Top))})
		}
		chart.Days, dates = append(chart.Days, bar), append(dates, date)
	}
	chart.Ticks = ticksOf(dates)
	return chart
}

// evenlySpaced gives where the tables stood on a bounded number of equally distant days, which end with the last.
func evenlySpaced(progress []Progress) (days []Progress) {
	const mostBars, secondsADay = 60, 24 * 60 * 60
	first, at := progress[0].Day, len(progress)-1
	step := 1 + int((progress[at].Day.Unix()-first.Unix())/secondsADay)/mostBars
	for day := progress[at].Day; !day.Before(first); day = day.AddDate(0, 0, -step) {
		for progress[at].Day.After(day) {
			at--
		}
		days = append(days, Progress{Day: day, Tables: progress[at].Tables})
	}
	slices.Reverse(days)
	return days
}
