package glue

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"strconv"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/glue/types"
)

// format is a way of storing rows. Its value is the extension of a local copy.
type format string

const (
	parquet  format = ".parquet"
	jsonText format = ".json"
	csv      format = ".csv"
	hiveText format = ".txt" // no quotes, and a marker for NULL
)

// layout is how the files of a table or a partition are read.
type layout struct {
	format        format
	separator     string
	escape        string
	nullMarker    string
	headerLines   int
	lastTakesRest bool
}

// properties merges those of a table, its storage and its SerDe.
func properties(table *types.Table, storage *types.StorageDescriptor) map[string]string {
	merged := map[string]string{}
	if maps.Copy(merged, table.Parameters); storage != nil {
		if maps.Copy(merged, storage.Parameters); storage.SerdeInfo != nil {
			maps.Copy(merged, storage.SerdeInfo.Parameters)
		}
	}
	return merged
}

// layoutOf fails with a phrase for what the table is, if its files cannot be read directly.
func layoutOf(table *types.Table, storage *types.StorageDescriptor) (layout, error) {
	said := properties(table, storage)
	if kind := managedKind(table, storage, said); kind != "" {
		return layout{}, errors.New(kind)
	}
	serde, input := aws.ToString(storage.SerdeInfo.SerializationLibrary), aws.ToString(storage.InputFormat)
	isText := strings.HasSuffix(input, ".TextInputFormat")
	switch {
	case strings.HasSuffix(serde, ".ParquetHiveSerDe") && strings.HasSuffix(input, ".MapredParquetInputFormat"):
		if strings.EqualFold(said["parquet.column.index.access"], "true") {
			return layout{}, errors.New("a table that finds Parquet columns by their position")
		}
		return layout{format: parquet}, nil
	case isText && strings.HasSuffix(serde, ".JsonSerDe"):
		return layout{format: jsonText}, nil
	case isText && strings.HasSuffix(serde, ".OpenCSVSerde"):
		return textLayout(layout{format: csv, separator: cmp.Or(said["separatorChar"], ",")}, said)
	case isText && strings.HasSuffix(serde, ".LazySimpleSerDe"):
		marker, given := said["serialization.null.format"]
		if !given {
			marker = `\N`
		}
		text := layout{format: hiveText, nullMarker: marker, separator: delimiter(cmp.Or(said["field.delim"], said["serialization.format"], "1")),
			escape: delimiter(said["escape.delim"]), lastTakesRest: strings.EqualFold(said["serialization.last.column.takes.rest"], "true")}
		// A crawler gives CSV files this SerDe too, and Glue jobs then read them with their quotes.
		if strings.EqualFold(said["classification"], "csv") && text.escape == "" && !text.lastTakesRest {
			text.format = csv
		}
		return textLayout(text, said)
	case strings.HasSuffix(serde, ".OrcSerde"):
		return layout{}, errors.New("an ORC table")
	case strings.HasSuffix(serde, ".AvroSerDe"):
		return layout{}, errors.New("an Avro table")
	}
	return layout{}, fmt.Errorf("a table with the SerDe %q and the input format %q", serde, input)
}

const icebergTable, deltaTable = "an Iceberg table", "a Delta Lake table"

// managedKind names a table whose rows are not those of all the files in its listed partitions.
func managedKind(table *types.Table, storage *types.StorageDescriptor, said map[string]string) string {
	signs := said["table_type"] + said["spark.sql.sources.provider"] + said["classification"] + said["storage_handler"]
	if storage != nil {
		signs += aws.ToString(storage.InputFormat)
	}
	switch signs, kind := strings.ToLower(signs), aws.ToString(table.TableType); {
	case strings.HasSuffix(kind, "VIEW"):
		return "a view"
	case strings.Contains(signs, "iceberg"), said["metadata_location"] != "":
		return icebergTable
	case strings.Contains(signs, "delta"):
		return deltaTable
	case strings.Contains(signs, "hudi"), strings.Contains(signs, "hoodie"):
		return "a Hudi table"
	case kind == "GOVERNED", strings.EqualFold(said["transactional"], "true"):
		return "a transactional table"
	case strings.EqualFold(said["projection.enabled"], "true"):
		return "a table with projected partitions"
	case storage == nil, storage.SerdeInfo == nil, said["storage_handler"] != "":
		return "a table with no format of files in the catalog"
	case len(storage.AdditionalLocations) > 0:
		return "a table with additional locations"
	}
	return ""
}

func textLayout(text layout, said map[string]string) (layout, error) {
	var err error
	text.headerLines, err = strconv.Atoi(cmp.Or(said["skip.header.line.count"], "0"))
	if err != nil || text.headerLines < 0 || text.format == csv && text.headerLines > 1 {
		return layout{}, fmt.Errorf("a table with skip.header.line.count = %q", said["skip.header.line.count"])
	}
	for _, usual := range [][2]string{{"skip.footer.line.count", "0"}, {"quoteChar", `"`}, {"serialization.encoding", "UTF-8"}, {"line.delim", "\n"}} {
		if setting := cmp.Or(said[usual[0]], usual[1]); !strings.EqualFold(setting, usual[1]) {
			return layout{}, fmt.Errorf("a table with %s = %q", usual[0], setting)
		}
	}
	return text, nil
}

// delimiter reads a setting as Hive does: the number of a byte, or else its first character.
func delimiter(setting string) string {
	if number, err := strconv.ParseInt(setting, 10, 8); err == nil {
		return string([]byte{byte(number)})
	}
	for _, first := range setting {
		return string(first)
	}
	return ""
}
