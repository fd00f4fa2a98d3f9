package assertions

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/parity/parity/internal/value"
	"github.com/parity/parity/warehouses"
)

// userExpr encloses a user's SQL and has the engine check it, reading no rows.
func (v *view) userExpr(ctx context.Context, sql string) (expr, error) {
	if v.link == nil || v.from == "" {
		return expr{}, fmt.Errorf("the %s has no rows for SQL to read", v.side)
	}
	enclosed, err := v.sql.Syntax.Enclose(sql)
	if err != nil {
		return expr{}, err
	}
	columns, err := v.link.describe(ctx, selectList([]string{enclosed})+" FROM "+v.from+rowsAlias)
	if err == nil && len(columns) != 1 {
		err = errors.New("it gives more than one value")
	}
	if err != nil {
		return expr{}, fmt.Errorf("the %s cannot run %q: %w", v.side, sql, withoutAlias{err})
	}
	return expr{SQL: enclosed, Type: columns[0].Type}, nil
}

// withoutAlias keeps our name for the rows out of an engine's hints.
type withoutAlias struct{ error }

func (e withoutAlias) Unwrap() error { return e.error }
func (e withoutAlias) Error() string {
	return strings.ReplaceAll(e.error.Error(), strings.TrimSpace(rowsAlias)+".", "")
}

func (v *view) userCondition(ctx context.Context, sql string) (string, error) {
	e, err := v.userExpr(ctx, sql)
	if err == nil && e.Type.Kind != warehouses.Boolean {
		err = fmt.Errorf("%q is not a condition: it gives %s", sql, e.Type.Shape())
	}
	return e.SQL, err
}

func (c *Comparison) bindFilters(ctx context.Context) error {
	for _, side := range c.sidesWithRows() {
		v := c.views[side]
		for _, filter := range c.scenario.Sides[side].Filters {
			err := c.filter(v, filter.Text, func() (string, error) { return v.userCondition(ctx, filter.Text) })
			if err != nil {
				return filter.Blame(err)
			}
		}
		for _, window := range c.scenario.Windows {
			if err := c.filter(v, window.String(), func() (string, error) { return c.window(v, window) }); err != nil {
				return window.Blame(err)
			}
		}
		if v.snapshot != nil && len(v.snapshot.Filters) > 0 {
			c.state("the snapshot has only rows where %s", strings.Join(v.snapshot.Filters, " and "))
		}
		if markers := c.scenario.Sides[side].NullMarkers; len(markers) > 0 {
			c.state("null in the %s: %q", side, markers)
		}
	}
	return nil
}

// filter narrows a side. A snapshot cannot be narrowed, so it must have been taken so.
func (c *Comparison) filter(v *view, text string, condition func() (string, error)) error {
	if v.snapshot != nil {
		if !slices.Contains(v.snapshot.Filters, text) {
			return fmt.Errorf("the snapshot was not taken with the filter %q, and cannot be filtered now", text)
		}
		return nil
	}
	sql, err := condition()
	v.where, c.filters[v.side] = append(v.where, sql), append(c.filters[v.side], text)
	c.state("only %s rows where %s", v.side, text)
	return err
}

// bindRowWaivers lets each side whose columns suit the conditions mark its waived rows.
func (c *Comparison) bindRowWaivers(ctx context.Context) error {
	var conditions [2][]string
	active := 0
	for _, waiver := range c.scenario.RowWaivers {
		var sql [2]string
		var errs [2]error
		for _, side := range value.Sides {
			sql[side], errs[side] = c.views[side].userCondition(ctx, waiver.Text)
		}
		if errs[value.Source] != nil && errs[value.Target] != nil || errors.Is(errors.Join(errs[:]...), warehouses.ErrTransient) {
			return waiver.Blame(errors.Join(errs[:]...))
		}
		if waiver.expired(c.scenario.Now) {
			c.state("compared again: the rows where %s, whose waiver ended on %s", waiver.Text, waiver.Until.Format(time.DateOnly))
			continue
		}
		for _, side := range value.Sides {
			if errs[side] == nil {
				conditions[side] = append(conditions[side], sql[side])
			}
		}
		active++
		c.state("may differ: the rows where %s%s", waiver.Text, waiver.clause())
		c.Waivers = append(c.Waivers, "rows where "+waiver.Text+waiver.clause())
	}
	for side, v := range c.views {
		if len(conditions[side]) > 0 {
			// A side that cannot run every condition leaves the other rows to the other side.
			otherwise := map[bool]string{true: " ELSE 0"}[len(conditions[side]) == active]
			v.waived = "CASE WHEN " + strings.Join(conditions[side], " OR ") + " THEN 1" + otherwise + " END"
		}
	}
	return nil
}
