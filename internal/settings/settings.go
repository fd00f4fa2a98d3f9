// Package settings reads parity.yaml and the PARITY_* variables.
package settings

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"go.yaml.in/yaml/v3"

	"github.com/parity/parity/internal/suggest"
	"github.com/parity/parity/warehouses"
)

// FileName is the name of the settings file.
const FileName = "parity.yaml"

// The defaults of a warehouse's limits.
const (
	DefaultConcurrency = 4
	DefaultMaxRows     = 20_000_000
)

// Warehouse is one warehouse's settings.
type Warehouse struct {
	warehouses.Config
	Concurrency int64
	MaxRows     int64
}

// Settings is the content of a settings file, with its variables not yet expanded.
type Settings struct {
	// Path is empty where there is no file.
	Path       string
	warehouses map[string]map[string]string
}

// Find reads the settings file in dir or the nearest folder above it.
func Find(dir string) (*Settings, error) {
	dir, err := filepath.Abs(dir)
	for ; err == nil; dir = filepath.Dir(dir) {
		for _, name := range []string{FileName, "parity.yml"} {
			if _, err := os.Stat(filepath.Join(dir, name)); err == nil {
				return Load(filepath.Join(dir, name))
			}
		}
		if dir == filepath.Dir(dir) {
			break
		}
	}
	return &Settings{}, err
}

// Load reads a settings file.
func Load(path string) (*Settings, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	s := &Settings{Path: path, warehouses: map[string]map[string]string{}}
	text, err := ReadText(file, 1<<20)
	if err == nil {
		err = s.parse(text)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return s, nil
}

var (
	optionNames = []string{"url", "concurrency", "timeout", "max_rows_fetched", "max_bytes_billed", "scratch", "endpoint"}
	// yamlExcerpt is where the YAML library quotes the file, which may hold a password.
	yamlExcerpt = regexp.MustCompile("(?s)cannot unmarshal.*|`.*`")
)

func (s *Settings) parse(text []byte) error {
	var file map[string]map[string]yaml.Node
	decoder := yaml.NewDecoder(bytes.NewReader(PlainSpaces(text)))
	if err := decoder.Decode(&file); err != nil && !errors.Is(err, io.EOF) {
		return explainYAML(err)
	}
	var more map[string]yaml.Node
	if err := decoder.Decode(&more); len(more) > 0 || err != nil && !errors.Is(err, io.EOF) {
		return errors.New("what follows --- would not be read; remove that line")
	}
	for section, entries := range file {
		if !strings.EqualFold(section, "warehouses") {
			return fmt.Errorf("there is no section %q%s", section, suggest.Hint(section, []string{"warehouses"}))
		}
		for name, node := range entries {
			if err := s.add(strings.ToLower(name), node); err != nil {
				return fmt.Errorf("line %d: the warehouse %q %w", node.Line, name, err)
			}
		}
	}
	return nil
}

func (s *Settings) add(name string, node yaml.Node) error {
	if _, taken := s.warehouses[name]; taken {
		return errors.New("is named twice; letter case does not count")
	}
	options := map[string]string{}
	var address string
	if node.Decode(&address) == nil {
		options["url"] = address
	} else if node.Decode(&options) != nil {
		return errors.New(`needs a URL, or options such as "url: URL" and "timeout: 10m", each once`)
	}
	for option := range options {
		if !slices.Contains(optionNames, option) {
			return fmt.Errorf("has no option %.40q%s", option, suggest.Hint(option, optionNames))
		}
	}
	s.warehouses[name] = options
	return nil
}

func explainYAML(err error) error {
	problem := yamlExcerpt.ReplaceAllString(strings.Join(strings.Fields(err.Error()), " "), "")
	problem = strings.TrimRight(strings.NewReplacer("yaml: ", "", "unmarshal errors: ", "").Replace(problem), ": ")
	return fmt.Errorf(`%s: expected "warehouses:" and, below it, "name: URL", indented with spaces rather than tabs`, problem)
}

// Variable names the environment variable that overrides a warehouse's URL.
func Variable(name string) string {
	return "PARITY_" + strings.ToUpper(regexp.MustCompile(`\W`).ReplaceAllString(name, "_"))
}

var sides = []string{"source", "target"}

// Names lists the warehouses of the file, and the two sides if variables give them.
func (s *Settings) Names() []string {
	names := slices.Collect(maps.Keys(s.warehouses))
	for _, side := range sides {
		if os.Getenv(Variable(side)) != "" {
			names = append(names, side)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// ErrNoWarehouse marks a name that neither the file nor a variable gives.
var ErrNoWarehouse = errors.New("no warehouse")

// Warehouse gives a warehouse's settings. A URL given here wins over the variable, and that over the file.
func (s *Settings) Warehouse(name, url string) (Warehouse, error) {
	options, inFile := s.warehouses[strings.ToLower(name)]
	w := Warehouse{Concurrency: DefaultConcurrency, MaxRows: DefaultMaxRows}
	w.URL = cmp.Or(url, os.Getenv(Variable(name)))
	if w.URL == "" && !inFile {
		// A side is never a misspelling of the other side.
		others := slices.DeleteFunc(s.Names(), func(other string) bool { return slices.Contains(sides, name) && slices.Contains(sides, other) })
		return w, fmt.Errorf("there is %w %q: name it in %s or set %s%s", ErrNoWarehouse, name, FileName, Variable(name), suggest.Hint(name, others))
	}
	for _, option := range slices.Sorted(maps.Keys(options)) {
		if err := w.set(option, options[option], filepath.Dir(s.Path)); err != nil {
			return w, fmt.Errorf("%s: the %s of the warehouse %q: %w", s.Path, option, name, err)
		}
	}
	if w.URL == "" {
		return w, fmt.Errorf("%s: the warehouse %q has no URL; write one there or set %s", s.Path, name, Variable(name))
	}
	return w, nil
}

func (w *Warehouse) set(option, text, dir string) (err error) {
	if option == "url" {
		if w.URL == "" {
			w.Dir = dir
			w.URL, err = expandURL(strings.TrimSpace(text))
		}
		return err
	}
	if text, err = Expand(text); err != nil {
		return err
	}
	count := func() (n int64) {
		if n, err = strconv.ParseInt(strings.NewReplacer(",", "", "_", "").Replace(text), 10, 64); err != nil || n < 1 {
			err = fmt.Errorf("%q is not a whole number above zero", text)
		}
		return n
	}
	switch option {
	case "concurrency":
		w.Concurrency = count()
	case "max_rows_fetched":
		w.MaxRows = count()
	case "timeout":
		if w.Timeout, err = time.ParseDuration(strings.ReplaceAll(text, " ", "")); err != nil || w.Timeout <= 0 {
			err = fmt.Errorf("%q is not a length of time such as 90s, 10m or 2h", text)
		}
	case "max_bytes_billed":
		var bytes uint64
		if bytes, err = humanize.ParseBytes(text); err != nil || int64(bytes) <= 0 {
			err = fmt.Errorf("%q is not a size such as 500GB", text)
		}
		w.MaxBytesBilled = int64(bytes)
	case "scratch":
		w.Scratch = text
	case "endpoint":
		w.Endpoint = text
	}
	return err
}
