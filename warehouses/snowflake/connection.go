package snowflake

import (
	"context"
	"database/sql/driver"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/snowflakedb/gosnowflake/v2"

	"github.com/parity/parity/internal/network"
	"github.com/parity/parity/warehouses"
)

// grace is how long an abort, a sign-out or a clean-up may take. The driver
// would wait on a stalled server for many minutes.
const grace = 10 * time.Second

// streamer is the driver's one way to a result's chunks as they were sent. Its
// other ways round numbers, overflow in the year 9999, or lose NULLs.
type streamer interface {
	QueryArrowStream(ctx context.Context, query string, bindings ...driver.NamedValue) (gosnowflake.ArrowStreamLoader, error)
	Close() error
}

type connection struct {
	driver streamer
	config *gosnowflake.Config
	broken atomic.Bool // not to be used by another session
	place  *place      // once asked for
}

func connect(ctx context.Context, config *gosnowflake.Config) (*connection, error) {
	c := &connection{config: config}
	conn, err := gosnowflake.NewConnector(gosnowflake.SnowflakeDriver{}, *config).Connect(ctx)
	if err != nil {
		return nil, c.explain(ctx, err)
	}
	c.driver = conn.(streamer)
	return c, nil
}

// run executes a statement. When the context ends the driver aborts it on the
// server, and run waits for that.
func (c *connection) run(ctx context.Context, statement string) (gosnowflake.ArrowStreamLoader, error) {
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	var answer gosnowflake.ArrowStreamLoader
	var err error
	done := inBackground(func() { answer, err = c.driver.QueryArrowStream(ctx, statement) })
	select {
	case <-done:
		return answer, c.explain(ctx, err)
	case <-ctx.Done():
	}
	if !endsInTime(done) {
		c.broken.Store(true)
	}
	return nil, context.Cause(ctx)
}

// signOut ends sessions on the server, along with their statements and temporary tables.
func signOut(connections []*connection) {
	var closing sync.WaitGroup
	for _, c := range connections {
		closing.Go(func() { _ = c.driver.Close() }) // it reports no errors
	}
	endsInTime(inBackground(closing.Wait))
}

func inBackground(work func()) <-chan struct{} {
	done := make(chan struct{})
	go func() {
		defer close(done)
		work()
	}()
	return done
}

func endsInTime(done <-chan struct{}) bool {
	select {
	case <-done:
		return true
	case <-time.After(grace):
		return false
	}
}

// Snowflake's error numbers.
const (
	noSuchObject       = 2003
	noSuchScope        = 2043
	noWarehouse        = 606
	sessionExpired     = 390112
	masterTokenExpired = 390114
	invalidJWT         = 390144
	wrongPassword      = 390100
	invalidToken       = 394400
	outOfRange         = 100046
	sumOverflow        = 100058
)

var advice = map[int]string{
	wrongPassword: "most accounts no longer take a password alone: sign in with private_key_file= or token=",
	invalidToken:  "check that it has not expired, and that the user is subject to a network policy, which a token needs by default",
	noWarehouse:   "name one with warehouse=, and grant the role USAGE on it",
	invalidJWT:    "check the account and the user, that the user's RSA_PUBLIC_KEY belongs to this key, and the clock",
}

// failure is a driver's error without its secrets.
type failure struct {
	message string
	number  int
}

func (f failure) Error() string { return f.message }

func errorNumber(err error) int {
	if f, ok := errors.AsType[failure](err); ok {
		return f.number
	}
	if numbered, ok := errors.AsType[*gosnowflake.SnowflakeError](err); ok {
		return numbered.Number
	}
	return 0
}

// linkParameters hold the signature of a link to a chunk.
var linkParameters = regexp.MustCompile(`(https?://[^\s"?]*)\?[^\s"]*`)

func (c *connection) explain(ctx context.Context, err error) error {
	if err == nil {
		return nil
	}
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	f := failure{linkParameters.ReplaceAllString(strings.ReplaceAll(err.Error(), "\n", " "), "$1"), errorNumber(err)}
	for _, secret := range []string{c.config.Password, c.config.Token, c.config.Passcode, c.config.OauthClientSecret, c.config.ProxyPassword} {
		if secret != "" {
			f.message = strings.ReplaceAll(f.message, secret, "***")
		}
	}
	if advice[f.number] != "" {
		f.message += " (" + advice[f.number] + ")"
	}
	if isTransient(err) {
		c.broken.Store(true)
		return network.Transient(f)
	}
	if f.number == outOfRange || f.number == sumOverflow {
		return fmt.Errorf("%w: %w", warehouses.ErrOverflow, f)
	}
	return f
}

func isTransient(err error) bool {
	if fault := network.Classify(err); fault != network.None {
		return fault == network.Lost
	}
	return errors.Is(err, errBadChunk) ||
		strings.HasSuffix(err.Error(), "Hanging?") || // the driver has used up its retries, and gives that no type
		slices.Contains([]int{gosnowflake.ErrSessionGone, sessionExpired, masterTokenExpired, gosnowflake.ErrCodeServiceUnavailable}, errorNumber(err))
}
