package report

import (
	"strings"
)

// Fact is one line of a run's evidence.
type Fact struct {
	Name  string `xml:"name,attr"`
	Value string `xml:"value,attr"`
}

// Facts lists what was run, against what, and how much it covers.
func (e Evidence) Facts() (facts []Fact) {
	if e.Tables.Total > 0 {
		facts = append(facts, Fact{"coverage", e.Tables.String()})
	}
	for _, warehouse := range e.Warehouses {
		facts = append(facts, Fact{warehouse.Name, warehouse.String()})
	}
	if e.Features != "" {
		facts = append(facts, Fact{"features", "checksum " + e.Features})
	}
	if e.Parity != "" {
		facts = append(facts, Fact{"Parity", e.Parity})
	}
	return facts
}

// SharedCauses gives the causes, where they say more than the scenarios' own lines do.
func (r Run) SharedCauses() []Cause {
	for _, cause := range r.Causes {
		if len(cause.Tables) > 1 || cause.Convention != "" {
			return r.Causes
		}
	}
	return nil
}

const conventionLead = "If that is harmless, add to conventions.feature:"

// registerRows gives a header, and a row for each exception.
func (e Evidence) registerRows() [][]string {
	const mostTables = 10
	rows := [][]string{{"Exception", "What", "Reason", "Last day", "Tables", "Where"}}
	for _, x := range e.Register {
		tables := strings.Join(firstOf(x.Tables, mostTables), ", ")
		if more := len(x.Tables) - mostTables; more > 0 {
			tables += " and " + amount(int64(more), false) + " more"
		}
		rows = append(rows, []string{string(x.Kind), x.Subject, x.Reason, x.Until, tables, x.Place()})
	}
	return withoutEmptyColumns(rows)
}

// causeText gives a cause and the convention that would accept it, as lines for a log.
func causeText(cause Cause) string {
	var p printer
	p.line(0, cause.String())
	if cause.Convention != "" {
		p.line(1, conventionLead)
		p.line(2, cause.Convention)
	}
	return p.String()
}
