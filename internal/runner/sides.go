package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/parity/parity/assertions"
	"github.com/parity/parity/fixtures"
	"github.com/parity/parity/internal/connect"
	"github.com/parity/parity/internal/profile"
	"github.com/parity/parity/internal/reminder"
	"github.com/parity/parity/internal/report"
	"github.com/parity/parity/internal/settings"
	"github.com/parity/parity/internal/value"
	"github.com/parity/parity/steps"
	"github.com/parity/parity/warehouses"
)

// connection is a scenario's sessions, and its comparison over them.
type connection struct {
	pool       *Pool
	scenario   *steps.Scenario
	reminder   *reminder.Reminder
	homes      [2]*connect.Warehouse
	links      [2]*assertions.Link
	comparison *assertions.Comparison
	// spelt is the SQL of a side whose values the feature spells out.
	spelt [2]string
	// targetTable is the name that the conventions give the target's table, if they give one.
	targetTable string
	// applied are the lines of the steps about tables that applied.
	applied []int
	// identified is what the sides are connected to.
	identified []report.Warehouse
	// sameSides is a note for the checks, if the sides are one file or query.
	sameSides string
	// releases undo what was opened, and run in reverse.
	releases []func() error
}

func (c *connection) close() (err error) {
	for _, release := range slices.Backward(c.releases) {
		err = errors.Join(err, release())
	}
	c.releases = nil
	return err
}

// open connects the sides and plans the checks.
func (c *connection) open(ctx context.Context, given assertions.Scenario, checks []assertions.Check) (err error) {
	for _, side := range value.Sides {
		c.reminder.WaitsFor("the %s's warehouse to open", side)
		if c.homes[side], err = c.home(ctx, side); err != nil {
			return cmp.Or(c.scenario.Inputs[side].WarehouseLine, c.scenario.Inputs[side].Line).Blame(err)
		}
	}
	if err := c.takeSessions(ctx); err != nil {
		return err
	}
	if c.pool.options.Identify {
		c.identified = c.servers(ctx)
	}
	if c.onlyListsTables() {
		return nil
	}
	for side, in := range c.scenario.Inputs {
		c.reminder.WaitsFor("the columns of the %s, %s", value.Side(side), c.label(value.Side(side)))
		if err := c.resolve(ctx, value.Side(side), &given.Sides[side]); err != nil {
			return in.Blame(fmt.Errorf("the %s %s: %w", value.Side(side), in.Kind, err))
		}
	}
	if err := c.checkSidesDiffer(given); err != nil {
		return err
	}
	named, err := c.mayBeEmpty(ctx)
	if err != nil {
		return err
	}
	given.MayBeEmpty, given.OtherTable = given.MayBeEmpty || named, c.otherTable
	c.reminder.WaitsFor("the warehouses to check its filters and prove their SQL")
	work, err := c.link(ctx, c.pool.Embedded())
	if err != nil {
		return err
	}
	given.Ledger = c.ledgerPage()
	c.comparison, err = assertions.Plan(ctx, given, work, checks)
	return err
}

// onlyListsTables reports whether the scenario needs no comparison.
func (c *connection) onlyListsTables() bool {
	return !slices.ContainsFunc(c.scenario.Steps, func(step steps.Step) bool { return step.Check != nil || !step.Known })
}

// home finds the warehouse of a side; nil if it needs none.
func (c *connection) home(ctx context.Context, side value.Side) (*connect.Warehouse, error) {
	in := c.scenario.Inputs[side]
	listsTables := slices.ContainsFunc(c.scenario.Steps, func(step steps.Step) bool { return step.Tables != steps.NoTableCheck })
	switch {
	case in.Kind == steps.Snapshot, in.Kind == steps.NoInput && !listsTables:
		return nil, nil
	case in.Kind == steps.File && strings.Contains(in.Text, "://"):
		return c.pool.Holding(ctx, c.scenario.Dir, in.Text)
	case (in.Kind == steps.File || in.Kind == steps.Rows) && in.Warehouse != "":
		return nil, fmt.Errorf("the %s is given as %s, which no warehouse holds; leave out the warehouse, or name a table", side, in.Kind)
	case in.Kind == steps.File, in.Kind == steps.Rows:
		return c.pool.Embedded(), nil
	}
	home, err := c.pool.Named(ctx, c.scenario.Dir, cmp.Or(in.Warehouse, side.String()))
	if errors.Is(err, settings.ErrNoWarehouse) && in.Warehouse == "" && in.Kind == steps.Query {
		return c.pool.Embedded(), nil
	}
	return home, err
}

// takeSessions waits for room in each side's warehouse, and opens its session.
func (c *connection) takeSessions(ctx context.Context) error {
	releases, err := connect.Reserve(ctx, c.homes, func(side value.Side) {
		c.reminder.WaitsFor("a free session of the %s's warehouse, whose concurrency is %d", side, c.homes[side].Settings.Concurrency)
	})
	if c.releases = append(c.releases, releases...); err != nil {
		return err
	}
	for side, home := range c.homes {
		switch in := c.scenario.Inputs[side]; {
		case home == nil:
		case side > 0 && home == c.homes[0] && home.Settings.Concurrency == 1:
			c.links[side] = c.links[0]
		default:
			c.reminder.WaitsFor("a connection to the %s's warehouse (%s)", value.Side(side), home.Scheme())
			if c.links[side], err = c.link(ctx, home); err != nil {
				return in.Blame(fmt.Errorf("connecting to the warehouse %q: %w", cmp.Or(in.Warehouse, value.Side(side).String()), err))
			}
			// A table of the embedded engine can be read from any of its sessions. A query needs its own.
			if _, embedded := c.links[side].Session.(warehouses.Workspace); embedded && in.Kind != steps.Query {
				c.links[side].Proof = c.pool.Embedded().Proof
			}
			c.links[side].DryRun = c.pool.options.DryRun
		}
	}
	return nil
}

func (c *connection) link(ctx context.Context, home *connect.Warehouse) (*assertions.Link, error) {
	link, err := home.Link(ctx, warehouses.Purpose{Label: c.scenario.Name, Dir: c.scenario.Dir})
	if err == nil {
		c.releases = append(c.releases, link.Session.Close)
	}
	return link, err
}

// resolve finds a side's rows.
func (c *connection) resolve(ctx context.Context, side value.Side, given *assertions.Side) (err error) {
	in := c.scenario.Inputs[side]
	if in.Kind == steps.Snapshot {
		given.Snapshot, err = profile.Read(c.scenario.Path(in.Text))
		return err
	}
	if given.Link = c.links[side]; in.Kind == steps.NoInput {
		return nil
	}
	_, readsFiles := given.Link.Session.(warehouses.FileReader)
	given.Pinnable = in.Kind == steps.Table && in.AsOf.IsZero()
	return given.Link.Timed(ctx, func(ctx context.Context) (err error) {
		given.Relation, err = c.relation(ctx, side)
		given.Live = c.live(side, given.Relation)
		if in.Kind == steps.Rows || in.Kind == steps.Query && len(c.scenario.Comparison.Masked) > 0 {
			c.spelt[side] = given.Relation.From
		}
		if workspace, embedded := given.Link.Session.(warehouses.Workspace); embedded && err == nil {
			markers := func(column string) []string { return c.scenario.Comparison.NullMarkersOf(side, column) }
			given.Relation, err = fixtures.InferKinds(ctx, workspace, given.Relation, markers, in.Spelling)
		}
		// A reader of files may quote a cell, and words its advice for the source.
		if err != nil && (in.Kind == steps.File || in.Kind == steps.Rows || readsFiles) && !errors.Is(err, warehouses.ErrTransient) && !errors.As(err, new(*noTableError)) {
			return errors.New(c.scenario.Comparison.Mask(strings.ReplaceAll(err.Error(), "the source file", "the "+side.String()+" file")))
		}
		return err
	})
}

// live says how to read a side again. It gives nil for one that is read at a set time.
func (c *connection) live(side value.Side, relation warehouses.Relation) *assertions.Live {
	if !c.scenario.Inputs[side].AsOf.IsZero() {
		return nil
	}
	return &assertions.Live{From: relation.From, Begin: func(ctx context.Context) (warehouses.Session, error) {
		return c.homes[side].Begin(ctx, warehouses.Purpose{Label: c.scenario.Name, Dir: c.scenario.Dir})
	}}
}

func (c *connection) relation(ctx context.Context, side value.Side) (warehouses.Relation, error) {
	in, session := c.scenario.Inputs[side], c.links[side].Session
	in.Format.HasNullMarker = len(c.scenario.Comparison.Sides[side].NullMarkers) > 0
	reader, readsFiles := session.(warehouses.FileReader)
	in.Format.AsOf = in.AsOf
	switch {
	case in.Kind == steps.Table && side == value.Target:
		renamed, err := c.renamedTarget(ctx)
		if err != nil {
			return warehouses.Relation{}, err
		}
		return c.table(ctx, side, renamed)
	case in.Kind == steps.Table:
		return c.table(ctx, side, in)
	case in.Kind == steps.Query:
		from, err := c.homes[side].Dialect().Syntax.Enclose(in.Text)
		if err != nil {
			return warehouses.Relation{}, err
		}
		columns, err := session.Describe(ctx, "SELECT * FROM "+from+" parity_rows")
		return warehouses.Relation{From: from, Columns: columns}, err
	case in.Kind == steps.Rows:
		return fixtures.Rows(ctx, session.(warehouses.Workspace), in.Rows[0], in.Rows[1:])
	case c.homes[side] == c.pool.Embedded():
		return fixtures.Files(ctx, session.(warehouses.Workspace), c.scenario.Path(in.Text), in.Format)
	case readsFiles:
		return reader.Files(ctx, in.Text, in.Format)
	}
	return warehouses.Relation{}, errors.New("that kind of location holds no files")
}

func (c *connection) table(ctx context.Context, side value.Side, in steps.Input) (warehouses.Relation, error) {
	session := c.links[side].Session
	name, err := warehouses.ParseName(in.Text)
	if err != nil {
		return warehouses.Relation{}, err
	}
	var relation warehouses.Relation
	versions, hasVersions := session.(warehouses.VersionReader)
	if hasVersions {
		relation, err = versions.TableAsOf(ctx, name, in.AsOf)
	} else {
		relation, err = session.Table(ctx, name)
	}
	if errors.Is(err, warehouses.ErrNoTable) {
		return relation, &noTableError{name: in.Text, hint: c.nearestTable(ctx, side, name)}
	}
	if err != nil || in.AsOf.IsZero() || hasVersions {
		return relation, err
	}
	traveler, ok := session.(warehouses.TimeTraveler)
	if !ok {
		return relation, errors.New(`this engine cannot read a table "as of" an earlier time`)
	}
	if relation.From = traveler.AsOf(relation.From, in.AsOf); relation.From == "" {
		return relation, fmt.Errorf(`%q has no history to read "as of" an earlier time; it may be a view`, in.Text)
	}
	relation.Columns, err = session.Describe(ctx, "SELECT * FROM "+relation.From+" parity_rows")
	return relation, err
}

// shown gives a statement for reports, without the values that the feature spells out, which may be masked.
func (c *connection) shown(sql string) string {
	for side, from := range c.spelt {
		if from != "" {
			sql = strings.ReplaceAll(sql, from, "(/* "+c.label(value.Side(side))+" */)")
		}
	}
	if c.comparison != nil {
		sql = c.comparison.Redact(sql)
	}
	const longest = 1 << 20 // a list of keys can be far longer
	if len(sql) > longest {
		return strings.ToValidUTF8(sql[:longest], "") + " …"
	}
	return sql
}

// waitOf says what a running step waits for: the sides that have not answered, or else the embedded engine.
func (c *connection) waitOf(text string, line int) func() string {
	labels := [2]string{c.label(value.Source), c.label(value.Target)}
	return func() string {
		var busy []string
		for side, link := range c.links {
			if link != nil && link.IsBusy() {
				busy = append(busy, fmt.Sprintf("the %s, %s,", value.Side(side), labels[side]))
			}
		}
		return fmt.Sprintf("%s to answer `%s` at line %d", cmp.Or(strings.Join(busy, " and "), "the embedded engine"), text, line)
	}
}

// label says what a side is, for reports.
func (c *connection) label(side value.Side) string {
	in := c.scenario.Inputs[side]
	label := strings.TrimSpace(string(in.Kind) + " " + connect.WithoutSecrets(in.Written, in.Written))
	if side == value.Target && c.targetTable != "" {
		label = "table " + c.scenario.Variables.Conceal(c.targetTable)
	}
	if in.Kind == steps.Query || in.Kind == steps.Rows {
		label = fmt.Sprintf("the %s at line %d", in.Kind, in.Line)
	}
	if !in.AsOf.IsZero() {
		label += " as of " + c.scenario.Variables.Conceal(value.OfTime(in.AsOf).String()) + " UTC"
	}
	if home := c.homes[side]; home != nil && home != c.pool.Embedded() && in.Kind != steps.File {
		label = strings.TrimSpace(fmt.Sprintf("%s in %s (%s)", label, cmp.Or(c.scenario.Variables.Conceal(in.Warehouse), "the "+side.String()+" warehouse"), home.Scheme()))
	}
	return label
}
