// Package connect opens warehouses by their settings, once for all the scenarios of a run.
package connect

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/semaphore"

	"github.com/parity/parity/assertions"
	"github.com/parity/parity/internal/settings"
	"github.com/parity/parity/internal/value"
	"github.com/parity/parity/steps"
	"github.com/parity/parity/warehouses"
	"github.com/parity/parity/warehouses/duckdb"
)

// Options is what overrides the folders' settings.
type Options struct {
	// Config is the settings file for every folder, instead of the nearest.
	Config string
	// URLs override the warehouses' URLs by name, and Warehouses all their settings.
	URLs       map[string]string
	Warehouses map[string]settings.Warehouse
	// Memory is the size beyond which the embedded engine spills.
	Memory string
}

// Pool opens each warehouse once, for all the scenarios of a run.
type Pool struct {
	options  Options
	embedded *Warehouse

	mutex        sync.Mutex
	settings     map[string]*settings.Settings // by folder
	open         map[settings.Warehouse]*Warehouse
	availability map[[2]*Warehouse]*Availability
}

// NewPool starts the embedded engine.
func NewPool(ctx context.Context, options Options) (*Pool, error) {
	if options.Config != "" { // refused once, and also by a run that turns out to need no settings
		if _, err := settings.Load(options.Config); err != nil {
			return nil, fmt.Errorf("--config: %w", err)
		}
	}
	engine, err := duckdb.Start(ctx, options.Memory)
	if err != nil {
		return nil, err
	}
	return &Pool{options: options, embedded: &Warehouse{Warehouse: engine, Proof: assertions.NewProof(engine.Dialect())},
		settings: map[string]*settings.Settings{}, open: map[settings.Warehouse]*Warehouse{}, availability: map[[2]*Warehouse]*Availability{}}, nil
}

// Embedded gives the embedded engine.
func (p *Pool) Embedded() *Warehouse { return p.embedded }

// Settings gives the settings in force in a folder.
func (p *Pool) Settings(dir string) (found *settings.Settings, err error) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if found = p.settings[dir]; found != nil {
		return found, nil
	}
	if p.options.Config != "" {
		found, err = settings.Load(p.options.Config)
	} else {
		found, err = settings.Find(dir)
	}
	p.settings[dir] = found
	return found, err
}

// SettingsOf gives a warehouse's settings, by its name in a folder.
func (p *Pool) SettingsOf(dir, name string) (settings.Warehouse, error) {
	if given, ok := p.options.Warehouses[name]; ok {
		return given, nil
	}
	file, err := p.Settings(dir)
	if err != nil {
		return settings.Warehouse{}, err
	}
	return file.Warehouse(name, p.options.URLs[strings.ToLower(name)])
}

// Named opens a warehouse by its name in a folder's settings.
func (p *Pool) Named(ctx context.Context, dir, name string) (*Warehouse, error) {
	config, err := p.SettingsOf(dir, name)
	if err != nil {
		return nil, err
	}
	opened, err := p.openOnce(ctx, config)
	if err != nil {
		return nil, fmt.Errorf("the warehouse %q: %w", name, err)
	}
	return opened, nil
}

// signIn is the user and the password of a URL.
var signIn = regexp.MustCompile(`://[^:/@]+:[^@]*@`)

// Holding opens the warehouse for a location such as s3://bucket/key: the one
// in the settings with the longest URL that it starts with, or else a plain one.
func (p *Pool) Holding(ctx context.Context, dir, location string) (*Warehouse, error) {
	file, err := p.Settings(dir)
	if err != nil {
		return nil, err
	}
	scheme, rest, _ := strings.Cut(location, "://")
	bucket, _, _ := strings.Cut(rest, "/")
	best, longest := settings.Warehouse{Concurrency: settings.DefaultConcurrency}, 0
	best.URL = scheme + "://" + bucket
	names := file.Names()
	for name := range p.options.Warehouses {
		names = append(names, name)
	}
	for _, name := range names {
		config, err := p.SettingsOf(dir, name)
		prefix, _, _ := strings.Cut(signIn.ReplaceAllString(config.URL, "://"), "?")
		if prefix = strings.TrimSuffix(prefix, "/") + "/"; strings.HasPrefix(location+"/", prefix) && len(prefix) > max(longest, 1) {
			if err != nil {
				return nil, err
			}
			best, longest = config, len(prefix)
		}
	}
	return p.openOnce(ctx, best)
}

func (p *Pool) openOnce(ctx context.Context, config settings.Warehouse) (*Warehouse, error) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	config.Embedded = p.embedded.Warehouse.(warehouses.Embedded)
	if opened := p.open[config]; opened != nil {
		return opened, nil
	}
	warehouse, err := warehouses.Open(ctx, config.Config)
	if err != nil {
		return nil, errors.New(config.Scrub(err.Error()))
	}
	p.open[config] = &Warehouse{Warehouse: warehouse, Settings: config, Proof: assertions.NewProof(warehouse.Dialect()),
		sessions: semaphore.NewWeighted(config.Concurrency), rank: len(p.open) + 1}
	return p.open[config], nil
}

// Scrub hides the secrets of every open warehouse.
func (p *Pool) Scrub(text string) string {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	for config := range p.open {
		text = config.Scrub(text)
	}
	return text
}

// WithoutSecrets hides in text the secrets of any of these that is a URL.
func WithoutSecrets(text string, urls ...string) string {
	for _, url := range urls {
		text = settings.Warehouse{Config: warehouses.Config{URL: url}}.Scrub(text)
	}
	return text
}

// Close closes every warehouse, the embedded one last.
func (p *Pool) Close() error {
	var errs []error
	for _, opened := range p.open {
		errs = append(errs, opened.Close())
	}
	return errors.Join(append(errs, p.embedded.Close())...)
}

// AddressesOf gives, without connecting, where a side may be read. Any warehouse may hold a file that has a URL.
func (p *Pool) AddressesOf(scenario *steps.Scenario, side value.Side) (addresses []string) {
	in := scenario.Inputs[side]
	names := []string{cmp.Or(in.Warehouse, side.String())}
	if file, err := p.Settings(scenario.Dir); err == nil && in.Kind == steps.File && strings.Contains(in.Text, "://") {
		names = file.Names()
	}
	for _, name := range names {
		if config, err := p.SettingsOf(scenario.Dir, name); err == nil {
			addresses = append(addresses, AddressOf(config))
		}
	}
	slices.Sort(addresses)
	return addresses
}

// AddressOf leaves out secrets, so that a new password changes nothing.
func AddressOf(warehouse settings.Warehouse) string {
	return settings.ReplaceSecrets(warehouse.URL, func(string) string { return "" }) + " " + warehouse.Endpoint
}
