package warehouses

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"
)

// Config is one warehouse's settings.
type Config struct {
	URL string
	// Dir is the folder that relative paths in the URL start from.
	Dir string
	// Timeout bounds each statement; zero is no bound. Parity enforces it through
	// the context, and an engine passes it to the server too where it can.
	Timeout time.Duration
	// MaxBytesBilled refuses costlier queries; zero is no bound. An engine that
	// cannot enforce it must say so in [Engine].
	MaxBytesBilled int64
	// Scratch names the schema or dataset where a [Stager] may write.
	Scratch string
	// Endpoint replaces the address of a cloud service.
	Endpoint string
	// Embedded serves the engines that read files.
	Embedded Embedded
}

// Engine opens warehouses of one kind.
type Engine struct {
	// Schemes are the URL schemes that it serves. The first names its folder.
	Schemes []string
	// Open checks the settings; connecting may wait for the first session.
	// Its errors never quote the URL, which may hold a secret.
	Open func(ctx context.Context, config Config) (Warehouse, error)
	// Bills says that the engine enforces [Config.MaxBytesBilled].
	Bills bool
}

var registry = struct {
	sync.RWMutex
	engines map[string]Engine
}{engines: map[string]Engine{}}

// Register makes an engine's URL schemes known.
func Register(engine Engine) {
	registry.Lock()
	defer registry.Unlock()
	for _, scheme := range engine.Schemes {
		registry.engines[scheme] = engine
	}
}

const importRoot = "github.com/parity/parity/warehouses/"

// ImportPath names the package that serves a URL's scheme.
func ImportPath(url string) (string, error) {
	engine, err := engineOf(url)
	if err != nil {
		return "", err
	}
	return importRoot + engine.Schemes[0], nil
}

// Open opens the warehouse at config.URL with the engine registered for it.
func Open(ctx context.Context, config Config) (Warehouse, error) {
	engine, err := engineOf(config.URL)
	if err != nil {
		return nil, err
	}
	if config.MaxBytesBilled > 0 && !engine.Bills {
		return nil, fmt.Errorf("%s cannot enforce max_bytes_billed; remove the setting", engine.Schemes[0])
	}
	return engine.Open(ctx, config)
}

func engineOf(url string) (Engine, error) {
	registry.RLock()
	defer registry.RUnlock()
	scheme, _, found := strings.Cut(url, ":")
	scheme = strings.ToLower(scheme)
	if engine, ok := registry.engines[scheme]; ok {
		return engine, nil
	}
	known := strings.Join(slices.Sorted(maps.Keys(registry.engines)), ", ")
	if !found || strings.Trim(scheme, "abcdefghijklmnopqrstuvwxyz0123456789+") != "" {
		return Engine{}, fmt.Errorf("the URL does not start with a scheme (one of %s)", known)
	}
	return Engine{}, fmt.Errorf("no engine is linked for the scheme %q (linked: %s); a Go suite adds one with: import _ %q",
		scheme, known, importRoot+strings.TrimSuffix(scheme, "ql"))
}
