// Package featureset finds feature files, and reads them under their folders' conventions.
package featureset

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/cucumber/godog"

	"github.com/parity/parity/assertions"
	"github.com/parity/parity/internal/tags"
	"github.com/parity/parity/steps"
)

// Options says which features to read.
type Options struct {
	// Paths are feature files and folders, within FS if that is set. None means the current folder.
	Paths []string
	FS    fs.FS
	Tags  string
	// OthersDefineSteps lets unknown steps through, and StandsAlone keeps conventions from applying.
	OthersDefineSteps, StandsAlone bool
}

// File is a feature file, read or refused.
type File struct {
	Path    string
	Feature *steps.Feature
	Err     error
	// Selected are the scenarios that the tags choose, and Filter chooses the same in godog.
	Selected []*steps.Scenario
	Filter   string
}

// Load reads the features that the options name. Finding none is an error.
func Load(options Options, now time.Time) ([]File, error) {
	files, err := LoadAll(options, now)
	if err != nil {
		return nil, err
	}
	return WithSelection(files, options.Tags)
}

// WithSelection leaves out the features in which the tags choose nothing.
func WithSelection(files []File, tags string) ([]File, error) {
	files = slices.DeleteFunc(slices.Clone(files), func(file File) bool { return file.Err == nil && file.Selected == nil })
	if len(files) == 0 && tags == "" {
		return nil, errors.New("there are conventions, and no scenario; parity init writes some")
	}
	if len(files) == 0 {
		return nil, fmt.Errorf("no scenario has the tags %q", tags)
	}
	return files, nil
}

// LoadAll is [Load], but keeps the features in which the tags choose nothing.
func LoadAll(options Options, now time.Time) ([]File, error) {
	filter, err := tags.Parse(options.Tags)
	if err != nil {
		return nil, err
	}
	paths, err := find(options)
	if err != nil {
		return nil, err
	}
	reader := newFeatureReader(options.FS, now, options.OthersDefineSteps)
	reader.standsAlone = options.StandsAlone
	var files []File
	for _, path := range paths {
		file := File{Path: path}
		file.Feature, file.Err = reader.read(path)
		if _, stops := errors.AsType[*ConventionsError](file.Err); stops {
			return nil, file.Err
		}
		if file.Err == nil {
			var tagSets [][]string
			for _, scenario := range file.Feature.Scenarios {
				if tagSets = append(tagSets, scenario.Tags); filter.Selects(scenario.Tags) {
					file.Selected = append(file.Selected, scenario)
				}
			}
			file.Filter = filter.Legacy(tagSets)
		}
		files = append(files, file)
	}
	return files, nil
}

// noFeaturesError says that a path leads to no feature.
type noFeaturesError string

func (e noFeaturesError) Error() string { return string(e) }

func find(options Options) (paths []string, err error) {
	roots := options.Paths
	if len(roots) == 0 {
		roots = []string{"."}
	}
	for _, root := range roots {
		found := len(paths)
		visit := func(path string, entry fs.DirEntry, err error) error {
			switch {
			case err != nil:
				return err
			case path != root && filepath.Clean(path) != filepath.Clean(root) && strings.HasPrefix(entry.Name(), ".") && entry.IsDir():
				return fs.SkipDir
			case !entry.IsDir() && (path == root || strings.EqualFold(filepath.Ext(path), ".feature") && !strings.HasPrefix(entry.Name(), "._")):
				paths = append(paths, filepath.ToSlash(filepath.Clean(path)))
			}
			return nil
		}
		if options.FS != nil {
			err = fs.WalkDir(options.FS, root, visit)
		} else if info, statErr := os.Stat(root); statErr == nil && info.IsDir() {
			err = filepath.WalkDir(root+string(filepath.Separator), visit) // the separator follows a link
		} else {
			err = filepath.WalkDir(root, visit)
		}
		if errors.Is(err, fs.ErrNotExist) {
			return nil, noFeaturesError("there is no feature file or folder " + root)
		}
		if err != nil {
			return nil, err
		}
		if len(paths) == found {
			return nil, noFeaturesError("there is no .feature file in or below " + root + "; parity init writes some")
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths), nil
}

// ScenarioOf gives the selected scenario that godog is about to run, or nil.
func (f File) ScenarioOf(pickle *godog.Scenario) *steps.Scenario {
	at := slices.IndexFunc(f.Selected, func(s *steps.Scenario) bool { return s.ID == pickle.Id && s.Name == pickle.Name })
	if at < 0 {
		return nil
	}
	return f.Selected[at]
}

// Checksum digests the text of features and of their conventions, wherever they lie.
func Checksum(files []File) string {
	var digests []string
	seen := map[*steps.Conventions]bool{}
	for _, file := range files {
		if file.Err != nil {
			continue
		}
		digests = append(digests, fmt.Sprintf("%x\n", sha256.Sum256(file.Feature.Text)))
		for _, conventions := range file.Selected[0].Conventions {
			if !seen[conventions] {
				digests, seen[conventions] = append(digests, fmt.Sprintf("%x\n", sha256.Sum256(conventions.Text))), true
			}
		}
	}
	if digests == nil {
		return ""
	}
	slices.Sort(digests)
	return fmt.Sprintf("%x", sha256.Sum256([]byte(strings.Join(digests, ""))))
}

// LineOf gives the line that an error blames, or else the fallback.
func LineOf(err error, fallback int) int {
	if placed, ok := errors.AsType[*assertions.LineError](err); ok && placed.Line != 0 {
		return int(placed.Line)
	}
	return fallback
}
