package main

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing/fstest"

	"github.com/parity/parity/internal/conformance"
	"github.com/parity/parity/internal/connect"
	"github.com/parity/parity/internal/report"
	"github.com/parity/parity/internal/runner"
	"github.com/parity/parity/internal/settings"
	"github.com/parity/parity/warehouses"
)

// connectionLines says what a session is connected to, and how safely.
func connectionLines(ctx context.Context, session warehouses.Session) (string, error) {
	identifier, ok := session.(warehouses.Identifier)
	if !ok {
		return "", nil
	}
	server, err := identifier.Identify(ctx)
	if err != nil {
		return "", err
	}
	lines := "\n  server: " + strings.TrimSpace(server.Engine+" "+server.Version)
	switch {
	case server.Verified:
		return lines + "\n  connection: encrypted, and the certificate is verified", nil
	case server.Encrypted:
		return lines + "\n  connection: encrypted, but the certificate is NOT verified", nil
	case server.Host != "":
		return lines + "\n  connection: NOT encrypted", nil
	}
	return lines, nil
}

// conform runs the comparisons of constants between a warehouse and the embedded engine, and gives a line to each.
func conform(ctx context.Context, pool *runner.Pool, warehouse *connect.Warehouse) (lines string, sound bool, err error) {
	dialect := warehouse.Dialect()
	if dialect.SelectOnly {
		return "\n  no comparisons of constants: this engine only hands out rows", true, nil
	}
	const tested = "tested"
	cases, feature := conformance.Cases(dialect), "Feature: parity doctor\n"
	for _, c := range cases {
		feature += c.Scenario(tested, dialect, pool.Embedded().Dialect())
	}
	embedded := settings.Warehouse{Config: warehouses.Config{URL: "duckdb:"}, Concurrency: settings.DefaultConcurrency}
	limits := warehouse.Settings
	limits.MaxRows = settings.DefaultMaxRows // a lower limit is meant for the user's own tables
	run, err := runner.Run(ctx, nil, runner.Options{FS: fstest.MapFS{"doctor": {Data: []byte(feature)}}, Paths: []string{"doctor"}, Generated: true,
		Warehouses: map[string]settings.Warehouse{tested: limits, conformance.Embedded: embedded}})
	if err != nil {
		return "", false, err
	}
	sound = true
	for _, c := range cases {
		fault := "it was not run"
		if at := slices.IndexFunc(run.Scenarios, func(s report.Scenario) bool { return s.Name == c.Name }); at >= 0 {
			fault = c.Fault(run.Scenarios[at])
		}
		if fault == "" {
			lines += "\n  ✓ " + c.Name
			continue
		}
		first, _, _ := strings.Cut(fault, "\n")
		lines, sound = lines+fmt.Sprintf("\n  ✗ %s: %.300s", c.Name, first), false
	}
	return lines, sound, nil
}
