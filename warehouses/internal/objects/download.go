package objects

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"gocloud.dev/blob"
	"gocloud.dev/gcerrors"
	"golang.org/x/sync/errgroup"

	"github.com/parity/parity/internal/retry"
	"github.com/parity/parity/warehouses"
)

const parallelRequests = 16

// Copy is an object and the new file that is to hold it.
type Copy struct {
	Object
	Path string
}

// Download copies objects, large ones in parallel parts. It fails unless each
// file ends up with every byte of the very version that was listed.
func (s *Store) Download(ctx context.Context, copies []Copy) error {
	for _, wanted := range copies {
		if err := createEmpty(wanted.Path); err != nil {
			return fmt.Errorf("copying %s: %w", wanted.Location, err)
		}
	}
	group, running := errgroup.WithContext(ctx)
	group.SetLimit(parallelRequests)
	for _, wanted := range copies {
		for start := int64(0); start < wanted.Size && running.Err() == nil; start += Limits.PartSize {
			group.Go(func() error { return s.downloadPart(running, wanted, start, min(start+Limits.PartSize, wanted.Size)) })
		}
	}
	if err := group.Wait(); ctx.Err() == nil {
		return err
	}
	return context.Cause(ctx)
}

func createEmpty(path string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	return file.Close()
}

// downloadPart asks again for the rest of a body that breaks off, which not every SDK does.
func (s *Store) downloadPart(ctx context.Context, wanted Copy, start, end int64) error {
	for pauses := (retry.Policy{First: Limits.Backoff / 16, Longest: Limits.Backoff, Attempts: Attempts}).Start(); ; {
		body, err := s.openRange(ctx, wanted.Object, start, end)
		if err != nil {
			return err
		}
		written, err := writeAt(wanted.Path, body, start, end)
		body.Close()
		if _, local := errors.AsType[*fs.PathError](err); local {
			return fmt.Errorf("copying %s: %w", wanted.Location, err)
		}
		if start += written; start == end {
			return nil
		}
		if stop := pauses.Wait(ctx); errors.Is(stop, retry.ErrExhausted) {
			return fmt.Errorf("%s was cut short at byte %d of %d: %w: %w", wanted.Location, start, wanted.Size, warehouses.ErrTransient, err)
		} else if stop != nil {
			return stop
		}
	}
}

func (s *Store) openRange(ctx context.Context, object Object, start, end int64) (io.ReadCloser, error) {
	var reply *blob.Reader
	bucket, err := s.bucket(ctx, object.Bucket)
	if err == nil {
		reply, err = bucket.NewRangeReader(ctx, object.Key, start, end-start, &blob.ReaderOptions{BeforeRead: func(as func(any) bool) error {
			s.service.Pin(as, object)
			return nil
		}})
	}
	switch code := gcerrors.Code(err); {
	case code == gcerrors.NotFound && !s.service.IsDenied(err):
		return nil, changed(object, "vanished")
	case code == gcerrors.FailedPrecondition:
		return nil, changed(object, "was replaced")
	case err != nil:
		return nil, s.service.Explain(ctx, "reading "+object.String(), err)
	}
	// Not every server that imitates a cloud heeds the condition and the range.
	switch version, offset := s.service.Served(reply); {
	case version != object.Version:
		err = changed(object, "was replaced")
	case offset != start || reply.Size() != object.Size:
		err = fmt.Errorf("reading %s: the server sent other bytes than were asked for", object.Location)
	default:
		return reply, nil
	}
	reply.Close()
	return nil, err
}

func writeAt(path string, body io.Reader, start, end int64) (int64, error) {
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return 0, err
	}
	written, err := io.CopyN(io.NewOffsetWriter(file, start), body, end-start)
	return written, errors.Join(err, file.Close())
}

func changed(object Object, how string) error {
	return fmt.Errorf("%s %s during the run", object.Location, how)
}

// Track makes a relation of copies answer for the objects: its size is theirs,
// and it has changed once list gives other objects than it did.
func Track(relation *warehouses.Relation, objects []Object, list func(context.Context) ([]Object, error)) {
	relation.Size = func(context.Context) (bytes int64, _ error) {
		for _, object := range objects {
			bytes += object.Size
		}
		return bytes, nil
	}
	relation.Unchanged = func(ctx context.Context) error {
		now, err := list(ctx)
		if err != nil {
			return err
		}
		return firstChange(objects, now)
	}
}

func firstChange(before, after []Object) error {
	byLocation := func(objects []Object) map[Location]Object {
		index := make(map[Location]Object, len(objects))
		for _, object := range objects {
			index[object.Location] = object
		}
		return index
	}
	was, is := byLocation(before), byLocation(after)
	for _, object := range before {
		if now, found := is[object.Location]; !found {
			return changed(object, "vanished")
		} else if now.Version != object.Version || now.Size != object.Size {
			return changed(object, "was replaced")
		}
	}
	for _, object := range after {
		if _, found := was[object.Location]; !found {
			return changed(object, "appeared")
		}
	}
	return nil
}
