package warehouses_test

import (
	"strings"
	"testing"

	"github.com/parity/parity/warehouses"
)

var (
	plainSyntax   = warehouses.Syntax{}
	dollarSyntax  = warehouses.Syntax{EscapePrefix: true, DollarQuotes: true, DollarTags: true, NestedComments: true}
	bracketSyntax = warehouses.Syntax{Brackets: true, SpacedDashes: true}
	escapedSyntax = warehouses.Syntax{Backslashes: true, QuotedText: true, Backticks: true, RawPrefix: true, TripleQuotes: true,
		LineComments: []string{"#"}, Forbidden: []string{"${"}}
)

// enclosures gives, for each piece of SQL, what it becomes or part of the refusal.
var enclosures = []struct {
	syntax    warehouses.Syntax
	sql, want string
}{
	{plainSyntax, " select 1; -- done\n", "(select 1)"},
	{plainSyntax, "a = 1 -- )", "(a = 1)"},
	{plainSyntax, `a = ');''' and "b)" /* ; */ > 0`, `(a = ');''' and "b)" /* ; */ > 0)`},
	{plainSyntax, `path = 'C:\'`, `(path = 'C:\')`},
	{plainSyntax, "load > 1 and note = 'delete from t'", "(load > 1 and note = 'delete from t')"},
	{dollarSyntax, `a = $x$ ) $$ $x$ or b = E'\')'`, `(a = $x$ ) $$ $x$ or b = E'\')')`},
	{escapedSyntax, "`a)` = '''it's''' or b = r'\\d' # )", "(`a)` = '''it's''' or b = r'\\d')"},
	{bracketSyntax, "[it's (a]]] > 1--1 -- )", "([it's (a]]] > 1--1)"},

	{bracketSyntax, "a = 1--1) or (1\n= 1", "closes a parenthesis"},
	{bracketSyntax, "[a]] = 1", "leaves the quote [ open"},
	{plainSyntax, " /* */ ;", "is empty"},
	{plainSyntax, "a = 1) or (1 = 1", "closes a parenthesis"},
	{plainSyntax, "(a = 1", "leaves a parenthesis open"},
	{plainSyntax, "a = 'x", "leaves the quote ' open"},
	{plainSyntax, "a = 1 /*", "comment open"},
	{plainSyntax, "a = 1 -- x\r or 1 = 1", "engines disagree"},
	{plainSyntax, "select 1; select 2", "second statement"},
	{plainSyntax, "drop table t", "would run DROP"},
	{plainSyntax, "update s.t set a = 1", "would run UPDATE"},
	{plainSyntax, "with d as (delete/**/from t returning *) select * from d", "would run DELETE"},
	{plainSyntax, "with a as (select 1) insert into t select * from a", "would run INSERT"},
	{plainSyntax, "a = '\x00'", "would not read as written"},
	{dollarSyntax, "a /* /* */ = 1", "comment open"},
	{dollarSyntax, "a = $x$ $y$", "leaves the quote $x$ open"},
	{escapedSyntax, `path = 'C:\'`, "leaves the quote ' open"},
	{escapedSyntax, `path = r'C:\'`, "ends in a backslash"},
	{escapedSyntax, "a = '${x}'", "would not read as written"},
}

func TestEnclose(t *testing.T) {
	for _, c := range enclosures {
		got, err := c.syntax.Enclose(c.sql)
		if err == nil && got != c.want || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("%q: got %q, %v; want %q", c.sql, got, err, c.want)
		}
	}
}

// Whatever is accepted must leave the SQL after it in force.
func FuzzEnclose(f *testing.F) {
	for _, c := range enclosures {
		f.Add(c.sql)
	}
	f.Fuzz(func(t *testing.T, sql string) {
		for _, syntax := range []warehouses.Syntax{plainSyntax, dollarSyntax, bracketSyntax, escapedSyntax} {
			enclosed, err := syntax.Enclose(sql)
			if err != nil {
				continue
			}
			if _, err := syntax.Enclose(enclosed + " AND b)"); err == nil {
				t.Errorf("%+v: %q hides what follows it", syntax, enclosed)
			}
		}
	})
}
