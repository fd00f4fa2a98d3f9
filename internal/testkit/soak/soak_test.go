package soak

import (
	"cmp"
	"flag"
	"fmt"
	"math/big"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/parity/parity/assertions"
	"github.com/parity/parity/internal/runner"
	"github.com/parity/parity/internal/testkit/featuretest"
	"github.com/parity/parity/warehouses"
	_ "github.com/parity/parity/warehouses/postgres"
	"github.com/parity/parity/warehouses/warehousetest"
)

var (
	faultsWanted = flag.Int("faults", 2100, "how many faults to plant, over all pairs of engines")
	seed         = flag.Uint64("seed", 1, "the seed of the generated tables")
)

// pair gives each side's test server. A side with none is the embedded engine.
type pair map[string]string

func (p pair) String() string {
	return cmp.Or(p["source"], "embedded") + " to " + cmp.Or(p["target"], "embedded")
}

var pairs = []pair{{}, {"target": "postgres"}, {"source": "postgres", "target": "postgres"}, {"source": "postgres"},
	{"source": "mysql9", "target": "postgres"}, {"target": "mysql8"}, {"source": "mariadb", "target": "mysql9"}}

// trial is one generated pair of tables.
type trial struct {
	*rand.Rand
	servers        pair
	kinds          []kind
	names          []string
	source, target []row
	faults         int
}

// newTrial plants up to the given number of faults, each in rows of its own.
func newTrial(r *rand.Rand, servers pair, faults int) *trial {
	kinds := kinds
	if isMySQL(servers["source"]) || isMySQL(servers["target"]) {
		kinds = mysqlKinds()
	}
	t := &trial{Rand: r, servers: servers, kinds: []kind{kinds[0]}, names: []string{"k"}}
	for i := range 1 + r.IntN(4) {
		t.kinds = append(t.kinds, oneOf(r, kinds...))
		t.names = append(t.names, fmt.Sprintf("%s_%d", t.kinds[i+1].name, i))
	}
	// Two columns of one kind let cells swap.
	t.kinds, t.names = append(t.kinds, t.kinds[1]), append(t.names, "twin")
	for key := range 2*faults + 4 {
		generated := row{{text: strconv.Itoa(key)}}
		for _, k := range t.kinds[1:] {
			generated = append(generated, oneOf(r, cell{null: true}, cell{text: k.generate(r)}, cell{text: k.generate(r)}, cell{text: k.generate(r)}))
		}
		t.source = append(t.source, generated)
	}
	for at := 0; at < len(t.source); at += 2 {
		pair := []row{slices.Clone(t.source[at]), slices.Clone(t.source[at+1])}
		for t.faults < faults && slices.EqualFunc(pair, t.source[at:at+2], slices.Equal) {
			if pair = t.damage(pair); !slices.EqualFunc(pair, t.source[at:at+2], slices.Equal) {
				t.faults++
			}
		}
		t.target = append(t.target, pair...)
	}
	r.Shuffle(len(t.target), func(i, j int) { t.target[i], t.target[j] = t.target[j], t.target[i] })
	return t
}

// damage may leave the rows as they were, as when it changes the case of a digit.
func (t *trial) damage(rows []row) []row {
	column, twin := 1+t.IntN(len(t.kinds)-1), len(t.kinds)-1
	switch chosen := &rows[0][column]; t.IntN(10) {
	case 0:
		return rows[1:]
	case 1:
		return append(rows, rows[0])
	case 2:
		rows[0][column], rows[1][column] = rows[1][column], rows[0][column]
	case 3:
		rows[0][1], rows[0][twin] = rows[0][twin], rows[0][1]
	case 4:
		*chosen = oneOf(t.Rand, cell{null: true}, cell{text: t.kinds[column].generate(t.Rand)})
	default:
		if !chosen.null {
			chosen.text = oneOf(t.Rand, t.kinds[column].faults...)(chosen.text)
		}
	}
	return rows
}

func (t *trial) side(name string, rows []row) string {
	types := make([]string, len(t.kinds))
	for i, k := range t.kinds {
		types[i] = oneOf(t.Rand, k.types...)
	}
	literal, query := kind.literal, valuesRows
	if isMySQL(t.servers[name]) {
		literal, query = kind.mysqlLiteral, mysqlRows
	}
	literals := make([][]string, len(rows))
	for n, r := range rows {
		for i, c := range r {
			literals[n] = append(literals[n], literal(t.kinds[i], c, types[i]))
		}
	}
	return fmt.Sprintf("Given the %s query:\n\"\"\"\n%s\n\"\"\"\n", name, query(literals, t.names))
}

// valuesRows writes a query of rows of literals.
func valuesRows(rows [][]string, names []string) string {
	lines := make([]string, len(rows))
	for n, literals := range rows {
		lines[n] = "(" + strings.Join(literals, ", ") + ")"
	}
	return fmt.Sprintf("select * from (values\n%s\n) t(%s)", strings.Join(lines, ",\n"), strings.Join(names, ", "))
}

// scenario writes the trial, with what the reference expects of each step.
func (t *trial) scenario() string {
	text := "Scenario: trial\n" + t.side("source", t.source) + t.side("target", t.target)
	keyed, column := t.IntN(5) > 0, 1+t.IntN(len(t.kinds)-1)
	if keyed {
		text += "And the key \"k\"\n"
	}
	identical := func(_ int, a, b cell) bool { return a == b }
	matches := identical
	if keyed && t.kinds[column].exact && t.IntN(2) == 0 {
		// A percentage is tested in floats, where long numbers that differ look alike.
		rule, bound := "within 0.01", big.NewRat(1, 100)
		if t.IntN(2) == 0 {
			rule, bound = "within 0%", new(big.Rat)
		}
		text += fmt.Sprintf("And the values are compared:\n| column | rule |\n| %s | %s |\n", t.names[column], rule)
		matches = func(i int, a, b cell) bool {
			if i != column || a.null || b.null {
				return a == b
			}
			gap := new(big.Rat).Sub(ratOf(a.text), ratOf(b.text))
			return gap.Abs(gap).Cmp(bound) <= 0
		}
	}
	expect := func(expectation, step string) { text += "# expect: " + expectation + "\nThen " + step + "\n" }
	expect(expectRows(t.source, t.target, t.names, keyed, matches), "the rows match")
	expect(expectRows(t.source, t.target, t.names, keyed, identical), "the row hashes match")
	expect(status(len(t.source) == len(t.target)), "the row counts match")
	expect(status(sameDistribution(t.source, t.target, column)), fmt.Sprintf("the distribution of %q matches", t.names[column]))
	name := oneOf(t.Rand, "null count", "distinct count")
	if t.kinds[column].exact {
		name = oneOf(t.Rand, name, "sum", "average", "median", "maximum")
	}
	expect(status(statistic(name, t.source, column) == statistic(name, t.target, column)), fmt.Sprintf("the %s of %q matches", name, t.names[column]))
	if t.faults == 0 {
		expect("passed", "the column statistics match")
	}
	return text
}

// snapshotScenarios writes the scenario that saves the source's rows, and the one that holds the target against them.
func (t *trial) snapshotScenarios(path string) (save, compare string) {
	same := len(t.source) == len(t.target) && len(without(t.source, t.target)) == 0
	return fmt.Sprintf("Scenario: save\n%s# expect: passed\nThen the source rows match the snapshot %q\n", t.side("source", t.source), path),
		fmt.Sprintf("Scenario: compare\nGiven the source snapshot %q\n%s# expect: %s\nThen the rows match\n", path, t.side("target", t.target), status(same))
}

// TestPlantedFaults runs trials with no fault, one fault and many. In one of
// three rounds all rows share a bucket, where faults could cancel.
func TestPlantedFaults(t *testing.T) {
	for n, servers := range pairs {
		t.Run(servers.String(), func(t *testing.T) {
			configs := map[string]warehouses.Config{}
			for side, server := range servers {
				configs[side] = warehouses.Config{URL: warehousetest.URL(t, server)}
			}
			buckets := []int64{1, assertions.Buckets, assertions.Buckets}
			r := rand.New(rand.NewPCG(*seed, uint64(n)))
			planted, trials := 0, 0
			for round := 0; planted < *faultsWanted/len(pairs) && !t.Failed(); round++ {
				feature, saving := "Feature: planted faults\n", "Feature: snapshots\n"
				for _, faults := range []int{0, 1, 1, 1, 2, 5, 100, 100} {
					generated := newTrial(r, servers, faults)
					save, compare := generated.snapshotScenarios(filepath.Join(t.TempDir(), "rows.txt"))
					feature, saving = feature+generated.scenario()+compare, saving+save
					planted, trials = planted+generated.faults, trials+1
				}
				featuretest.Run(t, saving, configs, func(o *runner.Options) { o.Update = true })
				featuretest.Run(t, feature, configs, featuretest.Tuned(assertions.Tuning{Buckets: buckets[round%len(buckets)]}))
			}
			t.Logf("%d faults in %d pairs of tables", planted, trials)
		})
	}
}
