// Package scaffold writes a first suite from what two warehouses hold.
package scaffold

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"text/template"

	"github.com/parity/parity/internal/runner"
	"github.com/parity/parity/internal/settings"
	"github.com/parity/parity/internal/value"
	"github.com/parity/parity/warehouses"
)

//go:embed *.tmpl
var templateFiles embed.FS

var templates = template.Must(template.ParseFS(templateFiles, "*.tmpl"))

// suite is a folder being written.
type suite struct {
	dir      string
	out      io.Writer
	homes    [2]*runner.Warehouse
	sessions [2]warehouses.Session
}

// Write writes a suite into dir, and says what it did. It overwrites nothing.
func Write(ctx context.Context, dir string, options runner.Options, out io.Writer) error {
	pool, err := runner.NewPool(ctx, options)
	if err != nil {
		return err
	}
	defer pool.Close()
	if err := (&suite{dir: dir, out: out}).write(ctx, pool); err != nil {
		return errors.New(pool.Scrub(err.Error()))
	}
	return nil
}

func (s *suite) say(format string, arguments ...any) {
	fmt.Fprintln(s.out, value.Visible(fmt.Sprintf(format, arguments...)))
}

func (s *suite) write(ctx context.Context, pool *runner.Pool) (err error) {
	var tables [2][]string
	for _, side := range value.Sides {
		s.homes[side], err = pool.Named(ctx, s.dir, side.String())
		if errors.Is(err, settings.ErrNoWarehouse) {
			return fmt.Errorf("init needs two warehouses: give --%s URL, or set %s", side, settings.Variable(side.String()))
		}
		if err == nil {
			s.sessions[side], err = s.homes[side].Begin(ctx, warehouses.Purpose{Label: "parity init"})
		}
		if err != nil {
			return fmt.Errorf("the %s: %w", side, err)
		}
		defer s.sessions[side].Close()
		lister, ok := s.sessions[side].(warehouses.Lister)
		if !ok {
			return fmt.Errorf("the %s's tables cannot be listed", side)
		}
		if tables[side], err = lister.Tables(ctx); err != nil {
			return fmt.Errorf("listing the %s's tables: %w", side, err)
		}
	}
	pairs := s.pair(tables)
	if len(pairs) == 0 {
		return errors.New("no table has the same name on both sides; do the URLs name the right database and schema?")
	}
	if err := errors.Join(s.writeSettings(pool), s.writeTest()); err != nil {
		return err
	}
	taken := map[string]int{}
	for _, names := range pairs {
		file := strings.ToLower(strings.Trim(unsafeInFileName.ReplaceAllString(names[value.Source], "_"), "_"))
		if taken[file]++; taken[file] > 1 || file == "" {
			file += "_" + strconv.Itoa(taken[file])
		}
		err = errors.Join(err, s.create(filepath.Join("features", file+".feature"), "feature.tmpl", s.propose(ctx, names)))
	}
	s.say("Next, in %s: parity run, or go test ./...", s.dir)
	return err
}

var unsafeInFileName = regexp.MustCompile(`[^\pL\pN-]+`)

func (s *suite) pair(tables [2][]string) (pairs [][2]string) {
	for _, side := range value.Sides {
		var alone []string
		for _, name := range tables[side] {
			switch at, _ := warehouses.Resolve(name, tables[side.Other()]); {
			case at < 0 || strings.ContainsAny(name, "\r\n"):
				alone = append(alone, name)
			case side == value.Source:
				pairs = append(pairs, [2]string{name, tables[value.Target][at]})
			}
		}
		if alone != nil {
			s.say("only in the %s, so not checked: %s", side, strings.Join(alone, ", "))
		}
	}
	return pairs
}

// create renders a file, unless it is there.
func (s *suite) create(name, template string, data any) error {
	path := filepath.Join(s.dir, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if errors.Is(err, fs.ErrExist) {
		s.say("kept %s", path)
		return nil
	}
	if err != nil {
		return err
	}
	s.say("wrote %s", path)
	return errors.Join(templates.ExecuteTemplate(file, template, data), file.Close())
}

var localPath = regexp.MustCompile(`^(\w+:)([^/].*)$`)

// writeSettings puts variables in place of secrets, and makes paths start from the suite.
func (s *suite) writeSettings(pool *runner.Pool) error {
	if existing, err := pool.Settings(s.dir); err != nil || existing.Path != "" {
		s.say("kept %s", filepath.Join(s.dir, settings.FileName))
		return err
	}
	var urls [2]string
	for side, home := range s.homes {
		secrets := 0
		urls[side] = settings.ReplaceSecrets(home.Settings.URL, func(string) string {
			variable := strings.ToUpper(value.Side(side).String()) + "_PASSWORD"
			if secrets++; secrets > 1 {
				variable += "_" + strconv.Itoa(secrets)
			}
			s.say("set %s before you run: the secret in the %s's URL is not written down", variable, value.Side(side))
			return "${" + variable + "}"
		})
		if match := localPath.FindStringSubmatch(urls[side]); match != nil {
			from, fromErr := filepath.Abs(s.dir)
			to, toErr := filepath.Abs(match[2])
			relative, err := filepath.Rel(from, to)
			if err := errors.Join(fromErr, toErr, err); err != nil {
				return err
			}
			urls[side] = match[1] + filepath.ToSlash(relative)
		}
	}
	return s.create(settings.FileName, "settings.tmpl", urls)
}

func (s *suite) writeTest() error {
	var imports []string
	for _, home := range s.homes {
		path, err := warehouses.ImportPath(home.Settings.URL)
		if err != nil {
			return err
		}
		imports = append(imports, path)
	}
	slices.Sort(imports)
	dir, err := filepath.Abs(s.dir)
	if err = errors.Join(err, s.create("parity_test.go", "test.tmpl", slices.Compact(imports))); err != nil {
		return err
	}
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			s.say("for go test, run go mod tidy once")
			return nil
		}
	}
	s.say("for go test, run once in %s: go mod init checks && go mod tidy", s.dir)
	return nil
}
