package explain

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/parity/parity/assertions/internal/bind"
	"github.com/parity/parity/assertions/internal/query"
	"github.com/parity/parity/assertions/internal/rowdiff"
	"github.com/parity/parity/internal/findings"
	"github.com/parity/parity/internal/value"
	"github.com/parity/parity/warehouses"
)

// maxTwinWork bounds the rows that are sorted in the search for twins, over all the key's columns but the first.
const maxTwinWork = 1_000_000

// twins finds a column of the key in which alone most missing rows differ from extra ones.
func (e Explainer) twins(ctx context.Context) (*findings.Twins, error) {
	if e.Counts.Missing == 0 || e.Counts.Extra == 0 {
		return nil, nil
	}
	tried := min(len(e.Key), findings.MaxCells, 1+int(maxTwinWork/(e.Counts.Missing+e.Counts.Extra)))
	for _, c := range e.Key[:tried] {
		if twins, err := e.twinsIn(ctx, c); twins != nil || err != nil {
			return twins, err
		}
	}
	return nil, nil
}

func (e Explainer) twinsIn(ctx context.Context, c *bind.Column) (*findings.Twins, error) {
	link := e.Tables[value.Source].Link
	rest := slices.DeleteFunc(e.columns(), func(other *bind.Column) bool { return other == c || other.Form.Rules.Tolerant() })
	paired, err := link.Keep(ctx, fmt.Sprintf("SELECT s.id AS missing, t.id AS extra, rest, n FROM (%s) s JOIN (%s) t USING (rest, n)",
		e.numberedAlike(findings.Missing, c, rest), e.numberedAlike(findings.Extra, c, rest)))
	if err != nil {
		return nil, err
	}
	counts, err := link.One(ctx, query.Select{Dialect: link.Dialect(), From: paired, Items: []query.Expr{query.RowCount, query.CountWhere("n = 1")}})
	if err != nil || 2*counts[0].Int() <= min(e.Counts.Missing, e.Counts.Extra) {
		return nil, err
	}
	twins := &findings.Twins{Column: c.Name, Rows: counts[0].Int(), Missing: e.Counts.Missing}
	if !c.IsMasked() {
		changes, err := e.changesBetween(ctx, paired, c)
		if err != nil {
			return nil, err
		}
		if found := (symptoms{column: c, changes: changes}).diagnose(); found != nil {
			twins.Pattern, twins.Largest = &found.Pattern, largestGap(changes)
		}
	}
	// With no pattern, rows that the rest does not tell apart may be alike by chance.
	distinctive := counts[1].Int() == twins.Rows && twins.Rows*int64(len(rest)) >= 2
	if twins.Pattern == nil && !distinctive {
		return nil, nil
	}
	return twins, nil
}

// numberedAlike selects the rows of one kind, numbered by one column among those that agree in the rest.
func (e Explainer) numberedAlike(kind findings.Difference, c *bind.Column, rest []*bind.Column) string {
	forms := []string{"0"}
	for _, other := range rest {
		forms = append(forms, e.LoneForm(other))
	}
	order := e.LoneForm(c)
	if bind.Family(c.Form.Type.Kind) == warehouses.Text {
		order = "lower(trim(CAST(" + order + " AS VARCHAR)))"
	}
	rows := e.Tables[value.Source].Where(rowdiff.IsOfKind(kind)).Select(
		query.Integer("rowid"), query.Expr{SQL: "hash(" + strings.Join(forms, ", ") + ")"}, query.Expr{SQL: order})
	rows.Names = []string{"id", "rest", "place"}
	return "SELECT id, rest, row_number() OVER (PARTITION BY rest ORDER BY place) AS n FROM (" + rows.SQL() + ")"
}

// changesBetween gives a column's values in some of the paired rows.
func (e Explainer) changesBetween(ctx context.Context, paired string, c *bind.Column) (changes []change, err error) {
	link := e.Tables[value.Source].Link
	var ids []int64
	some := query.Select{Dialect: link.Dialect(), From: paired, Items: []query.Expr{query.Integer("missing"), query.Integer("extra")},
		OrderBy: []string{"hash(rest, n)"}, Limit: patternSample}
	if err := link.Each(ctx, some, func(row []value.Value) { ids = append(ids, row[0].Int(), row[1].Int()) }); err != nil {
		return nil, err
	}
	pairs, err := e.first(ctx, int64(len(ids)), e.among(ids), nil, []*bind.Column{c})
	if err != nil {
		return nil, err
	}
	values := map[int64]value.Value{}
	for _, p := range pairs {
		values[p.id] = c.Normalise(p.side(), p.rows[p.side()][0])
	}
	for twin := range slices.Chunk(ids, 2) {
		changes = append(changes, change{values[twin[0]], values[twin[1]]})
	}
	return changes, nil
}
