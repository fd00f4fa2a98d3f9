package scaffold

import (
	"cmp"
	"embed"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"text/template"

	"github.com/parity/parity/internal/estate"
	"github.com/parity/parity/steps"
)

//go:embed *.tmpl
var templateFiles embed.FS

var templates = template.Must(template.ParseFS(templateFiles, "*.tmpl"))

const (
	featuresFolder = "features"
	coverageFile   = "coverage.feature"
	// longestListing is the most files or tables that are named one by one.
	longestListing = 40
)

var unsafeInFileName = regexp.MustCompile(`[^\pL\pN-]+`)

func stemOf(name string) string {
	return fmt.Sprintf("%.60s", strings.ToLower(strings.Trim(unsafeInFileName.ReplaceAllString(name, "_"), "_")))
}

// plainPath is a table's file, unless another table's would be the same.
func plainPath(name estate.Name) string {
	return filepath.Join(featuresFolder, stemOf(name.Schema), cmp.Or(stemOf(name.Table), "table")+".feature")
}

// writeFeatures writes a file for each table. Those whose names differ only in case or punctuation get one each.
func (s *suite) writeFeatures(proposals []proposal, all []*estate.Entry) error {
	takers := map[string]int{}
	for _, entry := range all {
		takers[plainPath(entry.Name())]++
	}
	var written []string
	for _, p := range proposals {
		path := plainPath(p.name)
		reserved := filepath.Base(path) == steps.ConventionsFile || path == filepath.Join(featuresFolder, coverageFile)
		if takers[path] > 1 || reserved {
			path = fmt.Sprintf("%s-%08x.feature", strings.TrimSuffix(path, ".feature"), crc32.ChecksumIEEE([]byte(p.name.String())))
		}
		created, err := s.render(path, "feature.tmpl", p)
		if err != nil {
			return err
		}
		if created {
			written = append(written, filepath.Join(s.dir, path))
		}
	}
	if len(written) > longestListing {
		s.say("wrote %d features below %s, one for each table", len(written), filepath.Join(s.dir, featuresFolder))
		return nil
	}
	for _, path := range written {
		s.say("wrote %s", path)
	}
	return nil
}

// create renders a file, unless it is there, and says which.
func (s *suite) create(name, template string, data any) error {
	created, err := s.render(name, template, data)
	if created {
		s.say("wrote %s", filepath.Join(s.dir, name))
	} else if err == nil {
		s.say("kept %s", filepath.Join(s.dir, name))
	}
	return err
}

func (s *suite) render(name, template string, data any) (created bool, err error) {
	path := filepath.Join(s.dir, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return false, err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if errors.Is(err, fs.ErrExist) {
		return false, nil
	}
	if err != nil {
		return false, err
	}
	return true, errors.Join(templates.ExecuteTemplate(file, template, data), file.Close())
}
