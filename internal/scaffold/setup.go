package scaffold

import (
	"cmp"
	"errors"
	"go/build"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/parity/parity/internal/estate"
	"github.com/parity/parity/internal/settings"
	"github.com/parity/parity/internal/value"
	"github.com/parity/parity/warehouses"
)

// writeSettings writes parity.yaml, unless the suite has one or the warehouses came from one above it.
func (s *suite) writeSettings() error {
	existing, err := settings.Find(s.dir)
	dir, dirErr := filepath.Abs(s.dir)
	if err := errors.Join(err, dirErr); err != nil {
		return err
	}
	flagged := cmp.Or(s.options.URLs["source"], s.options.URLs["target"]) != ""
	switch own := filepath.Dir(existing.Path) == dir; {
	case own && flagged:
		s.say("kept %s, so runs use its warehouses, not those of the flags", existing.Path)
		return nil
	case existing.Path != "" && !flagged:
		s.say("kept %s", existing.Path)
		return nil
	}
	var urls [2]string
	for _, side := range value.Sides {
		urls[side] = s.withVariables(side, s.urlFrom(dir, side))
	}
	return s.create(settings.FileName, "settings.tmpl", urls)
}

// urlFrom gives a side's URL, with any relative path starting from dir.
func (s *suite) urlFrom(dir string, side value.Side) string {
	config := s.homes[side].Settings
	scheme, path, _ := strings.Cut(config.URL, ":")
	path = strings.TrimPrefix(path, "//")
	if _, embedded := s.sessions[side].(warehouses.Workspace); !embedded || filepath.IsAbs(path) {
		return config.URL
	}
	path, pathErr := filepath.Abs(filepath.Join(config.Dir, path))
	relative, relativeErr := filepath.Rel(dir, path)
	if _, err := os.Stat(path); errors.Join(pathErr, relativeErr, err) != nil {
		return config.URL // it is no path
	}
	return scheme + ":" + filepath.ToSlash(relative)
}

// withVariables puts variables in place of a URL's secrets.
func (s *suite) withVariables(side value.Side, url string) string {
	secrets := 0
	return settings.ReplaceSecrets(url, func(string) string {
		variable := strings.ToUpper(side.String()) + "_PASSWORD"
		if secrets++; secrets > 1 {
			variable += "_" + strconv.Itoa(secrets)
		}
		s.say("set %s before you run: the secret in the %s's URL is not written down", variable, side)
		return "${" + variable + "}"
	})
}

// writeTest writes the Go test, in the package of any Go files beside it.
func (s *suite) writeTest(entries []*estate.Entry) error {
	var imports []string
	for _, home := range s.homes {
		path, err := warehouses.ImportPath(home.Settings.URL)
		if err != nil {
			return err
		}
		imports = append(imports, path)
	}
	for _, entry := range entries {
		for _, table := range []*warehouses.Table{entry.Table, entry.Target.Table} {
			if table != nil && table.Import != "" {
				imports = append(imports, table.Import)
			}
		}
	}
	slices.Sort(imports)
	beside, _ := build.ImportDir(s.dir, 0) // there may be none
	return s.create("parity_test.go", "test.tmpl", struct {
		Package string
		Imports []string
	}{cmp.Or(beside.Name, "checks"), slices.Compact(imports)})
}
