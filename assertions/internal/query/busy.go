package query

// IsBusy reports whether a statement is running. It may be called from any goroutine.
func (l *Link) IsBusy() bool {
	if !l.busy.TryLock() {
		return true
	}
	l.busy.Unlock()
	return false
}
