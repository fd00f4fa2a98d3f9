package warehouses

import (
	"slices"
	"unicode/utf8"
)

// unboundedLength is where a declared length stands for "as long as the engine allows".
const unboundedLength = 8 << 20

// HasRoom reports whether the target type holds every value of the source type, which is
// of its kind. It does not look into the elements or fields of nested types.
func HasRoom(source, target Type) bool {
	switch {
	case source.Kind.IsExact():
		return hasRoomForNumbers(source, target)
	case source.Kind == Float:
		return target.Bits != 32 || source.Bits == 32
	case source.Kind == Text || source.Kind == Binary:
		return hasRoomForTexts(source, target)
	case source.Kind == Array:
		return target.Length == 0 || target.Length == source.Length
	case target.In64Bits:
		return source.In64Bits && source.Scale == target.Scale
	}
	return target.Scale >= source.Scale
}

func hasRoomForNumbers(source, target Type) bool {
	_, sourceBounded := source.Digits()
	_, targetBounded := target.Digits()
	switch {
	case target.Unsigned && !source.Unsigned:
		return false
	case source.Bits > 0 && target.Bits > 0:
		return target.Bits >= source.Bits
	case !targetBounded, source.In64Bits && target.In64Bits && source.Scale == target.Scale:
		return true
	case !sourceBounded:
		return false
	}
	sourceWhole, sourceScale := source.places()
	targetWhole, targetScale := target.places()
	if target.Bits > 0 || target.In64Bits {
		targetWhole-- // a binary number holds only some of the numbers of its longest length
	}
	return targetWhole >= sourceWhole && targetScale >= sourceScale
}

// places says how far before and after the point a bounded exact number has digits that may not be 0.
func (t Type) places() (before, after int) {
	if t.Bits > 0 {
		digits, _ := t.Digits()
		return digits, 0
	}
	precision, scale := t.declared()
	return precision - scale, scale
}

func hasRoomForTexts(source, target Type) bool {
	switch {
	case target.Only != "":
		isAbsent := func(label string) bool { return !slices.Contains(target.Labels, label) }
		return source.Only == target.Only && !slices.ContainsFunc(source.Labels, isAbsent)
	case target.Length == 0 || target.Length >= unboundedLength:
		return true
	}
	characters, bytes, bounded := source.longest()
	if target.LengthInBytes {
		return bounded && target.Length >= bytes
	}
	return bounded && target.Length >= characters
}

// longest measures the longest values of a text or binary type.
func (t Type) longest() (characters, bytes int, bounded bool) {
	const uuidLength, ipAddressLength = 36, 39
	switch {
	case t.Only == UUID:
		return uuidLength, uuidLength, true
	case t.Only == IPAddress:
		return ipAddressLength, ipAddressLength, true
	case t.Only == Enum:
		for _, label := range t.Labels {
			characters, bytes = max(characters, utf8.RuneCountInString(label)), max(bytes, len(label))
		}
		return characters, bytes, true
	case t.LengthInBytes:
		return t.Length, t.Length, true
	}
	return t.Length, t.Length * utf8.UTFMax, t.Length > 0
}
