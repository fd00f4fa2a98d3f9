package hive

import (
	"context"
	"encoding/json"
	"errors"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/parity/parity/warehouses"
)

// unsendable stands in a query for a nested value that holds bytes. The server
// would write those into its JSON raw, so that different values could arrive alike.
const unsendable = "parity_nested_binary()"

// queryNested turns the near-JSON in which Hive sends nested values into JSON.
func (c *connection) queryNested(ctx context.Context, statement string) (array.RecordReader, error) {
	if strings.Contains(statement, unsendable) {
		return nil, errors.New("a nested column holds BINARY, which the server cannot send whole; ignore or compute that column")
	}
	rows, err := c.Session.Query(ctx, statement)
	if err != nil || !slices.ContainsFunc(rows.Schema().Fields(), isNested) {
		return rows, err
	}
	return warehouses.Stream(rows.Schema(), func() (arrow.RecordBatch, error) {
		batch, err := warehouses.NextBatch(rows)
		if err != nil {
			return nil, err
		}
		defer batch.Release()
		columns := slices.Clone(batch.Columns())
		for i, field := range batch.Schema().Fields() {
			if texts, ok := columns[i].(*array.String); ok && isNested(field) {
				if columns[i], err = mendColumn(texts); err != nil {
					return nil, err
				}
				defer columns[i].Release()
			}
		}
		return array.NewRecordBatch(batch.Schema(), columns, batch.NumRows()), nil
	}, rows.Release), nil
}

func mendColumn(texts *array.String) (arrow.Array, error) {
	mended := array.NewStringBuilder(warehouses.Allocator)
	defer mended.Release()
	for i := range texts.Len() {
		if texts.IsNull(i) {
			mended.AppendNull()
			continue
		}
		text, err := mendJSON(texts.Value(i))
		if err != nil {
			return nil, err
		}
		mended.Append(text)
	}
	return mended.NewArray(), nil
}

// token matches a string, or a bare word with the colon that makes it a map's key.
var token = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|[\w.+-]+:?`)

// mendJSON quotes what Hive leaves bare: keys that are not text, NaN and the infinities.
func mendJSON(text string) (string, error) {
	if strings.ContainsRune(text, utf8.RuneError) {
		return "", errors.New("a nested value holds U+FFFD, which the server also sends for any byte that is not UTF-8; ignore or compute that column")
	}
	if json.Valid([]byte(text)) {
		return text, nil
	}
	text = token.ReplaceAllStringFunc(text, func(word string) string {
		switch last := len(word) - 1; {
		case word[last] == ':' && word != "null:":
			return `"` + word[:last] + `":`
		case word == "NaN", word == "Infinity", word == "-Infinity":
			return `"` + word + `"`
		}
		return word
	})
	if !json.Valid([]byte(text)) {
		return "", errors.New("a nested value has no JSON form, such as a map with a NULL or nested key; ignore or compute that column")
	}
	return text, nil
}
