package assertions

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"

	gocmp "github.com/google/go-cmp/cmp"

	"github.com/parity/parity/internal/profile"
	"github.com/parity/parity/internal/value"
	"github.com/parity/parity/warehouses"
)

// ProfilesMatch is the cheap check of every column: its counts, sum and
// extremes, and each value's count where there are few values.
type ProfilesMatch struct{ Within Tolerance }

func (check ProfilesMatch) plan(_ context.Context, c *Comparison) (task, error) {
	var found discrepancies
	statistics := []Statistic{Count, NullCount, DistinctCount}
	if check.Within.Percent || check.Within.Amount.IsZero() {
		statistics = append(statistics, Sum, TotalLength)
	}
	if check.Within.Amount.IsZero() {
		statistics = append(statistics, Minimum, Maximum, MinimumLength, MaximumLength)
	}
	return c.eachDiffering(func(ctx context.Context, of *column, _ [2]int64) error {
		figures, err := c.compareAll(ctx, of, statistics, check.Within, &found)
		few := func(v *view) bool {
			distinct := figures[v.side][DistinctCount]
			return distinct.Class == value.Number && distinct.Int() <= profile.MaxValues && (v.snapshot == nil || snapshotLists(v, of))
		}
		if err != nil || !few(c.views[value.Source]) || c.views[value.Target].snapshot != nil && !few(c.views[value.Target]) {
			return err
		}
		return joined(ctx, func(ctx context.Context, side value.Side) (groups, error) {
			return c.frequencies(ctx, c.views[side], []*column{of}, false)
		}, func(pair [2]*group) {
			if rows, either := rowsOf(pair); !either.normal[0].IsNull() && !check.Within.allowsCounts(rows) {
				found.add(countDiscrepancy("the rows where "+showKey([]*column{of}, either.shown), rows))
			}
		})
	}, func(columns int64) Finding {
		defer func() { found = discrepancies{} }()
		return found.finding("figure", fmt.Sprintf("the profiles of %s match%s", counted(columns, "column"), check.Within.clause()))
	})
}

// SnapshotMatches compares a side's profile with a saved one, or saves it.
type SnapshotMatches struct {
	Side value.Side
	Path string
}

func (check SnapshotMatches) plan(_ context.Context, c *Comparison) (task, error) {
	if err := c.needRows(check.Side); err != nil {
		return nil, err
	}
	columns, err := c.compared(check.Side)
	for _, column := range columns {
		c.views[check.Side].wantFigures(column, profiled(column)...)
	}
	return func(ctx context.Context) (Finding, error) {
		var saved *profile.Profile
		if !c.scenario.UpdateSnapshots {
			if saved, err = ReadSnapshot(check.Path); err != nil {
				return Finding{}, err
			}
		}
		taken, err := c.profile(ctx, c.views[check.Side], columns)
		if err != nil {
			return Finding{}, err
		}
		finding := c.unlessEmpty(passed("the snapshot was written"), check.Side, taken.Rows)
		if finding.Status == Passed && saved == nil {
			return finding, taken.Save(check.Path)
		}
		if finding.Status != Passed {
			return finding, nil
		}
		reporter := &profileReporter{}
		gocmp.Equal(flatten(saved), flatten(taken), gocmp.Reporter(reporter))
		finding = reporter.found.finding("figure", "the profile matches the snapshot")
		if finding.Status == Failed {
			addNote(&finding, "the snapshot stands under source and the %s, as it is now, under target; to accept the change, run with --update", check.Side)
		}
		return finding, nil
	}, err
}

// ReadSnapshot reads a saved profile.
func ReadSnapshot(path string) (*profile.Profile, error) {
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("there is no snapshot %s; write it with parity run --update, or PARITY_UPDATE=1 go test", path)
	}
	var saved *profile.Profile
	if err == nil {
		saved, err = profile.Parse(string(text))
	}
	if err != nil {
		return nil, fmt.Errorf("the snapshot %s: %w", path, err)
	}
	return saved, nil
}

// flatten gives each line of a profile by its subject.
func flatten(p *profile.Profile) map[string]string {
	lines := map[string]string{"the rows": strconv.FormatInt(p.Rows, 10), "the filter": strings.Join(p.Filters, " and ")}
	for name, column := range p.Columns {
		lines["the kind of "+name] = column.Kind
		for statistic, figure := range column.Figures {
			lines["the "+statistic+" of "+name] = figure
		}
		for cell, rows := range column.Values {
			lines[fmt.Sprintf("the rows where %s = %q", name, cell)] = strconv.FormatInt(rows, 10)
		}
	}
	return lines
}

// profileReporter turns go-cmp's walk of two flattened profiles into discrepancies.
type profileReporter struct {
	path  gocmp.Path
	found discrepancies
}

func (r *profileReporter) PushStep(step gocmp.PathStep) { r.path = append(r.path, step) }
func (r *profileReporter) PopStep()                     { r.path = r.path[:len(r.path)-1] }

func (r *profileReporter) Report(result gocmp.Result) {
	line, ok := r.path.Last().(gocmp.MapIndex)
	if !ok || result.Equal() {
		return
	}
	d := Discrepancy{Subject: line.Key().String(), Source: absentText, Target: absentText}
	saved, taken := line.Values()
	if saved.IsValid() {
		d.Source = fmt.Sprintf("%.*s", cellWidth, saved.String())
	}
	if taken.IsValid() {
		d.Target = fmt.Sprintf("%.*s", cellWidth, taken.String())
	}
	r.found.add(d)
}

var quantiles = []Statistic{"5th percentile", "25th percentile", Median, "75th percentile", "95th percentile"}

// profiled lists the statistics of a column that do not depend on the order of addition.
func profiled(c *column) []Statistic {
	statistics := []Statistic{Count, NullCount, DistinctCount}
	if c.isMasked() {
		return statistics
	}
	if c.form.Type.Kind.IsExact() {
		statistics = append(statistics, Sum)
	}
	return suiting(c.form.Type.Kind, slices.Concat(statistics, quantiles, []Statistic{Minimum, Maximum, TotalLength, MinimumLength, MaximumLength}))
}

func (c *Comparison) profile(ctx context.Context, v *view, columns []*column) (*profile.Profile, error) {
	rows, err := v.rows(ctx)
	p := &profile.Profile{Filters: c.filters[v.side], Rows: rows, Columns: map[string]profile.Column{}}
	for i := 0; err == nil && i < len(columns); i++ {
		p.Columns[columns[i].name], err = c.columnProfile(ctx, v, columns[i])
	}
	return p, err
}

func (c *Comparison) columnProfile(ctx context.Context, v *view, of *column) (profile.Column, error) {
	summary := profile.Column{Kind: schemaKind(of.form.Type).Shape(), Figures: map[string]string{}}
	figures, err := c.figures(ctx, v, of, profiled(of))
	if err != nil {
		return summary, err
	}
	for _, s := range slices.Sorted(maps.Keys(figures)) {
		if figures[s].Class == value.Unreadable {
			return summary, fmt.Errorf("%s holds %s, which cannot be read as %s", of.name, of.show(figures[s].Value), summary.Kind)
		}
		if !figures[s].IsNull() {
			summary.Figures[string(s)] = figures[s].String()
		}
	}
	if distinct := figures[DistinctCount].Int(); distinct == 0 || distinct > profile.MaxValues || of.isMasked() {
		return summary, nil
	}
	stream, err := c.frequencies(ctx, v, []*column{of}, false)
	if err != nil {
		return summary, err
	}
	summary.Values = map[string]int64{}
	for g, err := range stream {
		if err != nil {
			return summary, err
		}
		if cell := g.normal[0]; of.form.Type.Kind == warehouses.JSON && !cell.IsNull() {
			summary.Values[cell.JSON()] = g.aggregates[0].Int()
		} else if !cell.IsNull() {
			summary.Values[cell.String()] = g.aggregates[0].Int()
		}
	}
	return summary, nil
}
