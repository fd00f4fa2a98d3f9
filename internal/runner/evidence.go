package runner

import (
	"cmp"
	"context"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/parity/parity/internal/connect"
	"github.com/parity/parity/internal/estate"
	"github.com/parity/parity/internal/featureset"
	"github.com/parity/parity/internal/findings"
	"github.com/parity/parity/internal/report"
	"github.com/parity/parity/internal/summary"
	"github.com/parity/parity/internal/value"
	"github.com/parity/parity/steps"
)

// Version gives the version of Parity that the program was built with.
func Version() string {
	const module = "github.com/parity/parity"
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, built := range append([]*debug.Module{&info.Main}, info.Deps...) {
			if built.Path == module && built.Version != "" {
				return built.Version
			}
		}
	}
	return "(devel)"
}

// servers says what the scenario's sides are connected to.
func (c *connection) servers(ctx context.Context) (servers []report.Warehouse) {
	for side, home := range c.homes {
		if home == nil || home == c.pool.Embedded() {
			continue
		}
		c.reminder.WaitsFor("the %s's warehouse to give its version", value.Side(side))
		server := home.Identify(ctx, c.links[side].Session)
		described := report.Warehouse{Name: cmp.Or(c.scenario.Variables.Conceal(c.scenario.Inputs[side].Warehouse), value.Side(side).String()),
			Engine: server.Engine, Version: server.Version, Host: server.Host, Database: server.Database, User: server.User}
		if server.Verified {
			described.TLS = "verified"
		} else if server.Encrypted {
			described.TLS = "unverified"
		}
		servers = append(servers, described)
	}
	return servers
}

// evidence gathers what the run's scenarios observed.
func (r *run) evidence() report.Evidence {
	e := report.Evidence{Parity: cmp.Or(r.Version, Version()), Features: featureset.Checksum(r.selected), Tables: r.countTables()}
	var exceptions []summary.Exception
	for _, seen := range r.observed {
		e.Warehouses, exceptions = append(e.Warehouses, seen.servers...), append(exceptions, seen.exceptions...)
	}
	for _, result := range r.results {
		e.Conventions = append(e.Conventions, result.Conventions...)
	}
	slices.SortFunc(e.Warehouses, func(a, b report.Warehouse) int { return strings.Compare(a.Name+" "+a.String(), b.Name+" "+b.String()) })
	slices.SortFunc(e.Conventions, func(a, b report.Convention) int { return cmp.Or(strings.Compare(a.File, b.File), a.Line-b.Line) })
	e.Warehouses = slices.Compact(e.Warehouses)
	e.Conventions = slices.CompactFunc(e.Conventions, func(a, b report.Convention) bool { return a.Place() == b.Place() })
	e.Register = summary.Register(exceptions)
	if r.Generated {
		for i := range e.Register {
			e.Register[i].File, e.Register[i].Line = "", 0
		}
	}
	return e
}

// countTables counts the tables whose rows got a verdict: among those in scope if a step surveyed them, or else among those named.
func (r *run) countTables() report.TableCount {
	type place struct {
		file string
		line int
	}
	hasVerdict := map[place]bool{}
	for _, result := range r.results {
		hasVerdict[place{result.File, result.Line}] = slices.ContainsFunc(result.Checks, func(check report.Check) bool {
			return check.Rows != nil && check.Status != findings.Errored
		})
	}
	compared, named := map[*steps.Scenario]bool{}, map[string]bool{}
	for _, file := range r.selected {
		for _, scenario := range file.Selected {
			compared[scenario] = hasVerdict[place{file.Path, scenario.Line}]
			if in := scenario.Inputs[value.Source]; in.Kind == steps.Table && !r.Generated {
				name := strings.ToLower(in.Warehouse + ":" + in.Text)
				named[name] = named[name] || compared[scenario]
			}
		}
	}
	if count := r.countSurveyed(compared); count.FromCatalog {
		return count
	}
	count := report.TableCount{Total: len(named)}
	for _, checked := range named {
		if checked {
			count.Checked++
		}
	}
	return count
}

func (r *run) countSurveyed(compared map[*steps.Scenario]bool) (count report.TableCount) {
	type table struct {
		home *connect.Warehouse
		name estate.Name
	}
	counted := map[table]bool{}
	for _, seen := range r.observed {
		if seen.survey == nil {
			continue
		}
		count.FromCatalog = true
		for _, entry := range seen.survey.Entries {
			if counted[table{seen.survey.home, entry.Name()}] {
				continue
			}
			counted[table{seen.survey.home, entry.Name()}] = true
			count.Total++
			if slices.ContainsFunc(entry.Claims, func(claim int) bool { return compared[seen.survey.scenarios[claim]] }) {
				count.Checked++
			} else if entry.LeftOut != nil {
				count.LeftOut++
			}
		}
	}
	return count
}
