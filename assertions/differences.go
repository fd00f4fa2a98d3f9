package assertions

import (
	"reflect"
	"slices"

	gocmp "github.com/google/go-cmp/cmp"
)

// eachDifference has go-cmp walk two structures, and visits the path to each place where they differ.
func eachDifference[T any](x, y T, visit func(gocmp.Path), options ...gocmp.Option) {
	gocmp.Equal(x, y, append(options, gocmp.Reporter(&pathReporter{visit: visit}))...)
}

type pathReporter struct {
	path  gocmp.Path
	visit func(gocmp.Path)
}

func (r *pathReporter) PushStep(step gocmp.PathStep) { r.path = append(r.path, step) }
func (r *pathReporter) PopStep()                     { r.path = r.path[:len(r.path)-1] }

func (r *pathReporter) Report(result gocmp.Result) {
	if !result.Equal() {
		r.visit(r.path)
	}
}

// keysOn lists the keys of the maps along a path.
func keysOn(path gocmp.Path) (keys []string) {
	for _, step := range path {
		if index, ok := step.(gocmp.MapIndex); ok {
			keys = append(keys, index.Key().String())
		}
	}
	return keys
}

// lastField names the last field of a struct on a path.
func lastField(path gocmp.Path) string {
	for _, step := range slices.Backward(path) {
		if field, ok := step.(gocmp.StructField); ok {
			return field.Name()
		}
	}
	return ""
}

// valuesAt gives both values at a step. One is nil where its map lacks the key.
func valuesAt[T any](step gocmp.PathStep) (values [2]*T) {
	x, y := step.Values()
	for i, v := range []reflect.Value{x, y} {
		if v.IsValid() {
			values[i] = new(v.Interface().(T))
		}
	}
	return values
}
