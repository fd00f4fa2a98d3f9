// Package amazon is what the engines on AWS share: signing in, and S3 as a store of objects.
package amazon

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/ratelimit"
	"github.com/aws/aws-sdk-go-v2/aws/retry"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/smithy-go"

	"github.com/parity/parity/warehouses"
	"github.com/parity/parity/warehouses/internal/objects"
)

// Address is a URL of the form SCHEME://[KEY:SECRET@]PATH[?PARAMETERS].
type Address struct {
	Path       string // as written: an object's key may hold any character
	Parameters url.Values

	key, secret, token string
}

// A secret key may hold slashes, and no bucket's name holds a colon.
var addressPattern = regexp.MustCompile(`^\w+://(?:([^:/@]+):([^@]*)@)?([^:/@?]+(?:/[^?]*)?)(?:\?(.*))?$`)

// ParseAddress reads a URL that may have the parameters of a sign-in and the further ones named.
func ParseAddress(text, example string, further ...string) (Address, error) {
	match := addressPattern.FindStringSubmatch(text)
	if match == nil {
		return Address{}, fmt.Errorf("the URL must look like %s", example)
	}
	secret, secretErr := url.PathUnescape(match[2])
	parameters, parametersErr := url.ParseQuery(match[4])
	if secretErr != nil || parametersErr != nil {
		return Address{}, errors.New("the URL's secret or parameters are not percent-encoded")
	}
	known := append([]string{"region", "profile"}, further...)
	for name := range parameters {
		if !slices.Contains(known, name) {
			return Address{}, fmt.Errorf("the URL has the unknown parameter %.20q; it takes %s", name, strings.Join(known, ", "))
		}
	}
	if match[1] != "" && parameters.Has("profile") {
		return Address{}, errors.New("the URL has both keys and a profile; give one")
	}
	return Address{Path: match[3], Parameters: parameters, key: match[1], secret: secret}, nil
}

// AddressOf takes a sign-in from Iceberg's storage properties.
func AddressOf(properties map[string]string) Address {
	return Address{Parameters: url.Values{"region": {cmp.Or(properties["s3.region"], properties["client.region"])}},
		key: properties["s3.access-key-id"], secret: properties["s3.secret-access-key"], token: properties["s3.session-token"]}
}

// SignIn configures the SDK. With keys in the URL it consults nothing else;
// without, it looks where every AWS tool does, once a request needs signing.
func (a Address) SignIn(ctx context.Context) (aws.Config, error) {
	client := awshttp.NewBuildableClient().WithTransportOptions(objects.Tune)
	account := aws.Config{Region: a.Parameters.Get("region"), HTTPClient: client}
	var err error
	if a.key != "" {
		account.Credentials = credentials.NewStaticCredentialsProvider(a.key, a.secret, a.token)
	} else {
		account, err = config.LoadDefaultConfig(ctx, config.WithHTTPClient(client),
			config.WithRegion(account.Region), config.WithSharedConfigProfile(a.Parameters.Get("profile")))
	}
	// A plain client, unlike the SDK's, can be closed. It has the CA bundle that the SDK loaded.
	if loaded, ok := account.HTTPClient.(*awshttp.BuildableClient); ok {
		account.HTTPClient = &http.Client{Transport: loaded.GetTransport(),
			CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	}
	account.Retryer = func() aws.Retryer {
		return retry.NewStandard(func(options *retry.StandardOptions) {
			// The SDK's shared budget for retries would run out on a table of many throttled objects.
			options.MaxAttempts, options.Backoff, options.RateLimiter = objects.Attempts, retry.NewExponentialJitterBackoff(objects.Limits.Backoff), ratelimit.None
		})
	}
	return account, err
}

// Explain shortens an error of the SDK, and marks one that outlasted its retries as transient.
func Explain(ctx context.Context, doing string, err error) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if untrusted, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return fmt.Errorf("%s: %w", doing, untrusted)
	}
	_, retried := errors.AsType[*retry.MaxAttemptsError](err)
	_, cut := errors.AsType[*smithy.DeserializationError](err)
	retried = retried && !HasCode(err, "ExpiredToken", "InvalidToken") // which the SDK tries again, in case it can renew them
	if refusal, ok := errors.AsType[smithy.APIError](err); ok {
		err = fmt.Errorf("%s (%s)", strings.TrimSuffix(refusal.ErrorMessage(), "."), refusal.ErrorCode())
	}
	if retried || cut {
		err = fmt.Errorf("%w: %w", warehouses.ErrTransient, err)
	}
	return fmt.Errorf("%s: %w", doing, err)
}

// HasCode reports whether the service answered with one of these error codes.
func HasCode(err error, codes ...string) bool {
	refusal, ok := errors.AsType[smithy.APIError](err)
	return ok && slices.Contains(codes, refusal.ErrorCode())
}
