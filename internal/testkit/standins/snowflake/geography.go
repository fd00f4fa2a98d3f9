package snowflake

import (
	"strings"

	"github.com/parity/parity/warehouses"
)

// geographyType holds a GEOGRAPHY as its EWKB. No function of bytes or of VARIANT takes it.
const geographyType = "STRUCT(ewkb BLOB)"

func isGeography(duckType string) bool { return duckType == geographyType }

// announceGeography hides the type behind the session's output format, as Snowflake does.
func (user *session) announceGeography() (column, warehouses.Template) {
	if strings.EqualFold(user.parameters["GEOGRAPHY_OUTPUT_FORMAT"], "EWKB") {
		return column{Type: "binary", Length: 8 << 20}, "hex($1.ewkb)"
	}
	return column{Type: "object"}, "error('the stand-in writes no GeoJSON')"
}
