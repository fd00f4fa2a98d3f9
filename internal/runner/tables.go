package runner

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/parity/parity/assertions"
	"github.com/parity/parity/internal/connect"
	"github.com/parity/parity/internal/estate"
	"github.com/parity/parity/internal/featureset"
	"github.com/parity/parity/internal/suggest"
	"github.com/parity/parity/internal/value"
	"github.com/parity/parity/steps"
	"github.com/parity/parity/warehouses"
)

// Claims lists the scenarios that compare the rows of a table in the first of these warehouses, and what each claims.
func (p *Pool) Claims(ctx context.Context, files []featureset.File, homes [2]*connect.Warehouse, source warehouses.Session) (claims []estate.Claim, scenarios []*steps.Scenario) {
	holds := func(scenario *steps.Scenario, side value.Side) bool {
		in := scenario.Inputs[side]
		config, err := p.SettingsOf(scenario.Dir, cmp.Or(in.Warehouse, side.String()))
		return in.Kind == steps.Table && err == nil && homes[side].SameAddress(&connect.Warehouse{Settings: config})
	}
	for _, file := range files {
		for _, scenario := range file.Scenarios() {
			if scenario.Err != nil || !comparesRows(scenario) || !holds(scenario, value.Source) {
				continue
			}
			name, err := warehouses.ParseName(scenario.Inputs[value.Source].Text)
			if err != nil || len(name) > 2 && !strings.EqualFold(name[0].Text, homes[value.Source].Identify(ctx, source).Database) {
				continue
			}
			claim := estate.Claim{Source: name, Rules: scenario.Estate, Elsewhere: !holds(scenario, value.Target)}
			if target := scenario.Inputs[value.Target]; !target.Shared {
				claim.Target, _ = warehouses.ParseName(target.Text) // the scenario reports a bad one
			}
			claims, scenarios = append(claims, claim), append(scenarios, scenario)
		}
	}
	return claims, scenarios
}

func comparesRows(scenario *steps.Scenario) bool {
	return scenario.Inputs[value.Target].Kind != steps.NoInput && slices.ContainsFunc(scenario.Steps, func(step steps.Step) bool {
		_, matchesRows := step.Check.(assertions.RowsMatch)
		return matchesRows
	})
}

// survey is an account of the tables, with the scenarios that its claims stand for.
type survey struct {
	*estate.Survey
	scenarios []*steps.Scenario
	// checked says that a step asked for a scenario on each table, and not only for its presence.
	checked bool
	home    *connect.Warehouse
	source  *estate.Catalog
}

// suiteAround gives the run's features, and all others in or below the folder of a file.
func (p *Pool) suiteAround(path string) ([]featureset.File, error) {
	return featureset.Around(p.options.FS, p.features, path)
}

// survey accounts for the tables of the scenario's two warehouses. Its suite lies around its conventions, or else around its path.
func (c *connection) survey(ctx context.Context, path string) (found *survey, err error) {
	var sessions [2]warehouses.Session
	for side, link := range c.links {
		if link == nil || c.homes[side] == c.pool.Embedded() {
			return nil, fmt.Errorf("the %s is in no warehouse whose tables can be listed", value.Side(side))
		}
		sessions[side] = link.Session
	}
	if len(c.scenario.Conventions) > 0 {
		path = c.scenario.Conventions[0].Path
	}
	files, err := c.pool.suiteAround(path)
	if err != nil {
		return nil, err
	}
	found = &survey{home: c.homes[value.Source]}
	err = c.links[value.Source].Timed(ctx, func(ctx context.Context) error {
		pair, err := connect.Catalogs(ctx, c.homes, sessions)
		if err != nil {
			return err
		}
		found.source = pair.Source
		var claims []estate.Claim
		claims, found.scenarios = c.pool.Claims(ctx, files, c.homes, sessions[value.Source])
		if found.Survey, err = pair.Survey(ctx, c.scenario.Estate, claims); err != nil {
			return err
		}
		return refuseItself(pair, found.Survey)
	})
	return found, err
}

func refuseItself(pair estate.Pair, found *estate.Survey) error {
	itself := found.Where(func(e *estate.Entry) bool {
		return pair.SameDatabase && e.LeftOut == nil && e.Target.Table != nil && estate.NameOf(e.Target.Table) == e.Name()
	})
	if len(itself) > 0 {
		return fmt.Errorf("the source and the target are the same database, so %s would stand for itself; %s", itself[0].Name(), checkURLs)
	}
	return nil
}

// catalogs opens what catalogs the scenario's sides have. The target must have one.
func (c *connection) catalogs(ctx context.Context) (pair estate.Pair, err error) {
	if c.scenario.Inputs[value.Source].Kind == steps.Table {
		if pair.Source, err = c.homes[value.Source].Listing.Open(ctx, c.links[value.Source].Session); err != nil {
			return pair, err
		}
	}
	pair.Target, err = c.homes[value.Target].Listing.Open(ctx, c.links[value.Target].Session)
	return pair, err
}

// counterpart finds what the target calls a table that a step names as the source does. The name leaves out a default schema.
func (c *connection) counterpart(ctx context.Context, name warehouses.Name) (estate.Counterpart, error) {
	pair, err := c.catalogs(ctx)
	if err != nil {
		return estate.Counterpart{}, err
	}
	found, err := pair.Counterpart(ctx, c.scenario.Estate, pair.SourceName(name))
	c.applied = append(c.applied, found.Lines...)
	found.Name = pair.Target.Short(found.Name)
	return found, err
}

// renamedTarget gives the target's input under the name that the conventions give its table.
func (c *connection) renamedTarget(ctx context.Context) (steps.Input, error) {
	in := c.scenario.Inputs[value.Target]
	if !in.Shared || !c.scenario.Estate.Renames() {
		return in, nil
	}
	name, err := warehouses.ParseName(in.Text)
	if err != nil {
		return in, err
	}
	found, err := c.counterpart(ctx, name)
	if err != nil {
		return in, err
	}
	in.Text = found.Name.String()
	c.targetTable = in.Text
	if found.Table == nil {
		return in, &noTableError{name: in.Text, hint: ", which is the name that the conventions give it"}
	}
	return in, nil
}

// noTableError says that a side's table is not there.
type noTableError struct{ name, hint string }

func (e *noTableError) Error() string {
	return fmt.Sprintf("there is no table %q that this user can see%s", e.name, e.hint)
}

// nearestTable suggests a table of the schema that a name is looked up in, if the catalog can be read.
func (c *connection) nearestTable(ctx context.Context, side value.Side, name warehouses.Name) string {
	catalog, err := c.homes[side].Listing.Open(ctx, c.links[side].Session)
	if err != nil {
		return ""
	}
	wanted := estate.Pair{Source: catalog}.SourceName(name)
	if !slices.Contains(catalog.All(), wanted.Schema) {
		return ""
	}
	tables, _ := catalog.Tables(ctx, []string{wanted.Schema})
	names := make([]string, len(tables))
	for i, table := range tables {
		names[i] = table.Name
	}
	return suggest.Hint(wanted.Table, names)
}

// mayBeEmpty reports whether a step names the scenario's table as one that may be empty.
func (c *connection) mayBeEmpty(ctx context.Context) (fits bool, err error) {
	side := value.Source
	if c.scenario.Inputs[side].Kind != steps.Table {
		side = value.Target
	}
	if len(c.scenario.Estate.MayBeEmpty) == 0 || c.scenario.Inputs[side].Kind != steps.Table {
		return false, nil
	}
	name, err := warehouses.ParseName(c.scenario.Inputs[side].Text)
	if err != nil {
		return false, err
	}
	catalog, err := c.homes[side].Listing.Open(ctx, c.links[side].Session)
	if err != nil {
		return false, err
	}
	for _, selection := range c.scenario.Estate.MayBeEmpty {
		if selection.Fits(estate.Pair{Source: catalog}.SourceName(name)) {
			fits, c.applied = true, append(c.applied, selection.Line)
		}
	}
	return fits, nil
}
