package value

// Items gives the elements of a list, or the members of an object and their names.
func (v Value) Items() (names []string, items []Value) { return v.names, v.items }
