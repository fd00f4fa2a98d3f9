package assertions

import (
	"regexp"
	"strings"
)

// echoed finds where an engine's or a reader's message may repeat a value: in
// quotes, as a long number, or as the line of a file.
var echoed = regexp.MustCompile(`(?s)'.*'|"[^"]*"|Original Line.*|\d[\d.,/-]{2,}\d`)

// Mask blots out of a message whatever may be a value, if the scenario masks any
// column. Sentences of the language, which a message may suggest, stay.
func (s Scenario) Mask(message string) string {
	if len(s.Masked) == 0 {
		return message
	}
	return echoed.ReplaceAllStringFunc(message, func(echo string) string {
		if strings.HasPrefix(echo, `"the source `) || strings.HasPrefix(echo, `"the target `) || echo == `"is read as"` {
			return echo
		}
		return maskedText
	})
}
