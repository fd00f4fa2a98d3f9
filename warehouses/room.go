package warehouses

// unboundedLength is where a declared length stands for "as long as the engine allows".
const unboundedLength = 8 << 20

// HasRoom reports whether the target type holds every value of the source type, which is
// of its kind. It does not look into the elements or fields of nested types.
func HasRoom(source, target Type) bool {
	sourceDigits, sourceBounded := source.Digits()
	targetDigits, targetBounded := target.Digits()
	switch {
	case source.Kind.IsExact() && source.Bits > 0 && target.Bits > 0:
		return target.Bits >= source.Bits
	case source.Kind.IsExact():
		// A binary integer holds only some of the numbers of its longest length.
		return !targetBounded || sourceBounded && target.Scale >= source.Scale && targetDigits-min(target.Bits, 1) >= sourceDigits
	case source.Kind == Float:
		return target.Bits != 32 || source.Bits == 32
	case source.Kind == Text || source.Kind == Binary:
		return target.Length == 0 || target.Length >= unboundedLength || source.Length > 0 && target.Length >= source.Length
	}
	return target.Scale >= source.Scale
}
