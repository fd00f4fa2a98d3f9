package rowdiff

import (
	"fmt"

	"github.com/parity/parity/assertions/internal/bind"
	"github.com/parity/parity/internal/value"
)

// Mismatch is the verdict on a column of a pair that both sides have. The column may be in another form than it was compared in.
func (p *Pairs) Mismatch(c *bind.Column) string {
	verdict := differs(c, p.Tables)
	texts := encode(c, p.Tables).texts
	if texts[value.Source] == "" || texts[value.Target] == "" {
		return verdict
	}
	// Equal encodings match, and are far quicker to compare.
	return fmt.Sprintf("CASE WHEN %s = %s THEN false ELSE %s END", texts[value.Source], texts[value.Target], verdict)
}

// LoneForm selects a column of a row that only one side has, in a form that is equal across the sides when the values are.
func (p *Pairs) LoneForm(c *bind.Column) string {
	forms := comparableForms(c, p.Tables)
	return fmt.Sprintf("CASE WHEN %s THEN %s ELSE %s END", IsPresent(value.Source), forms[value.Source], forms[value.Target])
}
