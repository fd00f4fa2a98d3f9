package value

import (
	"encoding/hex"
	"fmt"
	"net/netip"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/shopspring/decimal"

	"github.com/parity/parity/warehouses"
)

// textType is a type that is compared as text, though one value has several
// spellings. Where two meet, the later one here decides.
type textType int

const (
	plainText textType = iota
	paddedText
	uuidText
	networkAddress
	zonedClock
	interval
	dayTimeInterval // of an engine that keeps 24 hours as a day
)

func textTypeOf(t warehouses.Type) textType {
	switch {
	case t.Kind == warehouses.Text && t.Only == warehouses.UUID:
		return uuidText
	case t.Kind == warehouses.Text && t.Padded:
		return paddedText
	case t.Kind != warehouses.Other:
		return plainText
	}
	switch name := strings.ToLower(t.Name); {
	case name == "inet":
		return networkAddress
	case name == "timetz", strings.HasPrefix(name, "time") && strings.HasSuffix(name, " with time zone"):
		return zonedClock
	case strings.HasPrefix(name, "interval day"):
		return dayTimeInterval
	case strings.HasPrefix(name, "interval"):
		return interval
	}
	return plainText
}

// IsRespelt reports whether texts of a type may be spelt anew to be compared at another.
func IsRespelt(own, form warehouses.Type) bool {
	if own.Kind == warehouses.Other { // a copy holds it as plain text
		return textTypeOf(form) != plainText
	}
	return own.Kind == warehouses.Text && textTypeOf(own) < textTypeOf(form)
}

// respell gives the one spelling of a value. Any other text stays as it is.
func (t textType) respell(text string) string {
	switch t {
	case paddedText:
		return strings.TrimRight(text, " ")
	case uuidText:
		return respellUUID(text)
	case networkAddress:
		return respellAddress(text)
	case zonedClock:
		return respellZonedClock(text)
	case interval, dayTimeInterval:
		if span, ok := readInterval(strings.ToLower(text)); ok {
			return span.text(t == dayTimeInterval)
		}
	default:
	}
	return text
}

func respellUUID(text string) string {
	digits := strings.TrimPrefix(text, `\x`)
	if len(text) == 36 && text[8] == '-' && text[13] == '-' && text[18] == '-' && text[23] == '-' {
		digits = strings.ReplaceAll(text, "-", "")
	}
	if bytes, err := hex.DecodeString(digits); err == nil && len(bytes) == uuidBytes {
		return uuidOfBytes(string(bytes))
	}
	return text
}

const uuidBytes = 16

func uuidOfBytes(bytes string) string {
	return fmt.Sprintf("%x-%x-%x-%x-%x", bytes[:4], bytes[4:6], bytes[6:8], bytes[8:10], bytes[10:])
}

// respellAddress gives a host's address the length of its prefix, as a cast to text does.
func respellAddress(text string) string {
	if address, err := netip.ParseAddr(text); err == nil && address.Zone() == "" {
		return netip.PrefixFrom(address, address.BitLen()).String()
	}
	if prefix, err := netip.ParsePrefix(text); err == nil {
		return prefix.String()
	}
	return text
}

// respellZonedClock gives the time of day in UTC.
func respellZonedClock(text string) string {
	instant, ok := readInstant("1970-01-02 "+text, warehouses.Spelling{})
	if !ok || !instant.zoned || strings.Contains(text, "/") {
		return text
	}
	if strings.HasPrefix(text, "24:") && instant.number.Equal(decimal.NewFromInt(2*secondsPerDay)) {
		return "24:00:00+00"
	}
	return Value{Class: Clock, number: instant.number.Mod(decimal.NewFromInt(secondsPerDay))}.timeText() + "+00"
}

// ofOtherKind reads the numbers 1 and 0 beside a boolean, and bytes beside a UUID.
func (v Value) ofOtherKind(t warehouses.Type) Value {
	switch {
	case v.Class == Number && t.Kind == warehouses.Boolean && v.extreme == finite && (v.number.IsZero() || v.number.Equal(decimal.NewFromInt(1))):
		return OfBool(!v.number.IsZero())
	case v.Class != Bytes || textTypeOf(t) != uuidText:
		return v
	case len(v.text) == uuidBytes:
		return OfText(uuidOfBytes(v.text))
	case len(v.text) == 36 && utf8.ValidString(v.text):
		return OfText(v.text)
	}
	return v
}

// dollars matches PostgreSQL's money in the currency of its default locales.
var dollars = regexp.MustCompile(`^-?\$\d{1,3}(,\d{3})*\.\d\d$`)
