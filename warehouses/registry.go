package warehouses

import (
	"context"
	"embed"
	"fmt"
	"io/fs"
	"maps"
	"path"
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
	// Schemes are the URL schemes that it serves. The first names its folder,
	// whose file schemes.txt lists them too.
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

// Bills reports whether a URL's engine charges for the bytes that a query scans.
func Bills(url string) bool {
	engine, err := engineOf(url)
	return err == nil && engine.Bills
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
	folders := shippedFolders()
	all := slices.Sorted(maps.Keys(folders))
	for linked := range registry.engines {
		if folders[linked] == "" {
			all = append(all, linked)
		}
	}
	known := strings.Join(all, ", ")
	switch {
	case !found || strings.Trim(scheme, "abcdefghijklmnopqrstuvwxyz0123456789+") != "":
		return Engine{}, fmt.Errorf("the URL does not start with a scheme (one of %s)", known)
	case folders[scheme] != "":
		return Engine{}, fmt.Errorf("no engine is linked for the scheme %q; a Go suite adds it with: import _ %q", scheme, importRoot+folders[scheme])
	}
	return Engine{}, fmt.Errorf("there is no engine for the scheme %q; the schemes are %s", scheme, known)
}

// schemeFiles list the schemes of each engine's folder, so that those are known even where it is not linked.
//
//go:embed */schemes.txt
var schemeFiles embed.FS

// shippedFolders gives the folder of each scheme that Parity has an engine for.
func shippedFolders() map[string]string {
	folders := map[string]string{}
	files, _ := fs.Glob(schemeFiles, "*/*") // embedded files cannot fail to be read
	for _, file := range files {
		schemes, _ := schemeFiles.ReadFile(file)
		for scheme := range strings.FieldsSeq(string(schemes)) {
			folders[scheme] = path.Dir(file)
		}
	}
	return folders
}
