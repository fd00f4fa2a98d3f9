// Package snowflake serves snowflake:// through Snowflake's Go driver.
package snowflake

import (
	"context"
	"fmt"
	"os"
	"strings"
	"sync"

	"github.com/snowflakedb/gosnowflake/v2"

	"github.com/parity/parity/warehouses"
)

func init() {
	warehouses.Register(warehouses.Engine{Schemes: []string{"snowflake"}, Open: open})
}

// account reuses its connections, since a sign-in is slow and may need a person.
type account struct {
	config  *gosnowflake.Config
	scratch warehouses.Name

	mutex  sync.Mutex
	idle   []*connection
	closed bool
}

func open(_ context.Context, config warehouses.Config) (warehouses.Warehouse, error) {
	if err := quietDriver(); err != nil {
		return nil, err
	}
	a := &account{}
	var err error
	if a.config, err = driverConfig(config); err != nil {
		return nil, err
	}
	if config.Scratch != "" {
		if a.scratch, err = warehouses.ParseName(config.Scratch); err != nil || len(a.scratch) > 2 {
			return nil, fmt.Errorf("the scratch place %q is neither SCHEMA nor DATABASE.SCHEMA", config.Scratch)
		}
	}
	return a, nil
}

// quietDriver stops the driver from probing the metadata addresses of three clouds,
// unpacking a native library and printing errors that it also returns. Only the
// environment can switch off the first two; a value set by the user stays.
func quietDriver() error {
	for _, name := range []string{"SNOWFLAKE_DISABLE_PLATFORM_DETECTION", "SF_DISABLE_MINICORE"} {
		if os.Getenv(name) != "" {
			continue
		}
		if err := os.Setenv(name, "true"); err != nil {
			return err
		}
	}
	return silenceDefaultLog()
}

var silenceDefaultLog = sync.OnceValue(func() error {
	if log := gosnowflake.GetLogger(); strings.EqualFold(log.GetLogLevel(), "error") {
		return log.SetLogLevel("off")
	}
	return nil
})

func (a *account) Dialect() *warehouses.Dialect { return dialect }

func (a *account) Begin(ctx context.Context, purpose warehouses.Purpose) (warehouses.Session, error) {
	conn := a.takeIdle()
	if conn == nil {
		var err error
		if conn, err = connect(ctx, a.config); err != nil {
			return nil, fmt.Errorf("signing in to Snowflake: %w", err)
		}
	}
	const longestTag = 2000
	return &session{account: a, conn: conn, tag: fmt.Sprintf("%.*s", longestTag, "parity: "+purpose.Label)}, nil
}

func (a *account) takeIdle() (conn *connection) {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	if last := len(a.idle) - 1; last >= 0 {
		conn, a.idle = a.idle[last], a.idle[:last]
	}
	return conn
}

// release takes a connection back. What broke one has probably broken the idle ones too.
func (a *account) release(conn *connection) {
	a.mutex.Lock()
	var unwanted []*connection
	if a.idle = append(a.idle, conn); a.closed || conn.broken.Load() {
		unwanted, a.idle = a.idle, nil
	}
	a.mutex.Unlock()
	signOut(unwanted)
}

func (a *account) Close() error {
	a.mutex.Lock()
	idle := a.idle
	a.idle, a.closed = nil, true
	a.mutex.Unlock()
	signOut(idle)
	return nil
}
