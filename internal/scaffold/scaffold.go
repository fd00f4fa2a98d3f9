// Package scaffold writes a first suite from what two warehouses hold.
package scaffold

import (
	"cmp"
	"context"
	"embed"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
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
	options  runner.Options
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
	if err := (&suite{dir: dir, options: options, out: out}).write(ctx, pool); err != nil {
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
	if err := errors.Join(s.writeSettings(), s.writeTest()); err != nil {
		return err
	}
	for _, names := range pairs {
		proposed := s.propose(ctx, names)
		if ctx.Err() != nil { // a feature cut short would be kept for good
			return context.Cause(ctx)
		}
		if err := s.create(featurePath(names[value.Source], tables[value.Source]), "feature.tmpl", proposed); err != nil {
			return err
		}
	}
	s.adviseNext()
	return nil
}

var unsafeInFileName = regexp.MustCompile(`[^\pL\pN-]+`)

// featurePath names a table's file. Tables whose names differ only in case or punctuation get a file each.
func featurePath(table string, all []string) string {
	stemOf := func(name string) string {
		return fmt.Sprintf("%.60s", strings.ToLower(strings.Trim(unsafeInFileName.ReplaceAllString(name, "_"), "_")))
	}
	stem := stemOf(table)
	if stem == "" || stem != table && slices.ContainsFunc(all, func(other string) bool { return other != table && stemOf(other) == stem }) {
		stem = fmt.Sprintf("%s-%08x", cmp.Or(stem, "table"), crc32.ChecksumIEEE([]byte(table)))
	}
	return filepath.Join("features", stem+".feature")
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
