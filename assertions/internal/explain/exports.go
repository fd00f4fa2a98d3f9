package explain

import (
	"encoding/hex"
	"slices"
	"strings"

	"github.com/parity/parity/internal/findings"
	"github.com/parity/parity/internal/value"
	"github.com/parity/parity/warehouses"
)

// exportCandidates proposes that one side is an export whose spellings the feature has not named.
func exportCandidates() (candidates []candidate) {
	for _, side := range value.Sides {
		for _, marker := range []string{`\N`, `\\N`, "NULL", "null", "NA"} {
			candidates = append(candidates, candidate{Pattern: findings.Pattern{Cause: findings.MarkerForNull, Side: side, Marker: marker}, fits: func(ch change) bool {
				return ch[side.Other()].IsNull() && isWritten(ch[side]) && ch[side].String() == marker
			}})
		}
		candidates = append(candidates,
			candidate{Pattern: findings.Pattern{Cause: findings.EncodedBytes, Side: side}, fits: func(ch change) bool { return encodes(ch[side], ch[side.Other()]) }},
			candidate{Pattern: findings.Pattern{Cause: findings.Backslashes, Side: side}, fits: func(ch change) bool {
				return isWritten(ch[side]) && isWritten(ch[side.Other()]) && backslashes.Replace(ch[side].String()) == ch[side.Other()].String()
			}})
	}
	return candidates
}

var backslashes = strings.NewReplacer(`\\`, `\`, `\t`, "\t", `\n`, "\n", `\r`, "\r")

func isWritten(v value.Value) bool { return v.Class == value.Text || v.Class == value.Unreadable }

// encodes reports whether some bytes are the text of others in hex or base64.
func encodes(encoded, plain value.Value) bool {
	if encoded.Class != value.Bytes {
		return false
	}
	text, _ := hex.DecodeString(strings.TrimPrefix(encoded.String(), `\x`))
	return slices.ContainsFunc([]warehouses.BytesSpelling{warehouses.HexBytes, warehouses.Base64Bytes}, func(spelling warehouses.BytesSpelling) bool {
		reading := value.Reading{Spelling: warehouses.Spelling{Bytes: spelling}}
		return value.Compare(reading.Read(string(text), warehouses.Type{Kind: warehouses.Binary}), plain) == 0
	})
}
