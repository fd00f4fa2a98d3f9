package scaffold

import (
	"strings"
	"testing"
)

// layoutFrom reads SCHEMA.TABLE names. The first schema is the default, and the URL names it if it starts with !.
func layoutFrom(names string) layout {
	l := layout{tables: map[string][]string{}}
	names, l.named = strings.CutPrefix(names, "!")
	for i, name := range strings.Split(names, ", ") {
		schema, table, hasTable := strings.Cut(name, ".")
		if i == 0 {
			l.preferred = schema
		}
		if hasTable {
			l.tables[schema] = append(l.tables[schema], table)
		}
	}
	return l
}

func stepsOf(c conventions) string {
	var steps []string
	for _, section := range c.sections(nil, nil) {
		steps = append(steps, section.Steps...)
	}
	return strings.NewReplacer("the source ", "", " in the target", "", " are named", "", " is named", "", "names are matched ", "", `"`, "").Replace(strings.Join(steps, "; "))
}

func TestInferredNames(t *testing.T) {
	for _, c := range []struct {
		why, source, target, want string
		sameDatabase              bool
	}{
		{why: "default schemas pair unsaid", source: "public.a, public.b, hr.c", target: "main.A, main.B, hr.c"},
		{why: "a loader's dataset, not its staging copy", source: "public.OrderLines, public.Order Details",
			target: "main, shop.order_lines, shop.order_details, shop._dlt_loads, shop_staging.order_lines", want: "schema public shop; ignoring underscores"},
		{why: "alike tables pair by their schemas' names", source: "public, A.x, A.y, B.x, B.y, C.x", target: "main, raw_b.stg_x, raw_b.stg_y, raw_a.stg_x",
			want: "schemas * raw_*; tables * stg_*"},
		{why: "the URLs name the schemas", source: "!prod.a, prod.b", target: "!dev.a, dev.b", sameDatabase: true},
		{why: "the copy is the one with the prefix", source: "a.x, a.y, raw_a.x, raw_a.y", target: "a.x, a.y, raw_a.x, raw_a.y", sameDatabase: true, want: "schemas * raw_*"},
		{why: "a prefix goes and a suffix comes", source: "dbo.tblOrders, dbo.tblLines", target: "main.orders_v2, main.lines_v2", want: "tables tbl* *_v2"},
		{why: "schemas become prefixes", source: "public, hr.staff, shop.orders, shop.lines", target: "main.hr__staff, main.shop__orders, main.shop__lines",
			want: "schema hr main; schema shop main; tables * shop__*; tables hr.* hr__*"},
		{why: "backups are not the tables", source: "s.a, s.b, s.c", target: "s.a, s.b, s.a_bak, s.b_bak, s.c_bak"},
		{why: "one look-alike is no rule", source: "s.a, s.b", target: "s.a_old"},
		{why: "a missing schema takes no other's tables", source: "a.x, a.y, b.x, b.y", target: "a.x, a.y"},
	} {
		if got := stepsOf(conventions{Rules: inferRules(layoutFrom(c.source), layoutFrom(c.target), c.sameDatabase)}); got != c.want {
			t.Errorf("%s: got %q, want %q", c.why, got, c.want)
		}
	}
}

func TestInferredColumnNames(t *testing.T) {
	for names, want := range map[[2]string]string{
		{"id name", "ID NAME loaded"}:                    "",
		{"OrderId Name", "order_id name"}:                "ignoring underscores",
		{"OrderId Name", "src_order_id src_name"}:        "columns * src_*; ignoring underscores",
		{"id name city zip", "customer_id title town z"}: "",
	} {
		if got := stepsOf(conventions{columns: inferColumnNames([][2][]string{{strings.Fields(names[0]), strings.Fields(names[1])}})}); got != want {
			t.Errorf("%q: got %q, want %q", names, got, want)
		}
	}
}
