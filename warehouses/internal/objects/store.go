// Package objects reads object storage through gocloud.dev: it lists objects, and copies
// them to a local folder so that no change to them goes unseen. Each cloud adds only a [Service].
package objects

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"slices"
	"strings"
	"sync"

	"gocloud.dev/blob"

	"github.com/parity/parity/fixtures/storage"
	"github.com/parity/parity/warehouses"
)

// Service is a signed-in client of one cloud, and what the portable API leaves to it.
type Service interface {
	Bucket(ctx context.Context, name string) (*blob.Bucket, error)
	// Listed gives an object's key as the cloud spells it, and its version.
	Listed(object *blob.ListObject) (key, version string)
	// Pin makes a request, which as reveals, fail unless it reads that very object.
	Pin(as func(any) bool, object Object)
	// Served gives the version of a reply, and the offset of its first byte.
	Served(reply *blob.Reader) (version string, offset int64)
	// IsDenied reports whether a good sign-in lacks a privilege.
	IsDenied(err error) bool
	// Explain shortens an error, and marks one that outlasted its retries as transient.
	Explain(ctx context.Context, doing string, err error) error
	Close() error
}

// Store reads the buckets of one service. It is safe for concurrent use.
type Store struct {
	service  Service
	schemes  []string
	endpoint string

	mutex   sync.Mutex
	buckets map[string]*blob.Bucket
}

// NewStore takes the schemes of the service's URLs, the usual one first, and the address that replaces the cloud's own, if any.
func NewStore(service Service, schemes []string, endpoint string) *Store {
	return &Store{service: service, schemes: schemes, endpoint: strings.TrimSuffix(endpoint, "/"), buckets: map[string]*blob.Bucket{}}
}

// Close ends the store's connections.
func (s *Store) Close() error {
	var errs []error
	for _, bucket := range s.buckets {
		errs = append(errs, bucket.Close())
	}
	return errors.Join(append(errs, s.service.Close())...)
}

// Parse reads SCHEME://BUCKET/KEY, in any of the store's schemes.
func (s *Store) Parse(text string) (Location, error) {
	scheme, path, _ := strings.Cut(text, "://")
	bucket, key, _ := strings.Cut(path, "/")
	if bucket == "" || strings.Contains(bucket, ":") || !slices.Contains(s.schemes, strings.ToLower(scheme)) {
		return Location{}, fmt.Errorf("the location is not of the form %s://BUCKET/KEY", s.schemes[0])
	}
	return Location{s.schemes[0], bucket, key}, nil
}

// Server describes the service for a report.
func (s *Store) Server(root Location) warehouses.Server {
	server := warehouses.Server{Engine: root.Scheme, Database: strings.TrimSuffix(root.Bucket+"/"+root.Key, "/"), Encrypted: true}
	if endpoint, err := url.Parse(s.endpoint); err == nil && s.endpoint != "" {
		server.Host, server.Encrypted = endpoint.Host, endpoint.Scheme == "https"
	}
	server.Verified = server.Encrypted
	return server
}

// File describes an object as a stored file. Buckets of one name on two servers are told apart.
func (s *Store) File(object Object) storage.File {
	file := storage.File{Location: object.String(), Size: object.Size, Modified: object.Modified}
	if object.Version != "" {
		file.State = storage.Digest(s.endpoint, object.Version, fmt.Sprint(object.Size))
	}
	return file
}

func (s *Store) bucket(ctx context.Context, name string) (*blob.Bucket, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.buckets[name] == nil {
		bucket, err := s.service.Bucket(ctx, name)
		if err != nil {
			return nil, err
		}
		s.buckets[name] = bucket
	}
	return s.buckets[name], nil
}

// Reach fails unless the sign-in is good and the bucket exists. It forgives a
// denial, since a policy may allow only the prefixes that are then read.
func (s *Store) Reach(ctx context.Context, prefix Location) error {
	bucket, err := s.bucket(ctx, prefix.Bucket)
	if err == nil {
		_, _, err = bucket.ListPage(ctx, blob.FirstPageToken, 1, &blob.ListOptions{Prefix: prefix.Key})
	}
	if err == nil || s.service.IsDenied(err) {
		return nil
	}
	return s.service.Explain(ctx, "opening "+prefix.String(), err)
}

// List gives every object whose key starts with the prefix's.
func (s *Store) List(ctx context.Context, prefix Location) ([]Object, error) {
	objects, _, err := s.list(ctx, prefix, "")
	return withoutFolders(objects), err
}

// Children is like List, but stops at the next slash and gives the folders that end there.
func (s *Store) Children(ctx context.Context, prefix Location) (objects []Object, folders []Location, err error) {
	return s.list(ctx, prefix, "/")
}

// Under lists the folder at a location or, if there is none, the object.
func (s *Store) Under(ctx context.Context, location Location) ([]Object, error) {
	objects, err := s.List(ctx, location.Folder())
	if err != nil || len(objects) > 0 || location == location.Folder() {
		return objects, err
	}
	objects, _, err = s.Children(ctx, location)
	return slices.DeleteFunc(objects, func(object Object) bool { return object.Location != location }), err
}

func (s *Store) list(ctx context.Context, prefix Location, delimiter string) (objects []Object, folders []Location, _ error) {
	bucket, err := s.bucket(ctx, prefix.Bucket)
	if err != nil {
		return nil, nil, s.service.Explain(ctx, "listing "+prefix.String(), err)
	}
	for listing := bucket.List(&blob.ListOptions{Prefix: prefix.Key, Delimiter: delimiter}); ; {
		listed, err := listing.Next(ctx)
		switch {
		case err == io.EOF: //nolint:errorlint // an error that wraps io.EOF is a reply that broke off
			return objects, folders, nil
		case err != nil:
			return nil, nil, s.service.Explain(ctx, "listing "+prefix.String(), err)
		case listed.IsDir:
			folders = append(folders, prefix.At(listed.Key))
		// Consoles and Hadoop mark folders with empty objects.
		case listed.Size > 0 || !strings.HasSuffix(listed.Key, "/") && !strings.HasSuffix(listed.Key, "_$folder$"):
			key, version := s.service.Listed(listed)
			objects = append(objects, Object{prefix.At(cmp.Or(key, listed.Key)), listed.Size, listed.ModTime.UTC(), version})
		}
	}
}

// withoutFolders leaves out the empty objects that have others below them, as which Azure lists its folders.
func withoutFolders(objects []Object) []Object {
	folders := map[string]bool{}
	for _, object := range objects {
		for folder, _ := storage.Split(object.Key); folder != "" && !folders[folder]; folder, _ = storage.Split(folder) {
			folders[folder] = true
		}
	}
	return slices.DeleteFunc(objects, func(object Object) bool { return object.Size == 0 && folders[object.Key] })
}
