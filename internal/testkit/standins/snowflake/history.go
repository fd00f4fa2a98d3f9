package snowflake

import (
	"slices"
	"strconv"
	"time"

	"github.com/parity/parity/internal/testkit/standins/duckstand"
)

// version is what a table held until it changed. Before its creation there is no copy.
type version struct {
	copied string
	until  time.Time
}

// remembering keeps a copy of a table for time travel, and then changes it.
func (e *execution) remembering(table string, change func() error) error {
	copied := e.unique("memory.main.version")
	if err := e.exec("CREATE TABLE " + copied + " AS FROM " + table); err != nil {
		return err
	}
	if err := change(); err != nil {
		return err
	}
	e.locked(func() { e.history[table] = append(e.history[table], version{copied, time.Now()}) })
	return nil
}

// asOf finds the table that stands for NAME AT(clause).
func (e *execution) asOf(name, clause []duckstand.Token) string {
	table, _ := e.table(name)
	instant, found := duckstand.Cut(clause, "TIMESTAMP =>")
	if !found {
		return e.unknown("this AT clause")
	}
	cells, err := e.texts("SELECT strftime(timezone('UTC', " + e.translate(instant) + "), '%Y-%m-%dT%H:%M:%S.%fZ')")
	var at time.Time
	if err == nil {
		at, err = time.Parse(time.RFC3339Nano, *cells[0][0])
	}
	if err != nil {
		return e.fail(err)
	}
	var versions []version
	e.locked(func() { versions = e.history[table] })
	then := slices.IndexFunc(versions, func(v version) bool { return v.until.After(at) })
	switch {
	case at.After(time.Now()):
		return e.fail(refuse(708, "Future data is not yet available for table %s.", table))
	case e.behaves().NoRetention, then >= 0 && versions[then].copied == "":
		return e.fail(refuse(707, "Time travel data is not available for table %s. The requested time is either beyond"+
			" the allowed time travel period or before the object creation time.", table))
	case then >= 0:
		return versions[then].copied
	}
	return table
}

// lastChange is a number that rises with each change of a table, and with each [Server.ExecDuckDB].
func (e *execution) lastChange(name string) string {
	tokens, err := lexer.Parse(name)
	if err != nil {
		return e.fail(err)
	}
	table, _ := e.table(tokens)
	var changed time.Time
	e.locked(func() {
		changed = e.lastUntracked
		if versions := e.history[table]; len(versions) > 0 && versions[len(versions)-1].until.After(changed) {
			changed = versions[len(versions)-1].until
		}
	})
	e.volatile = true
	return strconv.FormatInt(changed.UnixNano(), 10)
}
