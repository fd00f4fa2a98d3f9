package snowflake

import (
	"encoding/hex"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/parity/parity/internal/testkit/standins/duckstand"
)

func (e *execution) stageOf(table string) string {
	return filepath.Join(e.stages, hex.EncodeToString([]byte(table)))
}

// put tells the driver to copy a file into the folder that is a table's stage.
func (e *execution) put(tokens []duckstand.Token) (*result, error) {
	if len(tokens) < 2 || tokens[0].Kind != duckstand.Text || tokens[1].Kind != duckstand.Text {
		return nil, errors.New("the stand-in knows only PUT 'file' '@stage'")
	}
	name, err := lexer.Parse(strings.NewReplacer("@", "", "%", "").Replace(unquoteText(tokens[1].Text)))
	if err != nil {
		return nil, err
	}
	table, _ := e.table(name)
	if _, err := e.texts("DESCRIBE " + table); err != nil {
		return nil, err
	}
	return &result{members: object{"command": "UPLOAD", "sourceCompression": "none",
		"src_locations": []string{strings.TrimPrefix(unquoteText(tokens[0].Text), "file://")},
		"autoCompress":  !hasOption(tokens, "AUTO_COMPRESS = FALSE"),
		"stageInfo":     object{"locationType": "LOCAL_FS", "location": e.stageOf(table)}}}, nil
}

// copyInto loads the Parquet files on a table's stage. It refuses the defaults that would change values.
func (e *execution) copyInto(tokens []duckstand.Token) (*result, error) {
	table, options := e.table(tokens)
	for _, option := range []string{"TYPE = PARQUET", "USE_LOGICAL_TYPE = TRUE", "BINARY_AS_TEXT = FALSE", "NULL_IF = (",
		"MATCH_BY_COLUMN_NAME = CASE_INSENSITIVE", "PURGE = TRUE"} {
		if !hasOption(options, option) {
			return nil, errors.New("the stand-in loads files only with " + option)
		}
	}
	rows := "read_parquet(" + duckText(filepath.Join(e.stageOf(table), "*")) + ", filename = true)"
	if e.strikes(LoadShort) {
		rows = "(FROM " + rows + " OFFSET 1)"
	}
	if err := e.exec("INSERT INTO " + table + " BY NAME SELECT * EXCLUDE (filename) FROM " + rows); err != nil {
		return nil, err
	}
	loaded, err := e.commandResult("SELECT filename AS file, 'LOADED' AS status, count(*) AS rows_loaded FROM " + rows + " GROUP BY filename")
	return loaded, errors.Join(err, os.RemoveAll(e.stageOf(table)))
}

func hasOption(tokens []duckstand.Token, option string) bool {
	for i := range tokens {
		if _, found := duckstand.Cut(tokens[i:], option); found {
			return true
		}
	}
	return slices.ContainsFunc(tokens, func(group duckstand.Token) bool { return hasOption(group.Inside, option) })
}
