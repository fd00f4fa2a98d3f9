package assertions

import (
	"context"
	"errors"
	"fmt"

	"github.com/dustin/go-humanize"
	"github.com/shopspring/decimal"

	"github.com/parity/parity/internal/value"
	"github.com/parity/parity/warehouses"
)

// RowCountsMatch compares the number of rows, in all or by some columns.
type RowCountsMatch struct {
	Within Tolerance
	By     string
}

func (t Tolerance) allowsCounts(counts [2]int64) bool {
	return counts[value.Source] == counts[value.Target] || t.Allows(decimal.NewFromInt(counts[value.Source]), decimal.NewFromInt(counts[value.Target]))
}

// countDiscrepancy shows two counts and how far apart they are.
func countDiscrepancy(subject string, counts [2]int64) Discrepancy {
	return Discrepancy{Subject: subject, Source: humanize.Comma(counts[value.Source]), Target: humanize.Comma(counts[value.Target]),
		Note: gapNote(change{value.OfInt(counts[value.Source]), value.OfInt(counts[value.Target])})}
}

// gapNote words a difference, such as "+3 (+0.5%)".
func gapNote(ch change) string {
	gap, ok := ch.gap()
	if !ok {
		return ""
	}
	sign := map[bool]string{true: "-", false: "+"}[gap.IsNegative()]
	note := sign + ch.showGap(legible(gap.Abs()))
	if source, _ := ch[value.Source].Magnitude(); ch[value.Source].Class == value.Number && !source.IsZero() {
		percent := 100 * value.OfDecimal(gap.Abs()).Float() / value.OfDecimal(source.Abs()).Float()
		note += fmt.Sprintf(map[bool]string{true: " (%s%.3g%%)", false: " (%s%.0f%%)"}[percent < 100], sign, percent)
	}
	return note
}

func (check RowCountsMatch) plan(_ context.Context, c *Comparison) (task, error) {
	if err := c.need(bothSides...); err != nil {
		return nil, err
	}
	by, err := c.on(check.By, bothSides...)
	if by != nil {
		return func(ctx context.Context) (Finding, error) { return check.byGroup(ctx, c, by) }, err
	}
	for _, v := range c.views {
		v.want(rowCount)
	}
	return func(ctx context.Context) (Finding, error) {
		counts, err := c.rowCounts(ctx)
		finding := passed("both have %s", counted(counts[value.Source], "row"))
		if shown := countDiscrepancy("", counts); counts[value.Source] != counts[value.Target] {
			finding.Message = fmt.Sprintf("the source has %s and the target %s: %s", counted(counts[value.Source], "row"), shown.Target, shown.Note)
		}
		if !check.Within.allowsCounts(counts) {
			finding.Status = Failed
		}
		return c.unlessEmpty(finding, value.Source, counts[value.Source]), err
	}, err
}

func (check RowCountsMatch) byGroup(ctx context.Context, c *Comparison, by []*column) (Finding, error) {
	var found discrepancies
	var sourceRows, groupCount int64
	err := joined(ctx, func(ctx context.Context, side value.Side) (groups, error) {
		return c.frequencies(ctx, c.views[side], by, false)
	}, func(pair [2]*group) {
		rows, either := rowsOf(pair)
		if sourceRows, groupCount = sourceRows+rows[value.Source], groupCount+1; !check.Within.allowsCounts(rows) {
			found.add(countDiscrepancy(showKey(by, either.shown), rows))
		}
	})
	finding := found.finding("count", fmt.Sprintf("the counts match%s in %s", check.Within.clause(), counted(groupCount, "group")))
	return c.unlessEmpty(finding, value.Source, sourceRows), err
}

// SizesMatch compares the bytes stored.
type SizesMatch struct{ Within Tolerance }

func (check SizesMatch) plan(_ context.Context, c *Comparison) (task, error) {
	return func(ctx context.Context) (Finding, error) {
		var sizes [2]int64
		err := onBoth(ctx, func(ctx context.Context, side value.Side) (err error) {
			size := c.scenario.Sides[side].Relation.Size
			if size == nil {
				return errors.New("only a table or a file has a stored size")
			}
			sizes[side], err = size(ctx)
			return err
		})
		if err != nil {
			return Finding{}, err
		}
		shown := countDiscrepancy("", sizes)
		finding := passed("the source stores %s bytes and the target %s: %s", shown.Source, shown.Target, shown.Note)
		if !check.Within.allowsCounts(sizes) {
			finding.Status = Failed
		}
		if len(c.filters[value.Source])+len(c.filters[value.Target]) > 0 {
			addNote(&finding, "sizes are of the whole tables, whatever the filters")
		}
		return c.unlessEmpty(finding, value.Source, sizes[value.Source]), nil
	}, c.needRows(bothSides...)
}

// TablesArePresent expects the target's warehouse to have each table of the source's.
type TablesArePresent struct{}

func (TablesArePresent) plan(_ context.Context, c *Comparison) (task, error) {
	return func(ctx context.Context) (Finding, error) {
		var tables [2][]string
		err := onBoth(ctx, func(ctx context.Context, side value.Side) (err error) {
			if link := c.views[side].link; link != nil {
				if lister, ok := link.Session.(warehouses.Lister); ok {
					tables[side], err = lister.Tables(ctx)
					return err
				}
			}
			return errors.New("there is no warehouse whose tables can be listed")
		})
		var missing []string
		for _, table := range tables[value.Source] {
			if at, _ := warehouses.Resolve(table, tables[value.Target]); at < 0 {
				missing = append(missing, table)
			}
		}
		total := counted(int64(len(tables[value.Source])), "table")
		switch {
		case len(tables[value.Source]) == 0:
			return failed("the source has no tables, which proves nothing"), err
		case missing != nil:
			return failed("the target lacks %d of the source's %s: %s", len(missing), total, listed(missing, 10*maxDiscrepancies)), err
		}
		return passed("the target has the source's %s", total), err
	}, nil
}
