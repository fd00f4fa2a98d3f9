package amazon

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"net/url"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"
	"github.com/aws/smithy-go/middleware"
	smithyhttp "github.com/aws/smithy-go/transport/http"
	"gocloud.dev/blob"
	"gocloud.dev/blob/s3blob"

	"github.com/parity/parity/internal/network"
	"github.com/parity/parity/warehouses/internal/objects"
)

// Schemes are those of S3's locations, with Hadoop's spellings.
var Schemes = []string{"s3", "s3a", "s3n"}

// NewStore talks to AWS, or to the server at endpoint if that is not empty.
func NewStore(account aws.Config, endpoint string) *objects.Store {
	client := s3.NewFromConfig(account, func(options *s3.Options) {
		options.Region = cmp.Or(options.Region, "us-east-1")
		options.DisableLogOutputChecksumValidationSkipped = true
		if endpoint != "" {
			options.BaseEndpoint = &endpoint
		}
		options.UsePathStyle = options.BaseEndpoint != nil
		options.APIOptions = append(options.APIOptions, func(stack *middleware.Stack) error {
			return stack.Initialize.Add(middleware.InitializeMiddlewareFunc("wholeListings", wholeListings), middleware.Before)
		})
	})
	return objects.NewStore(service{client}, Schemes, aws.ToString(client.Options().BaseEndpoint))
}

type service struct{ client *s3.Client }

// Bucket follows a bucket to its region, which S3 names even as it refuses the question.
func (s service) Bucket(ctx context.Context, name string) (*blob.Bucket, error) {
	options := s.client.Options()
	_, err := s.client.HeadBucket(ctx, &s3.HeadBucketInput{Bucket: &name})
	if refusal, ok := errors.AsType[*smithyhttp.ResponseError](err); ok && refusal.HTTPStatusCode() > 0 && !network.IsPassingStatus(refusal.HTTPStatusCode()) {
		options.Region = cmp.Or(refusal.Response.Header.Get("X-Amz-Bucket-Region"), options.Region)
	} else if err != nil {
		return nil, err
	}
	return s3blob.OpenBucket(ctx, s3.New(options), name, nil)
}

func (service) Listed(listed *blob.ListObject) (key, version string) {
	var object types.Object
	listed.As(&object)
	return aws.ToString(object.Key), aws.ToString(object.ETag)
}

func (service) Pin(as func(any) bool, object objects.Object) {
	var request *s3.GetObjectInput
	if as(&request) {
		request.Key, request.IfMatch = &object.Key, &object.Version
	}
}

func (service) Served(reader *blob.Reader) (version string, offset int64) {
	var reply s3.GetObjectOutput
	reader.As(&reply)
	return aws.ToString(reply.ETag), objects.OffsetOf(reply.ContentRange)
}

func (service) IsDenied(err error) bool { return HasCode(err, "AccessDenied") }

func (service) Explain(ctx context.Context, doing string, err error) error {
	return Explain(ctx, doing, err)
}

// Close ends the idle connections of the store's account.
func (s service) Close() error {
	if client, ok := s.client.Options().HTTPClient.(*http.Client); ok {
		client.CloseIdleConnections()
	}
	return nil
}

// wholeListings checks each page of a listing: the libraries take an empty reply, or one that
// lacks its token, for the last page. It also has keys encoded, since XML cannot hold them all.
func wholeListings(ctx context.Context, in middleware.InitializeInput, next middleware.InitializeHandler) (middleware.InitializeOutput, middleware.Metadata, error) {
	request, isListing := in.Parameters.(*s3.ListObjectsV2Input)
	if !isListing {
		return next.HandleInitialize(ctx, in)
	}
	request.EncodingType = types.EncodingTypeUrl
	out, metadata, err := next.HandleInitialize(ctx, in)
	if err != nil {
		return out, metadata, err
	}
	page := out.Result.(*s3.ListObjectsV2Output)
	switch token := aws.ToString(page.NextContinuationToken); {
	case page.IsTruncated != nil && !*page.IsTruncated:
		page.NextContinuationToken = nil
	case token == "" || token == aws.ToString(request.ContinuationToken):
		return out, metadata, network.Transient(errors.New("the listing broke off"))
	}
	decode := func(key *string) *string {
		if decoded, err := url.QueryUnescape(aws.ToString(key)); err == nil && page.EncodingType == types.EncodingTypeUrl {
			return &decoded
		}
		return key
	}
	for i := range page.Contents {
		object := &page.Contents[i]
		object.Key, object.LastModified = decode(object.Key), cmp.Or(object.LastModified, &time.Time{}) // gocloud.dev needs a time
	}
	for i := range page.CommonPrefixes {
		page.CommonPrefixes[i].Prefix = decode(page.CommonPrefixes[i].Prefix)
	}
	return out, metadata, nil
}
