//go:build unix

package report_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"testing/fstest"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/parity/parity/internal/report"
	"github.com/parity/parity/internal/runner"
	"github.com/parity/parity/warehouses/warehousetest"
)

// pageOf200Tables reports a real run, in which every fifth table differs.
func pageOf200Tables(t *testing.T) []byte {
	feature := `Feature: tables
	Scenario Outline: table_<n>
		Given the source query:
			"""
			select n as id, repeat('long', 40) as note, n % 2 as kind, 'status ' || n % 4 as status from range(40) t(n)
			"""
		And the target query:
			"""
			select n as id, repeat('long', 40) as note, n % 2 as kind, 'status ' || if(<n> % 5 = 0 and n % 8 = 0, 1, n % 4) as status from range(40) t(n)
			"""
		And the key "id"
		Then the rows match
		And the distribution of "status" matches
`
	for n := range 200 {
		feature += fmt.Sprintf("%s\nExamples:\n|n|\n|%d|\n", []string{"@even", "@odd"}[n%2], n)
	}
	path := filepath.Join(t.TempDir(), "report.html")
	_, err := runner.Run(t.Context(), nil, runner.Options{FS: fstest.MapFS{strings.Repeat("long", 30) + ".feature": {Data: []byte(feature)}}, Reports: report.Files{HTML: path}})
	page, readErr := os.ReadFile(path)
	if err != nil || readErr != nil {
		t.Fatal(err, readErr)
	}
	return page
}

// browse opens a page in a Chromium that can resolve no name, until the test ends.
func browse(t *testing.T, program, url string) {
	profile, err := os.MkdirTemp("", "chromium")
	if err != nil {
		t.Fatal(err)
	}
	browser := exec.Command(program, "--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
		"--disable-component-update", "--disable-sync", "--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
		"--user-data-dir="+profile, url)
	if os.Geteuid() == 0 { // it does not start as root otherwise
		browser.Args = append(browser.Args, "--no-sandbox")
	}
	browser.Env = append(browser.Environ(), "TMPDIR="+profile)
	browser.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if err := browser.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_, _, _ = syscall.Kill(-browser.Process.Pid, syscall.SIGKILL), browser.Wait(), os.RemoveAll(profile)
	})
}

// sight is what testdata/browser.html sees at one width.
type sight struct {
	All, Failed, FailedAndTagged, Found, TargetBarPercent, Requests, Milliseconds int
	First                                                                         string
	ScrollsSideways, DifferenceInView, SaysNone                                   bool
}

func TestTheReportOf200TablesInABrowser(t *testing.T) {
	chromium := warehousetest.URL(t, "chromium")
	page := pageOf200Tables(t)
	// The page's policy would block a request before it could be counted.
	unguarded := regexp.MustCompile(`<meta http-equiv="Content-Security-Policy" content="default-src 'none'.*`).ReplaceAll(page, nil)
	if len(unguarded) == len(page) {
		t.Error("the page does not forbid requests")
	}
	posted, routes := make(chan []byte, 1), http.NewServeMux()
	routes.Handle("GET /browser.html", http.FileServer(http.Dir("testdata")))
	routes.HandleFunc("GET /report.html", func(out http.ResponseWriter, _ *http.Request) { _, _ = out.Write(unguarded) })
	routes.HandleFunc("POST /seen", func(_ http.ResponseWriter, request *http.Request) {
		body, _ := io.ReadAll(request.Body)
		posted <- body
	})
	server := httptest.NewServer(routes)
	t.Cleanup(server.Close)
	browse(t, chromium, server.URL+"/browser.html")

	var sights map[string]sight
	select {
	case body := <-posted:
		if err := json.Unmarshal(body, &sights); err != nil {
			t.Fatalf("%v in %s", err, body)
		}
	case <-time.After(2 * time.Minute):
		t.Fatal("the browser posted nothing")
	}
	for _, width := range []string{"wide", "narrow"} {
		got := sights[width]
		t.Logf("%s: %d KB opened in %d ms", width, len(page)/1000, got.Milliseconds)
		// The first bar is "status 0", which loses 5 of its 10 rows.
		want := sight{All: 200, Failed: 40, FailedAndTagged: 20, Found: 11, TargetBarPercent: 50, Milliseconds: got.Milliseconds,
			First: "failed", DifferenceInView: true, SaysNone: true}
		if difference := cmp.Diff(want, got); difference != "" {
			t.Errorf("%s (-want +got):\n%s", width, difference)
		}
	}
}
