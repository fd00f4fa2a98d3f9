// Package suitetest tests Parity as its users meet it: by scripts that write
// files, run the command or go test, and read what comes out.
//
// Scripts are those of [testscript], with these commands more:
//
//	exits STATUS PROGRAM ARG...  run a program, which must end with that status
//	gomodule                     make the folder a Go module that can import Parity
//	duckdb FILE SQL              run statements on a DuckDB file; SQL may name a file of them
//	database                     create a PostgreSQL database; sets $DATABASE, $ADDRESS and $PASSWORD
//	sql SQL                      run statements on that database
//	clients COUNT CONDITION      wait until that many of its connections meet the condition
//	await GLOB                   wait until a file matches
//	[!] matches GLOB [MODE]      a file matches; with a MODE such as 600, all that match have it
package suitetest

import (
	"database/sql"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	_ "github.com/duckdb/duckdb-go/v2" // for the command duckdb
	"github.com/rogpeppe/go-internal/testscript"

	"github.com/parity/parity/internal/journal"
)

// Run runs each script in testdata.
func Run(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir: "testdata", RequireUniqueNames: true,
		Setup: func(env *testscript.Env) error {
			env.Values[testKey{}] = &test{TB: env.T().(testing.TB)}
			env.Vars = append(env.Vars, "SNOWFLAKE_DISABLE_PLATFORM_DETECTION=true", "AWS_EC2_METADATA_DISABLED=true")
			env.Setenv(journal.FolderVariable, env.T().(testing.TB).TempDir())
			return nil
		},
		Condition: func(name string) (bool, error) {
			if name != "can-mount" {
				return false, fmt.Errorf("there is no condition %q", name)
			}
			return exec.Command("unshare", "--map-root-user", "--mount", "true").Run() == nil, nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits": exits, "gomodule": goModule, "duckdb": duckDB, "database": database,
			"sql": runSQL, "clients": clients, "await": await, "matches": matches,
		},
	})
}

type testKey struct{}

type test struct {
	testing.TB
	database *Database
}

func testOf(script *testscript.TestScript) *test { return script.Value(testKey{}).(*test) }

func exits(script *testscript.TestScript, _ bool, args []string) {
	status, err := 0, script.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		status, err = exit.ExitCode(), nil
	}
	if script.Check(err); fmt.Sprint(status) != args[0] {
		script.Fatalf("the status is %d, want %s", status, args[0])
	}
}

// goModule shares this test's Go caches, so that nothing is fetched or compiled again.
func goModule(script *testscript.TestScript, _ bool, _ []string) {
	names := []string{"GOCACHE", "GOMODCACHE", "GOPATH", "GOFLAGS", "GOMOD"}
	output, err := exec.Command("go", append([]string{"env"}, names...)...).Output()
	script.Check(err)
	values := strings.Split(string(output), "\n")
	for i, name := range names[:4] {
		script.Setenv(name, values[i])
	}
	script.Setenv("GOPROXY", "off")
	// With our own requirements, Go needs no module that this test was not built from.
	const module = "github.com/parity/parity"
	checkout := filepath.Dir(values[4])
	requirements := strings.Replace(script.ReadFile(values[4]), "module "+module, "module checks", 1)
	script.Check(os.WriteFile(script.MkAbs("go.mod"), fmt.Appendf(nil, "%s\nrequire %s v0.0.0\nreplace %[2]s => %q\n", requirements, module, checkout), 0o600))
	script.Check(os.WriteFile(script.MkAbs("go.sum"), []byte(script.ReadFile(filepath.Join(checkout, "go.sum"))), 0o600))
}

// statements gives SQL that stands in an argument, or in the file that it names.
func statements(script *testscript.TestScript, argument string) string {
	if strings.HasSuffix(argument, ".sql") {
		return os.Expand(script.ReadFile(argument), script.Getenv)
	}
	return argument
}

func duckDB(script *testscript.TestScript, _ bool, args []string) {
	db, err := sql.Open("duckdb", script.MkAbs(args[0])+"?autoinstall_known_extensions=false&autoload_known_extensions=false")
	script.Check(err)
	_, err = db.Exec(statements(script, args[1]))
	script.Check(errors.Join(err, db.Close()))
}

func database(script *testscript.TestScript, _ bool, _ []string) {
	t := testOf(script)
	t.database = NewDatabase(t)
	address := t.database.URL
	password, _ := address.User.Password()
	script.Setenv("DATABASE", address.String())
	script.Setenv("ADDRESS", address.Host+address.RequestURI())
	script.Setenv("PASSWORD", password)
}

func runSQL(script *testscript.TestScript, _ bool, args []string) {
	testOf(script).database.Ask(statements(script, args[0]))
}

func clients(script *testscript.TestScript, _ bool, args []string) {
	db := testOf(script).database
	if !Eventually(func() bool { return db.Clients(args[1]) == args[0] }) {
		script.Fatalf("there are %s such connections", db.Clients(args[1]))
	}
}

func glob(script *testscript.TestScript, pattern string) []string {
	paths, err := filepath.Glob(script.MkAbs(pattern))
	script.Check(err)
	return paths
}

func await(script *testscript.TestScript, _ bool, args []string) {
	if !Eventually(func() bool { return glob(script, args[0]) != nil }) {
		script.Fatalf("no file came to match")
	}
}

func matches(script *testscript.TestScript, negated bool, args []string) {
	paths := glob(script, args[0])
	if (paths == nil) != negated {
		script.Fatalf("these match: %q", paths)
	}
	for _, path := range paths {
		info, err := os.Stat(path)
		if script.Check(err); len(args) > 1 && fmt.Sprintf("%o", info.Mode().Perm()) != args[1] {
			script.Fatalf("%s has the mode %o", path, info.Mode().Perm())
		}
	}
}
