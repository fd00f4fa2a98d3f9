package amazon

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"
	smithyhttp "github.com/aws/smithy-go/transport/http"

	"github.com/parity/parity/warehouses"
)

// Location is a bucket and a key, or the start of keys.
type Location struct{ Bucket, Key string }

// ParseLocation reads s3://BUCKET/KEY, also in Hadoop's spellings.
func ParseLocation(text string) (Location, error) {
	scheme, path, _ := strings.Cut(text, "://")
	bucket, key, _ := strings.Cut(path, "/")
	if scheme = strings.ToLower(scheme); bucket == "" || strings.ContainsAny(bucket, ":@") || scheme != "s3" && scheme != "s3a" && scheme != "s3n" {
		return Location{}, errors.New("the location is not of the form s3://BUCKET/KEY")
	}
	return Location{bucket, key}, nil
}

func (l Location) String() string { return "s3://" + l.Bucket + "/" + l.Key }

// Folder ends the key with a slash, so that "orders" does not take in "orders_old".
func (l Location) Folder() Location {
	if l.Key != "" && !strings.HasSuffix(l.Key, "/") {
		l.Key += "/"
	}
	return l
}

// Object is one version of an object, as a listing showed it.
type Object struct {
	Location
	Size int64
	ETag string
}

// Store reads S3. It is safe for concurrent use.
type Store struct {
	client  *s3.Client
	regions sync.Map // of the buckets that are not in the client's
}

// NewStore talks to AWS, or to the server at endpoint if that is not empty.
func NewStore(account aws.Config, endpoint string) *Store {
	return &Store{client: s3.NewFromConfig(account, func(options *s3.Options) {
		options.Region = cmp.Or(options.Region, "us-east-1")
		options.DisableLogOutputChecksumValidationSkipped = true
		if endpoint != "" {
			options.BaseEndpoint = &endpoint
		}
		options.UsePathStyle = options.BaseEndpoint != nil
	})}
}

// Close ends the idle connections of the store's account.
func (s *Store) Close() error {
	if client, ok := s.client.Options().HTTPClient.(*http.Client); ok {
		client.CloseIdleConnections()
	}
	return nil
}

func (s *Store) regionOf(bucket string) func(*s3.Options) {
	return func(options *s3.Options) {
		if region, ok := s.regions.Load(bucket); ok {
			options.Region = region.(string)
		}
	}
}

// Reach fails unless the sign-in is good and the bucket exists. It forgives a
// denial, since a policy may allow only the prefixes that are then read.
func (s *Store) Reach(ctx context.Context, prefix Location) error {
	_, err := s.page(ctx, &s3.ListObjectsV2Input{Bucket: &prefix.Bucket, Prefix: &prefix.Key, MaxKeys: new(int32(1))})
	if err == nil || HasCode(err, "AccessDenied") {
		return nil
	}
	return Explain(ctx, "opening "+prefix.String(), err)
}

// List gives every object whose key starts with the prefix's, in the server's order.
func (s *Store) List(ctx context.Context, prefix Location) ([]Object, error) {
	objects, _, err := s.list(ctx, prefix, nil)
	return objects, err
}

// Children is like List, but stops at the next slash and gives the folders that end there.
func (s *Store) Children(ctx context.Context, prefix Location) (objects []Object, folders []Location, err error) {
	return s.list(ctx, prefix, new("/"))
}

// list pages by itself: the SDK's paginator takes an empty reply, or one that
// lacks its token, for the last page.
func (s *Store) list(ctx context.Context, prefix Location, delimiter *string) (objects []Object, folders []Location, err error) {
	request := &s3.ListObjectsV2Input{Bucket: &prefix.Bucket, Prefix: &prefix.Key, Delimiter: delimiter, EncodingType: types.EncodingTypeUrl}
	for tokens := map[string]bool{"": true}; ; {
		page, err := s.page(ctx, request)
		if err != nil {
			return nil, nil, Explain(ctx, "listing "+prefix.String(), err)
		}
		locate := func(encoded *string) Location {
			key := aws.ToString(encoded)
			if decoded, err := url.QueryUnescape(key); err == nil && page.EncodingType == types.EncodingTypeUrl {
				key = decoded
			}
			return Location{prefix.Bucket, key}
		}
		for _, object := range page.Contents {
			// Consoles and Hadoop mark folders with empty objects.
			at, size := locate(object.Key), aws.ToInt64(object.Size)
			if size > 0 || !strings.HasSuffix(at.Key, "/") && !strings.HasSuffix(at.Key, "_$folder$") {
				objects = append(objects, Object{at, size, aws.ToString(object.ETag)})
			}
		}
		for _, folder := range page.CommonPrefixes {
			folders = append(folders, locate(folder.Prefix))
		}
		token := aws.ToString(page.NextContinuationToken)
		switch {
		case page.IsTruncated != nil && !*page.IsTruncated:
			return objects, folders, nil
		case tokens[token]:
			return nil, nil, fmt.Errorf("listing %s: %w: the listing broke off", prefix, warehouses.ErrTransient)
		}
		tokens[token], request.ContinuationToken = true, &token
	}
}

// page follows a bucket to its region, which S3 names when it is asked in another.
func (s *Store) page(ctx context.Context, request *s3.ListObjectsV2Input) (*s3.ListObjectsV2Output, error) {
	page, err := s.client.ListObjectsV2(ctx, request, s.regionOf(*request.Bucket))
	if failure, ok := errors.AsType[*smithyhttp.ResponseError](err); ok && HasCode(err, "PermanentRedirect", "AuthorizationHeaderMalformed") {
		if region := failure.Response.Header.Get("X-Amz-Bucket-Region"); region != "" {
			s.regions.Store(*request.Bucket, region)
			return s.client.ListObjectsV2(ctx, request, s.regionOf(*request.Bucket))
		}
	}
	return page, err
}
