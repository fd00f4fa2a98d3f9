package wording

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/parity/parity/internal/findings"
	"github.com/parity/parity/internal/value"
)

// Terms words all that is in force, and apart from that what is excused for now.
func Terms(terms []findings.Term) (inForce, waivers []string) {
	for _, t := range terms {
		inForce = append(inForce, Term(t))
		switch {
		case t.Expired:
		case t.Kind == findings.WaivedRows:
			waivers = append(waivers, "rows where "+t.Text+waiver(t.Waiver))
		case t.Kind == findings.Ignored && t.Waiver != (findings.Waiver{}):
			waivers = append(waivers, strings.Join(t.Columns, ", ")+waiver(t.Waiver))
		}
	}
	return inForce, waivers
}

var idleRules = map[findings.TermKind]string{
	findings.RuleNeedsKind:   `give it a kind with "is read as"`,
	findings.RuleNeedsUnit:   "name a unit, as in within 2 seconds",
	findings.RuleNeedsNoUnit: "leave out the unit",
}

// Term words one thing that is in force.
func Term(t findings.Term) string {
	columns := strings.Join(t.Columns, ", ")
	switch t.Kind {
	case findings.GivenKey:
		return "key: " + columns
	case findings.DeclaredKey:
		return fmt.Sprintf("key: %s (the %s's primary key)", columns, t.Side)
	case findings.KeyKeptAsText:
		return columns + " is compared as text, since some of its cells would be one number"
	case findings.Mapped:
		return strings.Join(t.Columns, " is mapped to ")
	case findings.Computed:
		return fmt.Sprintf("the %s column %s is computed as %s", t.Side, columns, t.Text)
	case findings.ReadAs:
		return fmt.Sprintf("the %s column %s is read as %s", t.Side, columns, t.Type.Shape())
	case findings.Masked:
		return "masked: " + columns
	case findings.MaskedToo:
		return "masked too, since they may hold the same values: " + columns
	case findings.Ignored:
		return excused("ignored", columns, t)
	case findings.WaivedRows:
		return excused("may differ", "the rows where "+t.Text, t)
	case findings.Rule:
		return cmp.Or(columns, "every column") + ": " + t.Text
	case findings.RuleForKind:
		return fmt.Sprintf("every %s: %s", t.Type.Kind, t.Text)
	case findings.RuleNeedsKind, findings.RuleNeedsUnit, findings.RuleNeedsNoUnit:
		return fmt.Sprintf("%s is %s, so %s does nothing there: %s", columns, t.Type.Shape(), t.Text, idleRules[t.Kind])
	case findings.Filter:
		return fmt.Sprintf("only %s rows where %s", t.Side, t.Text)
	case findings.SnapshotFilter:
		return "the snapshot has only rows where " + t.Text
	case findings.NullMarker:
		if columns != "" {
			return fmt.Sprintf("null in the %s's %s: %q", t.Side, columns, t.Text)
		}
		return fmt.Sprintf("null in the %s: %q", t.Side, t.Text)
	case findings.Pinned:
		return fmt.Sprintf("the %s was changing, so it was read as of %s UTC", t.Side, t.Text)
	default:
		return fmt.Sprintf("in the %s, %s", t.Side, t.Text)
	}
}

func excused(how, what string, t findings.Term) string {
	if t.Expired {
		return fmt.Sprintf("compared again: %s, whose waiver ended on %s", what, t.Waiver.Until.Format(time.DateOnly))
	}
	return how + ": " + what + waiver(t.Waiver)
}

func waiver(w findings.Waiver) (text string) {
	if !w.Until.IsZero() {
		text = " until " + w.Until.Format(time.DateOnly)
	}
	if w.Reason != "" {
		text += " (" + w.Reason + ")"
	}
	return text
}

// Coverage names the columns that a step about all columns compares, and says what every step leaves out.
func Coverage(c *findings.Coverage) (compared, leftOut []string) {
	if c == nil {
		return nil, nil
	}
	for _, name := range c.Ignored {
		leftOut = append(leftOut, name+" (ignored)")
	}
	for _, side := range value.Sides {
		for _, name := range c.OnlyIn[side] {
			leftOut = append(leftOut, fmt.Sprintf("%s (only in the %s)", name, side))
		}
		if c.Filtered[side] {
			leftOut = append(leftOut, fmt.Sprintf("the %s's rows outside the filter", side))
		}
	}
	return c.Compared, leftOut
}
