package featureset

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/parity/parity/internal/report"
	"github.com/parity/parity/steps"
)

// featureReader reads features under the conventions of their folders, each of which it reads once.
type featureReader struct {
	steps.Reader
	// fsys is nil for the disk.
	fsys        fs.FS
	conventions map[string][]*steps.Conventions // by folder
	// standsAlone keeps conventions from applying.
	standsAlone bool
}

func newFeatureReader(fsys fs.FS, now time.Time, othersDefineSteps bool) *featureReader {
	return &featureReader{Reader: steps.Reader{Now: now, OthersDefineSteps: othersDefineSteps}, fsys: fsys, conventions: map[string][]*steps.Conventions{}}
}

// ConventionsError is a fault in a conventions file. It stops a run, since no feature below it can be read.
type ConventionsError struct {
	Path string
	Err  error
}

func (e *ConventionsError) Error() string {
	return fmt.Sprintf("%s: %s", report.Scenario{File: e.Path}.Place(LineOf(e.Err, 0)), e.Err)
}

func (r *featureReader) open(path string) (fs.File, error) {
	if r.fsys != nil {
		return r.fsys.Open(filepath.ToSlash(path))
	}
	return os.Open(path)
}

// conventionsFor gives the conventions that apply in a folder, the outermost first.
func (r *featureReader) conventionsFor(dir string) ([]*steps.Conventions, error) {
	absolute, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	if known, ok := r.conventions[absolute]; ok || r.standsAlone {
		return known, nil
	}
	var all []*steps.Conventions
	if isTop := filepath.Dir(absolute) == absolute || r.fsys != nil && dir == "."; !isTop {
		if all, err = r.conventionsFor(filepath.Join(dir, "..")); err != nil {
			return nil, err
		}
	}
	path := filepath.ToSlash(filepath.Join(dir, steps.ConventionsFile))
	own, err := r.readConventions(path, absolute)
	if err == nil {
		all = append(slices.Clone(all), own)
	} else if !errors.Is(err, fs.ErrNotExist) {
		return nil, &ConventionsError{path, err}
	}
	r.conventions[absolute] = all
	return all, nil
}

func (r *featureReader) readConventions(path, dir string) (*steps.Conventions, error) {
	file, err := r.open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return r.ReadConventions(file, path, dir)
}

// readerFor gives the reader of the feature at a path.
func (r *featureReader) readerFor(path string) (reader steps.Reader, err error) {
	reader = r.Reader
	reader.Conventions, err = r.conventionsFor(filepath.Dir(path))
	last := len(reader.Conventions) - 1
	reader.InConventions = last >= 0 && absolute(reader.Conventions[last].Path) == absolute(path)
	return reader, err
}

func (r *featureReader) read(path string) (*steps.Feature, error) {
	reader, err := r.readerFor(path)
	if err != nil {
		return nil, err
	}
	dir, err := filepath.Abs(filepath.Dir(path))
	if err != nil {
		return nil, err
	}
	file, err := r.open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return reader.ReadFeature(file, dir)
}

// withFolder adds to some features the others in and below a folder, which may have none.
func (r *featureReader) withFolder(files []File, dir string) ([]File, error) {
	known := map[string]bool{}
	for _, file := range files {
		known[absolute(file.Path)] = true
	}
	paths, err := find(Options{FS: r.fsys, Paths: []string{filepath.ToSlash(dir)}})
	if err != nil && !errors.As(err, new(noFeaturesError)) {
		return nil, err
	}
	files = slices.Clone(files)
	for _, path := range paths {
		if !known[absolute(path)] {
			file := File{Path: path}
			file.Feature, file.Err = r.read(path)
			files = append(files, file)
		}
	}
	return files, nil
}

// ReaderFor gives the reader of a feature on disk, some of whose steps others define.
func ReaderFor(path string) (steps.Reader, error) {
	return newFeatureReader(nil, time.Now(), true).readerFor(path)
}

// Around adds to some features all others in or below the folder of a file.
func Around(fsys fs.FS, files []File, path string) ([]File, error) {
	return newFeatureReader(fsys, time.Now(), true).withFolder(files, filepath.Dir(path))
}

// absolute gives a path from the root, or as it is if the current folder is unknown.
func absolute(path string) string {
	if full, err := filepath.Abs(path); err == nil {
		return full
	}
	return path
}

// IsWithin reports whether a path is in or below a folder that is given from the root.
func IsWithin(path, dir string) bool {
	relative, err := filepath.Rel(dir, absolute(path))
	return err == nil && filepath.IsLocal(relative)
}

// Suite is the features that a folder already has.
type Suite struct {
	Files []File
	// Inherited is what the conventions say to a new feature.
	Inherited *steps.Scenario
}

// ReadSuite reads the features in and below dir, and the conventions for new ones in featuresDir.
func ReadSuite(dir, featuresDir string) (suite Suite, err error) {
	r := newFeatureReader(nil, time.Now(), true)
	reader, err := r.readerFor(filepath.Join(featuresDir, "new.feature"))
	if err != nil {
		return suite, err
	}
	suite.Inherited = reader.Inherited(featuresDir)
	suite.Files, err = r.withFolder(nil, dir)
	return suite, err
}

// HasCoverage reports whether a scenario expects every source table to be checked.
func (s Suite) HasCoverage() bool {
	return slices.ContainsFunc(s.Files, func(file File) bool { return slices.ContainsFunc(file.Scenarios(), ChecksCoverage) })
}

// ChecksCoverage reports whether a scenario expects every source table to be checked.
func ChecksCoverage(scenario *steps.Scenario) bool {
	return slices.ContainsFunc(scenario.Steps, func(step steps.Step) bool { return step.Tables == steps.TablesAreChecked })
}

// Scenarios gives all of a file's scenarios, and none if it cannot be read.
func (f File) Scenarios() []*steps.Scenario {
	if f.Err != nil {
		return nil
	}
	return f.Feature.Scenarios
}
