// Package scaffold writes a first suite from what two warehouses hold.
package scaffold

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/parity/parity/internal/connect"
	"github.com/parity/parity/internal/estate"
	"github.com/parity/parity/internal/featureset"
	"github.com/parity/parity/internal/reminder"
	"github.com/parity/parity/internal/runner"
	"github.com/parity/parity/internal/settings"
	"github.com/parity/parity/internal/value"
	"github.com/parity/parity/steps"
	"github.com/parity/parity/warehouses"
)

// suite is a folder being written.
type suite struct {
	dir      string
	options  runner.Options
	out      io.Writer
	pool     *runner.Pool
	reminder *reminder.Reminder

	homes       [2]*connect.Warehouse
	sessions    [2]warehouses.Session
	catalogs    estate.Pair
	conventions conventions
}

// Write writes a suite into dir, or adds the new tables to one, and says what it did. It overwrites nothing.
func Write(ctx context.Context, dir string, options runner.Options, out io.Writer) error {
	pool, err := runner.NewPool(ctx, options)
	if err != nil {
		return err
	}
	defer pool.Close()
	s := &suite{dir: dir, options: options, out: out, pool: pool, reminder: pool.Remind("parity init")}
	defer s.reminder.Stop()
	for _, side := range value.Sides {
		if err := s.connect(ctx, side); err != nil {
			return errors.New(pool.Scrub(err.Error()))
		}
		defer s.sessions[side].Close()
	}
	if err := s.write(ctx); err != nil {
		return errors.New(pool.Scrub(err.Error()))
	}
	return nil
}

func (s *suite) say(format string, arguments ...any) {
	fmt.Fprintln(s.out, value.Visible(s.pool.Scrub(fmt.Sprintf(format, arguments...))))
}

func (s *suite) connect(ctx context.Context, side value.Side) (err error) {
	s.reminder.WaitsFor("a connection to the %s's warehouse", side)
	s.homes[side], err = s.pool.Named(ctx, s.dir, side.String())
	if errors.Is(err, settings.ErrNoWarehouse) {
		return fmt.Errorf("init needs two warehouses: give --%s URL, or set %s", side, settings.Variable(side.String()))
	}
	if err == nil {
		s.sessions[side], err = s.homes[side].Begin(ctx, warehouses.Purpose{Label: "parity init"})
	}
	if err != nil {
		return fmt.Errorf("the %s: %w", side, err)
	}
	return nil
}

func (s *suite) write(ctx context.Context) error {
	existing, err := featureset.ReadSuite(s.dir, filepath.Join(s.dir, featuresFolder))
	if err != nil {
		return err
	}
	isNew := len(existing.Inherited.Conventions) == 0
	s.conventions = conventions{existing.Inherited.Estate, existing.Inherited.Comparison.ColumnNames}
	survey, err := s.survey(ctx, existing, isNew)
	if err != nil {
		return err
	}
	entries := survey.Where(func(e *estate.Entry) bool {
		return len(e.Claims) == 0 && e.LeftOut == nil && writable(e.Name().String())
	})
	s.describe(ctx, entries)
	if isNew {
		s.conventions.columns = inferColumnNames(columnNames(entries))
	}
	var proposals []proposal
	for _, entry := range entries {
		s.reminder.WaitsFor("the first rows of the source's %s", entry.Name())
		proposals = append(proposals, s.propose(ctx, entry))
	}
	if ctx.Err() != nil { // a feature cut short would be kept for good
		return context.Cause(ctx)
	}
	err = errors.Join(s.writeSettings(), s.writeTest(entries))
	if err == nil && isNew {
		err = s.writeConventions(entries, proposals)
	}
	if err == nil && !existing.HasCoverage() {
		err = s.create(filepath.Join(featuresFolder, coverageFile), "coverage.tmpl", nil)
	}
	if err == nil {
		err = s.writeFeatures(proposals, survey.Entries)
	}
	if err == nil {
		s.sumUp(survey)
	}
	return err
}

// survey pairs the tables: by the suite's conventions, or by those that it infers.
func (s *suite) survey(ctx context.Context, existing featureset.Suite, infer bool) (survey *estate.Survey, err error) {
	s.reminder.WaitsFor("the warehouses to list their tables")
	if s.catalogs, err = connect.Catalogs(ctx, s.homes, s.sessions); err != nil {
		return nil, err
	}
	if infer {
		if err := s.inferNames(ctx); err != nil {
			return nil, err
		}
	}
	claims, _ := s.pool.Claims(ctx, existing.Files, s.homes, s.sessions[value.Source])
	if survey, err = s.catalogs.Survey(ctx, s.conventions.Rules, claims); err != nil {
		return nil, err
	}
	switch {
	case slices.ContainsFunc(survey.Entries, func(e *estate.Entry) bool { return !e.Absent }):
		return survey, nil
	case s.catalogs.SameDatabase:
		return nil, errors.New("the source and the target are the same database; name each side's schema in its URL")
	}
	return nil, errors.New("no table has the same name on both sides, even but for a prefix or a suffix; do the URLs name the right database and schema?")
}

func (s *suite) inferNames(ctx context.Context) error {
	source, target := s.catalogs.Source, s.catalogs.Target
	sources, err := source.Tables(ctx, source.InScope())
	if err != nil {
		return fmt.Errorf("listing the source's tables: %w", err)
	}
	schemas := target.All()
	if len(source.Named()) > 0 {
		schemas = target.InScope()
	}
	targets, err := target.Tables(ctx, schemas)
	if err != nil {
		return fmt.Errorf("listing the target's tables: %w", err)
	}
	tables := slices.DeleteFunc(slices.Clone(sources), func(table *warehouses.Table) bool { return table.View })
	onlyViews := len(tables) == 0
	if onlyViews {
		tables = sources
	}
	rules := inferRules(layoutOf(source, tables), layoutOf(target, targets), s.catalogs.SameDatabase)
	// One step says it for all names.
	loose := rules.Schemas.IgnoreUnderscores || rules.Tables.IgnoreUnderscores
	rules.Schemas.IgnoreUnderscores, rules.Tables.IgnoreUnderscores, rules.Views = loose, loose, onlyViews
	s.conventions.Rules = rules
	return nil
}

// describe looks up the tables whose columns the catalog did not list.
func (s *suite) describe(ctx context.Context, entries []*estate.Entry) {
	for _, entry := range entries {
		for side, table := range []*warehouses.Table{entry.Table, entry.Target.Table} {
			if table == nil || table.Columns != nil {
				continue
			}
			s.reminder.WaitsFor("the columns of the %s's %s", value.Side(side), estate.NameOf(table))
			relation, err := s.sessions[side].Table(ctx, estate.NameOf(table).Parts())
			if err != nil {
				s.unreadable(value.Side(side), table, err)
			}
			table.Columns, table.PrimaryKey, table.MayBeEmpty = relation.Columns, relation.PrimaryKey, err == nil
		}
	}
}

func (s *suite) unreadable(side value.Side, table *warehouses.Table, err error) {
	s.say("the %s table %s cannot be read: %s", side, estate.NameOf(table), err)
}

// writeConventions takes over from the proposals which tables may be empty.
func (s *suite) writeConventions(entries []*estate.Entry, proposals []proposal) error {
	var empty []estate.Name
	for i, p := range proposals {
		if p.MayBeEmpty {
			empty, proposals[i].MayBeEmpty = append(empty, p.name), false
		}
	}
	sections := s.conventions.sections(s.conventions.addedColumns(entries), empty)
	return s.create(filepath.Join(featuresFolder, steps.ConventionsFile), "conventions.tmpl", sections)
}

func (s *suite) sumUp(survey *estate.Survey) {
	var absent, others []string
	for _, entry := range survey.Where(func(e *estate.Entry) bool { return e.Absent && e.LeftOut == nil }) {
		absent = append(absent, s.catalogs.Source.Short(entry.Name()).String())
	}
	for _, name := range survey.OnlyInTarget {
		others = append(others, s.catalogs.Target.Short(name).String())
	}
	s.sayList("only in the source, which fails the coverage scenario", absent)
	s.sayList("only in the target, so not checked", others)
	if survey.Views > 0 {
		s.say(`not checked: %s; to check views, add "Given views count as tables" to the conventions, and run init again`, english.Plural(survey.Views, "view", ""))
	}
	s.adviseNext()
}

func (s *suite) sayList(title string, names []string) {
	if more := len(names) - longestListing; more > 0 {
		names = append(names[:longestListing], fmt.Sprintf("and %d more", more))
	}
	if names != nil {
		s.say("%s: %s", title, strings.Join(names, ", "))
	}
}

func (s *suite) adviseNext() {
	prepare := "go mod init checks && go mod tidy"
	for dir, _ := filepath.Abs(s.dir); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			prepare = "go mod tidy"
		}
	}
	if filepath.Clean(s.dir) == "." {
		s.say("Next: parity run")
	} else {
		s.say("Next: cd %s && parity run", s.dir)
	}
	s.say("Or, with Go: %s && go test ./...", prepare)
}
