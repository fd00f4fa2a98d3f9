package athena

import (
	"context"
	"encoding/json"
	"net/http"
	"strings"

	"github.com/tidwall/gjson"
)

// Engine executes a query.
type Engine func(ctx context.Context, database, query string) (Result, error)

// Result is all that a query gives. A nil cell is NULL.
type Result struct {
	Columns []Column
	Rows    [][]*string
	Scanned int64
}

// Column has a type as Trino spells it.
type Column struct{ Name, Type string }

// Failure is a query's error as Athena reports it.
type Failure struct {
	Reason    string
	Type      int
	Retryable bool
}

func (f Failure) Error() string { return f.Reason }

// Trino executes queries on a real Trino at HOST:PORT, whose catalog memory stands for AwsDataCatalog.
func Trino(address string) Engine {
	return func(ctx context.Context, database, query string) (result Result, err error) {
		query = strings.ReplaceAll(query, `"awsdatacatalog".`, "memory.")
		page, err := askTrino(http.MethodPost, "http://"+address+"/v1/statement", database, query)
		for ; err == nil; page, err = askTrino(http.MethodGet, page.NextURI, database, "") {
			if page.Error != nil {
				return result, Failure{Reason: page.Error.ErrorName + ": " + page.Error.Message, Type: 1000}
			}
			result.add(page)
			if page.NextURI == "" {
				return result, nil
			}
			if ctx.Err() != nil {
				_, _ = askTrino(http.MethodDelete, page.NextURI, database, "") // its reply is empty
				return result, ctx.Err()
			}
		}
		return result, err
	}
}

type trinoPage struct {
	NextURI string
	Columns []Column
	Data    [][]json.RawMessage
	Stats   struct{ ProcessedBytes int64 }
	Error   *struct{ ErrorName, Message string }
}

func askTrino(method, url, database, query string) (page trinoPage, err error) {
	request, err := http.NewRequest(method, url, strings.NewReader(query))
	if err != nil {
		return page, err
	}
	request.Header = http.Header{"X-Trino-User": {"parity"}, "X-Trino-Catalog": {"memory"}, "X-Trino-Schema": {database},
		"X-Trino-Time-Zone": {"UTC"}, "X-Trino-Client-Capabilities": {"PARAMETRIC_DATETIME"}}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return page, err
	}
	defer response.Body.Close()
	err = json.NewDecoder(response.Body).Decode(&page)
	return page, err
}

func (r *Result) add(page trinoPage) {
	if page.Columns != nil {
		r.Columns = page.Columns
	}
	r.Scanned = page.Stats.ProcessedBytes
	for _, values := range page.Data {
		row := make([]*string, len(values))
		for i, raw := range values {
			switch value := gjson.ParseBytes(raw); value.Type {
			case gjson.Null:
			case gjson.String:
				row[i] = &value.Str
			default:
				row[i] = &value.Raw
			}
		}
		r.Rows = append(r.Rows, row)
	}
}
