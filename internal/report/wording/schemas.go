package wording

import (
	"fmt"
	"strings"

	"github.com/parity/parity/internal/findings"
	"github.com/parity/parity/internal/report"
	"github.com/parity/parity/internal/suggest"
	"github.com/parity/parity/internal/value"
)

var aspects = map[findings.Aspect]string{
	findings.Kind:        "the kind differs",
	findings.Room:        "the target has no room for every source value",
	findings.Width:       "the width differs",
	findings.Spelling:    "the name is spelt differently",
	findings.Nullability: "the nullability differs",
	findings.Position:    "the order differs",
	findings.FieldOrder:  "the fields are in another order",
}

func schemas(r findings.Schemas) report.Outcome {
	paired := int64(r.Paired)
	return differing(r.Differing, "column", schemaDifference, counted(paired, "column")+" "+agreeing(paired, "matches", "match"))
}

func schemaDifference(s findings.SchemaDifference) report.Discrepancy {
	d := report.Discrepancy{Subject: s.Path, Source: s.Sides[value.Source], Target: s.Sides[value.Target], Note: aspects[s.Aspect]}
	switch {
	case s.Aspect == findings.Position:
		d.Source, d.Target = "position "+d.Source, "position "+d.Target
	case s.Aspect == findings.Presence && d.Source == "":
		d.Source, d.Note = absentText, "only in the target"
	case s.Aspect == findings.Presence:
		d.Target, d.Note = absentText, "only in the source"+suggest.Hint(s.Path, s.Candidates)
	}
	return d
}

func expectedColumns(r findings.ExpectedColumns) report.Outcome {
	var wrong []string
	for _, c := range r.Wrong {
		if c.Absent != nil {
			wrong = append(wrong, c.Absent.Error())
		} else {
			wrong = append(wrong, fmt.Sprintf("%s is %s, not %s", c.Name, c.Type, c.Expected.Name))
		}
	}
	if wrong != nil {
		return saying("%s", strings.Join(wrong, "; "))
	}
	return saying("the %s has the %s", r.Side, counted(int64(r.Expected), "column"))
}
