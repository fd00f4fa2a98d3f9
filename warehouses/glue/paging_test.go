package glue

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/glue/types"

	"github.com/parity/parity/warehouses"
	"github.com/parity/parity/warehouses/duckdb"
)

// pagedCatalog talks to a mock that gives a page for each token, since moto does not page.
func pagedCatalog(t *testing.T, pages map[string]string) *catalog {
	return mockCatalog(t, func(w http.ResponseWriter, r *http.Request) {
		var request struct{ NextToken string }
		if err := json.NewDecoder(r.Body).Decode(&request); err != nil {
			t.Error(err)
		}
		fmt.Fprint(w, pages[request.NextToken])
	})
}

func mockCatalog(t *testing.T, handler http.HandlerFunc) *catalog {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	opened, err := open(t.Context(), warehouses.Config{URL: "glue://me:secret@db?region=us-east-1", Endpoint: server.URL, Embedded: new(duckdb.Engine)})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { opened.Close() })
	return opened.(*catalog)
}

func TestEveryPageOfPartitionsIsReadOrNone(t *testing.T) {
	const first = `{"Partitions": [{"Values": ["1"]}], "NextToken": "b"}`
	partitions := func(pages map[string]string) ([]types.Partition, error) {
		keyed := &types.Table{PartitionKeys: []types.Column{{}}}
		return table{catalog: pagedCatalog(t, pages), database: "db", name: "t", entry: keyed}.partitions(t.Context())
	}
	found, err := partitions(map[string]string{"": first, "b": `{"Partitions": [], "NextToken": "c"}`, "c": `{"Partitions": [{"Values": ["2"]}]}`})
	if err != nil || len(found) != 2 || found[1].Values[0] != "2" {
		t.Errorf("got %v, %v; want two partitions", found, err)
	}
	for _, second := range []string{"", "{}", `{"Partitions": [{"Values"`, first} {
		if found, err := partitions(map[string]string{"": first, "b": second}); !errors.Is(err, warehouses.ErrTransient) {
			t.Errorf("after the page %q: got %v, %v; want a temporary failure", second, found, err)
		}
	}
}

func TestEveryPageOfTablesIsRead(t *testing.T) {
	s := session{catalog: pagedCatalog(t, map[string]string{"": `{"TableList": [{"Name": "b"}], "NextToken": "2"}`, "2": `{"TableList": [{"Name": "a"}]}`})}
	if tables, err := namesIn(t, &s); err != nil || fmt.Sprint(tables) != "[a b]" {
		t.Errorf("got %v, %v", tables, err)
	}
}

func TestThrottlingIsRetriedAndAnExpiredTokenIsNot(t *testing.T) {
	for code, want := range map[string]string{
		"ThrottlingException":   "[a] <nil>",
		"ExpiredTokenException": "[] listing the tables of db: No (ExpiredTokenException)",
	} {
		var refused atomic.Bool
		s := session{catalog: mockCatalog(t, func(w http.ResponseWriter, _ *http.Request) {
			if refused.Swap(true) {
				fmt.Fprint(w, `{"TableList": [{"Name": "a"}]}`)
				return
			}
			w.WriteHeader(http.StatusBadRequest)
			fmt.Fprintf(w, `{"__type": %q, "message": "No."}`, code)
		})}
		if got := fmt.Sprint(namesIn(t, &s)); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func namesIn(t *testing.T, s *session) (names []string, err error) {
	entries, err := s.catalog.tablesOf(t.Context(), "db")
	for _, entry := range entries {
		names = append(names, *entry.Name)
	}
	return names, err
}
