package report

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
)

// Summary says what was read, what was reused and from when, and how much differs.
func (p Partitions) Summary() string {
	since := ""
	if !p.ReusedSince.IsZero() {
		since = ", checked " + minuteOf(p.ReusedSince) + " UTC"
	}
	if p.By == "" && p.Compared+p.Reused == 1 {
		if p.Reused == 1 {
			return "the whole table's pass was reused" + since
		}
		return "the whole table was compared"
	}
	summary := counted(p.Compared+p.Reused, "partition")
	if p.By != "" {
		summary += " by " + p.By
	}
	summary += ": " + humanize.Comma(p.Compared) + " compared"
	if n := int64(len(p.Differing)); n > 0 {
		summary += " (" + humanize.Comma(n) + " differing)"
	}
	if p.Reused == 0 {
		return summary
	}
	summary += ", " + humanize.Comma(p.Reused) + " reused"
	if since != "" {
		summary += since + " or later"
	}
	if p.NotDue > 0 {
		summary += "; " + humanize.Comma(p.NotDue) + " of those may have changed since, and wait their turn"
	}
	return summary
}

// Calendar lays partitions out in rows.
type Calendar struct {
	// Columns is nil for partitions that are no dates. Those make one row, a strip.
	Columns []string
	Rows    []CalendarRow
	// Omitted counts the partitions that are not drawn, and OmittedDiffering those of them that differ.
	Omitted, OmittedDiffering int64
}

// CalendarRow is a year of months, a month of days or a day of hours. Partitions that are no dates have a row with no label.
type CalendarRow struct {
	Label string
	Cells []CalendarCell
}

// CalendarCell is a partition, or else an empty place.
type CalendarCell struct {
	Look
	Name string
}

var (
	differingLook = Look{"failed", "✗", "differs"}
	equalLook     = Look{"passed", "✓", "matches"}
	reusedLook    = Look{"reused", "=", "reused"}
)

func (c CalendarCell) differs() bool { return c.Look == differingLook }

// period is a kind of partition whose name is its row's label and two digits.
type period struct {
	layout         string
	first, columns int
	column         func(time.Time) int
}

var periods = []period{
	{time.DateOnly, 1, 31, time.Time.Day},
	{"2006-01", 1, 12, func(t time.Time) int { return int(t.Month()) }},
	{"2006-01-02 15", 0, 24, time.Time.Hour},
}

// place gives a partition's row and column, if it is of this period.
func (p period) place(name string) (row string, column int, ok bool) {
	at, err := time.Parse(p.layout, name)
	if err != nil || len(name) != len(p.layout) {
		return "", 0, false
	}
	return name[:len(name)-3], p.column(at) - p.first, true
}

// Calendar lays the partitions out for a page.
func (p Partitions) Calendar() Calendar { return p.calendar(40, 400) }

// calendar has at most that many rows of dates, and cells of other names. Those that differ are kept first.
func (p Partitions) calendar(mostRows, mostNamed int) (calendar Calendar) {
	named := p.cells()
	for _, period := range periods {
		if calendar.Rows, named = period.rows(named); calendar.Rows != nil {
			for column := range period.columns {
				calendar.Columns = append(calendar.Columns, fmt.Sprint(period.first+column))
			}
			break
		}
	}
	calendar.Rows = keepFirst(calendar.Rows, mostRows, func(row CalendarRow) bool { return slices.ContainsFunc(row.Cells, CalendarCell.differs) })
	if named != nil {
		calendar.Rows = append(calendar.Rows, CalendarRow{Cells: keepFirst(named, mostNamed, CalendarCell.differs)})
	}
	calendar.Omitted, calendar.OmittedDiffering = p.Compared+p.Reused, int64(len(p.Differing))
	for _, row := range calendar.Rows {
		for _, cell := range row.Cells {
			if cell.Look != (Look{}) {
				calendar.Omitted--
			}
			if cell.differs() {
				calendar.OmittedDiffering--
			}
		}
	}
	return calendar
}

func (p Partitions) cells() (cells []CalendarCell) {
	differing := map[string]bool{}
	for _, name := range p.Differing {
		differing[name] = true
		if p.All == nil {
			cells = append(cells, CalendarCell{differingLook, name})
		}
	}
	for _, partition := range p.All {
		cell := CalendarCell{equalLook, partition.Name}
		if differing[partition.Name] {
			cell.Look = differingLook
		} else if partition.Reused {
			cell.Look = reusedLook
		}
		cells = append(cells, cell)
	}
	return cells
}

// rows places the cells that are of this period, and gives back the rest.
func (p period) rows(cells []CalendarCell) (rows []CalendarRow, rest []CalendarCell) {
	for _, cell := range cells {
		label, column, ok := p.place(cell.Name)
		if !ok {
			rest = append(rest, cell)
			continue
		}
		if rows == nil || rows[len(rows)-1].Label != label {
			rows = append(rows, CalendarRow{label, make([]CalendarCell, p.columns)})
		}
		rows[len(rows)-1].Cells[column] = cell
	}
	return rows, rest
}

// keepFirst gives all the items if they are few, and otherwise the first that matter.
func keepFirst[T any](items []T, most int, matters func(T) bool) []T {
	if len(items) > most {
		items = slices.DeleteFunc(items, func(item T) bool { return !matters(item) })
	}
	return items[:min(len(items), most)]
}

// Legend explains the marks, and says what is not drawn.
func (c Calendar) Legend() string {
	var parts []string
	for _, look := range []Look{differingLook, equalLook, reusedLook} {
		parts = append(parts, look.Mark+" "+look.Meaning)
	}
	legend := strings.Join(parts, ", ")
	switch {
	case c.OmittedDiffering > 0:
		legend += fmt.Sprintf("; not drawn: %s, %s differing", counted(c.Omitted, "partition"), humanize.Comma(c.OmittedDiffering))
	case c.Omitted > 0:
		legend += fmt.Sprintf("; not drawn: %s, none differing", counted(c.Omitted, "partition"))
	}
	return legend
}
