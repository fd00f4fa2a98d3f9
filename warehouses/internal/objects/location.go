package objects

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/parity/parity/fixtures"
)

// Location is a bucket and a key, or the start of keys.
type Location struct{ Scheme, Bucket, Key string }

func (l Location) String() string { return l.Scheme + "://" + l.Bucket + "/" + l.Key }

// At gives another key of the same bucket.
func (l Location) At(key string) Location { return Location{l.Scheme, l.Bucket, key} }

// Folder ends the key with a slash, so that "orders" does not take in "orders_old".
func (l Location) Folder() Location {
	if l.Key != "" && !strings.HasSuffix(l.Key, "/") {
		l.Key += "/"
	}
	return l
}

// Below gives the rest of the key after a folder's; "" if the object is at that very location.
func (l Location) Below(folder Location) string {
	if l == folder {
		return ""
	}
	return strings.TrimPrefix(l.Key, folder.Folder().Key)
}

// Object is one version of an object, as a listing showed it.
type Object struct {
	Location
	Size     int64
	Modified time.Time
	// Version is the ETag or the generation, which changes with the content.
	Version string
}

// IsHidden reports whether a path has a part such as _SUCCESS or _temporary.
func IsHidden(path string) bool {
	return slices.ContainsFunc(strings.Split(path, "/"), fixtures.IsHidden)
}

// tableLog matches the keys where a table format records which files count.
var tableLog = regexp.MustCompile(`^(.*?/)??(?:(_delta_log/)|(metadata/[^/]*\.metadata\.json(?:\.gz)?$)|(\.hoodie/))`)

// RefuseTableFormat fails if the location shows its folder to be a Delta, Iceberg or Hudi table.
func (l Location) RefuseTableFormat() (folder Location, err error) {
	match := tableLog.FindStringSubmatch(l.Key)
	if match == nil {
		return Location{}, nil
	}
	folder = l.At(match[1])
	switch {
	case match[2] != "":
		return folder, fixtures.RefuseLoose(folder.String(), "a Delta")
	case match[3] != "":
		return folder, fixtures.RefuseLoose(folder.String(), "an Iceberg")
	}
	return folder, NeedsEngine(folder.String(), "a Hudi table")
}

// NeedsEngine refuses a table whose rows are not simply those of its files.
func NeedsEngine(subject, what string) error {
	return fmt.Errorf("%s is %s, which Parity cannot read as loose files; read it through trino:// or spark://", subject, what)
}
