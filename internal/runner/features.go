package runner

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/parity/parity/internal/tags"
	"github.com/parity/parity/steps"
)

// File is a feature file, read or refused.
type File struct {
	Path    string
	Feature *steps.Feature
	Err     error
	// Selected are the scenarios that the tags choose, and filter chooses the same in godog.
	Selected []*steps.Scenario
	filter   string
}

// Load reads the features that the options name. Finding none is an error.
func Load(options Options, now time.Time) ([]File, error) {
	files, err := loadAll(options, now)
	if err != nil {
		return nil, err
	}
	return withSelection(files, options.Tags)
}

// withSelection leaves out the features in which the tags choose nothing.
func withSelection(files []File, tags string) ([]File, error) {
	files = slices.DeleteFunc(slices.Clone(files), func(file File) bool { return file.Err == nil && file.Selected == nil })
	if len(files) == 0 && tags == "" {
		return nil, errors.New("there are conventions, and no scenario; parity init writes some")
	}
	if len(files) == 0 {
		return nil, fmt.Errorf("no scenario has the tags %q", tags)
	}
	return files, nil
}

func loadAll(options Options, now time.Time) ([]File, error) {
	filter, err := tags.Parse(options.Tags)
	if err != nil {
		return nil, err
	}
	paths, err := find(options)
	if err != nil {
		return nil, err
	}
	reader := newFeatureReader(options.FS, now, len(options.Steps) > 0)
	reader.standsAlone = options.Generated
	var files []File
	for _, path := range paths {
		file := File{Path: path}
		file.Feature, file.Err = reader.read(path)
		if _, stops := errors.AsType[*conventionsError](file.Err); stops {
			return nil, file.Err
		}
		if file.Err == nil {
			var tagSets [][]string
			for _, scenario := range file.Feature.Scenarios {
				if tagSets = append(tagSets, scenario.Tags); filter.Selects(scenario.Tags) {
					file.Selected = append(file.Selected, scenario)
				}
			}
			file.filter = filter.Legacy(tagSets)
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
